//===- Term.h - A contract's formula, ready to evaluate ---------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_TERM_H
#define KJIT_LIB_INVOKE_TERM_H

#include "Signature/Formula.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace kjit {

/// The value of each name, by its number, where it is known.
using Valuation = llvm::ArrayRef<std::optional<int64_t>>;

struct Evaluation {
  enum { Known, Unknown, Overflow, DivisionByZero } State;
  int64_t Value = 0;

  bool isKnown() const { return State == Known; }
};

struct Solution {
  enum {
    /// Just one value of \c Name will do.
    Unique,
    /// The equation holds whatever the unknown is, as `n * 0 = 0` does.
    Always,
    Never,
    /// There are several unknowns or several solutions, or kjit cannot tell.
    Open
  } State;
  unsigned Name = 0;
  int64_t Value = 0;
};

/// A Formula whose names are numbered. Its arithmetic is checked.
class Term {
public:
  Term(const Formula &F,
       llvm::function_ref<unsigned(const std::string &)> Number);

  const std::string &str() const { return Text; }
  /// Whether it is `_`, which never has a value.
  bool isAny() const { return Root.Kind == Formula::Op::Any; }
  bool isName() const { return Root.Kind == Formula::Op::Name; }
  /// If it is just a name.
  unsigned name() const { return Root.Value; }
  /// Each once, in order.
  llvm::ArrayRef<unsigned> names() const { return Names; }

  Evaluation evaluate(Valuation Values) const {
    if (Root.Kind == Formula::Op::Constant)
      return {Evaluation::Known, Root.Value};
    if (!isName())
      return evaluate(Root, Values);
    const std::optional<int64_t> &Value = Values[Root.Value];
    return Value ? Evaluation{Evaluation::Known, *Value}
                 : Evaluation{Evaluation::Unknown};
  }

  /// Solves `this = Target` for its one unknown name. It does so if it is
  /// linear in that name, or if it grows with it, as `n * (n + 1) / 2` does.
  Solution solve(Valuation Values, int64_t Target) const;

private:
  struct Node {
    Formula::Op Kind;
    /// A constant, or the number of a name.
    int64_t Value;
    std::vector<Node> Operands;
  };
  class Solver;

  Node build(const Formula &F,
             llvm::function_ref<unsigned(const std::string &)> Number);
  /// Takes \p Assumed, if it is given, for every unknown name.
  static Evaluation evaluate(const Node &N, Valuation Values,
                             std::optional<int64_t> Assumed = std::nullopt);

  llvm::SmallVector<unsigned, 2> Names;
  Node Root;
  std::string Text;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_TERM_H
