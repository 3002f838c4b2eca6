//===- Loops.cpp - Unrolling on a GPU -------------------------------------===//

#include "Transforms/InLoop.h"
#include "Transforms/PTX/Addresses.h"
#include "Transforms/PTX/LocalArrays.h"
#include "Transforms/PTX/Tuning.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace kjit;
using namespace llvm;

static size_t sizeOf(const Loop &L) {
  return sum_of(map_range(
      L.blocks(), [](const BasicBlock *Block) { return Block->size(); }));
}

static bool hasPragma(const Loop &L) {
  return hasUnrollTransformation(&L) != TM_Unspecified;
}

namespace {

/// LLVM's unroller, without its opinion of what is worth it.
class Unroller {
public:
  Unroller(Function &F, FunctionAnalysisManager &AM)
      : Loops(AM.getResult<LoopAnalysis>(F)),
        SE(AM.getResult<ScalarEvolutionAnalysis>(F)),
        DT(AM.getResult<DominatorTreeAnalysis>(F)),
        AC(AM.getResult<AssumptionAnalysis>(F)),
        TTI(AM.getResult<TargetIRAnalysis>(F)),
        Remarks(AM.getResult<OptimizationRemarkEmitterAnalysis>(F)) {}

  PreservedAnalyses unrollForArrays(Function &F);
  PreservedAnalyses unrollByFour();

private:
  void unrollByFour(Loop &L);

  /// Unrolling one of them frees none that comes later.
  SmallVector<Loop *> innerLoopsFirst() const {
    return to_vector_of<Loop *>(reverse(Loops.getLoopsInPreorder()));
  }

  bool prepare(Loop &L) {
    if (simplifyLoop(&L, &DT, &Loops, &SE, &AC, /*MSSAU=*/nullptr,
                     /*PreserveLCSSA=*/false))
      Kept = PreservedAnalyses::none();
    if (formLCSSARecursively(*L.getOutermostLoop(), DT, &Loops, &SE))
      Kept = PreservedAnalyses::none();
    return L.isLoopSimplifyForm() && L.isSafeToClone() &&
           isa<BranchInst>(L.getLoopLatch()->getTerminator());
  }

  LoopUnrollResult unroll(Loop &L, const UnrollLoopOptions &Options) {
    Kept = PreservedAnalyses::none();
    return UnrollLoop(&L, Options, &Loops, &SE, &DT, &AC, &TTI, &Remarks,
                      /*PreserveLCSSA=*/true);
  }

  LoopInfo &Loops;
  ScalarEvolution &SE;
  DominatorTree &DT;
  AssumptionCache &AC;
  const TargetTransformInfo &TTI;
  OptimizationRemarkEmitter &Remarks;
  PreservedAnalyses Kept = PreservedAnalyses::all();
};

} // namespace

PreservedAnalyses Unroller::unrollForArrays(Function &F) {
  // In instructions, for one loop and for all.
  constexpr size_t MostForOne = 5000;
  size_t Budget = 20000;
  const auto Arrays = ptx::findCountedArrays(F, SE);
  auto IndexesArray = [&](const Loop &L) {
    return hasAny(L, [&](const Instruction &I) {
      const Value *Address = getLoadStorePointerOperand(&I);
      return Address && !L.isLoopInvariant(Address) &&
             Arrays.contains(getUnderlyingObjectAggressive(Address));
    });
  };
  // The rows of a triangle get their lengths once the outer loop is gone.
  for (bool GoesOn = !Arrays.empty(); std::exchange(GoesOn, false);)
    for (Loop *L : innerLoopsFirst()) {
      UnrollLoopOptions Options{};
      Options.Count = SE.getSmallConstantTripCount(L);
      const size_t Size = Options.Count * sizeOf(*L);
      if (Size && Size <= std::min(MostForOne, Budget) && !hasPragma(*L) &&
          IndexesArray(*L) && prepare(*L) &&
          unroll(*L, Options) == LoopUnrollResult::FullyUnrolled) {
        Budget -= Size;
        GoesOn = true;
      }
    }
  return Kept;
}

PreservedAnalyses Unroller::unrollByFour() {
  for (Loop *L : innerLoopsFirst())
    if (L->isInnermost())
      unrollByFour(*L);
  return Kept;
}

void Unroller::unrollByFour(Loop &L) {
  constexpr unsigned Count = 4, MostInstructions = 100, FewRounds = 32;
  auto MeetsWarp = [](const Instruction &I) {
    return isa<CallBase>(I) && cast<CallBase>(I).isConvergent();
  };
  if (sizeOf(L) > MostInstructions || hasAny(L, MeetsWarp) || !prepare(L) ||
      SE.getSmallConstantTripCount(&L))
    return;
  const unsigned Bound = SE.getSmallConstantMaxTripCount(&L);
  const unsigned MostRounds = Bound ? Bound : UINT_MAX;
  Kept = PreservedAnalyses::none();
  if (MostRounds >= Count)
    ptx::stepPointers(L, SE);
  if (hasPragma(L))
    return;

  UnrollLoopOptions Options{};
  Options.Count = Count;
  Options.Runtime = true;
  // A loop within another is often short, and then all remainder.
  Options.UnrollRemainder = !L.isOutermost();
  Options.SCEVExpansionBudget = 8;
  // As `for (y = threadIdx.y; y < 32; y += 8)`, where all four rounds are meant
  // to run. LLVM would make no remainder, and test after each.
  if (MostRounds == Count)
    UnrollRuntimeLoopRemainder(
        &L, Count, /*AllowExpensiveTripCount=*/true,
        /*UseEpilogRemainder=*/true, /*UnrollRemainder=*/false,
        /*ForgetAllSCEV=*/false, &Loops, &SE, &DT, &AC, &TTI,
        /*PreserveLCSSA=*/true, Options.SCEVExpansionBudget,
        /*RuntimeUnrollMultiExit=*/false);
  if (unroll(L, Options) != LoopUnrollResult::PartiallyUnrolled)
    return;
  if (std::optional<MDNode *> Asked =
          makeFollowupLoopID(L.getLoopID(), {LLVMLoopUnrollFollowupUnrolled})) {
    L.setLoopID(*Asked);
    return;
  }
  // The assembler goes on to sixteen, unless it is told not to.
  addHint(L, MostRounds <= FewRounds ? "llvm.loop.unroll.disable"
                                     : "llvm.loop.unroll.runtime.disable");
}

PreservedAnalyses ptx::UnrollForArraysPass::run(Function &F,
                                                FunctionAnalysisManager &AM) {
  if (none_of(F.getEntryBlock(), IsaPred<AllocaInst>))
    return PreservedAnalyses::all();
  return Unroller(F, AM).unrollForArrays(F);
}

PreservedAnalyses ptx::UnrollByFourPass::run(Function &F,
                                             FunctionAnalysisManager &AM) {
  return Unroller(F, AM).unrollByFour();
}

PreservedAnalyses ptx::OrientLatchesPass::run(Function &F,
                                              FunctionAnalysisManager &AM) {
  PreservedAnalyses Kept = PreservedAnalyses::all();
  for (const Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    BasicBlock *Latch = L->getLoopLatch();
    auto *Branch =
        Latch ? dyn_cast<BranchInst>(Latch->getTerminator()) : nullptr;
    if (Branch && Branch->getSuccessor(0) != L->getHeader()) {
      IRBuilder<> Builder(Branch);
      InvertBranch(Branch, Builder);
      Kept = PreservedAnalyses::none();
    }
  }
  return Kept;
}
