//===- WrapperTest.cpp - OpenCL's host types in the C++ API ---------------===//

#include "Conformance/OpenCL/OpenCLHarness.h"

using namespace kjit;
using namespace kjit::test;

namespace {

/// Another library's vector. Its release starts to read it on its own queue.
struct Foreign {
  Device On;
  RawBuffer Memory;
  RawQueue Commands;
  Ints Seen = Ints(3);
  RawEvent Read = {};
};

} // namespace

template <> struct kjit::Lender<Foreign> {
  static Array acquire(Foreign &V, kjit_direction) {
    return opencl::array<int>(V.On, V.Memory, V.Seen.size());
  }
  static void release(Foreign &V, kjit_direction, Array &) {
    cl_event Read = nullptr;
    checkCL(clEnqueueReadBuffer(V.Commands, V.Memory, CL_FALSE, 0,
                                V.Seen.size() * sizeof(int), V.Seen.data(), 0,
                                nullptr, &Read));
    V.Read = RawEvent(Read);
  }
  static Queue queue(Foreign &V) { return Queue::wrap(V.On, V.Commands); }
};

static Kernel kernelNamed(const char *Name) {
  static const Module Shared = load(R"(
    #pragma kjit inout(x[n]) size(n)
    kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }

    #pragma kjit size(1)
    kernel void lanes(float3 v, int2 k, global float4 *x) {
      x[k.x].w = v.z + x[k.y].y;
    }

    #pragma kjit size(1)
    kernel void halves(global half *x) { vstore_half(2 * vload_half(0, x), 1, x); }

    #pragma kjit size(1)
    kernel void bytes(global void *p) {}
  )");
  return Shared.kernel(Name);
}

TEST(WrapperTest, KhronosVectorsPassByValueAndInContainers) {
  const Kernel K = kernelNamed("lanes");
  std::vector<cl_float4> X = {{{1, 2, 3, 4}}, {{5, 6, 7, 8}}};
  K(cl_float3{{0, 0, 30}}, cl_int2{{1, 0}}, X);
  EXPECT_THAT(X[1].s, ElementsAre(5, 6, 7, 32));

  std::vector<cl_int4> Integers(2);
  EXPECT_ERROR(K(cl_int4{}, cl_int2{}, X), KJIT_ERROR_ARGUMENT, "'v'");
  EXPECT_ERROR(K(cl_half8{}, cl_int2{}, X), KJIT_ERROR_ARGUMENT, "'v'");
  EXPECT_ERROR(K(cl_double2{}, cl_int2{}, X), KJIT_ERROR_ARGUMENT, "'v'");
  EXPECT_ERROR(K(cl_float3{}, cl_uint2{}, X), KJIT_ERROR_ARGUMENT, "'k'");
  EXPECT_ERROR(K(cl_float3{}, cl_int2{}, Integers), KJIT_ERROR_ARGUMENT, "'x'");
}

TEST(WrapperTest, ACLHalfIsTheBitsOfAHalf) {
  constexpr cl_half One = 0x3c00, Two = 0x4000;
  std::vector<cl_half> X = {One, 0};
  kernelNamed("halves")(X);
  EXPECT_THAT(X, ElementsAre(One, Two));
}

TEST(WrapperTest, ABareBufferIsRefusedWithTheWayToWrapIt) {
  const Kernel Typed = kernelNamed("twice"), Untyped = kernelNamed("bytes");
  const Caller C;
  const RawBuffer Buffer = C.buffer(iota(3));
  EXPECT_ERROR(Typed(Buffer.get()), KJIT_ERROR_ARGUMENT, "'x'", "cl_mem");
  EXPECT_ERROR(Untyped(Buffer.get()), KJIT_ERROR_ARGUMENT, "'p'", "cl_mem");
}

TEST(WrapperTest, OffsetsAndStridesAreInElements) {
  const Caller C;
  const RawBuffer Buffer = C.buffer(iota(12));
  const Array Padded =
      opencl::array<const int>(C.device(), Buffer, {2, 3}, {4, 1}, 5);
  EXPECT_THAT(Padded.toVector<int>(), ElementsAre(5, 6, 7, 9, 10, 11));
  EXPECT_TRUE(Padded.isReadOnly());
  EXPECT_EQ(opencl::buffer(Padded).memory, Buffer.get());
  EXPECT_EQ(opencl::buffer(Padded).byteOffset, 5 * sizeof(int));

  EXPECT_EQ(opencl::array<int>(C.device(), Buffer, {}, 11).rank(), 0u);
  // In bytes, this would wrap around to 0.
  EXPECT_ERROR(opencl::array<int>(C.device(), Buffer, 1, size_t{1} << 62),
               KJIT_ERROR_ARGUMENT, "offset");
}

TEST(WrapperTest, DevicesAreEqualIfTheirContextsAndQueuesAre) {
  const Caller C;
  const Device First = opencl::device(C.Context, C.Commands);
  EXPECT_EQ(opencl::device(nullptr, C.Commands), First);
  EXPECT_EQ(First.queue().native(), C.Commands.get());
  const Device Second = opencl::device(C.Context, C.newQueue());
  EXPECT_NE(Second, First);
  EXPECT_EQ(Second.native(), First.native());
}

TEST(WrapperTest, ALoanIsOrderedOnItsQueueAndNotWaitedFor) {
  const Kernel Twice = kernelNamed("twice");
  const Caller C;
  Foreign V{C.device(), C.buffer(Ints(3)), C.newQueue()};

  // The vector's values arrive only after the call has returned.
  const auto Gate = create<RawEvent>(clCreateUserEvent, C.Context.get());
  cl_event WaitFor = Gate;
  const Ints Values = {1, 2, 3};
  checkCL(clEnqueueWriteBuffer(V.Commands, V.Memory, CL_FALSE, 0,
                               Values.size() * sizeof(int), Values.data(), 1,
                               &WaitFor, nullptr));
  const Event Call = Twice.run(Launch().queue(Queue(V.On)), V).event();
  EXPECT_FALSE(Call.isDone());
  ASSERT_NE(V.Read.get(), nullptr);

  checkCL(clSetUserEventStatus(Gate, CL_COMPLETE));
  checkCL(clFinish(V.Commands));
  EXPECT_THAT(V.Seen, ElementsAre(2, 4, 6));
}
