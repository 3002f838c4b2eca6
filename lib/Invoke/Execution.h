//===- Execution.h - Running a call that is worked out ----------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_EXECUTION_H
#define KJIT_LIB_INVOKE_EXECUTION_H

#include "Invoke/Outputs.h"
#include "Invoke/QuickCall.h"

namespace kjit {

/// Allocates, copies and runs. The return value goes to \p Value, and with a
/// \p Result, the outputs and an event go there.
llvm::Error execute(Call &C, ResultSlot Value, CallResult *Result);

/// Whether a GPU call waits for its kernel, host arrays aside.
bool waitsAnyway(const Call &C);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_EXECUTION_H
