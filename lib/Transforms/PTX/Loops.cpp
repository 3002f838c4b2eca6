//===- Loops.cpp - Unrolling on a GPU -------------------------------------===//

#include "Transforms/PTX/Addresses.h"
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

static bool hasAny(const Loop &L, function_ref<bool(const Instruction &)> Is) {
  return any_of(L.blocks(),
                [&](const BasicBlock *Block) { return any_of(*Block, Is); });
}

static size_t sizeOf(const Loop &L) {
  return sum_of(map_range(
      L.blocks(), [](const BasicBlock *Block) { return Block->size(); }));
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

  /// Takes \p Step on each loop that by then has no inner one, and no pragma.
  PreservedAnalyses run(void (Unroller::*Step)(Loop &)) {
    const SmallVector<Loop *, 4> All = Loops.getLoopsInPreorder();
    for (Loop *L : reverse(All))
      if (L->isInnermost() && hasUnrollTransformation(L) == TM_Unspecified)
        (this->*Step)(*L);
    return HasChanged ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  void unrollForArrays(Loop &L);
  void unrollByFour(Loop &L);

private:
  bool prepare(Loop &L) {
    HasChanged = true;
    simplifyLoop(&L, &DT, &Loops, &SE, &AC, /*MSSAU=*/nullptr,
                 /*PreserveLCSSA=*/false);
    formLCSSARecursively(*L.getOutermostLoop(), DT, &Loops, &SE);
    return L.isLoopSimplifyForm() && L.isSafeToClone();
  }

  LoopUnrollResult unroll(Loop &L, const UnrollLoopOptions &Options) {
    return UnrollLoop(&L, Options, &Loops, &SE, &DT, &AC, &TTI, &Remarks,
                      /*PreserveLCSSA=*/true);
  }

  LoopInfo &Loops;
  ScalarEvolution &SE;
  DominatorTree &DT;
  AssumptionCache &AC;
  const TargetTransformInfo &TTI;
  OptimizationRemarkEmitter &Remarks;
  bool HasChanged = false;
};

} // namespace

void Unroller::unrollForArrays(Loop &L) {
  constexpr size_t MostInstructions = 5000, RegisterBytes = 1024;
  auto IndexesArray = [&](const Instruction &I) {
    const Value *Address = getLoadStorePointerOperand(&I);
    const auto *Array = Address && !L.isLoopInvariant(Address)
                            ? dyn_cast<AllocaInst>(getUnderlyingObject(Address))
                            : nullptr;
    const std::optional<TypeSize> Bytes =
        Array ? Array->getAllocationSize(I.getDataLayout()) : std::nullopt;
    return Bytes && *Bytes < RegisterBytes;
  };
  if (!hasAny(L, IndexesArray) || !prepare(L))
    return;
  UnrollLoopOptions Options{};
  Options.Count = SE.getSmallConstantTripCount(&L);
  if (Options.Count && Options.Count * sizeOf(L) <= MostInstructions)
    unroll(L, Options);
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
  if (MostRounds >= Count)
    ptx::stepPointers(L, SE);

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
  // The assembler goes on to sixteen, unless it is told not to.
  LLVMContext &Context = L.getHeader()->getContext();
  const char *Mark = MostRounds <= FewRounds
                         ? "llvm.loop.unroll.disable"
                         : "llvm.loop.unroll.runtime.disable";
  L.setLoopID(makePostTransformationMetadata(
      Context, L.getLoopID(), /*RemovePrefixes=*/{},
      MDNode::get(Context, MDString::get(Context, Mark))));
}

PreservedAnalyses ptx::UnrollForArraysPass::run(Function &F,
                                                FunctionAnalysisManager &AM) {
  if (none_of(F.getEntryBlock(), IsaPred<AllocaInst>))
    return PreservedAnalyses::all();
  return Unroller(F, AM).run(&Unroller::unrollForArrays);
}

PreservedAnalyses ptx::UnrollByFourPass::run(Function &F,
                                             FunctionAnalysisManager &AM) {
  return Unroller(F, AM).run(&Unroller::unrollByFour);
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
