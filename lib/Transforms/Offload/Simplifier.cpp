//===- Simplifier.cpp - Cleaning up before the split ----------------------===//

#include "Transforms/Offload/Simplifier.h"
#include "Transforms/Calls.h"
#include "Transforms/NullAccess.h"
#include "Transforms/PassRunner.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Transforms/IPO/FunctionAttrs.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/InferFunctionAttrs.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace kjit;
using namespace llvm;

void offload::allowInlining(Module &M) {
  callAliaseesDirectly(M);
  for (Function &F : M) {
    // A thunk stays as it is. In C++ its name is mangled.
    if (F.getName().contains("__kjit_thunk"))
      continue;
    // Clang offers these bodies only to be inlined, and a GPU has no others.
    if (F.hasAvailableExternallyLinkage() && !F.getName().starts_with("_Z"))
      F.setLinkage(GlobalValue::InternalLinkage);
    undoOptNone(F);
  }
}

void offload::simplify(Module &M) {
  // No call may become one of a function that the GPU lacks.
  TargetLibraryInfoImpl Library(M.getTargetTriple());
  for (LibFunc Missing : {LibFunc_puts, LibFunc_putchar, LibFunc_bcmp})
    Library.setUnavailable(Missing);

  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation HonorOptNone(/*DebugLogging=*/false);
  HonorOptNone.registerCallbacks(Callbacks);
  PassRunner Runner(&Callbacks);
  Runner.functionAnalyses().registerPass(
      [&] { return TargetLibraryAnalysis(Library); });

  FunctionPassManager Steps;
  Steps.addPass(SROAPass(SROAOptions::ModifyCFG));
  Steps.addPass(KeepNullAccessPass());
  Steps.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Steps.addPass(SimplifyCFGPass());
  Steps.addPass(InstCombinePass());
  Steps.addPass(SimplifyCFGPass());
  ModuleInlinerWrapperPass Inliner(getInlineParams(/*Threshold=*/1000));
  Inliner.getPM().addPass(createCGSCCToFunctionPassAdaptor(std::move(Steps)));
  Inliner.getPM().addPass(PostOrderFunctionAttrsPass());

  ModulePassManager Passes;
  Passes.addPass(InferFunctionAttrsPass());
  Passes.addPass(std::move(Inliner));
  Passes.addPass(GlobalDCEPass());
  Runner.run(Passes, M);
}
