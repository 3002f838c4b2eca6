//===- Binding.h - Each argument to its place -------------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_BINDING_H
#define KJIT_LIB_INVOKE_BINDING_H

#include "Invoke/Call.h"

namespace kjit {

/// Finds out what each of \p Args is for. They override what \p C has already.
llvm::Error assignArguments(Call &C, llvm::ArrayRef<kjit_arg> Args);

/// Checks each argument by itself, and puts it in its place.
llvm::Error bindArguments(Call &C);

/// The same for one place.
llvm::Error bindArgument(Call &C, const Place &P, Supplied Given);

/// Notes that operand \p Index, whose value is at \p Value, is an integer that
/// the caller has given.
llvm::Error noteInteger(Call &C, unsigned Index, const kjit_dtype &T,
                        const void *Value, bool IsBound);

/// Arranges for \p P to be inferred or allocated, or notes that it is missing.
/// \p Omitted is the argument that says so, if there is one.
llvm::Error leaveOut(Call &C, const Place &P, const kjit_arg *Omitted);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_BINDING_H
