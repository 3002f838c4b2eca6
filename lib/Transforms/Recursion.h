//===- Recursion.h - Finding functions that call themselves -----*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_RECURSION_H
#define KJIT_LIB_TRANSFORMS_RECURSION_H

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace kjit {

/// A function that calls itself, directly or through others, or else null.
const llvm::Function *findRecursion(llvm::Module &M);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_RECURSION_H
