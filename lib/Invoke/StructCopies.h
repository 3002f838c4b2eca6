//===- StructCopies.h - Structs whose fields are set in a copy --*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_STRUCTCOPIES_H
#define KJIT_LIB_INVOKE_STRUCTCOPIES_H

#include "Invoke/Call.h"

namespace kjit {

/// Refuses a call in which a copy would hide a write from another argument.
llvm::Error checkCopies(const Call &C);

/// After the kernel: gives the caller what it wrote to the copies. In all that
/// it wrote, and in \p Returned unless that is null, a pointer to a copy
/// becomes one to the original, and one to memory that the caller may never get
/// becomes null.
void returnCopies(Call &C, void *Returned);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_STRUCTCOPIES_H
