//===- ContractParser.h - The syntax of a contract --------------*- C++ -*-===//
#ifndef KJIT_LIB_SIGNATURE_CONTRACTPARSER_H
#define KJIT_LIB_SIGNATURE_CONTRACTPARSER_H

#include "Signature/ContractLexer.h"
#include "Signature/Formula.h"

/// A contract as it is written, before it meets a signature.
namespace kjit::syntax {

struct Suffix;

/// A Formula that has places, and whose names are not resolved.
struct Expr {
  Formula::Op Kind = Formula::Op::Any;
  ContractPlace Where = 0;
  int64_t Value = 0;
  std::string Name;
  std::vector<Suffix> Suffixes;
  std::vector<Expr> Operands;
  unsigned Depth = 1;
};

/// `.field` or `[e]`. Only the types tell an index from an extent.
struct Suffix {
  ContractPlace Where = 0;
  /// Empty for a bracket.
  std::string Field;
  Expr Inside;
  bool IsStatic = false;
};

enum class ClauseKind {
  // These list arrays.
  In,
  Out,
  InOut,
  Shape,
  Alloc,
  Optional,
  Local,
  // These have an array, a colon and values.
  Strides,
  Offset,
  ShapeOf,
  StridesOf,
  // These have only values.
  Size,
  Grid,
  Block,
  Shared
};

/// About one array at most: `in(x, y)` is two of these.
struct Clause {
  ClauseKind Kind = ClauseKind::In;
  ContractPlace Where = 0;
  Expr Array;
  /// `*x`
  bool IsSingle = false;
  std::vector<Expr> Values;

  llvm::StringRef word() const;
};

llvm::ArrayRef<llvm::StringLiteral> clauseNames();
llvm::SmallVector<llvm::StringRef, 3> functionNames();

/// Folds constants. The error is a ContractMistake.
llvm::Expected<std::vector<Clause>> parse(llvm::ArrayRef<ContractToken> Tokens);

} // namespace kjit::syntax

#endif // KJIT_LIB_SIGNATURE_CONTRACTPARSER_H
