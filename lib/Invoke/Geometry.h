//===- Geometry.h - From a kjit_launch to a grid of blocks ------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_GEOMETRY_H
#define KJIT_LIB_INVOKE_GEOMETRY_H

#include "Backend/Launcher.h"
#include "Invoke/Operand.h"
#include "kjit/c/call.h"

namespace kjit {

struct Call;

/// Chooses the block if \p Launch has none, and checks each of \p Limits.
llvm::Error resolveGeometry(const kjit_launch &Launch,
                            const LaunchLimits &Limits, Geometry &G);

/// Adds what the contract has and \p Launch lacks. Returns the term that has no
/// value, or no sensible one, if there is such a term.
const Term *completeGeometry(kjit_launch &Launch, const Rules &Contract,
                             Valuation Integers);

/// Says why \p T, which gives \p What in \p Unit, has no value or a negative
/// one.
llvm::Error refuseTerm(const Call &C, const Term &T, const llvm::Twine &What,
                       llvm::StringRef Unit);

/// Sets Call::Launch, from the call's launch and else from the contract.
llvm::Error chooseGeometry(Call &C);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_GEOMETRY_H
