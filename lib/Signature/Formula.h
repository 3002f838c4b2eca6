//===- Formula.h - Integer expressions of a contract ------------*- C++ -*-===//
#ifndef KJIT_LIB_SIGNATURE_FORMULA_H
#define KJIT_LIB_SIGNATURE_FORMULA_H

#include <cstdint>
#include <string>
#include <vector>

namespace kjit {

/// A tree, as plain data. Its depth is at most MaxDepth, so it may be walked by
/// recursion.
struct Formula {
  enum class Op : uint8_t {
    /// `_`, which stands only for a whole extent or stride.
    Any,
    Constant,
    Name,
    // These have two operands. `/` and `%` truncate, as in C. `-x` is `0 - x`.
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Min,
    Max,
    CeilDiv
  };

  static constexpr unsigned MaxDepth = 256;

  Op Kind = Op::Any;
  int64_t Value = 0;
  /// A parameter, a part of one as "m.n" or "m.dims[1]", or a new name.
  std::string Name;
  std::vector<Formula> Operands;

  /// As a contract spells it, with no needless parentheses: "2 * (n + 1)".
  std::string str() const;
};

} // namespace kjit

#endif // KJIT_LIB_SIGNATURE_FORMULA_H
