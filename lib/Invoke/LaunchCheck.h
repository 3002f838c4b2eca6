//===- LaunchCheck.h - What a kjit_launch must be ---------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_LAUNCHCHECK_H
#define KJIT_LIB_INVOKE_LAUNCHCHECK_H

#include "kjit/c/call.h"
#include "llvm/Support/Error.h"

namespace kjit {

class Callee;

/// Refuses, in a clause, a launch that no kernel takes.
llvm::Error validate(const kjit_launch &How);

/// Refuses a launch that is not valid, or does not suit \p K.
llvm::Error checkLaunch(const Callee &K, const kjit_launch &How);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_LAUNCHCHECK_H
