//===- DLPackTest.cpp - Arrays shared with other libraries ----------------===//

#include "Conformance/EachDevice.h"

#include <span>

// As another library would declare them, apart from kjit's own declarations.
struct DLTensor {
  void *Data = nullptr;
  int32_t DeviceType = 1, DeviceId = 0, Rank = 0;
  uint8_t Code = 0, Bits = 32;
  uint16_t Lanes = 1;
  const int64_t *Sizes = nullptr, *Strides = nullptr;
  uint64_t ByteOffset = 0;
};

struct DLManagedTensor {
  DLTensor Tensor;
  void *Manager = nullptr;
  void (*Deleter)(DLManagedTensor *) = nullptr;
};

struct DLManagedTensorVersioned {
  uint32_t Major = 1, Minor = 0;
  void *Manager = nullptr;
  void (*Deleter)(DLManagedTensorVersioned *) = nullptr;
  uint64_t Flags = 0;
  DLTensor Tensor;
};

using namespace kjit;
using namespace kjit::test;

namespace {

using Ints = std::vector<int>;
constexpr kjit_status Bad = KJIT_ERROR_ARGUMENT;

template <class Managed> auto owned(Managed *M) {
  return std::shared_ptr<Managed>(M, M->Deleter);
}

class DLPackTest : public EachDevice {
protected:
  /// kDLCPU, kDLCUDA or kDLOpenCL.
  static int32_t deviceType() { return isCPU() ? 1 : isOpenCL() ? 4 : 2; }

  /// The `data` and `byte_offset` of \p A. OpenCL's `data` is a cl_mem.
  static std::pair<void *, uint64_t> placeOf(const Array &A) {
    if (!isOpenCL())
      return {A.data<void>(), 0};
    void *Buffer = nullptr;
    size_t Offset = 0;
    check(kjit_opencl_buffer(A.handle(), &Buffer, &Offset));
    return {Buffer, Offset};
  }

  /// A tensor over the ints from 0 to 11, whose deleter counts its calls.
  template <class Managed = DLManagedTensorVersioned>
  Managed tensor(const Shape &Sizes, const Shape &Strides = {}) {
    if (!Memory)
      Memory = Array::from(Ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, On);
    Extents = Sizes;
    Steps = Strides;
    Managed M;
    M.Manager = &Deletions;
    M.Deleter = [](Managed *Self) { ++*static_cast<int *>(Self->Manager); };
    std::tie(M.Tensor.Data, M.Tensor.ByteOffset) = placeOf(Memory);
    M.Tensor.DeviceType = deviceType();
    M.Tensor.Rank = Sizes.size();
    M.Tensor.Sizes = Sizes.size() ? Extents.data() : nullptr;
    M.Tensor.Strides = Strides.size() ? Steps.data() : nullptr;
    return M;
  }

  /// Imports \p M, and gives what \p Query says of the array.
  template <class Managed, class Fn> auto imported(Managed M, Fn Query) {
    const int Before = Deletions;
    auto Result = [&] {
      const Array A = Array::fromDLPack(session(), &M);
      EXPECT_EQ(Deletions, Before);
      return std::invoke(Query, A);
    }();
    On.trim();
    EXPECT_EQ(Deletions, Before + !!M.Deleter);
    return Result;
  }
  template <class Managed> Ints valuesOf(const Managed &M) {
    return imported(M, &Array::toVector<int>);
  }

  Array Memory;
  Shape Extents, Steps;
  int Deletions = 0;
};

TEST_P(DLPackTest, ImportsLayouts) {
  EXPECT_EQ(valuesOf(tensor({2, 2})), Ints({0, 1, 2, 3}));
  EXPECT_EQ(valuesOf(tensor<DLManagedTensor>({2, 2}, {1, 4})),
            Ints({0, 4, 1, 5}));
  EXPECT_EQ(valuesOf(tensor({1, 2}, {INT64_MAX, 3})), Ints({0, 3}));

  auto M = tensor(3, -5);
  M.Tensor.ByteOffset += 44;
  M.Deleter = nullptr;
  EXPECT_EQ(valuesOf(M), Ints({11, 6, 1}));

  EXPECT_EQ(imported(tensor({}), &Array::shape), Shape());
  M = tensor({0, 3});
  M.Tensor.Data = nullptr;
  EXPECT_EQ(imported(M, &Array::shape), Shape(0, 3));
}

TEST_P(DLPackTest, ImportsCuPysNegativeStrides) {
  auto M = tensor(3, uint64_t(-8) / 4);
  M.Tensor.ByteOffset += 16;
  if (isCPU())
    EXPECT_ERROR(valuesOf(M), Bad, "larger than any memory");
  else
    EXPECT_EQ(valuesOf(M), Ints({4, 2, 0}));
}

TEST_P(DLPackTest, ImportsFlagsAndDevices) {
  auto M = tensor(2);
  EXPECT_FALSE(imported(M, &Array::isReadOnly));
  M.Minor = 99;
  M.Flags = 1;
  EXPECT_TRUE(imported(M, &Array::isReadOnly));
  EXPECT_EQ(imported(M, &Array::isOnDevice), !isCPU());
  if (isOpenCL())
    return;
  // Pinned and managed memory.
  M.Tensor.DeviceType = isCPU() ? 3 : 13;
  EXPECT_EQ(imported(M, &Array::isOnDevice), !isCPU());
}

TEST_P(DLPackTest, TypesSurviveBothWays) {
  const struct {
    uint8_t Code, Bits;
    uint16_t Lanes;
    kjit_type_kind Kind;
  } Types[] = {{0, 8, 1, KJIT_TYPE_INT},       {1, 64, 1, KJIT_TYPE_UINT},
               {2, 16, 1, KJIT_TYPE_FLOAT},    {2, 64, 1, KJIT_TYPE_FLOAT},
               {4, 16, 1, KJIT_TYPE_BFLOAT},   {5, 64, 1, KJIT_TYPE_COMPLEX},
               {5, 128, 1, KJIT_TYPE_COMPLEX}, {6, 8, 1, KJIT_TYPE_BOOL},
               {2, 32, 4, KJIT_TYPE_VECTOR},   {1, 8, 3, KJIT_TYPE_VECTOR}};
  for (auto [Code, Bits, Lanes, Kind] : Types) {
    auto M = tensor(2);
    M.Tensor.Code = Code;
    M.Tensor.Bits = Bits;
    M.Tensor.Lanes = Lanes;
    const kjit_dtype Type = imported(M, &Array::dtype);
    EXPECT_EQ(Type.kind, Kind);
    EXPECT_EQ(Type.size, Bits / 8u * Lanes);
    const DLTensor Back =
        imported(M, [](const Array &A) { return owned(A.toDLPack())->Tensor; });
    EXPECT_EQ(std::tie(Back.Code, Back.Bits, Back.Lanes),
              std::tie(Code, Bits, Lanes));
  }
}

TEST_P(DLPackTest, ARefusedTensorStaysTheCallers) {
  const auto Expect = [&](kjit_status Status, const char *Why, auto Spoil) {
    auto M = tensor(2, 1);
    Spoil(M, M.Tensor);
    EXPECT_ERROR(Array::fromDLPack(session(), &M), Status, Why);
  };
  Expect(Bad, "DLPack 2.0", [](auto &M, DLTensor &) { M.Major = 2; });
  Expect(Bad, "-1 dimensions", [](auto &, DLTensor &T) { T.Rank = -1; });
  Expect(Bad, "null shape", [](auto &, DLTensor &T) { T.Sizes = nullptr; });
  Expect(Bad, "negative", [&](auto &, DLTensor &) { Extents[0] = -2; });
  Expect(Bad, "larger", [&](auto &, DLTensor &) { Steps[0] = 1LL << 62; });
  Expect(Bad, isOpenCL() ? "offset of 18446744073709551615" : "byte_offset",
         [](auto &, DLTensor &T) { T.ByteOffset = -1; });
  Expect(Bad, isOpenCL() ? "null cl_mem" : "null address",
         [](auto &, DLTensor &T) {
           T.Data = nullptr;
           T.ByteOffset = 64;
         });
  Expect(Bad, "code 10", [](auto &, DLTensor &T) { T.Code = 10; });
  Expect(Bad, "12 bits", [](auto &, DLTensor &T) { T.Bits = 12; });
  Expect(Bad, "0 lanes", [](auto &, DLTensor &T) { T.Lanes = 0; });
  Expect(Bad, "type 10", [](auto &, DLTensor &T) { T.DeviceType = 10; });
  Expect(KJIT_ERROR_DEVICE, "", [](auto &, DLTensor &T) {
    T.DeviceType = 2;
    T.DeviceId = 999;
  });
  // Nothing can tell whether an address is that of a cl_mem.
  if (!isCPU() && !isOpenCL())
    Expect(Bad, "cannot reach", [&](auto &, DLTensor &T) { T.Data = this; });
  EXPECT_EQ(Deletions, 0);
}

TEST_P(DLPackTest, OnlyCUDANeedsASession) {
  auto M = tensor(2);
  kjit_array *Made = nullptr;
  // A cl_mem knows its context.
  EXPECT_EQ(kjit_array_from_dlpack(nullptr, &M, &Made),
            isCPU() || isOpenCL() ? KJIT_OK : KJIT_ERROR_USAGE);
  kjit_array_release(Made);
}

TEST_P(DLPackTest, ExportDescribesTheView) {
  const Array A = Array::zeros<short>({3, 4}, On).transpose().reversed();
  const auto M = owned(A.toDLPack());
  const DLTensor &T = M->Tensor;
  EXPECT_EQ(M->Major, 1u);
  EXPECT_EQ(M->Flags, 0u);
  if (isOpenCL())
    EXPECT_EQ(std::pair(T.Data, T.ByteOffset), placeOf(A));
  else
    EXPECT_EQ(static_cast<char *>(T.Data) + T.ByteOffset, A.data<void>());
  EXPECT_EQ(T.DeviceType, deviceType());
  // It is the device's place among those of its kind.
  Strings Kin;
  for (const DeviceInfo &Listed : session().devices())
    if (std::string(Listed.name).starts_with(GetParam()))
      Kin.emplace_back(Listed.name);
  EXPECT_EQ(Kin.at(T.DeviceId), On.name());
  EXPECT_EQ(Shape(std::span(T.Sizes, T.Rank)), Shape(4, 3));
  EXPECT_EQ(Shape(std::span(T.Strides, T.Rank)), Shape(-1, 4));
  // Without its cl_mem, an empty array would lose its context.
  EXPECT_EQ(owned(A.slice(0, 0, 0).toDLPack())->Tensor.Data,
            isOpenCL() ? T.Data : nullptr);
  EXPECT_EQ(owned(A.index(0, 0).index(0, 0).toLegacyDLPack())->Tensor.Rank, 0);
}

TEST_P(DLPackTest, ExportKeepsTheArrayAndFollowsItsWork) {
  const Queue Producer(On), Consumer(On);
  const Ints Values(1 << 22, 5);
  DLManagedTensor *M = [&] {
    const Array A = Array::zeros<int>(Values.size(), On);
    A.copyFrom(Array::from(Values, On), Producer);
    return A.toLegacyDLPack(Consumer);
  }();
  Ints Got(Values.size());
  Array::fromDLPack(session(), M).copyTo(Got, Consumer);
  EXPECT_TRUE(Got == Values);
}

TEST_P(DLPackTest, ExportRefusesWhatDLPackCannotSay) {
  const Array A = Array::zeros<int>(4, On);
  const Array ReadOnly = Array::borrow(A.view<const int>(), On);
  EXPECT_EQ(owned(ReadOnly.toDLPack())->Flags, 1u);
  EXPECT_ERROR(ReadOnly.toLegacyDLPack(), Bad, "read-only");
  EXPECT_ERROR(Array::zeros<long double>(1, On).toDLPack(), Bad,
               "no type for 'long double'");

  const int64_t Extent = 2, Stride = 6;
  kjit_array *Odd = nullptr;
  check(kjit_array_view(A.handle(), 0, 1, &Extent, &Stride, &Odd));
  EXPECT_ERROR(Array(Odd).toDLPack(), Bad, "(6)", "multiples of 4");
  if (!isCPU()) {
    EXPECT_ERROR(A.to({}).toDLPack(Queue(On)), Bad, "on cpu",
                 "queue on " + deviceName());
  }
}

INSTANTIATE_FOR_EACH_DEVICE(DLPackTest);

} // namespace
