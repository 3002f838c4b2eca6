//===- Jamming.cpp - Several rounds of an outer loop in one inner loop ----===//

#include "Transforms/Emitter.h"
#include "Transforms/OuterLoops/LoopCopy.h"

using namespace kjit;
using namespace kjit::outer;
using namespace llvm;

namespace {

/// Each block of the copy does its work for one lane after the other.
class Jammer final : public LoopCopy {
public:
  using LoopCopy::LoopCopy;

private:
  void addLanes(ArrayRef<BasicBlock *> Order) override;
  void addLane(unsigned Lane, ArrayRef<BasicBlock *> Order);
  void keepRowsInRegisters();
};

} // namespace

void Jammer::addLane(unsigned Lane, ArrayRef<BasicBlock *> Order) {
  ValueToValueMapTy InLane;
  SmallVector<Instruction *> Added;
  for (BasicBlock *Block : Order)
    for (Instruction &I : drop_end(*Block)) {
      if (!P.Varying.contains(&I))
        continue;
      Instruction *First = copyOf(&I);
      auto *Phi = dyn_cast<PHINode>(&I);
      B.SetInsertPoint(Phi && Block != P.Outer.getHeader()
                           ? First
                           : First->getParent()->getTerminator());
      if (Phi && Block == P.Outer.getHeader()) {
        InLane[First] = advance(*Phi, Lane);
      } else {
        Added.push_back(First->clone());
        Added.back()->insertBefore(B.GetInsertPoint());
        InLane[First] = Added.back();
      }
    }
  for (Instruction *I : Added)
    RemapInstruction(I, InLane,
                     RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
}

/// An element is then loaded for the first lane, and stored for the last.
void Jammer::keepRowsInRegisters() {
  for (Instruction *Row : P.Rows) {
    Instruction *Address = copyOf(Row);
    StoreInst *Last = nullptr;
    for (Instruction &I : make_early_inc_range(*Address->getParent())) {
      if (getLoadStorePointerOperand(&I) != Address)
        continue;
      if (auto *Store = dyn_cast<StoreInst>(&I)) {
        if (Last)
          Last->eraseFromParent();
        Last = Store;
      } else if (Last) {
        replace(I, Last->getValueOperand());
      }
    }
  }
}

void Jammer::addLanes(ArrayRef<BasicBlock *> Order) {
  for (unsigned Lane : seq(1u, P.Width))
    addLane(Lane, Order);
  keepRowsInRegisters();
}

void outer::jam(const Plan &P, LoopInfo &Loops, DominatorTree &Dominators,
                ScalarEvolution &SE) {
  Jammer(P).run(Loops, Dominators, SE);
}
