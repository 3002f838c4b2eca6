//===- Argument.h - One argument against one type ---------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_ARGUMENT_H
#define KJIT_LIB_INVOKE_ARGUMENT_H

#include "Backend/DeviceContext.h"
#include "Signature/Type.h"
#include "kjit/c/argument.h"

namespace kjit {

// Each error is a clause that can follow "x is 'T', but".

/// Refuses a kjit_arg that is not filled in as kjit.h says.
llvm::Error validate(const kjit_arg &Arg);

inline bool isValue(const kjit_arg &Arg) {
  return Arg.kind == KJIT_ARG_VALUE || Arg.kind == KJIT_ARG_VALUE_AT;
}

/// A pointer that is given as a value, as one that a kernel returned is,
/// becomes a KJIT_ARG_POINTER. Any other argument stays as it is.
kjit_arg unwrapPointer(const kjit_arg &Arg);

/// Converts \p Arg to a \p T, which is not a pointer, at \p Out.
llvm::Error storeValue(const Type &T, const kjit_arg &Arg, void *Out);

/// Checks that \p Arg is an array or pointer that the pointer type \p T can
/// take. \p Memory is that of the device, or null on the CPU. The alignment of
/// a host array for a GPU is left to whoever copies it.
llvm::Error checkPointer(const Type &T, const kjit_arg &Arg,
                         DeviceContext *Memory);

/// Checks that \p Address is aligned for what \p T points to.
llvm::Error checkAlignment(const Type &T, const void *Address);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_ARGUMENT_H
