//===- RelayTest.cpp - Large copies, on a simulated GPU -------------------===//

#include "Backend/CUDA/Relay.h"
#include "Support/Outcome.h"
#include "Support/SimulatedCUDA.h"

#include <numeric>

using namespace kjit;
using namespace kjit::test;

namespace {

class RelayTest : public testing::Test {
protected:
  RelayTest() { std::iota(Sent.begin(), Sent.end(), 0); }

  std::string write() {
    return llvm::toString(Q->write(Memory->data(), Sent.data(), {Bytes}));
  }
  std::string read() {
    return llvm::toString(Q->read(Got.data(), Memory->data(), {Bytes}));
  }

  /// Not a whole number of chunks.
  static constexpr size_t Bytes = cuda::Relay::MinBytes + (3 << 20) + 12;
  std::vector<int> Sent = std::vector<int>(Bytes / sizeof(int)), Got = Sent;
  SimulatedCUDA CUDA;
  Ref<DeviceContext> GPU = CUDA.context();
  Ref<Queue> Q = valueOf(GPU->createQueue());
  Ref<Buffer> Memory = valueOf(GPU->allocate(Bytes, *Q));
};

TEST_F(RelayTest, KeepsTheQueuesOrder) {
  llvm::cantFail(Q->zero(Memory->data(), Bytes));
  EXPECT_EQ(write(), "");
  llvm::cantFail(Q->zero(static_cast<int *>(Memory->data()) + 5, sizeof(int)));
  EXPECT_EQ(read(), "");
  Sent[5] = 0;
  EXPECT_TRUE(Got == Sent);
}

TEST_F(RelayTest, LeavesTheCopyToTheDriverWithoutPinnedMemory) {
  CUDA.Failing["cuMemHostAlloc"] = cuda::CUresult::OutOfMemory;
  EXPECT_EQ(write() + read(), "");
  EXPECT_THAT(CUDA.Log, testing::Contains("write " + std::to_string(Bytes)));
  EXPECT_TRUE(Got == Sent);
}

TEST_F(RelayTest, ReportsAFailureAndGoesOn) {
  CUDA.Failing["cuMemcpyHtoDAsync"] = cuda::CUresult::InvalidValue;
  EXPECT_THAT(write(), testing::HasSubstr("cannot copy to the GPU"));
  CUDA.Failing.clear();
  EXPECT_EQ(write() + read(), "");
  EXPECT_TRUE(Got == Sent);
}

} // namespace
