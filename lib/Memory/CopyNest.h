//===- CopyNest.h - A strided copy as nested loops --------------*- C++ -*-===//
#ifndef KJIT_LIB_MEMORY_COPYNEST_H
#define KJIT_LIB_MEMORY_COPYNEST_H

#include "Backend/DeviceContext.h"
#include "Memory/Layout.h"
#include "kjit/c/argument.h"

namespace kjit {

/// Loops around a copy of Width adjacent bytes, which may run in any order.
struct CopyNest {
  /// A loop, with the bytes by which each side moves on.
  struct Axis {
    int64_t Extent, To, From;
  };
  /// `&Axis::To` or `&Axis::From`.
  using Side = int64_t Axis::*;
  using RowCopier =
      llvm::function_ref<llvm::Error(void *To, const void *From, Rows Bytes)>;

  /// The layouts have one shape and element size, and are not empty.
  CopyNest(void *Target, const Layout &OfTo, const void *Source,
           const Layout &OfFrom);

  /// Makes the loops walk up through the memory of \p S, and joins those that
  /// continue each other on both sides.
  CopyNest &orderBy(Side S);
  /// Lays out \p S with no gaps, in the order of the loops.
  void pack(Side S);
  /// Halves the loop at \p Index, and returns the second half.
  CopyNest split(size_t Index);

  int64_t bytes() const;
  /// The calls that forEachRows() makes.
  int64_t numCalls() const;
  /// Does the copy as few pitched ones.
  llvm::Error forEachRows(RowCopier Copy) const;
  /// Does the copy between two places on the host that do not overlap.
  void runOnHost() const;

  char *To;
  const char *From;
  int64_t Width;
  /// The innermost is first.
  llvm::SmallVector<Axis, KJIT_MAX_RANK> Axes;
};

} // namespace kjit

#endif // KJIT_LIB_MEMORY_COPYNEST_H
