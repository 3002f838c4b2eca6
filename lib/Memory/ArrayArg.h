//===- ArrayArg.h - Arrays as the caller describes them ---------*- C++ -*-===//
#ifndef KJIT_LIB_MEMORY_ARRAYARG_H
#define KJIT_LIB_MEMORY_ARRAYARG_H

#include "Memory/Layout.h"
#include "kjit/c/argument.h"
#include "llvm/Support/Error.h"

namespace kjit {

/// Refuses a host or device array that no memory could hold. Its dtype must be
/// valid. The message is a clause that can follow "x is 'T', but".
llvm::Error validateArray(const kjit_arg &Arg);

/// The part of validateArray() that does not look at the address.
llvm::Error validateShape(const kjit_arg &Arg);

/// The layout of a host or device array, with its strides filled in. One that
/// has only a count gets rank 1. It refers to the kjit_arg's shape and strides.
class ArgLayout : public Layout {
public:
  explicit ArgLayout(const kjit_arg &Arg);
  ArgLayout(const ArgLayout &) = delete;

private:
  int64_t Count;
  Shape Packed;
};

} // namespace kjit

#endif // KJIT_LIB_MEMORY_ARRAYARG_H
