//===- LoopTuning.cpp - Where kjit departs from -O3 on the CPU ------------===//

#include "Transforms/LoopTuning.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace kjit;
using namespace llvm;

PreservedAnalyses NoRuntimeUnrollPass::run(Function &F,
                                           FunctionAnalysisManager &AM) {
  LLVMContext &Context = F.getContext();
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (hasUnrollTransformation(L) == TM_Unspecified)
      L->setLoopID(makePostTransformationMetadata(
          Context, L->getLoopID(), /*RemovePrefixes=*/{},
          MDNode::get(
              Context,
              MDString::get(Context, "llvm.loop.unroll.runtime.disable"))));
  return PreservedAnalyses::all();
}

/// The adds through which \p Sum goes round \p L, if that is all it does.
static SmallVector<Instruction *> chainOf(PHINode &Sum, const Loop &L) {
  SmallVector<Instruction *> Chain;
  Value *Last = Sum.getIncomingValueForBlock(L.getLoopLatch());
  for (Instruction *At = &Sum; At != Last; Chain.push_back(At)) {
    auto Next = find_if(At->users(), [&](User *U) {
      auto *I = cast<Instruction>(U);
      return L.contains(I) && (I->getOpcode() == Instruction::FAdd ||
                               I->getOpcode() == Instruction::FSub);
    });
    if (Next == At->user_end())
      return {};
    At = cast<Instruction>(*Next);
  }
  return Chain;
}

static void unfuseIfLatencyBound(const Loop &L) {
  SmallVector<Instruction *> Adds;
  size_t Longest = 0;
  for (PHINode &Sum : L.getHeader()->phis()) {
    if (!Sum.getType()->isFPOrFPVectorTy())
      continue;
    SmallVector<Instruction *> Chain = chainOf(Sum, L);
    Longest = std::max(Longest, Chain.size());
    append_range(Adds, Chain);
  }

  // While one fused operation completes, a core can issue about 16 others. With
  // more work than that, or more sums, the extra multiplies cost time instead.
  constexpr size_t IssuedPerFusedOp = 16, MaxSums = 3;
  size_t Work = 0;
  for (const BasicBlock *Block : L.blocks())
    Work += count_if(*Block, [](const Instruction &I) {
      return !isa<PHINode, GetElementPtrInst, CastInst>(I);
    });
  if (Work > IssuedPerFusedOp * Longest || Adds.size() > MaxSums * Longest)
    return;
  for (Instruction *Add : Adds)
    Add->setHasAllowContract(false);
}

PreservedAnalyses UnfuseAccumulatorsPass::run(Function &F,
                                              FunctionAnalysisManager &AM) {
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (L->isInnermost() && L->getLoopLatch())
      unfuseIfLatencyBound(*L);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}
