//===- Guard.h - Running the compiler inside a host process -----*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_GUARD_H
#define KJIT_LIB_SUPPORT_GUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace kjit {

/// Runs \p Compile so that it cannot take the host down.
///
/// It runs on this thread, but on a stack deep enough for generated code, and
/// in the default floating-point mode. If it calls abandonCompile(), as LLVM's
/// fatal errors do, what it had allocated is leaked and a compile error is
/// returned. So it must not hold a lock across a call into LLVM. It holds a
/// ForkGate.
llvm::Error runGuarded(llvm::function_ref<llvm::Error()> Compile);

/// Makes this thread's runGuarded() fail with \p Reason. Returns only if there
/// is none.
void abandonCompile(const char *Reason);

/// The share of runGuarded()'s stack that is in use, from 0 to 1.
double guardedStackUse();

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_GUARD_H
