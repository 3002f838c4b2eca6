//===- DisjointArrays.h - A version for arrays that are apart ---*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_DISJOINTARRAYS_H
#define KJIT_LIB_TRANSFORMS_DISJOINTARRAYS_H

#include "llvm/IR/PassManager.h"

namespace kjit {

/// Short loops of fixed length are unrolled before the vectoriser can check
/// their arrays for overlap, and then stay scalar. But their lengths also bound
/// all that the kernel touches. So this checks once, on entry, and goes to a
/// copy whose pointers are `restrict`.
struct VersionForDisjointArraysPass
    : llvm::PassInfoMixin<VersionForDisjointArraysPass> {
  /// It looks only at functions with this attribute.
  static constexpr llvm::StringLiteral Mark = "kjit-fixed";

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_DISJOINTARRAYS_H
