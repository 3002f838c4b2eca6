//===- OuterLoops.h - Several rounds of an outer loop at once ---*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_OUTERLOOPS_OUTERLOOPS_H
#define KJIT_LIB_TRANSFORMS_OUTERLOOPS_OUTERLOOPS_H

#include "llvm/IR/PassManager.h"

namespace kjit {

/// Runs before LLVM's vectoriser, which must leave a floating-point sum in its
/// order, and so scalar:
///
/// \code
///   for (i ...) {
///     for (j ...) sum += a[i][j] * x[j];
///     y[i] = sum;
///   }
/// \endcode
///
/// This runs several rounds of the outer loop at once, one in each lane. Every
/// sum keeps its order, so the results are the same. The loop itself stays, for
/// the rounds that are left over and for arrays that overlap.
struct VectorizeOuterLoopsPass : llvm::PassInfoMixin<VectorizeOuterLoopsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);

  /// For an early run on a specialised kernel. It then takes only what would be
  /// unrolled and left to SLP, and only if vectors can do all of it.
  bool OnlyShort = false;
};

/// Runs before LLVM's vectoriser, on an inner loop that loads and stores the
/// same row in every round of the outer one:
///
/// \code
///   for (k ...)
///     for (j ...) c[j] += a[k] * b[k][j];
/// \endcode
///
/// This has one pass over the row do several rounds, in their order. LLVM's own
/// unroll-and-jam has no test at run time for arrays that may overlap.
struct JamOuterLoopsPass : llvm::PassInfoMixin<JamOuterLoopsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
};

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_OUTERLOOPS_OUTERLOOPS_H
