//===- OffsetTest.cpp - Arrays that start inside a buffer -----------------===//

#include "Conformance/OpenCL/OpenCLHarness.h"

#include <numeric>
#include <span>

using namespace kjit;
using namespace kjit::test;

namespace {

constexpr kjit_status Bad = KJIT_ERROR_ARGUMENT;

Kernel kernel(const std::string &Name) {
  static const Module M = load(R"(
#pragma kjit in(from[n]) out(to[n]) size(1)
kernel void bytes(int n, global const uchar *from, global uchar *to) {
  for (int i = 0; i < n; ++i)
    to[i] = from[i];
}

#pragma kjit in(a[n]) out(b[n]) strides(a: sa) strides(b: sb) size(n)
kernel void negate(constant int *a, long sa, global int *b, long sb) {
  long i = get_global_id(0);
  b[i * sb] = -a[i * sa];
}

#pragma kjit out(*seen) size(1)
kernel void peek(global const int *x, int at, global int *seen) {
  *seen = x[at];
}

#pragma kjit size(1)
kernel void chain(global int *a, global int *b, global long *apart) {
  a[1] = 7;
  b[1] = b[0] + 1;
  *apart = b - a;
}

#pragma kjit in(a[n]) out(b[n]) size(n)
kernel void distinct(global const int *a, global int *restrict b) {
  b[get_global_id(0)] = a[get_global_id(0)];
}

#pragma kjit in(x[8 * n]) out(sums[n]) grid(n) block(8)
kernel void blocks(global const int *x, global int *sums) {
  local int part[8];
  size_t i = get_local_id(0);
  part[i] = x[get_global_id(0)];
  for (int width = 4; width; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < width)
      part[i] += part[i + width];
  }
  if (!i)
    sums[get_group_id(0)] = part[0];
}

#pragma kjit inout(x[n]) offset(x: o) out(seen[2]) size(1)
kernel void counted(int n, global int *x, int o, global int *seen) {
  seen[0] = o, seen[1] = x[0];
  for (int i = 0; i < n; ++i)
    x[o + i] = -x[o + i];
}

typedef struct { int v[3]; } Triple;
#pragma kjit in(x[_]) offset(x: o) out(*seen) size(1)
kernel void wide(global const Triple *x, int o, global int *seen) {
  *seen = x[o].v[0];
})");
  return M.kernel(Name);
}

Array counting(int Count) { return Array::from(iota(Count), openCL()); }
Ints seenBy(const Result &R) { return R["seen"].toVector<int>(); }

/// The ints between two places where a sub-buffer may start.
int coarseStep() {
  return static_cast<int>(deviceInfo<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN)) /
         32;
}

RawBuffer subBuffer(cl_mem Whole, int First, int Count) {
  const cl_buffer_region Region = {First * sizeof(int), Count * sizeof(int)};
  return create<RawBuffer>(clCreateSubBuffer, Whole, 0,
                           CL_BUFFER_CREATE_TYPE_REGION, &Region);
}

TEST(OffsetTest, AViewMayStartAtEveryByte) {
  using Bytes = std::vector<uint8_t>;
  const int Last = 4 * coarseStep() + 1, Count = Last + 3;
  Bytes Values(Count);
  for (int I = 0; I != Count; ++I)
    Values[I] = 1 + I % 251;
  const Array From = Array::from(Values, openCL());
  for (int I = 0; I <= Last; ++I) {
    const int J = Last - I;
    const Array To = Array::zeros<uint8_t>(Count, openCL());
    kernel("bytes")("from"_a = From.slice(0, I, I + 3),
                    "to"_a = To.slice(0, J, J + 3));
    Bytes Want(Count);
    std::copy_n(&Values[I], 3, &Want[J]);
    ASSERT_EQ(To.toVector<uint8_t>(), Want) << "from " << I << " to " << J;
  }
}

TEST(OffsetTest, ABoundViewKeepsItsOffset) {
  const Array X = counting(8);
  const Kernel Bound = kernel("peek").bind("x"_a = X.slice(0, 1, 8));
  EXPECT_THAT(seenBy(Bound.run(0)), ElementsAre(1));
  EXPECT_THAT(seenBy(Bound.run("x"_a = X, "at"_a = 0)), ElementsAre(0));
  EXPECT_THAT(seenBy(Bound.run(2)), ElementsAre(3));
}

TEST(OffsetTest, AnAddressFromAnArrayStandsForItsPlace) {
  const Array X = counting(8);
  const int *Third = X.data<int>() + 2;
  EXPECT_THAT(seenBy(kernel("peek").run(Third, 1)), ElementsAre(3));
  EXPECT_THAT(seenBy(kernel("peek").run(DeviceSpan(Third, 6), 1)),
              ElementsAre(3));
  EXPECT_ERROR(kernel("peek").run(DeviceSpan(Third + (1 << 20), 1), 0), Bad,
               "('x')");
}

TEST(OffsetTest, NegativeStridesReachBackFromAnyStart) {
  const int Step = coarseStep();
  const Array A = counting(2 * Step + 2);
  for (int Start : {Step, Step + 1, 2 * Step}) {
    const Array B = Array::zeros<int>(Step + 1, openCL());
    kernel("negate")("a"_a = A.slice(0, Start, Start - 5, -2),
                     "b"_a = B.slice(0, Step, Step - 3, -1));
    Ints Want(Step + 1);
    for (int I = 0; I != 3; ++I)
      Want[Step - I] = 2 * I - Start;
    EXPECT_EQ(B.toVector<int>(), Want) << Start;
  }
}

TEST(OffsetTest, AKernelMayReadBeforeTheStartOfAView) {
  // As a stencil reads its halo. A sub-buffer would end there.
  const int Step = coarseStep();
  const Array X = counting(2 * Step);
  for (int Start : {1, Step, Step + 1})
    EXPECT_THAT(seenBy(kernel("peek").run(X.slice(0, Start, Start + 1), -1)),
                ElementsAre(Start - 1));
}

TEST(OffsetTest, OverlappingViewsAreOneMemory) {
  const int Step = coarseStep();
  std::vector<long> Apart(1);
  for (int Start : {0, 1, Step - 1}) {
    Ints Want = iota(2 * Step), Host = Want;
    const Array X = Array::from(Host, openCL());
    Want[Start + 1] = 7;
    Want[Start + 2] = 8;

    kernel("chain")(X.slice(0, Start, Start + 2),
                    X.slice(0, Start + 1, Start + 3), Apart);
    EXPECT_EQ(X.toVector<int>(), Want);
    EXPECT_EQ(std::exchange(Apart[0], 0), 1);

    kernel("chain")(std::span(Host).subspan(Start, 2),
                    std::span(Host).subspan(Start + 1, 2), Apart);
    EXPECT_EQ(Host, Want);
    EXPECT_EQ(std::exchange(Apart[0], 0), 1);
  }
}

TEST(OffsetTest, RestrictSeesThroughSeparateWrappings) {
  const Caller C;
  const Device On = C.device();
  const int Step = coarseStep();
  const RawBuffer Whole = C.buffer(iota(2 * Step)),
                  Upper = subBuffer(Whole, Step, Step);
  const Kernel K = kernel("distinct");
  const auto Four = [&](cl_mem Buffer, int First) {
    return opencl::array<int>(On, Buffer, 4, First);
  };
  EXPECT_ERROR(K(Four(Whole, 0), Four(Whole, 3)), Bad, "shares elements");
  EXPECT_ERROR(K(Four(Whole, Step + 3), Four(Upper, 0)), Bad,
               "shares elements");
  K(Four(Whole, 0), Four(Whole, 4));
  EXPECT_EQ(C.read(Whole)[7], 3);
}

TEST(OffsetTest, AViewWorksWithLocalArraysAndManyGroups) {
  constexpr int Groups = 5000;
  const Array X = counting(8 * Groups + 3).slice(0, 3, 8 * Groups + 3);
  const Array Sums = Array::zeros<int>(Groups + 1, openCL());
  kernel("blocks")(X, Sums.slice(0, 1, Groups + 1));
  Ints Want(Groups + 1);
  for (int I = 0; I != Groups; ++I)
    Want[I + 1] = 8 * (8 * I + 3) + 28;
  EXPECT_TRUE(Sums.toVector<int>() == Want);
}

TEST(OffsetTest, AGuardCatchesAWriteOutsideAHostArray) {
  Ints A(2), B(1);
  std::vector<long> Apart(1);
  EXPECT_ERROR(kernel("chain").launch(Launch().guard(), A, B, Apart),
               KJIT_ERROR_DEVICE, "'b'");
}

//===- The offset clause --------------------------------------------------===//

TEST(OffsetClauseTest, CountsFromTheStartOfTheBuffer) {
  const Caller C;
  const RawBuffer Buffer = C.buffer(iota(8, 10));
  const Array X = opencl::array<int>(C.device(), Buffer, 5, 2);
  const Kernel K = kernel("counted");
  EXPECT_THAT(seenBy(K.run("x"_a = X.slice(0, 1, 3))), ElementsAre(3, 10));
  EXPECT_THAT(C.read(Buffer), ElementsAre(10, 11, 12, -13, -14, 15, 16, 17));

  EXPECT_THAT(seenBy(K.run(5, X, 2)), ElementsAre(2, 10));
  EXPECT_EQ(K.explain("x"_a = X).integer("o"), 2);
  EXPECT_ERROR(K.run(5, X, 0), Bad, "o = 0 is given", "offset of 2");
}

TEST(OffsetClauseTest, WorksBesideAViewWithoutOne) {
  const Array X = counting(4), Seen = Array::zeros<int>(3, openCL());
  const size_t Start = opencl::buffer(X).byteOffset / 4;
  kernel("counted")("x"_a = X.slice(0, 2, 4), "seen"_a = Seen.slice(0, 1, 3));
  EXPECT_THAT(X.toVector<int>(), ElementsAre(0, 1, -2, -3));
  EXPECT_THAT(Seen.toVector<int>(), ElementsAre(0, Start + 2, testing::_));
}

TEST(OffsetClauseTest, CountsFromTheStartOfTheCallersSubBuffer) {
  const Caller C;
  const int Step = coarseStep();
  Ints Want = iota(2 * Step);
  const RawBuffer Whole = C.buffer(Want), Upper = subBuffer(Whole, Step, Step);
  const Array X = opencl::array<int>(C.device(), Upper, 2, 3);
  EXPECT_EQ(opencl::buffer(X).memory, Upper.get());
  EXPECT_EQ(opencl::buffer(X).byteOffset, 12u);

  EXPECT_THAT(seenBy(kernel("peek").run(X, 0)), ElementsAre(Step + 3));
  EXPECT_THAT(seenBy(kernel("counted").run("x"_a = X)), ElementsAre(3, Step));
  Want[Step + 3] *= -1;
  Want[Step + 4] *= -1;
  EXPECT_EQ(C.read(Whole), Want);
}

TEST(OffsetClauseTest, IsZeroForAHostArray) {
  Ints X = iota(4, 1);
  for (const Launch &How : {Launch(), Launch().guard()})
    EXPECT_EQ(
        seenBy(kernel("counted").run(How, "x"_a = std::span(X).last(2)))[0], 0);
  kernel("counted").run("x"_a = View(X).slice(0, 1, 3));
  EXPECT_THAT(X, ElementsAre(1, -2, -3, 4));
}

TEST(OffsetClauseTest, APartOfAnElementIsNotRoundedAway) {
  struct Triple {
    int V[3];
  };
  const Caller C;
  const Device On = C.device();
  const RawBuffer Buffer = C.buffer(iota(12));
  const auto At = [&](size_t Bytes) {
    const kjit_arg Like = kjit_arg_array(dtypeOf<Triple>(), nullptr, 1);
    kjit_array *Wrapped = nullptr;
    check(kjit_opencl_wrap_buffer(On.handle(), Buffer, Bytes, &Like, &Wrapped));
    return seenBy(kernel("wide").run("x"_a = Array(Wrapped)));
  };
  EXPECT_THAT(At(24), ElementsAre(6));
  EXPECT_THAT(At(16), ElementsAre(4));
}

} // namespace
