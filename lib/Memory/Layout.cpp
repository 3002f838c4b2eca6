//===- Layout.cpp - Where the elements of an array lie --------------------===//

#include "Memory/Layout.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace kjit;
using namespace llvm;

bool Layout::isValid() const {
  if (any_of(Extents, [](int64_t Extent) { return Extent < 0; }))
    return false;
  if (isEmpty())
    return true;
  int64_t Bytes = std::max<int64_t>(ElementSize, 1), Spanned = ElementSize;
  for (auto [Extent, Stride] : zip_equal(Extents, Strides)) {
    int64_t Reach = 0;
    if (MulOverflow(Bytes, Extent, Bytes) ||
        MulOverflow(Extent - 1, Stride, Reach) ||
        (Reach < 0 ? SubOverflow(Spanned, Reach, Spanned)
                   : AddOverflow(Spanned, Reach, Spanned)))
      return false;
  }
  return true;
}

int64_t Layout::count() const {
  // Unsigned, since the extents before a 0 may overflow.
  uint64_t Count = 1;
  for (int64_t Extent : Extents)
    Count *= Extent;
  return Count;
}

int64_t Layout::offsetOf(int64_t Index) const {
  int64_t Offset = 0;
  for (size_t Axis = rank(); Axis--; Index /= Extents[Axis])
    Offset += Index % Extents[Axis] * Strides[Axis];
  return Offset;
}

Span Layout::span() const {
  if (isEmpty())
    return {};
  Span Result{0, ElementSize};
  for (auto [Extent, Stride] : zip_equal(Extents, Strides))
    (Stride < 0 ? Result.Begin : Result.End) += (Extent - 1) * Stride;
  return Result;
}

bool Layout::isContiguous() const {
  if (isEmpty())
    return true;
  int64_t Packed = ElementSize;
  for (size_t Axis = rank(); Axis--; Packed *= Extents[Axis])
    if (Extents[Axis] != 1 && Strides[Axis] != Packed)
      return false;
  return true;
}

Shape kjit::contiguousStrides(ArrayRef<int64_t> Extents, int64_t ElementSize) {
  Shape Strides(Extents.size());
  uint64_t Packed = ElementSize;
  for (size_t Axis = Extents.size(); Axis--;) {
    Strides[Axis] = Packed;
    Packed *= std::max<int64_t>(Extents[Axis], 1);
  }
  return Strides;
}

std::string kjit::formatTuple(ArrayRef<int64_t> Values) {
  return "(" + join(map_range(Values, itostr), ", ") + ")";
}
