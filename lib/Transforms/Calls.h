//===- Calls.h - Finding calls, and making them plain -----------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_CALLS_H
#define KJIT_LIB_TRANSFORMS_CALLS_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

namespace kjit {

inline llvm::SmallVector<llvm::CallInst *> directCallsOf(llvm::Function &F) {
  llvm::SmallVector<llvm::CallInst *> Calls;
  for (llvm::User *U : F.users())
    if (auto *Call = llvm::dyn_cast<llvm::CallInst>(U);
        Call && Call->getCalledFunction() == &F)
      Calls.push_back(Call);
  return Calls;
}

/// Replaces an `invoke`, for what will not throw.
inline llvm::CallInst &asPlainCall(llvm::Instruction &Call) {
  auto *Invoke = llvm::dyn_cast<llvm::InvokeInst>(&Call);
  return Invoke ? *changeToCall(Invoke) : llvm::cast<llvm::CallInst>(Call);
}

/// Clang calls a constructor through an alias, and no inliner follows one.
inline void callAliaseesDirectly(llvm::Module &M) {
  for (llvm::GlobalAlias &Alias : M.aliases())
    if (auto *F = llvm::dyn_cast<llvm::Function>(Alias.getAliasee());
        F && !F->isInterposable() && !Alias.isInterposable())
      Alias.replaceUsesWithIf(F, [](llvm::Use &U) {
        const auto *Call = llvm::dyn_cast<llvm::CallBase>(U.getUser());
        return Call && Call->isCallee(&U);
      });
}

/// Lets \p F be simplified and inlined, even if it was compiled at -O0.
inline void undoOptNone(llvm::Function &F) {
  if (!F.hasOptNone())
    return;
  F.removeFnAttr(llvm::Attribute::OptimizeNone);
  F.removeFnAttr(llvm::Attribute::NoInline);
}

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_CALLS_H
