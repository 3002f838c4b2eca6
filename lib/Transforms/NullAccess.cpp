//===- NullAccess.cpp - Making a null access fault ------------------------===//

#include "Transforms/NullAccess.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

PreservedAnalyses kjit::KeepNullAccessPass::run(Function &F,
                                                FunctionAnalysisManager &) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    const Value *Address = getLoadStorePointerOperand(&I);
    // Address 0 of a GPU's shared memory is a valid one.
    if (!Address || Address->getType()->getPointerAddressSpace() != 0 ||
        !isa<ConstantPointerNull>(getUnderlyingObject(Address)))
      continue;
    if (auto *Load = dyn_cast<LoadInst>(&I))
      Load->setVolatile(true);
    else
      cast<StoreInst>(I).setVolatile(true);
    Changed = true;
  }
  return Changed ? PreservedAnalyses::allInSet<CFGAnalyses>()
                 : PreservedAnalyses::all();
}
