//===- Callees.h - Which code a call runs -----------------------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_ACCESS_CALLEES_H
#define KJIT_LIB_TRANSFORMS_ACCESS_CALLEES_H

#include "llvm/IR/InstrTypes.h"

namespace kjit::flow {

using Bodies = llvm::SmallVector<const llvm::Function *, 1>;

/// The functions, one of which a call of \p Callee runs. Empty unless all their
/// bodies can be trusted, and are there at every -O level.
Bodies bodiesOf(const llvm::Value &Callee);

/// The name of the library function that \p Call calls, if it is none of the
/// module's own: "memcpy" for `__memcpy_chk` too, "modff" for `__nv_modff`.
llvm::StringRef libraryNameOf(const llvm::CallBase &Call);

} // namespace kjit::flow

#endif // KJIT_LIB_TRANSFORMS_ACCESS_CALLEES_H
