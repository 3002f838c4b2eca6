//===- Contract.h - What C does not say about a kernel ----------*- C++ -*-===//
#ifndef KJIT_LIB_SIGNATURE_CONTRACT_H
#define KJIT_LIB_SIGNATURE_CONTRACT_H

#include "Signature/Formula.h"
#include "kjit/c/type.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace kjit {

using FormulaList = std::vector<Formula>;

/// What is stated of one pointer.
struct ArrayClauses {
  /// A parameter's name, or a path to a pointer inside one: "m.v", "m.rows[0]".
  /// `->` is written as `.`. The second parameter is "arg2" if it has no name.
  std::string Path;
  /// NONE unless a clause gives one; `const` is not recorded here.
  kjit_direction Direction = KJIT_DIRECTION_NONE;
  /// In innermost elements, through arrays and through the pointers of `T **`.
  /// `*x` gives rank 0.
  std::optional<FormulaList> Shape;
  /// The first extent is a minimum: `[static N]`.
  bool IsMinimum = false;
  /// The shape is that of the parameter's declarator.
  bool IsDeclared = false;
  /// `alloc(x)` and `optional(x)`.
  bool Alloc = false;
  bool Optional = false;
  /// As many as Shape has extents, if both are given.
  std::optional<FormulaList> Strides;
  std::optional<Formula> Offset;
  /// Paths of pointers to integers, or of arrays of integers in a struct.
  std::string ShapeOf;
  std::string StridesOf;
  /// `local(p[e])`
  std::optional<Formula> Local;
};

/// Plain data. An empty list is a clause that is not given.
struct Contract {
  /// Each path is there once.
  std::vector<ArrayClauses> Arrays;
  /// At most one of Size and Grid is given.
  FormulaList Size, Grid, Block;
  std::optional<Formula> Shared;

  const ArrayClauses *find(llvm::StringRef Path) const;

  /// Text that reads back as the same clauses.
  std::string str() const;
};

} // namespace kjit

#endif // KJIT_LIB_SIGNATURE_CONTRACT_H
