//===- OuterLoops.cpp - Several rounds of an outer loop at once -----------===//

#include "Transforms/OuterLoops/OuterLoops.h"
#include "Transforms/DisjointArrays.h"
#include "Transforms/LoopTuning.h"
#include "Transforms/OuterLoops/Plan.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace kjit;
using namespace kjit::outer;
using namespace llvm;

/// Whether \p Result follows from \p Start within one round of \p L, by steps
/// that must keep their order.
static bool followsInOrder(Value &Result, const Value &Start, const Loop &L) {
  if (const auto *Last = dyn_cast<FPMathOperator>(&Result);
      Last && Last->hasAllowReassoc())
    return false;
  SmallSetVector<Value *, 16> Sources;
  Sources.insert(&Result);
  for (size_t I = 0; I != Sources.size(); ++I)
    if (auto *Step = dyn_cast<Instruction>(Sources[I]);
        Step && L.contains(Step) &&
        !(isa<PHINode>(Step) && Step->getParent() == L.getHeader()))
      Sources.insert_range(Step->operand_values());
  return Sources.contains(const_cast<Value *>(&Start));
}

/// Whether each round of \p L waits for a floating-point number from the last,
/// in a register or in memory.
static bool carriesFloat(const Loop &L) {
  auto Carries = [&](Instruction &I) {
    if (!I.getType()->isFloatingPointTy())
      return false;
    if (isa<PHINode>(I) && I.getParent() == L.getHeader())
      return any_of(I.operand_values(),
                    [&](Value *Next) { return followsInOrder(*Next, I, L); });
    Value *Address = getLoadStorePointerOperand(&I);
    return Address && L.isLoopInvariant(Address) &&
           !isa<ConstantData>(Address) &&
           any_of(Address->users(), [&](User *U) {
             auto *Store = dyn_cast<StoreInst>(U);
             return Store && L.contains(Store) &&
                    followsInOrder(*Store->getValueOperand(), I, L);
           });
  };
  return any_of(L.blocks(),
                [&](BasicBlock *Block) { return any_of(*Block, Carries); });
}

/// The nearest loop around \p Sum that the sum does not go on through.
static Loop *loopAround(const Loop &Sum) {
  Loop *L = Sum.getParentLoop();
  while (L && carriesFloat(*L))
    L = L->getParentLoop();
  return L;
}

/// A pragma may ask for the outer loop to be vectorised, but for nothing else.
static bool isLeftToUs(const Loop &Outer) {
  return all_of(Outer.getLoopsInPreorder(), [&](const Loop *L) {
    TransformationMode Asked = hasVectorizeTransformation(L);
    return !isKeptScalar(*L) &&
           (Asked == TM_Unspecified || (L == &Outer && (Asked & TM_Enable))) &&
           hasUnrollTransformation(L) != TM_ForcedByUser;
  });
}

/// In the words of LLVM's vectoriser, since those are what tools look for.
static void report(const Plan &P, OptimizationRemarkEmitter &Remarks) {
  Remarks.emit([&] {
    return OptimizationRemark("loop-vectorize", "Vectorized",
                              P.Outer.getStartLoc(), P.Outer.getHeader())
           << "vectorized outer loop (vectorization width: "
           << ore::NV("VectorizationFactor", P.Width) << ")";
  });
}

static bool isShortAndWhole(const Plan &P, ScalarEvolution &SE) {
  // Products of 12 by 12 were slower in this way than by SLP.
  constexpr unsigned MaxRounds = 8;
  unsigned Rounds = SE.getSmallConstantTripCount(&P.Outer);
  return Rounds && Rounds <= MaxRounds && Rounds % P.Width == 0 &&
         !P.Memory.needsTest() && all_of(P.Wide, [&](const Instruction *I) {
           const Walk *W = P.Memory.walkOf(*I);
           return !W || W->isConsecutive();
         });
}

static bool vectorize(Loop &Outer, bool OnlyShort,
                      FunctionAnalysisManager &AM) {
  Function &F = *Outer.getHeader()->getParent();
  auto &Loops = AM.getResult<LoopAnalysis>(F);
  auto &SE = AM.getResult<ScalarEvolutionAnalysis>(F);
  std::optional<Plan> P =
      planVectors(Outer, Loops, SE, AM.getResult<AAManager>(F),
                  AM.getResult<TargetIRAnalysis>(F));
  if (!P || (OnlyShort && !isShortAndWhole(*P, SE)))
    return false;

  report(*P, AM.getResult<OptimizationRemarkEmitterAnalysis>(F));
  for (Loop *L : Outer.getLoopsInPreorder()) {
    // Before it is copied, so that both loops round alike.
    if (L->isInnermost() && !OnlyShort)
      unfuseCriticalAdds(*L);
    addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
  }
  widen(*P, Loops, AM.getResult<DominatorTreeAnalysis>(F), SE);
  return true;
}

static bool unrollAndJam(Loop &Outer, FunctionAnalysisManager &AM) {
  Function &F = *Outer.getHeader()->getParent();
  auto &Loops = AM.getResult<LoopAnalysis>(F);
  auto &SE = AM.getResult<ScalarEvolutionAnalysis>(F);
  std::optional<Plan> P = planJam(Outer, Loops, SE, AM.getResult<AAManager>(F));
  if (!P)
    return false;
  // The lanes do what interleaving would, and the loop itself has few rounds
  // left.
  Loop *Inner = Outer.getSubLoops().front();
  addStringMetadataToLoop(Inner, "llvm.loop.interleave.count", 1);
  unfuseCriticalAdds(*Inner);
  addStringMetadataToLoop(&Outer, "llvm.loop.unroll_and_jam.disable", 1);
  jam(*P, Loops, AM.getResult<DominatorTreeAnalysis>(F), SE);
  return true;
}

/// Gives \p Copy each loop that \p Choose names for an inner one, in simplified
/// form. That tells whether it has made a copy.
static PreservedAnalyses copyOuterLoops(Function &F,
                                        FunctionAnalysisManager &AM,
                                        function_ref<Loop *(Loop &)> Choose,
                                        function_ref<bool(Loop &)> Copy) {
  SmallSetVector<BasicBlock *, 4> Headers;
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (L->isInnermost() && !L->isOutermost())
      if (Loop *Outer = Choose(*L))
        Headers.insert(Outer->getHeader());
  if (Headers.empty())
    return PreservedAnalyses::all();

  bool HasCopied = false;
  for (BasicBlock *Header : Headers) {
    auto &Loops = AM.getResult<LoopAnalysis>(F);
    Loop &Outer = *Loops.getLoopFor(Header);
    if (!isLeftToUs(Outer))
      continue;
    simplifyLoop(&Outer, &AM.getResult<DominatorTreeAnalysis>(F), &Loops,
                 &AM.getResult<ScalarEvolutionAnalysis>(F),
                 &AM.getResult<AssumptionAnalysis>(F), /*MSSAU=*/nullptr,
                 /*PreserveLCSSA=*/false);
    if (Copy(Outer)) {
      HasCopied = true;
      AM.invalidate(F, PreservedAnalyses::none());
    }
  }
  PreservedAnalyses Kept;
  if (HasCopied) {
    // What a copy no longer needs may go round in cycles.
    ADCEPass().run(F, AM);
  } else {
    Kept.preserve<DominatorTreeAnalysis>();
    Kept.preserve<LoopAnalysis>();
    Kept.preserve<ScalarEvolutionAnalysis>();
  }
  return Kept;
}

PreservedAnalyses VectorizeOuterLoopsPass::run(Function &F,
                                               FunctionAnalysisManager &AM) {
  if (OnlyShort && !F.hasFnAttribute(VersionForDisjointArraysPass::Mark))
    return PreservedAnalyses::all();
  return copyOuterLoops(
      F, AM,
      [](Loop &Inner) {
        return carriesFloat(Inner) ? loopAround(Inner) : nullptr;
      },
      [&](Loop &Outer) { return vectorize(Outer, OnlyShort, AM); });
}

PreservedAnalyses JamOuterLoopsPass::run(Function &F,
                                         FunctionAnalysisManager &AM) {
  return copyOuterLoops(
      F, AM,
      [&](Loop &Inner) {
        Loop *Outer = Inner.getParentLoop();
        bool MayGain =
            Inner.getNumBlocks() == 1 &&
            hasSingleElement(Outer->getSubLoops()) &&
            hasUnrollTransformation(Outer) == TM_Unspecified &&
            hasUnrollAndJamTransformation(Outer) == TM_Unspecified &&
            !findRows(Inner, AM.getResult<ScalarEvolutionAnalysis>(F)).empty();
        return MayGain ? Outer : nullptr;
      },
      [&](Loop &Outer) { return unrollAndJam(Outer, AM); });
}
