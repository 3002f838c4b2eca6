//===- SizedStruct.h - Structs of the C ABI that may grow -------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_SIZEDSTRUCT_H
#define KJIT_LIB_INVOKE_SIZEDSTRUCT_H

#include "Support/Error.h"

#include <cstring>

namespace kjit {

llvm::Error readSized(void *Out, size_t Size, const void *In, const char *Name);

/// Copies a size-prefixed struct of the caller's, which may be older, newer or
/// null. Fields that it lacks are zero; those that kjit lacks must be. The copy
/// has its own size, so it can be read in turn.
template <typename T>
llvm::Error readSized(T &Out, const T *In, const char *Name) {
  llvm::Error Outcome = readSized(&Out, sizeof(T), In, Name);
  Out.struct_size = sizeof(T);
  return Outcome;
}

/// Fills in as much of a size-prefixed struct as the caller has room for.
template <typename T>
llvm::Error writeSized(T *Out, T Value, const char *Name) {
  if (Out->struct_size < sizeof(size_t))
    return fail(KJIT_ERROR_USAGE, "{0}::struct_size is not set", Name);
  Value.struct_size = Out->struct_size;
  std::memcpy(Out, &Value, std::min(Out->struct_size, sizeof(T)));
  return llvm::Error::success();
}

} // namespace kjit

#endif // KJIT_LIB_INVOKE_SIZEDSTRUCT_H
