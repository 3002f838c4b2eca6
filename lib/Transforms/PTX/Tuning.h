//===- Tuning.h - Where kjit departs from -O3 on a GPU ----------*- C++ -*-===//
/// \file
/// PTX is compiled again, by an assembler that is tuned for what nvcc emits.
/// These passes, in the order in which they run, give it the shapes it knows.
#ifndef KJIT_LIB_TRANSFORMS_PTX_TUNING_H
#define KJIT_LIB_TRANSFORMS_PTX_TUNING_H

#include "llvm/IR/PassManager.h"

namespace kjit::ptx {

/// Clang takes every `asm` for one that a warp must reach together, which keeps
/// a loop from being unrolled. Arithmetic on halves is all `asm`. This lets
/// those go that only compute from their operands.
struct RelaxAssemblyPass : llvm::PassInfoMixin<RelaxAssemblyPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

/// Unrolls the loops over a small local array, well past LLVM's limit, so that
/// SROA can give it registers. Otherwise it is in the GPU's main memory.
struct UnrollForArraysPass : llvm::PassInfoMixin<UnrollForArraysPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
};

/// Unrolls inner loops of unknown length by four. A thread runs in order, so
/// its loads overlap only if they stand together.
struct UnrollByFourPass : llvm::PassInfoMixin<UnrollByFourPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
};

/// Tells the loads and stores of a tensor core's matrices which memory they are
/// in. LLVM does that only for plain ones, and without it a tile in shared
/// memory is read word by word.
struct PlaceMatricesPass : llvm::PassInfoMixin<PlaceMatricesPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
};

/// The assembler makes branches of a division or a root, and moves no load
/// across those, so a thread would wait for memory once more after each. This
/// starts such loads before them.
struct HoistLoadsPass : llvm::PassInfoMixin<HoistLoadsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
};

/// The assembler unrolls only a loop that goes back on its condition, and NVPTX
/// would as soon leave on the opposite one. No InstCombine may follow this.
struct OrientLatchesPass : llvm::PassInfoMixin<OrientLatchesPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
};

} // namespace kjit::ptx

#endif // KJIT_LIB_TRANSFORMS_PTX_TUNING_H
