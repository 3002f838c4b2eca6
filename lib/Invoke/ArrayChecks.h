//===- ArrayChecks.h - What each array must be, by itself -------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_ARRAYCHECKS_H
#define KJIT_LIB_INVOKE_ARRAYCHECKS_H

#include "Invoke/Call.h"

namespace kjit {

// Each adds what a pointer's place gets to the call's arrays.

/// Checks its type, writability, device, alignment, rank and contiguity.
llvm::Error addArray(Call &C, const Place &P, Supplied Given);

/// A bare pointer that has been checked, or null.
void addBare(Call &C, const Place &P, void *Address);

/// One that is to be allocated or filled, with the shape of \p Omitted if that
/// is given and has one.
llvm::Error addNewArray(Call &C, const Place &P, const kjit_arg *Omitted);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_ARRAYCHECKS_H
