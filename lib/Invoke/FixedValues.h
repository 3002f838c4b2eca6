//===- FixedValues.h - The values that code is specialised for --*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_FIXEDVALUES_H
#define KJIT_LIB_INVOKE_FIXEDVALUES_H

#include "Invoke/Call.h"

namespace kjit {

/// A Param::Fixed for each parameter.
using FixedValues = std::vector<std::vector<char>>;

/// Converts the arguments that \p C has been assigned, and gives them with the
/// values that its kernel has fixed already. Their padding is zero.
llvm::Expected<FixedValues> readFixedValues(Call &C);

/// Refuses a call that would pass another value for a fixed parameter.
llvm::Error checkFixedValues(const Call &C);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_FIXEDVALUES_H
