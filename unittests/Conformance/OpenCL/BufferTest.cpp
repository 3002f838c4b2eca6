//===- BufferTest.cpp - The caller's buffers ------------------------------===//

#include "Conformance/OpenCL/OpenCLHarness.h"

using namespace kjit;
using namespace kjit::test;

namespace {

constexpr kjit_status Bad = KJIT_ERROR_ARGUMENT;

Kernel twice() {
  static const Module M = load(R"(
#pragma kjit in(a[n]) out(b[n]) size(n)
kernel void twice(global const int *a, global int *b) {
  b[get_global_id(0)] = 2 * a[get_global_id(0)];
})");
  return M.kernel("twice");
}

TEST(BufferTest, ThePaddingIsLeftAlone) {
  const Caller C;
  const Device On = C.device();
  const RawBuffer A = C.buffer(iota(8, 1)), B = C.buffer(Ints(8, -1));
  twice()(opencl::array<const int>(On, A, 3), opencl::array<int>(On, B, 3, 2));
  EXPECT_THAT(C.read(B), ElementsAre(-1, -1, 2, 4, 6, -1, -1, -1));

  const Array Rows = opencl::array<int>(On, B, {2, 2}, {4, 1}, 1);
  EXPECT_THAT(Rows.toVector<int>(), ElementsAre(-1, 2, -1, -1));
  Rows.copyFrom(iota(4, 10));
  EXPECT_THAT(C.read(B), ElementsAre(-1, 10, 11, 4, 6, 12, 13, -1));
}

TEST(BufferTest, AnArrayGivesItsBufferBack) {
  const Caller C;
  const RawBuffer Buffer = C.buffer(iota(8));
  const Array A = opencl::array<int>(C.device(), Buffer, 6, 1);
  EXPECT_TRUE(A.isOnDevice());
  EXPECT_EQ(A.device().native(), C.Context.get());
  EXPECT_EQ(opencl::buffer(A.reversed()).memory, Buffer.get());
  EXPECT_EQ(opencl::buffer(A.reversed()).byteOffset, 24u);
  EXPECT_ERROR(opencl::buffer(Array::zeros<int>(1)), Bad, "cpu");
}

TEST(BufferTest, OutputsAreAllocatedInTheCallersContext) {
  const Caller C;
  const RawBuffer A = C.buffer(iota(3, 1));
  const Array B = twice().run(opencl::array<int>(C.device(), A, 3))["b"];
  const auto [Memory, Offset] = opencl::buffer(B);
  cl_mem Buffer = static_cast<cl_mem>(Memory);
  EXPECT_EQ(infoOf<cl_context>(clGetMemObjectInfo, Buffer, CL_MEM_CONTEXT),
            C.Context.get());
  EXPECT_EQ(C.read(Buffer).at(Offset / 4 + 2), 6);
}

TEST(BufferTest, AReadOnlyBufferGivesAReadOnlyArray) {
  const Caller C;
  const RawBuffer Buffer = C.buffer(iota(2, 1), CL_MEM_READ_ONLY);
  const Array A = opencl::array<int>(C.device(), Buffer, 2);
  EXPECT_TRUE(A.isReadOnly());
  EXPECT_THAT(twice().run(A)["b"].toVector<int>(), ElementsAre(2, 4));
  EXPECT_ERROR(twice()(Ints(2), A), Bad, "('b')", "read-only");
  EXPECT_THAT(C.read(Buffer), ElementsAre(1, 2));
}

TEST(BufferTest, AWriteOnlyBufferTakesAnOutput) {
  const Caller C;
  const RawBuffer Buffer = C.buffer(Ints(2), CL_MEM_WRITE_ONLY);
  const Array B = opencl::array<int>(C.device(), Buffer, 2);
  twice()(iota(2, 1), B);
  EXPECT_THAT(B.toVector<int>(), ElementsAre(2, 4));
}

TEST(BufferTest, ARangeOutsideTheBufferIsRefused) {
  const Caller C;
  const Device On = C.device();
  const RawBuffer Buffer = C.buffer(iota(8));
  const auto Wrap = [&](const Shape &Sizes, int64_t Stride, size_t First) {
    return opencl::array<int>(On, Buffer, Sizes, Stride, First).toVector<int>();
  };
  EXPECT_EQ(Wrap(8, 1, 0), iota(8));
  EXPECT_THAT(Wrap(2, -7, 7), ElementsAre(7, 0));
  EXPECT_EQ(Wrap(0, 1, 8), Ints());

  EXPECT_ERROR(Wrap(9, 1, 0), Bad, "the buffer has 32");
  EXPECT_ERROR(Wrap(8, 1, 1), Bad, "the buffer has 32");
  EXPECT_ERROR(Wrap(2, 8, 0), Bad, "the buffer has 32");
  EXPECT_ERROR(Wrap(2, -1, 0), Bad, "the buffer has 32");
  EXPECT_ERROR(Wrap(1, 1, 8), Bad, "the buffer has 32");
  EXPECT_ERROR(Wrap(2, 1, SIZE_MAX / 4), Bad, "the buffer has 32");
  EXPECT_ERROR(opencl::array<int>(On, Buffer, 4).slice(0, 0, 5), Bad, "slice");
}

TEST(BufferTest, AnEmptyArrayNeedsNoBuffer) {
  const Caller C;
  const Array None = opencl::array<int>(C.device(), nullptr, 0);
  EXPECT_EQ(twice().run(None)["b"].size(), 0u);
  EXPECT_EQ(opencl::buffer(None).memory, nullptr);
  EXPECT_NE(
      errorOf([&] { opencl::array<int>(C.device(), nullptr, 1); }).status(),
      KJIT_OK);
}

TEST(BufferTest, ItMustBeOfTheDevicesContext) {
  const Caller C, Other;
  const RawBuffer Buffer = C.buffer(iota(2));
  EXPECT_ERROR(opencl::array<int>(Other.device(), Buffer, 2), Bad, "context");
  EXPECT_ERROR(opencl::array<int>(session().device("cpu"), Buffer, 2), Bad,
               "cpu");
}

TEST(BufferTest, ArraysAreCopiedBetweenContexts) {
  const Caller C, Other;
  const RawBuffer From = C.buffer(iota(4)), To = Other.buffer(Ints(5));
  opencl::array<int>(Other.device(), To, 4, 1)
      .copyFrom(opencl::array<int>(C.device(), From, 4).reversed());
  EXPECT_THAT(Other.read(To), ElementsAre(0, 3, 2, 1, 0));
}

TEST(BufferTest, DLPackCarriesTheCallersBuffer) {
  const Caller C;
  const RawBuffer Buffer = C.buffer(iota(6));
  const Array Tail = Array::fromDLPack(
      session(), opencl::array<int>(C.device(), Buffer, 3, 3).toDLPack());
  EXPECT_EQ(Tail.device().native(), C.Context.get());
  EXPECT_EQ(opencl::buffer(Tail).memory, Buffer.get());
  EXPECT_EQ(opencl::buffer(Tail).byteOffset, 12u);

  twice()(opencl::array<int>(C.device(), Buffer, 3), Tail);
  Tail.wait();
  EXPECT_THAT(C.read(Buffer), ElementsAre(0, 1, 2, 0, 2, 4));
}

TEST(BufferTest, OneThatTheCallerHasRetainedIsNotReused) {
  Array Own = Array::from(Ints(4, 7), openCL());
  const Array Kept =
      opencl::array<int>(openCL(), opencl::buffer(Own).memory, 4);
  Own = {};
  // More than the pool can have of that size from other tests.
  std::vector<Array> Later;
  for (int I = 0; I != 256; ++I)
    Later.push_back(Array::from(Ints(4, 9), openCL()));
  EXPECT_THAT(Kept.toVector<int>(), Each(7));
}

TEST(BufferTest, ALentViewBringsTheKernelToItsContext) {
  const Caller C;
  Array B = opencl::array<int>(C.device(), C.buffer(Ints(3)), 3);
  const kjit_loan Loan = {
      sizeof Loan, &B,
      [](kjit_lease *Lease) -> const char * {
        Lease->memory = kjit_arg_device_array(
            dtypeOf<int>(), static_cast<Array *>(Lease->object)->data<int>(),
            3);
        return nullptr;
      },
      [](kjit_lease *) -> const char * { return nullptr; }};
  twice()(iota(3, 1), kjit_arg_loan(&Loan));
  EXPECT_THAT(B.toVector<int>(), ElementsAre(2, 4, 6));
}

} // namespace
