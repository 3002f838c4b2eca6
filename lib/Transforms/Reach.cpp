//===- Reach.cpp - The functions that a kernel can get to -----------------===//

#include "Transforms/Reach.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalAlias.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

std::vector<Constant *>
kjit::constantsReachedFrom(Function &From,
                           function_ref<bool(const Function &)> IsOpaque) {
  SetVector<Constant *> Named;
  auto AddOperands = [&](User &Of) {
    for (Value *Operand : Of.operand_values())
      if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
        Named.insert(cast<Constant>(Operand));
  };
  Named.insert(&From);
  for (size_t I = 0; I != Named.size(); ++I) {
    auto *F = dyn_cast<Function>(Named[I]);
    if (!F)
      AddOperands(*Named[I]);
    else if (!IsOpaque || !IsOpaque(*F))
      for_each(instructions(*F), AddOperands);
  }
  return {Named.begin(), Named.end()};
}

std::vector<Function *>
kjit::reachedFrom(Function &From,
                  function_ref<bool(const Function &)> IsOpaque) {
  std::vector<Function *> Reached;
  for (Constant *Named : constantsReachedFrom(From, IsOpaque))
    if (auto *F = dyn_cast<Function>(Named);
        F && !F->isDeclaration() && !(IsOpaque && IsOpaque(*F)))
      Reached.push_back(F);
  return Reached;
}

std::vector<Function *> kjit::withCallers(ArrayRef<Function *> Of) {
  SetVector<GlobalValue *> Found(from_range, Of);
  std::vector<Function *> Functions;
  for (size_t I = 0; I != Found.size(); ++I) {
    if (auto *F = dyn_cast<Function>(Found[I]))
      Functions.push_back(F);
    for (User *U : Found[I]->users())
      if (auto *By = dyn_cast<Instruction>(U))
        Found.insert(By->getFunction());
      else if (auto *Alias = dyn_cast<GlobalAlias>(U))
        Found.insert(Alias);
  }
  return Functions;
}
