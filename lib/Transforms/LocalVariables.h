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

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_LOCALVARIABLES_H
