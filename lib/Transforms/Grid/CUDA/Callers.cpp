//===- Callers.cpp - Built-ins that depend on their callers ---------------===//

#include "Transforms/Calls.h"
#include "Transforms/Grid/CUDA/Operation.h"
#include "Transforms/LocalVariables.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace kjit;
using namespace kjit::grid;
using namespace llvm;

/// Inlining drops the branches that are never taken, and so what they call need
/// not be refused.
static void eraseUnused(Module &M) {
  for (size_t Before = 0; std::exchange(Before, M.size()) != M.size();)
    for (Function &F : make_early_inc_range(M))
      if (F.hasLocalLinkage() && F.use_empty())
        F.eraseFromParent();
}

/// Inlines the functions around the calls of \p Callee into their own callers,
/// until each call \p IsClear, or for as long as that helps.
static void expose(Function &Callee, function_ref<bool(CallInst &)> IsClear) {
  // Recursion would never end.
  constexpr unsigned MaxDepth = 12;
  auto CallsOf = [](Function &F) {
    SmallVector<CallInst *> Calls = directCallsOf(F);
    erase_if(Calls, [&](CallInst *Call) { return Call->getFunction() == &F; });
    return Calls;
  };
  auto Unclear = [&] {
    SetVector<Function *> Holders;
    for (CallInst *Call : CallsOf(Callee))
      if (!IsClear(*Call))
        Holders.insert(Call->getFunction());
    return Holders;
  };
  for (unsigned Depth = 0; Depth != MaxDepth; ++Depth) {
    for (Function *F : Unclear())
      promoteVariables(*F);
    SetVector<Function *> Holders = Unclear();
    if (Holders.empty())
      return;
    for (Function *F : Holders)
      for (CallInst *Call : CallsOf(*F))
        if (InlineFunctionInfo Info; !InlineFunction(*Call, Info).isSuccess())
          return;
    eraseUnused(*Callee.getParent());
  }
}

static void exposeAddresses(Function &IsInSpace) {
  // What is only assumed needs no answer.
  if (Function *Assume = Intrinsic::getDeclarationIfExists(
          IsInSpace.getParent(), Intrinsic::assume))
    for (User *U : make_early_inc_range(Assume->users())) {
      Value *Condition = U->getOperand(0);
      cast<Instruction>(U)->eraseFromParent();
      RecursivelyDeleteTriviallyDeadInstructions(Condition);
    }
  expose(IsInSpace, [](CallInst &Call) {
    return cuda::spaceOf(*Call.getArgOperand(0)).has_value();
  });
}

void cuda::exposeCallers(Module &M) {
  SmallVector<Function *> Declared;
  for (Function &F : M)
    if (F.isDeclaration())
      Declared.push_back(&F);
  for (Function *F : Declared) {
    if (F->getName() == "__assertfail")
      expose(*F, [](CallInst &Call) {
        return isa<Constant>(Call.getArgOperand(0));
      });
    else if (isTrap(*F))
      expose(*F, [](CallInst &Call) {
        return !Call.getFunction()->hasFnAttribute(Attribute::AlwaysInline);
      });
    else if (F->getName().starts_with("llvm.nvvm.isspacep"))
      exposeAddresses(*F);
  }
}
