//===- LoopCopy.cpp - A copy that does several rounds at once -------------===//

#include "Transforms/OuterLoops/LoopCopy.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace kjit::outer;
using namespace llvm;

Value *LoopCopy::advance(PHINode &Counter, unsigned Rounds) {
  Value *From = copyOf(&Counter), *Step = Steps.at(&Counter);
  Step = B.CreateMul(Step, ConstantInt::get(Step->getType(), Rounds,
                                            /*IsSigned=*/false,
                                            /*ImplicitTrunc=*/true));
  return From->getType()->isPointerTy() ? B.CreatePtrAdd(From, Step)
                                        : B.CreateAdd(From, Step);
}

/// Has the copy do \p Rounds, several at a time, and the loop resume after it.
void LoopCopy::count(Value *Rounds, BasicBlock &Test, BasicBlock &Middle,
                     BasicBlock &Rest) {
  BasicBlock *Header = copyOf(P.Outer.getHeader());
  BasicBlock *Latch = copyOf(P.Outer.getLoopLatch());
  auto *Back = cast<BranchInst>(Latch->getTerminator());
  for (PHINode &Counter : P.Outer.getHeader()->phis()) {
    PHINode &Copy = *copyOf(&Counter);
    B.SetInsertPoint(Back);
    Value *Next = advance(Counter, P.Width);
    Copy.setIncomingValueForBlock(Latch, Next);
    Copy.replaceIncomingBlockWith(&Rest, &Test);

    B.SetInsertPoint(Rest.begin());
    PHINode *Resumed = B.CreatePHI(Counter.getType(), 3);
    for (BasicBlock *From : predecessors(&Rest))
      Resumed->addIncoming(
          From == &Middle ? Next : Counter.getIncomingValueForBlock(&Rest),
          From);
    Counter.setIncomingValueForBlock(&Rest, Resumed);
  }

  B.SetInsertPoint(Header->begin());
  PHINode *Done = B.CreatePHI(Rounds->getType(), 2);
  B.SetInsertPoint(Back);
  Value *Next = B.CreateNUWAdd(Done, B.getInt64(P.Width));
  Done->addIncoming(B.getInt64(0), &Test);
  Done->addIncoming(Next, Latch);
  Back->setCondition(B.CreateICmpEQ(Next, Rounds));
  Back->setSuccessor(0, &Middle);
  Back->setSuccessor(1, Header);
}

void LoopCopy::run(LoopInfo &Loops, DominatorTree &Dominators,
                   ScalarEvolution &SE) {
  Loop &L = P.Outer;
  BasicBlock *Start = L.getLoopPreheader(), *Exit = L.getExitBlock();
  BasicBlock *Test =
      SplitBlock(Start, Start->getTerminator(), &Dominators, &Loops);
  BasicBlock *Rest =
      SplitBlock(Test, Test->getTerminator(), &Dominators, &Loops);

  SCEVExpander Expander(SE, "", /*PreserveLCSSA=*/false);
  auto Expand = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, nullptr, B.GetInsertPoint());
  };
  B.SetInsertPoint(Start->getTerminator());
  Value *All = B.CreateAdd(
      B.CreateZExt(Expand(SE.getBackedgeTakenCount(&L)), B.getInt64Ty()),
      B.getInt64(1));
  Value *InLanes = B.CreateAnd(All, -uint64_t(P.Width));
  Value *AreEnough = B.CreateIsNotNull(InLanes);
  B.SetInsertPoint(Test->getTerminator());
  for (PHINode &Counter : L.getHeader()->phis())
    Steps[&Counter] = Expand(
        cast<SCEVAddRecExpr>(SE.getSCEV(&Counter))->getStepRecurrence(SE));
  for (Instruction *I : P.Wide)
    if (const Walk *W = P.Memory.walkOf(*I))
      Steps[I] = Expand(W->Stride);
  Value *IsSafe = P.Memory.emitTest(B, SE, Expander);

  LoopBlocksRPO Order(&L);
  Order.perform(&Loops);
  SmallVector<BasicBlock *> Originals(Order.begin(), Order.end()), Blocks;
  for (BasicBlock *Block : Originals) {
    Blocks.push_back(CloneBasicBlock(Block, Copies));
    Blocks.back()->insertInto(Rest->getParent(), Rest);
    Copies[Block] = Blocks.back();
  }
  remapInstructionsInBlocks(Blocks, Copies);
  P.Memory.annotate(Copies);
  addLanes(Originals);

  auto *Middle =
      BasicBlock::Create(B.getContext(), "", Rest->getParent(), Rest);
  B.SetInsertPoint(Middle);
  B.CreateCondBr(B.CreateICmpEQ(InLanes, All), Exit, Rest);
  for (PHINode &Phi : Exit->phis())
    Phi.addIncoming(Phi.getIncomingValue(0), Middle);
  ReplaceInstWithInst(Start->getTerminator(),
                      BranchInst::Create(Test, Rest, AreEnough));
  ReplaceInstWithInst(Test->getTerminator(),
                      BranchInst::Create(Blocks.front(), Rest, IsSafe));
  count(InLanes, *Test, *Middle, *Rest);
}
