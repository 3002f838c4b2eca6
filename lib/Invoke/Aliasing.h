//===- Aliasing.h - What restrict forbids -----------------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_ALIASING_H
#define KJIT_LIB_INVOKE_ALIASING_H

#include "Invoke/Operand.h"

namespace kjit {

struct Call;

/// Whether two pointers must not share elements: C says so if one of them is
/// `restrict` and the kernel writes through either.
inline bool mustBeApart(const Type &A, Usage OfA, const Type &B, Usage OfB) {
  return ((A.Qualifiers | B.Qualifiers) & KJIT_QUALIFIER_RESTRICT) &&
         (OfA.isWritten() || OfB.isWritten());
}

llvm::Error checkAliasing(const Call &C);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_ALIASING_H
