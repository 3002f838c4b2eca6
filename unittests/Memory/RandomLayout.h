//===- RandomLayout.h - Layouts to test against brute force -----*- C++ -*-===//
#ifndef KJIT_UNITTESTS_MEMORY_RANDOMLAYOUT_H
#define KJIT_UNITTESTS_MEMORY_RANDOMLAYOUT_H

#include "Memory/Layout.h"

#include <ostream>
#include <random>

namespace kjit::test {

/// A layout that owns its numbers, at an offset into some memory.
struct Placed {
  int64_t Offset;
  Shape Extents, Strides;
  int64_t ElementSize;

  Layout layout() const { return {Extents, Strides, ElementSize}; }

  /// The offset of each element, in C order.
  std::vector<int64_t> offsets() const {
    std::vector<int64_t> Result = {Offset};
    for (auto [Extent, Stride] : llvm::zip_equal(Extents, Strides))
      for (int64_t Start : std::exchange(Result, {}))
        for (int64_t I = 0; I != Extent; ++I)
          Result.push_back(Start + I * Stride);
    return Result;
  }

  friend std::ostream &operator<<(std::ostream &OS, const Placed &P) {
    return OS << formatTuple(P.Extents) << " of " << P.ElementSize << " by "
              << formatTuple(P.Strides) << " at " << P.Offset;
  }
};

class RandomLayouts {
public:
  int64_t between(int64_t Low, int64_t High) {
    return Low + int64_t(Engine() % uint64_t(High - Low + 1));
  }

  Shape extents(int64_t MaxRank, int64_t MaxExtent) {
    Shape Extents(between(0, MaxRank));
    for (int64_t &Extent : Extents)
      Extent = between(0, 40) ? between(1, MaxExtent) : 0;
    return Extents;
  }

  /// Its elements may overlap. Its lowest byte is near offset 0.
  Placed any(const Shape &Extents, int64_t ElementSize, int64_t MaxStride) {
    Placed P{0, Extents, Extents, ElementSize};
    int64_t Unit = between(0, 2) ? ElementSize : 1;
    for (int64_t &Stride : P.Strides)
      Stride = between(-MaxStride, MaxStride) * Unit;
    P.Offset = between(0, MaxStride) * Unit - P.layout().span().Begin;
    return P;
  }

  /// A view as slicing, reversing and transposing make them.
  Placed view(const Shape &Extents, int64_t ElementSize) {
    Placed P{0, Extents, Extents, ElementSize};
    std::vector<size_t> Order;
    for (size_t Axis = 0; Axis != Extents.size(); ++Axis)
      Order.insert(Order.begin() + between(0, Axis), Axis);
    int64_t Stride = ElementSize;
    for (size_t Axis : Order) {
      if (!between(0, 2))
        Stride += between(0, 7) ? between(1, 2 * Stride) : 5000;
      P.Strides[Axis] = between(0, 3) ? Stride : -Stride;
      Stride *= std::max<int64_t>(Extents[Axis], 1);
    }
    P.Offset = between(0, 16) - P.layout().span().Begin;
    return P;
  }

private:
  std::mt19937_64 Engine{1}; // NOLINT(bugprone-random-generator-seed)
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_MEMORY_RANDOMLAYOUT_H
