//===- DLPack.cpp - Arrays shared with other libraries --------------------===//

#include "Memory/DLPack.h"
#include "Memory/OpenCLArray.h"
#include "Support/Error.h"
#include "llvm/Support/MathExtras.h"

using namespace kjit;
using namespace kjit::dlpack;
using namespace llvm;

static constexpr std::pair<TypeCode, kjit_type_kind> Kinds[] = {
    {TypeCode::Int, KJIT_TYPE_INT},
    {TypeCode::UInt, KJIT_TYPE_UINT},
    {TypeCode::Float, KJIT_TYPE_FLOAT},
    {TypeCode::BFloat, KJIT_TYPE_BFLOAT},
    {TypeCode::Complex, KJIT_TYPE_COMPLEX},
    {TypeCode::Bool, KJIT_TYPE_BOOL}};

static constexpr StringLiteral CUDAPrefix = "cuda:";

/// The result may refer to \p Lanes.
static Expected<kjit_dtype> importType(DataType T,
                                       SmallVectorImpl<kjit_dtype> &Lanes) {
  for (auto [Code, Kind] : Kinds) {
    kjit_dtype Scalar = kjit_dtype_of(Kind, T.Bits / 8);
    if (Code != T.Code || T.Bits % 8 || !T.Lanes ||
        errorToBool(validate(Scalar)))
      continue;
    if (T.Lanes == 1)
      return Scalar;
    bool IsComplex = Kind == KJIT_TYPE_COMPLEX;
    Lanes.assign(std::min(T.Lanes * (IsComplex ? 2 : 1), UINT8_MAX),
                 IsComplex ? complexPart(Scalar) : Scalar);
    kjit_dtype Vector = kjit_dtype_of(KJIT_TYPE_VECTOR, Scalar.size * T.Lanes);
    Vector.num_parts = Lanes.size();
    Vector.parts = Lanes.data();
    return Vector;
  }
  return fail(KJIT_ERROR_ARGUMENT,
              "C has no type for DLPack's code {0} with {1} bits and {2} lanes",
              unsigned(T.Code), unsigned(T.Bits), T.Lanes);
}

static Expected<Ref<DeviceContext>> importDevice(const Tensor &T,
                                                 DeviceOpener Open) {
  switch (T.Device) {
  case DeviceType::CPU:
  case DeviceType::CUDAHost:
    return &DeviceContext::host();
  case DeviceType::CUDA:
  case DeviceType::CUDAManaged:
    return Open((CUDAPrefix + Twine(T.DeviceId)).str());
  case DeviceType::OpenCL:
    return T.Data ? deviceOfOpenCLBuffer(T.Data) : Open("opencl");
  }
  return fail(
      KJIT_ERROR_ARGUMENT,
      "the tensor is on DLPack's device type {0}, which is not the CPU, "
      "CUDA or OpenCL",
      int32_t(T.Device));
}

/// Whether any element's address depends on the stride of \p Axis.
static bool isUsed(ArrayRef<int64_t> Extents, size_t Axis) {
  return Extents[Axis] > 1 && !is_contained(Extents, 0);
}

/// CuPy 14.2 divides a negative stride by the element size as if it had no
/// sign, so the product wraps back to the right bytes. This can go with the
/// releases that lack https://github.com/cupy/cupy/pull/10228.
static bool isCuPyNegativeStride(const Tensor &T, uint64_t Stride,
                                 uint64_t ElementSize) {
  return T.Device != DeviceType::CPU && Stride <= UINT64_MAX / ElementSize;
}

static Expected<Shape> importStrides(const Tensor &T, int64_t ElementSize) {
  ArrayRef Extents(T.Shape, T.Rank);
  Shape Strides = contiguousStrides(Extents, ElementSize);
  for (size_t Axis = 0; T.Strides && Axis != Extents.size(); ++Axis)
    if (MulOverflow(T.Strides[Axis], ElementSize, Strides[Axis]) &&
        isUsed(Extents, Axis) &&
        !isCuPyNegativeStride(T, T.Strides[Axis], ElementSize))
      return fail(KJIT_ERROR_ARGUMENT, "the array is larger than any memory");
  return Strides;
}

template <typename Managed>
static Expected<Ref<Array>> importTensor(Managed &M, bool IsReadOnly,
                                         DeviceOpener Open) {
  const Tensor &T = M.Tensor;
  if (T.Rank < 0 || T.Rank > KJIT_MAX_RANK)
    return fail(KJIT_ERROR_ARGUMENT,
                "the tensor has {0} dimensions, not from 0 to {1}", T.Rank,
                KJIT_MAX_RANK);
  if (T.Rank && !T.Shape)
    return fail(KJIT_ERROR_ARGUMENT, "the tensor has a rank and a null shape");
  SmallVector<kjit_dtype, 4> Lanes;
  Expected<kjit_dtype> Element = importType(T.Element, Lanes);
  if (!Element)
    return Element.takeError();
  if (IsReadOnly)
    Element->flags |= KJIT_DTYPE_CONST;
  Expected<Shape> Strides = importStrides(T, Element->size);
  if (!Strides)
    return Strides.takeError();
  Expected<Ref<DeviceContext>> On = importDevice(T, Open);
  if (!On)
    return On.takeError();

  kjit_arg Elements = kjit_arg_shaped(
      kjit_arg_of((*On)->isHost() ? KJIT_ARG_HOST_ARRAY : KJIT_ARG_DEVICE_ARRAY,
                  *Element, nullptr, 0),
      T.Rank, T.Shape, Strides->data());
  auto Release = [&M] {
    if (M.Deleter)
      M.Deleter(&M);
  };
  if (T.Device == DeviceType::OpenCL)
    return wrapOpenCLBuffer(**On, {T.Data, T.ByteOffset}, Elements,
                            /*IsScalar=*/!T.Rank, Release);
  auto Base = reinterpret_cast<uintptr_t>(T.Data);
  if (Base + T.ByteOffset < Base)
    return fail(KJIT_ERROR_ARGUMENT,
                "the tensor's byte_offset leads beyond the end of memory");
  Elements.value.u64 = Base ? Base + T.ByteOffset : 0;
  return Array::borrow(**On, Elements, /*IsScalar=*/!T.Rank, Release);
}

Expected<Ref<Array>> kjit::fromDLPack(DLManagedTensorVersioned &Managed,
                                      DeviceOpener Open) {
  if (Managed.Major != MajorVersion)
    return fail(KJIT_ERROR_ARGUMENT,
                "the tensor is of DLPack {0}.{1}, and kjit reads version {2}",
                Managed.Major, Managed.Minor, MajorVersion);
  return importTensor(Managed, Managed.Flags & ReadOnlyFlag, Open);
}

Expected<Ref<Array>> kjit::fromDLPack(DLManagedTensor &Managed,
                                      DeviceOpener Open) {
  return importTensor(Managed, /*IsReadOnly=*/false, Open);
}

static Expected<DataType> exportType(const kjit_dtype &T) {
  kjit_dtype Lane = T.kind == KJIT_TYPE_VECTOR && T.num_parts ? *T.parts : T;
  if (Lane.kind == KJIT_TYPE_CHAR)
    Lane.kind = isSigned(Lane) ? KJIT_TYPE_INT : KJIT_TYPE_UINT;
  for (auto [Code, Kind] : Kinds)
    if (Kind == Lane.kind && bitWidth(Lane) == Lane.size * 8 &&
        isUInt<8>(Lane.size * 8) && T.size % Lane.size == 0 &&
        isUInt<16>(T.size / Lane.size))
      return DataType{Code, uint8_t(Lane.size * 8),
                      uint16_t(T.size / Lane.size)};
  return fail(KJIT_ERROR_ARGUMENT, "DLPack has no type for '{0}'", spell(T));
}

static Expected<Shape> exportStrides(const Layout &L) {
  Shape Strides(L.Strides);
  for (auto [Axis, Stride] : enumerate(Strides)) {
    if (Stride % L.ElementSize && isUsed(L.Extents, Axis))
      return fail(KJIT_ERROR_ARGUMENT,
                  "DLPack counts strides in elements, and those of {0} bytes "
                  "are not all multiples of {1}",
                  formatTuple(L.Strides), L.ElementSize);
    Stride /= L.ElementSize;
  }
  return Strides;
}

static Error orderBefore(Buffer &Memory, Queue *Consumer) {
  if (!Consumer)
    return Memory.wait();
  if (!Consumer->context().isSameAs(Memory.context()))
    return fail(KJIT_ERROR_ARGUMENT,
                "the array is on {0}, and the consumer's queue on {1}",
                Memory.context().name(), Consumer->context().name());
  if (Error E = Memory.orderBefore(*Consumer))
    return E;
  // The consumer may call the deleter while its own work is still enqueued.
  Memory.noteUse(*Consumer);
  return Error::success();
}

/// Corrects a tensor that has been filled in as for the host.
static void exportPlace(const Array &A, Tensor &T) {
  DeviceContext &On = A.buffer().context();
  if (On.kind() == DeviceKind::CUDA) {
    T.Device = DeviceType::CUDA;
    StringRef(On.name())
        .drop_front(CUDAPrefix.size())
        .getAsInteger(10, T.DeviceId);
  } else if (On.kind() == DeviceKind::OpenCL) {
    BufferPart Part = cantFail(openCLBufferOf(A));
    T.Device = DeviceType::OpenCL;
    T.DeviceId = openCLDeviceNumber(On);
    T.Data = Part.Handle;
    T.ByteOffset = Part.Offset;
  }
}

template <typename Managed>
static Expected<Managed *> exportTensor(Array &A, Queue *Consumer) {
  struct Export {
    Ref<Array> Kept;
    Shape Extents, Strides;
    Managed Handed = {};
  };
  Layout L = A.layout();
  Expected<DataType> Element = exportType(A.asArg().type);
  if (!Element)
    return Element.takeError();
  Expected<Shape> Strides = exportStrides(L);
  if (!Strides)
    return Strides.takeError();
  if (Error E = orderBefore(A.buffer(), Consumer))
    return E;

  auto *Owner = new Export{&A, Shape(L.Extents), std::move(*Strides)};
  Managed &M = Owner->Handed;
  M.Manager = Owner;
  M.Deleter = [](Managed *Self) {
    delete static_cast<Export *>(Self->Manager);
  };
  M.Tensor = {L.isEmpty() ? nullptr : A.asArg().value.pointer,
              DeviceType::CPU,
              /*DeviceId=*/0,
              int32_t(L.rank()),
              *Element,
              Owner->Extents.data(),
              Owner->Strides.data(),
              /*ByteOffset=*/0};
  exportPlace(A, M.Tensor);
  return &M;
}

static bool isReadOnly(const Array &A) {
  return A.asArg().type.flags & KJIT_DTYPE_CONST;
}

Expected<DLManagedTensorVersioned *> kjit::toDLPack(Array &A, Queue *Consumer) {
  auto Made = exportTensor<DLManagedTensorVersioned>(A, Consumer);
  if (Made) {
    (*Made)->Major = MajorVersion;
    (*Made)->Flags = isReadOnly(A) ? ReadOnlyFlag : 0;
  }
  return Made;
}

Expected<DLManagedTensor *> kjit::toLegacyDLPack(Array &A, Queue *Consumer) {
  if (isReadOnly(A))
    return fail(KJIT_ERROR_ARGUMENT,
                "the array is read-only, which only a versioned DLPack tensor "
                "can say");
  return exportTensor<DLManagedTensor>(A, Consumer);
}
