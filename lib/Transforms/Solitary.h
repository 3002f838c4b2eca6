//===- Solitary.h - Kernels that need no other thread -----------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_SOLITARY_H
#define KJIT_LIB_TRANSFORMS_SOLITARY_H

#include "Signature/Interface.h"

namespace llvm {
class Module;
} // namespace llvm

namespace kjit {

/// Sets IsSolitary for each of the \p Kernels of \p M, which is C or C++ for
/// the CPU as the code generator gets it.
///
/// LLVM's `nosync` would not do. It is not inferred at -O0, it allows relaxed
/// atomics, and it believes a source that declares a function `const`.
void findSolitary(llvm::Module &M, llvm::MutableArrayRef<Signature> Kernels);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_SOLITARY_H
