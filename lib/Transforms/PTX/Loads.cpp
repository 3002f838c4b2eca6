//===- Loads.cpp - Starting loads before slow arithmetic ------------------===//

#include "Transforms/PTX/Addresses.h"
#include "Transforms/PTX/Tuning.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace kjit;
using namespace llvm;

static bool becomesBranches(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    const StringRef Name = Call->getCalledFunction()->getName();
    return !Name.contains("approx") &&
           (Name.contains(".sqrt.") || Name.contains(".div.r") ||
            Name.contains(".rcp.r"));
  }
  if (I.isIntDivRem())
    return I.getType()->isIntegerTy(64) && !isa<Constant>(I.getOperand(1));
  return I.getOpcode() == Instruction::FDiv && !I.hasApproxFunc();
}

/// Adds to \p Moved, operands first, what must go along for \p V to be known at
/// \p Place. Fails unless that is a little arithmetic on integers.
static bool collectAddress(Value *V, const Instruction &Place,
                           SmallSetVector<Instruction *, 8> &Moved,
                           unsigned Depth = 8) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || I->getParent() != Place.getParent() || I->comesBefore(&Place) ||
      Moved.contains(I))
    return true;
  if (!Depth || !isa<GetElementPtrInst, CastInst, BinaryOperator>(I) ||
      I->isIntDivRem() || !I->getType()->isIntOrPtrTy())
    return false;
  for (Value *Operand : I->operands())
    if (!collectAddress(Operand, Place, Moved, Depth - 1))
      return false;
  Moved.insert(I);
  return true;
}

/// \p Stores are all that has an effect between the two.
static bool hoist(LoadInst &Load, Instruction &Place,
                  ArrayRef<StoreInst *> Stores, AAResults &AA) {
  auto Overwrites = [&](const StoreInst *Store) {
    return isModSet(AA.getModRefInfo(Store, MemoryLocation::get(&Load)));
  };
  SmallSetVector<Instruction *, 8> Moved;
  if (!ptx::mayBeGlobal(Load.getPointerOperand()) ||
      !collectAddress(Load.getPointerOperand(), Place, Moved) ||
      any_of(Stores, Overwrites))
    return false;
  Moved.insert(&Load);
  for (Instruction *I : Moved)
    I->moveBefore(Place.getIterator());
  return true;
}

static bool hoistLoads(BasicBlock &Block, AAResults &AA) {
  // Each load holds a register until it is used.
  constexpr unsigned MostLoads = 8, MostStores = 32;
  Instruction *Place = nullptr;
  SmallVector<StoreInst *> Stores;
  unsigned Hoisted = 0;
  for (Instruction &I : make_early_inc_range(Block)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    auto *Store = dyn_cast<StoreInst>(&I);
    if (!Place) {
      Place = becomesBranches(I) ? &I : nullptr;
      Stores.clear();
    } else if (Load && Load->isSimple()) {
      if (hoist(*Load, *Place, Stores, AA) && ++Hoisted == MostLoads)
        break;
    } else if (Store && Store->isSimple() && Stores.size() < MostStores) {
      Stores.push_back(Store);
    } else if (I.mayHaveSideEffects()) {
      Place = nullptr;
    }
  }
  return Hoisted;
}

PreservedAnalyses ptx::HoistLoadsPass::run(Function &F,
                                           FunctionAnalysisManager &AM) {
  PreservedAnalyses Kept = PreservedAnalyses::all();
  for (BasicBlock &Block : F)
    if (hoistLoads(Block, AM.getResult<AAManager>(F)))
      Kept = PreservedAnalyses::allInSet<CFGAnalyses>();
  return Kept;
}
