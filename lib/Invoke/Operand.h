//===- Operand.h - What a call can name, with its rules ---------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_OPERAND_H
#define KJIT_LIB_INVOKE_OPERAND_H

#include "Invoke/Term.h"
#include "Signature/Interface.h"
#include "Signature/Path.h"
#include "llvm/ADT/StringMap.h"

namespace kjit {

/// What a kernel does with some memory.
struct Usage {
  kjit_direction Direction = KJIT_DIRECTION_NONE;
  /// By the contract or by `const`, rather than found from the code.
  bool IsStated = false;

  /// Of \p Element, to which the code does \p Found.
  static Usage of(const Type &Element, Access Found);

  bool isRead() const { return Direction & KJIT_DIRECTION_IN; }
  bool isWritten() const { return Direction & KJIT_DIRECTION_OUT; }
  /// Only a stated `out` promises to leave no element as it was.
  bool keepsElements() const { return isRead() || !IsStated; }
};

/// How many levels of pointers \p Pointer points to: 1 for `float **`.
unsigned rowDepth(const Type &Pointer);
/// `float *` for `float ***`.
const Type &lastPointer(const Type &Pointer);
/// What is left under all its pointers and arrays: `float` for `float **`.
inline const Type &innermost(const Type &Pointer) {
  return lastPointer(Pointer).Element->stripArrays();
}

/// A parameter, a part of one that the contract names, or a new name of the
/// contract. A kjit_param is one.
struct Operand {
  std::string Name;
  /// Its name is made up from its position.
  bool IsUnnamed = false;
  /// See Param::Fixed.
  bool IsFixed = false;
  /// Null for a new name.
  const Type *Ty = nullptr;
  /// Only for a part.
  std::optional<Path> Where;

  // For an integer:
  /// The contract uses its value.
  bool IsVariable = false;
  /// It is in a shape, stride or offset, and so may be solved.
  bool IsSolvable = false;
  bool IsInShape = false;
  bool IsInStride = false;

  // For a pointer. ArrayClauses has the meanings.
  Usage Use;
  bool HasShape = false;
  bool IsMinimum = false;
  bool IsOptional = false;

  /// It may be left out and allocated; with `alloc`, also just as scratch.
  bool IsAllocatable = false;
  bool IsScratch = false;
  /// It is the `p` of a `shape_of(x: p)` or `strides_of(x: p)`.
  bool IsFilled = false;
  std::vector<Term> Extents, Strides;
  /// For each axis at which a row starts, the product of the extents from there
  /// on; `_` if one of them is.
  std::vector<Term> Counts;
  std::optional<Term> Offset;
  /// Operands.
  std::optional<unsigned> ShapeOf, StridesOf;

  // For a pointer to OpenCL's local memory, which has none of the above.
  bool IsLocal = false;
  /// Its elements, if the contract gives them.
  std::optional<Term> LocalCount;

  /// Null is refused, unless the shape is empty.
  bool needsElements() const { return HasShape && !IsOptional; }
  bool takesAnyStrides() const { return !Strides.empty() || StridesOf; }
  /// Whether there is more to check of an array than its type and contiguity.
  bool hasTerms() const {
    return HasShape || takesAnyStrides() || Offset || ShapeOf;
  }
  /// Whether its type and shape are all that is needed to make one.
  bool canBeMade() const;
  /// How many elements it points to if it is put together from its parts, or
  /// nothing if there is no telling.
  std::optional<size_t> assembledCount() const;
};

/// A kernel's contract, bound to its parameters.
struct Rules {
  explicit Rules(const Signature &Sig);

  /// The parameters come first, in order. A Term numbers names by this list.
  std::vector<Operand> Operands;
  std::vector<Term> Size, Grid, Block;
  std::optional<Term> Shared;

  bool hasGeometry() const {
    return !Size.empty() || !Grid.empty() || !Block.empty() || Shared;
  }
  std::optional<unsigned> find(llvm::StringRef Name) const;

private:
  /// The index of each operand, by Path::keyOf().
  llvm::StringMap<unsigned> Numbers;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_OPERAND_H
