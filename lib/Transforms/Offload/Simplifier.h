//===- Simplifier.h - Cleaning up before the split --------------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_OFFLOAD_SIMPLIFIER_H
#define KJIT_LIB_TRANSFORMS_OFFLOAD_SIMPLIFIER_H

namespace llvm {
class Module;
} // namespace llvm

namespace kjit::offload {

/// Undoes `optnone` and aliases, since the split needs simple code.
void allowInlining(llvm::Module &M);

/// Inlines, puts variables in registers, folds, and infers what functions do
/// with their arguments. It leaves loops alone, and suits either target.
void simplify(llvm::Module &M);

} // namespace kjit::offload

#endif // KJIT_LIB_TRANSFORMS_OFFLOAD_SIMPLIFIER_H
