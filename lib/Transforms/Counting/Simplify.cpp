//===- Simplify.cpp - Dropping work that need not be done -----------------===//

#include "Transforms/Counting/Simplify.h"
#include "Transforms/Calls.h"
#include "Transforms/Counting/Work.h"
#include "Transforms/PassRunner.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/IPO/FunctionAttrs.h"
#include "llvm/Transforms/IPO/InferFunctionAttrs.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/DeadStoreElimination.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SCCP.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace kjit;
using namespace llvm;

static FunctionPassManager buildFunctionPasses() {
  const auto WithoutSpeculation = SimplifyCFGOptions().speculateBlocks(false);
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Passes.addPass(SCCPPass());
  Passes.addPass(SimplifyCFGPass(WithoutSpeculation));
  // Once a loop is rotated, what is hoisted from it runs only if it does.
  LoopPassManager Loops;
  Loops.addPass(LoopRotatePass());
  Loops.addPass(LICMPass(LICMOptions()));
  Passes.addPass(
      createFunctionToLoopPassAdaptor(std::move(Loops), /*UseMemorySSA=*/true));
  Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Passes.addPass(DSEPass());
  Passes.addPass(ADCEPass());
  Passes.addPass(SimplifyCFGPass(WithoutSpeculation));
  return Passes;
}

/// Keeps the calls of \p F, and lets them move as those of a C library do.
static void makeOpaque(Function &F) {
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
  if (any_of(F.args(), [](Argument &A) { return A.getType()->isPointerTy(); }))
    return;
  F.setDoesNotAccessMemory();
  F.setDoesNotThrow();
  F.setWillReturn();
  F.setNotConvergent();
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U))
      Call->setNotConvergent();
}

void kjit::simplifyForCounting(Module &M) {
  for (Function &F : M) {
    if (!F.hasFnAttribute("thunk"))
      undoOptNone(F);
    if (isLibdevice(F))
      makeOpaque(F);
  }

  ModuleInlinerWrapperPass Inliner;
  Inliner.getPM().addPass(
      createCGSCCToFunctionPassAdaptor(buildFunctionPasses()));
  Inliner.getPM().addPass(PostOrderFunctionAttrsPass());
  ModulePassManager Passes;
  Passes.addPass(InferFunctionAttrsPass());
  Passes.addPass(std::move(Inliner));
  PassRunner().run(Passes, M);
}
