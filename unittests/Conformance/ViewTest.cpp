//===- ViewTest.cpp - Strided views of the caller's memory ----------------===//

#include "Conformance/Harness.h"

#include <numeric>
#include <span>

using namespace kjit;
using namespace kjit::test;

namespace {

using Ints = std::vector<int>;

Ints iota(size_t Count) {
  Ints Result(Count);
  std::iota(Result.begin(), Result.end(), 0);
  return Result;
}

Ints valuesOf(const View<const int> &V) {
  return Array::borrow(V).toVector<int>();
}

TEST(ViewTest, DeducesTheElementAndItsConst) {
  Ints Vector(6);
  const Ints &Constant = Vector;
  int Plain[6] = {};
  int *Pointer = Plain;
  testing::StaticAssertTypeEq<decltype(View(Vector)), View<int>>();
  testing::StaticAssertTypeEq<decltype(View(Constant, 6)), View<const int>>();
  testing::StaticAssertTypeEq<decltype(View(std::span(Vector))), View<int>>();
  testing::StaticAssertTypeEq<decltype(View(Plain, {2, 3})), View<int>>();
  testing::StaticAssertTypeEq<decltype(View(Pointer, {2, 3})), View<int>>();
  testing::StaticAssertTypeEq<decltype(View(Plain, {2}, {3})), View<int>>();
  static_assert(std::is_convertible_v<View<int>, View<const int>>);
  static_assert(!std::is_constructible_v<View<int>, View<const int>>);
  static_assert(!std::is_constructible_v<View<int>, View<int>, Shape>);

  struct Base {};
  struct Derived : Base {};
  static_assert(!std::is_constructible_v<View<Base>, Derived *, Shape>);
  static_assert(!std::is_constructible_v<View<Base>, Derived *, Shape, Shape>);
  EXPECT_TRUE(View(Constant).asArg().type.flags & KJIT_DTYPE_CONST);
}

TEST(ViewTest, ArgumentHasStridesInBytes) {
  double Data[6] = {};
  const size_t Rows = 2;
  const View V(Data, {Rows, 3}, {1, 2});
  const kjit_arg Arg = V.asArg();
  EXPECT_EQ(Arg.kind, KJIT_ARG_HOST_ARRAY);
  EXPECT_EQ(Arg.value.pointer, Data);
  EXPECT_EQ(Shape(std::span(Arg.shape, Arg.rank)), Shape(2, 3));
  EXPECT_EQ(Shape(std::span(Arg.strides, Arg.rank)), Shape(8, 16));
  EXPECT_EQ(V.strides(), Shape(1, 2));
  EXPECT_EQ(V.onDevice().transpose().asArg().kind, KJIT_ARG_DEVICE_ARRAY);
}

TEST(ViewTest, Cuts) {
  Ints Data = iota(12);
  const View M(Data, {3, 4});
  EXPECT_EQ(valuesOf(M.slice(1, 1, 4, 2)), Ints({1, 3, 5, 7, 9, 11}));
  EXPECT_EQ(valuesOf(M.index(1, 2).slice(0, 2, -1, -2)), Ints({10, 2}));
  EXPECT_EQ(valuesOf(M.index(0, 1).reversed()), Ints({7, 6, 5, 4}));
  EXPECT_EQ(valuesOf(M.transpose().index(0, 3)), Ints({3, 7, 11}));
  EXPECT_EQ(valuesOf(M.slice(0, 1, 3, INT64_MAX)), Ints({4, 5, 6, 7}));
  EXPECT_EQ(valuesOf(M.slice(0, 0, -1, INT64_MIN)), Ints({0, 1, 2, 3}));
  EXPECT_EQ(M.slice(0, 3, 3).reversed().shape(), Shape(0, 4));
  EXPECT_EQ(M.reshape({2, 3, 2}).transpose({2, 0, 1})(1, 1, 2), 11);
  EXPECT_EQ(M.index(0, 2).index(0, 1)(), 9);
  EXPECT_TRUE(M.slice(0, 1, 2).transpose().isContiguous());
  EXPECT_FALSE(M.transpose().isContiguous());
}

TEST(ViewTest, HighRanksWork) {
  Ints Data = iota(1024);
  const View V = View(Data, Ints(10, 2)).transpose();
  EXPECT_EQ(V.rank(), 10u);
  EXPECT_EQ(V(1, 0, 0, 0, 0, 0, 0, 0, 0, 1), 513);
  EXPECT_EQ(valuesOf(V)[1], 512);
}

TEST(ViewTest, RefusesWhatIsNotThere) {
  Ints Data(12);
  int Plain[4] = {};
  const View M(Data, {3, 4});
  constexpr kjit_status Bad = KJIT_ERROR_ARGUMENT;
  EXPECT_ERROR(View(Data, {3, 5}), Bad, "(3, 5) has 15 elements, not 12");
  EXPECT_ERROR(View(Plain, 5), Bad, "has 5 elements, not 4");
  EXPECT_ERROR(View(Data, {-3, -4}), Bad, "negative extent");
  EXPECT_ERROR(View(Data.data(), {1LL << 40, 1LL << 40}), Bad, "larger than");
  EXPECT_ERROR(View(Data.data(), {2}, {1LL << 62}), Bad, "larger than");
  EXPECT_ERROR(View(Data.data(), {3, 4}, {1}), Bad, "one for each axis");
  EXPECT_ERROR(M.slice(2, 0, 1), Bad, "no axis 2");
  EXPECT_ERROR(M.slice(1, 0, 5), Bad, "no slice from 0 to 5 by 1");
  EXPECT_ERROR(M.slice(1, -1, 2), Bad, "no slice from -1");
  EXPECT_ERROR(M.slice(1, 1, 1, 0), Bad, "by 0");
  EXPECT_ERROR(M.index(0, 3), Bad, "no index 3");
  EXPECT_ERROR(M.transpose({0, 0}), Bad, "no order of the axes");
  EXPECT_ERROR(M.transpose().reshape(12), Bad, "contiguous");
  EXPECT_ERROR(M(1, 4), Bad, "no element (1, 4)");
  EXPECT_ERROR(M(1), Bad, "no element (1)");
  EXPECT_ERROR(M.onDevice()(0, 0), Bad, "GPU");
}

} // namespace
