//===- ArrayTest.cpp - Typed memory on every device -----------------------===//

#include "Conformance/EachDevice.h"

#include <numeric>

using namespace kjit;
using namespace kjit::test;

namespace {

using Ints = std::vector<int>;
constexpr kjit_status Bad = KJIT_ERROR_ARGUMENT;

Ints iota(size_t Count) {
  Ints Result(Count);
  std::iota(Result.begin(), Result.end(), 0);
  return Result;
}

class ArrayTest : public EachDevice {
protected:
  Array counting(const Shape &Sizes) const {
    return Array::from(iota(detail::countOf(Sizes)), On).reshape(Sizes);
  }

  Array strided(const Shape &Sizes, const Shape &Bytes) const {
    constexpr kjit_dtype Int = dtypeOf<int>();
    kjit_array *Made = nullptr;
    check(kjit_array_create(On.handle(), &Int, Sizes.size(), Sizes.data(),
                            Bytes.data(), &Made));
    return Array(Made);
  }
};

Array viewOf(const Array &A, int64_t Offset, const Shape &Sizes,
             const Shape &Bytes) {
  kjit_array *Made = nullptr;
  check(kjit_array_view(A.handle(), Offset, Sizes.size(), Sizes.data(),
                        Bytes.data(), &Made));
  return Array(Made);
}

TEST_P(ArrayTest, ZerosDescribeThemselves) {
  const Array A = Array::zeros<double>({2, 3}, On);
  EXPECT_EQ(A.dtype().kind, KJIT_TYPE_FLOAT);
  EXPECT_EQ(A.shape(), Shape(2, 3));
  EXPECT_EQ(A.strides(), Shape(3, 1));
  EXPECT_EQ(A.byteStrides(), Shape(24, 8));
  EXPECT_EQ(A.size(), 6u);
  EXPECT_EQ(A.isOnDevice(), !isCPU());
  EXPECT_EQ(A.view<double>().isOnDevice(), !isCPU());
  EXPECT_TRUE(A.device() == On);
}

TEST_P(ArrayTest, ReusedMemoryIsZeroedAgain) {
  for (int Round = 0; Round != 3; ++Round) {
    const Array A = Array::zeros<int>(1000, On);
    EXPECT_EQ(A.toVector<int>(), Ints(1000));
    A.copyFrom(Ints(1000, -1));
  }
}

TEST_P(ArrayTest, ScalarsAndEmptyArraysWork) {
  int Seven = 7;
  const Array Scalar = Array::from(View(&Seven, {}), On);
  EXPECT_EQ(Scalar.rank(), 0u);
  EXPECT_EQ(Scalar.to({}).rank(), 0u);
  EXPECT_EQ(Scalar.toVector<int>(), Ints{7});
  EXPECT_EQ(Array::borrow(View(&Seven, {})).rank(), 0u);
  EXPECT_ERROR(Scalar.copyFrom(counting(1)), Bad, "shape (1)", "shape ()");

  const Array Empty = Array::zeros<int>({0, 4}, On);
  Empty.copyFrom(Ints());
  EXPECT_EQ(Empty.transpose().reversed().to(On).shape(), Shape(4, 0));
  EXPECT_EQ(Array::from(Ints(), On).toVector<int>(), Ints());
}

TEST_P(ArrayTest, HoldsStructsAndBools) {
  struct Point {
    int Id;
    float Weight;
  };
  struct Swapped {
    float Weight;
    int Id;
  };
  const Array Points = Array::from(std::vector<Point>{{1, 2}, {3, 4}}, On);
  EXPECT_EQ(Points.reversed().toVector<Point>()[0].Weight, 4);
  EXPECT_ERROR(Points.data<Swapped>(), Bad, "{int, float}", "{float, int}");
  const bool Flags[] = {true, false, false};
  EXPECT_EQ(Array::from(Flags, On).reversed().toVector<bool>(),
            std::vector<bool>({false, false, true}));
}

TEST_P(ArrayTest, CreateTakesStrides) {
  const Array A = strided({2, 3}, {-4, 16});
  EXPECT_EQ(A.toVector<int>(), Ints(6));
  A.copyFrom(iota(6));
  EXPECT_EQ(viewOf(A, -4, 10, 4).toVector<int>(),
            Ints({3, 0, 0, 0, 4, 1, 0, 0, 5, 2}));
}

TEST_P(ArrayTest, CreateRefusesWhatCannotBe) {
  EXPECT_ERROR(strided({2, 3}, {0, 4}), Bad, "overlap each other");
  EXPECT_ERROR(strided({2, 3}, {8, 4}), Bad, "(2, 3)", "(8, 4)", "overlap");
  EXPECT_ERROR(Array::zeros<int>({2, -1}, On), Bad, "negative extent");
  EXPECT_ERROR(Array::zeros<int>({1LL << 31, 1LL << 31}, On), Bad,
               "larger than any memory");
  EXPECT_ERROR(Array::zeros<int>(Ints(65, 1), On), Bad, "64 dimensions");
  EXPECT_ERROR(Array::zeros<void>(1, On), Bad, "no size");
  EXPECT_ERROR(Array::zeros<std::string>(1, On), Bad, "as bytes");
  EXPECT_ERROR(Array::zeros(kjit_dtype_of(KJIT_TYPE_FLOAT, 3), 1, On), Bad,
               "describes no type");
  for (int64_t Bytes : {int64_t(1) << 60, INT64_MAX})
    EXPECT_ERROR(Array::zeros<char>(Bytes, On),
                 isCPU() ? Bad : KJIT_ERROR_DEVICE, "cannot allocate",
                 std::to_string(Bytes));
}

TEST_P(ArrayTest, ViewsShareAndKeepTheMemory) {
  Array M = counting({3, 4});
  const Array Column = M.index(1, 2), Corner = M.slice(0, 1, 3).slice(1, 2, 4);
  Column.copyFrom(Ints{-1, -2, -3});
  EXPECT_EQ(M.toVector<int>(), Ints({0, 1, -1, 3, 4, 5, -2, 7, 8, 9, -3, 11}));
  M = Array();
  const Array Other = Array::zeros<int>({3, 4}, On);
  EXPECT_EQ(Corner.transpose().toVector<int>(), Ints({-2, -3, 7, 11}));
  EXPECT_ERROR(Corner.reshape(4), Bad, "contiguous");
}

TEST_P(ArrayTest, ViewsStayInsideTheArray) {
  const Array Middle = counting(8).slice(0, 2, 6);
  EXPECT_EQ(viewOf(Middle, 12, {2, 2}, {0, -12}).toVector<int>(),
            Ints({5, 2, 5, 2}));
  EXPECT_ERROR(viewOf(Middle, 0, 5, 4), Bad, "leaves the array", "[0, 16)");
  EXPECT_ERROR(viewOf(Middle, 0, 2, -4), Bad, "leaves the array");
  EXPECT_ERROR(viewOf(Middle, 13, {}, {}), Bad, "leaves the array");
  EXPECT_ERROR(viewOf(Middle, INT64_MAX, 1, 4), Bad, "leaves the array");
  EXPECT_ERROR(viewOf(counting(0), 0, {}, {}), Bad, "leaves the array");
  EXPECT_ERROR(viewOf(Middle, 0, 2, 6).view<int>(), Bad, "whole elements");
  EXPECT_ERROR(viewOf(Middle, 1, 2, 4).data<int>(), Bad, "aligned");
}

TEST_P(ArrayTest, CopiesBetweenAnyLayoutsAndLeavesTheGaps) {
  // Large enough for several rounds through the bounce buffer.
  constexpr int N = 1200;
  const auto Cut = [](const auto &M, int How) {
    const auto Part = How & 1 ? M.slice(0, 1, 2 * N, 2).slice(1, 0, 2 * N, 2)
                              : M.slice(0, 3, N + 3).slice(1, 5, N + 5);
    return How & 2 ? Part.transpose().reversed(How & 1) : Part;
  };
  const Ints Start = iota(4 * N * N);
  const View Source(Start, {2 * N, 2 * N});
  const Array OnDevice = Array::from(Source, On);
  for (auto [From, To] : {std::pair(0, 0), {1, 2}, {2, 1}, {3, 0}, {0, 3}}) {
    SCOPED_TRACE(testing::Message() << From << " to " << To);
    Ints Want(Start.size(), -1), Got = Want;
    const Array Up = Array::from(View(Want, Source.shape()), On),
                Across = Up.to(On);
    const View In = Cut(Source, From);
    const View Out = Cut(View(Want, Source.shape()), To);
    const Shape InStep = In.strides(), OutStep = Out.strides();
    const int64_t A = InStep[0], B = InStep[1], C = OutStep[0], D = OutStep[1];
    for (int I = 0; I != N; ++I)
      for (int J = 0; J != N; ++J)
        Out.data()[I * C + J * D] = In.data()[I * A + J * B];

    Cut(OnDevice, From).copyTo(Cut(View(Got, Source.shape()), To));
    Cut(Up, To).copyFrom(In);
    Cut(Across, To).copyFrom(Cut(OnDevice, From));
    EXPECT_TRUE(Got == Want);
    EXPECT_TRUE(Up.toVector<int>() == Want);
    EXPECT_TRUE(Across.toVector<int>() == Want);
  }
}

TEST_P(ArrayTest, OverlappingCopiesReadTheOldValues) {
  Array A = counting(6);
  A.slice(0, 1, 6).copyFrom(A.slice(0, 0, 5));
  EXPECT_EQ(A.toVector<int>(), Ints({0, 0, 1, 2, 3, 4}));
  A.copyFrom(A.reversed());
  EXPECT_EQ(A.toVector<int>(), Ints({4, 3, 2, 1, 0, 0}));
  A = counting({3, 3});
  A.copyFrom(A.transpose(), Queue(On));
  EXPECT_EQ(A.toVector<int>(), Ints({0, 3, 6, 1, 4, 7, 2, 5, 8}));
}

TEST_P(ArrayTest, BroadcastsAreReadButNotWritten) {
  const Array Rows = viewOf(counting(3), 0, {2, 3}, {0, 4});
  EXPECT_EQ(Rows.to(On).toVector<int>(), Ints({0, 1, 2, 0, 1, 2}));
  EXPECT_ERROR(Rows.copyFrom(iota(6)), Bad, "destination", "overlap");
}

TEST_P(ArrayTest, CopiesAreRefusedByName) {
  const Array A = counting({2, 3});
  const Ints Constant(6);
  EXPECT_ERROR(A.copyFrom(std::vector<float>(6)), Bad,
               "source holds 'const float'", "destination 'int'");
  EXPECT_ERROR(A.toVector<unsigned>(), Bad, "'unsigned int'");
  EXPECT_ERROR(A.copyFrom(A.transpose()), Bad, "source has shape (3, 2)",
               "destination shape (2, 3)");
  EXPECT_ERROR(A.copyFrom(Ints(5)), Bad, "5 elements", "shape (2, 3)");
  EXPECT_ERROR(A.copyTo(Constant), Bad, "destination is read-only");
  EXPECT_ERROR(A.copyFrom(Array()), Bad, "source is a null array");
  const kjit_arg Handle = A.asArg(), Number = kjit_arg_int(1);
  EXPECT_ERROR(check(kjit_array_copy(&Handle, &Number, nullptr)), Bad,
               "source is not an array");
  EXPECT_EQ(A.toVector<int>(), iota(6));
}

TEST_P(ArrayTest, CopiesWithoutAQueueFollowThoseOnOne) {
  const Queue Q(On);
  const Ints Values = iota(1 << 22);
  const Array Last = Array::zeros<int>(Values.size(), On);
  {
    const Array First = Array::zeros<int>(Values.size(), On);
    First.copyFrom(Values, Q);
    Last.copyFrom(First, Q);
  }
  EXPECT_TRUE(Last.toVector<int>() == Values);
}

TEST_P(ArrayTest, BorrowingReleasesTheOwnerOnce) {
  auto Owner = std::make_shared<Array>(counting(4));
  const std::weak_ptr<Array> Watch = Owner;
  Array Tail = Array::borrow(Owner->view<int>(), On, Owner).slice(0, 2, 4);
  Tail.copyFrom(Ints{8, 9});
  EXPECT_EQ(Owner->toVector<int>(), Ints({0, 1, 8, 9}));
  Owner.reset();
  EXPECT_FALSE(Watch.expired());
  Tail = Array();
  On.trim();
  EXPECT_TRUE(Watch.expired());
}

TEST_P(ArrayTest, ReadOnlyMemoryStaysSo) {
  const Array Owner = counting(4);
  const Array A = Array::borrow(Owner.view<const int>(), On).reversed();
  EXPECT_TRUE(A.isReadOnly());
  EXPECT_EQ(A.data<const int>(), Owner.data<int>() + 3);
  EXPECT_ERROR(A.data<int>(), Bad, "read-only");
  EXPECT_ERROR(A.copyFrom(iota(4)), Bad, "read-only");
  EXPECT_FALSE(A.to(On).isReadOnly());
}

TEST_P(ArrayTest, HostMemoryIsNeverTakenForAGPUs) {
  Ints Host(4);
  const View Claimed = View(Host).onDevice();
  const char *Why = isCPU() ? "no GPU" : "cannot reach";
  EXPECT_ERROR(Array::borrow(Claimed, On), Bad, Why);
  EXPECT_ERROR(counting(4).copyFrom(Claimed), Bad, "source", Why);
  if (isCPU())
    return;
  EXPECT_ERROR(Array::borrow(View(Host), On), Bad, Why);
  EXPECT_ERROR(Array::from(Host).copyFrom(Host, Queue(On)), Bad,
               "from cpu to cpu on a queue of " + deviceName());
  const Array Source = counting(4);
  EXPECT_EQ(Array::from(Source.view<int>().reversed(), On).toVector<int>(),
            Ints({3, 2, 1, 0}));
}

INSTANTIATE_FOR_EACH_DEVICE(ArrayTest);

TEST(HostArrayTest, AdoptsContainersWithoutCopying) {
  Ints Moved = iota(5);
  const int *Address = Moved.data();
  const Array A = Array::adopt(std::move(Moved));
  EXPECT_EQ(A.data<int>(), Address);
  EXPECT_EQ(A.toVector<int>(), iota(5));

  const auto Shared = std::make_shared<const Ints>(iota(3));
  Array B = Array::adopt(Shared);
  EXPECT_EQ(B.data<const int>(), Shared->data());
  EXPECT_EQ(Shared.use_count(), 2);
  B = Array();
  EXPECT_EQ(Shared.use_count(), 1);
  EXPECT_ERROR(Array::adopt(std::shared_ptr<Ints>()), Bad, "null");
}

TEST(HostArrayTest, WrapTakesOwnershipOnlyIfItSucceeds) {
  int Data[3] = {}, Releases = 0;
  const auto Wrap = [&](const kjit_arg &Memory) {
    kjit_array *Made = nullptr;
    check(kjit_array_wrap(
        nullptr, &Memory, [](void *Count) { ++*static_cast<int *>(Count); },
        &Releases, &Made));
    return Array(Made);
  };
  EXPECT_ERROR(Wrap(kjit_arg_array(dtypeOf<int>(), nullptr, 3)), Bad,
               "null address");
  EXPECT_ERROR(Wrap(kjit_arg_int(3)), Bad, "neither a host nor a device array");
  EXPECT_EQ(Releases, 0);
  EXPECT_EQ(Wrap(kjit_arg_array(dtypeOf<int>(), Data, 3)).shape(), Shape(3));
  EXPECT_EQ(Releases, 1);
}

TEST(HostArrayTest, NullHandlesAreHarmless) {
  kjit_array_retain(nullptr);
  kjit_array_release(nullptr);
  EXPECT_EQ(kjit_array_layout(nullptr), nullptr);
  EXPECT_EQ(kjit_array_device(nullptr), nullptr);
  const Array Null;
  constexpr kjit_status Usage = KJIT_ERROR_USAGE;
  EXPECT_ERROR(Null.shape(), Usage, "null");
  EXPECT_ERROR(Null.transpose(), Usage, "null");
  EXPECT_ERROR(Null.wait(), Usage, "null");
  EXPECT_ERROR(Null.data<int>(), Usage, "null");
  EXPECT_ERROR(Null.toDLPack(), Usage, "null");
  EXPECT_ERROR(check(kjit_array_copy(nullptr, nullptr, nullptr)), Usage,
               "null");
}

} // namespace
