//===- AddressesTest.cpp - Addresses for OpenCL's buffers -----------------===//

#include "Backend/OpenCL/Addresses.h"
#include "Support/Outcome.h"

#include <set>

using namespace kjit;
using namespace kjit::opencl;
using namespace kjit::test;
using testing::HasSubstr;

namespace {

/// Its buffers are counts of their references.
class Addresses : public testing::Test {
protected:
  Addresses() {
    CL.clReleaseMemObject = [](CLMem Handle) {
      --*reinterpret_cast<int *>(Handle);
      return Status::Success;
    };
  }
  ~Addresses() override { CL = Saved; }

  static CLMem handleOf(int &Buffer) {
    return reinterpret_cast<CLMem>(&Buffer);
  }
  llvm::Expected<void *> tryHold(int &Buffer, size_t Bytes) {
    ++Buffer;
    return holdBuffer(Owned<CLMem>(handleOf(Buffer)), In, Bytes);
  }
  char *hold(int &Buffer, size_t Bytes) {
    return static_cast<char *>(valueOf(tryHold(Buffer, Bytes)));
  }

  CLDriver Saved = CL;
  CLContext In = reinterpret_cast<CLContext>(this);
};

TEST_F(Addresses, LeadBackToBufferAndOffset) {
  int Buffer = 0;
  char *Start = hold(Buffer, 100);
  for (size_t Offset : {0, 1, 99, 100}) {
    Location At = locate(Start + Offset, In);
    EXPECT_EQ(At.Buffer, handleOf(Buffer));
    EXPECT_EQ(At.Offset, Offset);
    EXPECT_EQ(At.BufferBytes, 100u);
  }
  EXPECT_EQ(locate(Start + 101, In).Buffer, nullptr);
  EXPECT_EQ(locate(Start - 1, In).Buffer, nullptr);
  EXPECT_EQ(locate(Start, reinterpret_cast<CLContext>(&Buffer)).Buffer,
            nullptr);
  dropBuffer(Start);
}

TEST_F(Addresses, AreNotThoseOfTheHost) {
  int Buffer = 0;
  char *Start = hold(Buffer, 100);
  for (uintptr_t Other : {uintptr_t(0), reinterpret_cast<uintptr_t>(&Buffer),
                          uintptr_t(INT64_MAX), UINTPTR_MAX})
    EXPECT_EQ(locate(reinterpret_cast<void *>(Other), In).Buffer, nullptr);
  dropBuffer(Start);
}

TEST_F(Addresses, OneBufferHasOneRangeAndOneReference) {
  int Buffer = 0;
  char *Start = hold(Buffer, 8);
  EXPECT_EQ(hold(Buffer, 8), Start);
  dropBuffer(Start);
  EXPECT_EQ(Buffer, 1);
  EXPECT_EQ(locate(Start, In).Buffer, handleOf(Buffer));
  dropBuffer(Start);
  EXPECT_EQ(Buffer, 0);
  EXPECT_EQ(locate(Start, In).Buffer, nullptr);
}

TEST_F(Addresses, AHandleThatIsUsedAgainHasANewSerial) {
  int Buffer = 0;
  std::set<uint64_t> Serials = {0};
  for (int Round = 0; Round != 5000; ++Round) {
    char *Start = hold(Buffer, 8);
    ASSERT_TRUE(Serials.insert(locate(Start, In).Serial).second);
    dropBuffer(Start);
  }
}

TEST_F(Addresses, ManyAreHeldAtOnce) {
  std::vector<int> Buffers(10000);
  std::vector<char *> Starts;
  Starts.reserve(Buffers.size());
  for (int &Buffer : Buffers)
    Starts.push_back(hold(Buffer, MaxBufferBytes - 1));
  for (size_t I = 0; I != Buffers.size(); ++I) {
    ASSERT_EQ(locate(Starts[I] + (MaxBufferBytes - 1), In).Buffer,
              handleOf(Buffers[I]));
    dropBuffer(Starts[I]);
  }
}

TEST_F(Addresses, ABufferWithNoRoomIsRefusedAndReleased) {
  int Buffer = 0;
  EXPECT_THAT(messageOf(tryHold(Buffer, MaxBufferBytes).takeError(),
                        KJIT_ERROR_ARGUMENT),
              HasSubstr("1 TiB"));
  EXPECT_EQ(Buffer, 0);
}

} // namespace
