//===- LoopTuning.h - Where kjit departs from -O3 on the CPU ----*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_LOOPTUNING_H
#define KJIT_LIB_TRANSFORMS_LOOPTUNING_H

#include "llvm/IR/PassManager.h"

namespace kjit {

/// Keeps loops of unknown length from being unrolled, unless a pragma asks for
/// it. The vectoriser still interleaves them. As in gcc's -O3: the copies cost
/// a third of a compile, and an out-of-order core gains little from them.
struct NoRuntimeUnrollPass : llvm::PassInfoMixin<NoRuntimeUnrollPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
};

/// Keeps `sum += a * b` from fusing where each iteration waits for the last
/// one's sum. An add takes half the cycles of a fused multiply-add on recent
/// x86 cores, and the multiply is then off the critical path.
struct UnfuseAccumulatorsPass : llvm::PassInfoMixin<UnfuseAccumulatorsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
};

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_LOOPTUNING_H
