//===- Argument.h - A VALUE, ready for the library --------------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_ARGUMENT_H
#define KJIT_TOOLS_KJIT_RUN_ARGUMENT_H

#include "ValueReader.h"

namespace kjit::run {

/// The value of one parameter or variable, with the memory that it lives in.
struct Argument {
  /// Throws BadValue.
  Argument(Type Declared, llvm::StringRef Text, ValueReader &Reader);

  kjit_arg Value{};
  /// Absent for `null` and for a function.
  std::optional<Array> Data;

  bool isArray() const { return Value.kind == KJIT_ARG_HOST_ARRAY; }
};

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_ARGUMENT_H
