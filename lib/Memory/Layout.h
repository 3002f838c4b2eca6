//===- Layout.h - Where the elements of an array lie ------------*- C++ -*-===//
#ifndef KJIT_LIB_MEMORY_LAYOUT_H
#define KJIT_LIB_MEMORY_LAYOUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <string>

namespace kjit {

using Shape = llvm::SmallVector<int64_t, 4>;

/// Bytes, counted from the element whose indices are 0. Begin is at most 0.
struct Span {
  int64_t Begin = 0;
  int64_t End = 0;

  size_t size() const { return End - Begin; }
};

/// A view of a shape and its strides, in bytes. The stride of an extent of 1,
/// and every stride of an empty array, may be anything.
struct Layout {
  llvm::ArrayRef<int64_t> Extents;
  llvm::ArrayRef<int64_t> Strides;
  int64_t ElementSize;

  size_t rank() const { return Extents.size(); }
  bool isEmpty() const { return llvm::is_contained(Extents, 0); }

  /// False if an extent is negative, or if the bytes of all elements or of the
  /// span would overflow. What follows assumes that it is true.
  bool isValid() const;

  int64_t count() const;
  /// Of the element that is number \p Index in C order.
  int64_t offsetOf(int64_t Index) const;
  /// From the lowest byte to past the highest.
  Span span() const;
  /// In C order, with no gaps.
  bool isContiguous() const;
};

/// The strides of C order. They wrap around if the layout is not valid.
Shape contiguousStrides(llvm::ArrayRef<int64_t> Extents, int64_t ElementSize);

/// "(2, 3)"
std::string formatTuple(llvm::ArrayRef<int64_t> Values);

} // namespace kjit

#endif // KJIT_LIB_MEMORY_LAYOUT_H
