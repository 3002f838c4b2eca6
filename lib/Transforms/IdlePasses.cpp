//===- IdlePasses.cpp - Skipping passes that would find nothing -----------===//

#include "Transforms/IdlePasses.h"
#include "Transforms/InLoop.h"
#include "Transforms/LoopTuning.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Scalar/LoopLoadElimination.h"
#include "llvm/Transforms/Utils/CanonicalizeFreezeInLoops.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Vectorize/SLPVectorizer.h"

using namespace kjit;
using namespace llvm;

/// The vectoriser also marks a loop that it has only interleaved.
static bool isWidenedOrTail(const Loop &L) {
  return isVectorTail(L) ||
         (getBooleanLoopAttribute(&L, "llvm.loop.isvectorized") &&
          hasAny(L, [](auto &I) { return I.getType()->isVectorTy(); }));
}

/// That takes a loop which loads what its last iteration has stored, and the
/// vectoriser leaves those alone.
static bool mayForwardStores(const LoopInfo &Loops) {
  return any_of(Loops.getLoopsInPreorder(), [](const Loop *L) {
    return L->isInnermost() && !isWidenedOrTail(*L) &&
           hasAny(*L, IsaPred<StoreInst>);
  });
}

/// False if vectorised loops do all the work, and their tails store one number.
static bool mayPackScalars(const Function &F, const LoopInfo &Loops) {
  SmallPtrSet<const BasicBlock *, 8> Vectorized;
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (isWidenedOrTail(*L))
      Vectorized.insert_range(L->blocks());
  auto StoresScalar = [](const Instruction &I) {
    return isa<StoreInst>(I) && !I.getOperand(0)->getType()->isVectorTy();
  };
  auto IsWork = [&](const Instruction &I) {
    // Integers may be counters, unless they have been loaded.
    if (isa<LoadInst>(I))
      return I.getType()->isIntegerTy() &&
             any_of(I.users(), [&](const User *U) {
               return isa<BinaryOperator, CallInst>(U) &&
                      cast<Instruction>(U)->getParent() == I.getParent();
             });
    return StoresScalar(I) || (isa<BinaryOperator, CallInst>(I) &&
                               I.getType()->isFloatingPointTy());
  };
  return Vectorized.empty() || any_of(F, [&](const BasicBlock &Block) {
           return Vectorized.contains(&Block)
                      ? count_if(Block, StoresScalar) > 1
                      : any_of(Block, IsWork);
         });
}

void kjit::skipIdlePasses(PassInstrumentationCallbacks &Callbacks,
                          FunctionAnalysisManager &Analyses) {
  Callbacks.registerShouldRunOptionalPassCallback(
      [&](StringRef Pass, Any Unit) {
        if (Pass == CanonicalizeFreezeInLoopsPass::name())
          return hasAny(*any_cast<const Loop *>(Unit), IsaPred<FreezeInst>);
        bool Packs = Pass == SLPVectorizerPass::name();
        if (!Packs && Pass != LoopLoadEliminationPass::name())
          return true;
        auto &F = const_cast<Function &>(*any_cast<const Function *>(Unit));
        const LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
        return Packs ? mayPackScalars(F, Loops) : mayForwardStores(Loops);
      });
}
