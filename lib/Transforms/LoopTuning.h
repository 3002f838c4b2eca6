//===- LoopTuning.h - Where kjit departs from -O3 on the CPU ----*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_LOOPTUNING_H
#define KJIT_LIB_TRANSFORMS_LOOPTUNING_H

#include "llvm/Transforms/Scalar/LoopPassManager.h"

namespace kjit {

/// Runs before the vectoriser, and keeps loops of unknown length from being
/// copied, as in gcc's -O3. The copies cost half of a compile, they lengthen
/// the scalar tail of a short loop, and an out-of-order core overlaps the
/// iterations anyway. A loop that gains from interleaving keeps that, and a
/// pragma still has its way.
struct LimitUnrollingPass : llvm::PassInfoMixin<LimitUnrollingPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
};

/// Runs before the vectoriser, and keeps it from loops whose lanes it would
/// store one by one, or with AVX-512's scatters, for no gain.
///
/// One kind only copies to a column, as a transpose does. The other is in
/// specialised kernels: once a row of fixed length is unrolled, the vectoriser
/// would work across rows, and a 10 by 10 stencil then took 2.5 times as long
/// as its general code. That is left to SLP, which works along the row.
struct AvoidScattersPass : llvm::PassInfoMixin<AvoidScattersPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
};

/// Runs before the vectoriser. Clang 22 marks all accesses in an `omp simd`
/// loop as independent, even those of a reduction's variable or a private
/// array. If such a one is still in memory, the lanes share it, and a sum at
/// -O1 keeps only the last lane. This takes the mark from those stores.
struct GuardSimdVariablesPass : llvm::PassInfoMixin<GuardSimdVariablesPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
};

/// Runs after the vectoriser.
///
/// Where each iteration waits for the last one's `sum += a * b`, it keeps that
/// from fusing: an add takes half the cycles of a fused multiply-add on recent
/// x86 cores, and the multiply is then off the critical path. It also marks
/// such an inner loop for unrolling, so that its exit is predicted and the core
/// can start on the next sum.
///
/// It also marks a tiny loop that indexes by data or copies to a column. That
/// has stayed scalar, and would spend up to half of its time on counting and
/// jumping.
struct TuneScalarLoopsPass : llvm::PassInfoMixin<TuneScalarLoopsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);

  bool MayUnroll;
};

/// The first of those steps, for an innermost loop. Gives how many adds it has
/// found.
size_t unfuseCriticalAdds(const llvm::Loop &L);

/// Whether a pragma, or an earlier pass, forbids vectorising \p L.
bool isKeptScalar(const llvm::Loop &L);

/// Whether \p L finishes the iterations that a vectorised loop leaves over.
bool isVectorTail(const llvm::Loop &L);
/// For one that only stands in for that loop, when there are too few.
void markAsVectorTail(llvm::Loop &L);

/// Runs last, in place of the code generator's loop strength reduction, and
/// spares outer loops and the tails of vectorised ones. They run few of a
/// kernel's iterations, and took a third of a stencil's compile. It also
/// spares a loop whose addresses the processor computes for free.
struct ReduceStrengthPass : llvm::PassInfoMixin<ReduceStrengthPass> {
  llvm::PreservedAnalyses run(llvm::Loop &L, llvm::LoopAnalysisManager &AM,
                              llvm::LoopStandardAnalysisResults &Results,
                              llvm::LPMUpdater &Updater);
};

/// Runs last, and starts tiny loops at a multiple of 32 bytes. One that lies
/// across two lines of the instruction cache may take twice as long.
struct AlignLoopsPass : llvm::PassInfoMixin<AlignLoopsPass> {
  llvm::PreservedAnalyses run(llvm::Loop &L, llvm::LoopAnalysisManager &AM,
                              llvm::LoopStandardAnalysisResults &Results,
                              llvm::LPMUpdater &Updater);
};

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_LOOPTUNING_H
