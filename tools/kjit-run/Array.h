//===- Array.h - Typed values in host memory --------------------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_ARRAY_H
#define KJIT_TOOLS_KJIT_RUN_ARRAY_H

#include "GuardedMemory.h"
#include "Layout.h"

#include <set>

namespace kjit::run {

/// Multiplies \p Extents. Throws BadValue unless that many elements of
/// \p ElementSize bytes could fit in this machine's memory.
size_t countElements(llvm::ArrayRef<size_t> Extents, size_t ElementSize);

/// Elements in C order, which start as zeros. With no extents, one value.
class Array {
public:
  Array(Layout Element, Shape Extents);

  const Layout &element() const { return Element; }
  const Shape &shape() const { return Extents; }
  size_t count() const { return Count; }
  char *at(size_t Index) { return Memory.data() + Index * Element.Size; }
  const char *at(size_t Index) const {
    return Memory.data() + Index * Element.Size;
  }
  llvm::StringRef bytes() const { return {Memory.data(), Memory.size()}; }
  GuardedMemory &memory() { return Memory; }
  const GuardedMemory &memory() const { return Memory; }

  /// The members that a literal chose for its unions, by address and name.
  std::set<std::pair<const char *, std::string>> ChosenMembers;

private:
  Layout Element;
  Shape Extents;
  size_t Count;
  GuardedMemory Memory;
};

/// An array of a call, under the name that the user knows it by.
struct NamedArray {
  std::string Name;
  const Array *Data;
  /// Selects the numbers that `random` gives for it.
  uint64_t Stream;
  bool IsWritten;
};

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_ARRAY_H
