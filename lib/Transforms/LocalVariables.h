//===- LocalVariables.h - The stack slots that Clang makes ------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_LOCALVARIABLES_H
#define KJIT_LIB_TRANSFORMS_LOCALVARIABLES_H

#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace kjit {

inline llvm::SmallVector<llvm::AllocaInst *> variablesOf(llvm::Function &F) {
  llvm::SmallVector<llvm::AllocaInst *> Variables;
  for (llvm::Instruction &I : F.getEntryBlock())
    if (auto *Variable = llvm::dyn_cast<llvm::AllocaInst>(&I))
      Variables.push_back(Variable);
  return Variables;
}

/// Puts those in registers whose address is not needed.
inline void promoteVariables(llvm::Function &F) {
  llvm::SmallVector<llvm::AllocaInst *> Variables = variablesOf(F);
  erase_if(Variables, std::not_fn(llvm::isAllocaPromotable));
  llvm::DominatorTree Dominators(F);
  PromoteMemToReg(Variables, Dominators);
}

/// For a variable whose memory comes from elsewhere from now on.
inline void dropLifetimeMarkers(llvm::AllocaInst &Variable) {
  for (llvm::User *U : make_early_inc_range(Variable.users()))
    if (auto *I = llvm::cast<llvm::Instruction>(U); I->isLifetimeStartOrEnd())
      I->eraseFromParent();
}

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_LOCALVARIABLES_H
