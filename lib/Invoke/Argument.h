//===- Argument.h - One argument against one type ---------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_ARGUMENT_H
#define KJIT_LIB_INVOKE_ARGUMENT_H

#include "Backend/DeviceContext.h"
#include "Signature/Type.h"
#include "Support/Handles.h"
#include "kjit/c/loan.h"
#include "llvm/Support/Alignment.h"

namespace kjit {

// Each error is a clause that can follow "x is 'T', but".

/// Refuses a kjit_arg that is not filled in as kjit/c/argument.h says.
llvm::Error validate(const kjit_arg &Arg);

/// "an array of 'float'", for a valid argument.
std::string describe(const kjit_arg &Arg);

inline bool isValue(const kjit_arg &Arg) {
  return Arg.kind == KJIT_ARG_VALUE || Arg.kind == KJIT_ARG_VALUE_AT;
}

inline const void *bytesOf(const kjit_arg &Value) {
  return Value.kind == KJIT_ARG_VALUE ? &Value.value : Value.value.pointer;
}

/// It refers to \p Bytes only if they are too many to be copied.
inline kjit_arg valueArg(const Type &T, const void *Bytes) {
  return T.Size <= sizeof(kjit_arg::value) ? kjit_arg_small(T.DType, Bytes)
                                           : kjit_arg_value(T.DType, Bytes);
}

inline bool isArray(const kjit_arg &Arg) {
  return Arg.kind == KJIT_ARG_HOST_ARRAY || Arg.kind == KJIT_ARG_DEVICE_ARRAY;
}

inline llvm::ArrayRef<kjit_arg> rowsOf(const kjit_arg &List) {
  return {static_cast<const kjit_arg *>(List.value.pointer), List.count};
}

/// Null unless it is a KJIT_ARG_ARRAY.
inline Array *arrayOf(const kjit_arg &Arg) {
  return Arg.kind == KJIT_ARG_ARRAY
             ? unwrap(static_cast<kjit_array *>(Arg.value.pointer))
             : nullptr;
}

/// What a valid KJIT_ARG_LOAN points to, as this version of kjit knows it.
kjit_loan loanOf(const kjit_arg &Loan);

/// The host or device array behind a KJIT_ARG_ARRAY; any other argument itself.
kjit_arg contentsOf(const kjit_arg &Arg);

/// The same, but an array has only a count. It must be contiguous.
llvm::Expected<kjit_arg> flatten(const kjit_arg &Arg);

/// A pointer that is given as a value, as one that a kernel returned is,
/// becomes a KJIT_ARG_POINTER. Any other argument stays as it is.
kjit_arg unwrapPointer(const kjit_arg &Arg);

/// Converts \p Arg to a \p T, which is not a pointer, at \p Out.
llvm::Error storeValue(const Type &T, const kjit_arg &Arg, void *Out);

// In the rest, \p T is a pointer type.

/// Checks the type of an array's elements, or of a pointer's pointee.
llvm::Error checkPointee(const Type &T, const kjit_arg &Arg, bool IsWritten);

/// A note for one who passes a cl_mem as an address; empty where there are
/// pointers.
const char *adviceOnAddresses(const DeviceContext &Device);

/// Checks that \p Arg is a bare pointer that a \p T on \p Device can take.
llvm::Error checkPointer(const Type &T, const kjit_arg &Arg, bool IsWritten,
                         DeviceContext &Device);

inline bool isAligned(const Type &T, const void *Address) {
  return !(reinterpret_cast<uintptr_t>(Address) & (T.Element->Align - 1));
}
inline char *alignUp(void *Address, size_t Align) {
  return reinterpret_cast<char *>(llvm::alignAddr(Address, llvm::Align(Align)));
}
/// How much more to take from a pool, for alignUp() to find room in it.
inline size_t paddingFor(size_t Align) {
  return Align - std::min(Align, DeviceContext::Alignment);
}
llvm::Error misaligned(const Type &T, const void *Address);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_ARGUMENT_H
