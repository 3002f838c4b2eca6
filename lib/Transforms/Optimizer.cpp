//===- Optimizer.cpp - The optimisation pipeline --------------------------===//

#include "Transforms/Optimizer.h"
#include "Transforms/DisjointArrays.h"
#include "Transforms/IdlePasses.h"
#include "Transforms/LocalVariables.h"
#include "Transforms/LoopTuning.h"
#include "Transforms/NullAccess.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/CanonicalizeFreezeInLoops.h"

using namespace kjit;
using namespace llvm;

static OptimizationLevel levelOf(const CodeGenSettings &Settings) {
  // PTX that is not optimised at all only takes the driver longer.
  if (Settings.LowLatency && Settings.OptLevel)
    return OptimizationLevel::O1;
  if (Settings.SizeLevel)
    return Settings.SizeLevel == 1 ? OptimizationLevel::Os
                                   : OptimizationLevel::Oz;
  const OptimizationLevel Levels[] = {
      OptimizationLevel::O0, OptimizationLevel::O1, OptimizationLevel::O2,
      OptimizationLevel::O3};
  return Levels[Settings.OptLevel];
}

/// Before the first clean-up, and again once that has resolved local variables.
static void keepNullAccesses(PassBuilder &Builder) {
  auto Add = [](ModulePassManager &Passes, auto...) {
    Passes.addPass(createModuleToFunctionPassAdaptor(KeepNullAccessPass()));
  };
  Builder.registerPipelineStartEPCallback(Add);
  Builder.registerPipelineEarlySimplificationEPCallback(Add);
}

static void addCPUTuning(PassBuilder &Builder,
                         const CodeGenSettings &Settings) {
  Builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(VersionForDisjointArraysPass());
      });
  Builder.registerVectorizerStartEPCallback(
      [&](FunctionPassManager &Passes, OptimizationLevel) {
        Passes.addPass(KeepRowsPass());
        if (!Settings.UnrollAtRunTime)
          Passes.addPass(LimitUnrollingPass());
      });
  Builder.registerVectorizerEndEPCallback([&](FunctionPassManager &Passes,
                                              OptimizationLevel Level) {
    Passes.addPass(
        TuneSumsPass{{}, Settings.UnrollLoops && !Settings.SizeLevel});
    Passes.addPass(LoopUnrollPass(
        LoopUnrollOptions(Level.getSpeedupLevel(), /*OnlyWhenForced=*/true)));
  });
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        LoopPassManager Loops;
        Loops.addPass(CanonicalizeFreezeInLoopsPass());
        Loops.addPass(ReduceStrengthPass());
        Passes.addPass(createModuleToFunctionPassAdaptor(
            createFunctionToLoopPassAdaptor(std::move(Loops))));
      });
}

bool kjit::needsOptimizer(const Module &M) {
  for (const Function &F : M) {
    if (F.hasFnAttribute("dontcall-error"))
      return true;
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->isInlineAsm())
        return true;
  }
  return false;
}

/// The code generator then selects instructions in its quick way and skips its
/// optional passes. Unlike at -O0 it still allocates registers well.
static void markAsFinished(Function &F) {
  for (Attribute::AttrKind Kind : {Attribute::OptimizeForSize,
                                   Attribute::MinSize, Attribute::AlwaysInline})
    F.removeFnAttr(Kind);
  F.addFnAttr(Attribute::NoInline);
  F.addFnAttr(Attribute::OptimizeNone);
}

void kjit::finishThunk(Function &Thunk) {
  promoteVariables(Thunk);
  markAsFinished(Thunk);
}

/// Clang offers these bodies to an inliner, and none will run. A C99 `inline`
/// function often has no other definition; C++ has its own in libraries.
static void settleInlineDefinitions(Module &M) {
  for (Function &F : M)
    if (F.hasAvailableExternallyLinkage() &&
        !F.hasFnAttribute(Attribute::AlwaysInline)) {
      if (F.getName().starts_with("_Z"))
        F.deleteBody();
      else
        F.setLinkage(GlobalValue::InternalLinkage);
    }
}

/// The code generator's time grows with the square of a block's length, and
/// nothing has shortened the blocks of a generated formula.
static void splitLongBlocks(Function &F) {
  constexpr size_t MaxLength = 1000;
  SmallVector<Instruction *> Starts;
  for (BasicBlock &Block : F) {
    size_t Length = 0;
    for (Instruction &I : Block)
      // Other instructions may have to be first or last in their block.
      if (++Length > MaxLength && isa<BinaryOperator>(I)) {
        Starts.push_back(&I);
        Length = 0;
      }
  }
  for (Instruction *Start : reverse(Starts))
    Start->getParent()->splitBasicBlock(Start);
}

/// Passes that save the code generator about as much time as they take.
static ModulePassManager buildQuickPipeline(PassBuilder &Builder) {
  ModulePassManager Passes =
      Builder.buildO0DefaultPipeline(OptimizationLevel::O0);
  Passes.addPass(GlobalDCEPass());
  FunctionPassManager Cleanup;
  Cleanup.addPass(SROAPass(SROAOptions::PreserveCFG));
  Cleanup.addPass(KeepNullAccessPass());
  Cleanup.addPass(EarlyCSEPass());
  Cleanup.addPass(SimplifyCFGPass());
  Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Cleanup)));
  return Passes;
}

void kjit::optimize(Module &M, TargetMachine *Machine,
                    const CodeGenSettings &Settings) {
  PipelineTuningOptions Tuning;
  bool HasTime = !Settings.LowLatency;
  Tuning.LoopUnrolling = Tuning.LoopInterleaving =
      HasTime && Settings.UnrollLoops;
  Tuning.LoopVectorization = HasTime && Settings.VectorizeLoops;
  Tuning.SLPVectorization = HasTime && Settings.VectorizeSLP;
  Tuning.CallGraphProfile = false;

  TargetLibraryInfoImpl Library(M.getTargetTriple(),
                                Machine ? Machine->Options.VecLib
                                        : VectorLibrary::NoLibrary);
  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation HonorOptNone(/*DebugLogging=*/false);
  HonorOptNone.registerCallbacks(Callbacks);
  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  PassBuilder Builder(Machine, Tuning, /*PGOOpt=*/std::nullopt, &Callbacks);
  FAM.registerPass([&] { return TargetLibraryAnalysis(Library); });
  Builder.registerModuleAnalyses(MAM);
  Builder.registerCGSCCAnalyses(CGAM);
  Builder.registerFunctionAnalyses(FAM);
  Builder.registerLoopAnalyses(LAM);
  Builder.crossRegisterProxies(LAM, FAM, CGAM, MAM);
  bool IsCPU = Machine && !M.getTargetTriple().isNVPTX();
  if (IsCPU && Settings.LowLatency && Settings.OptLevel) {
    settleInlineDefinitions(M);
    buildQuickPipeline(Builder).run(M, MAM);
    for (Function &F : M)
      if (!F.isDeclaration()) {
        splitLongBlocks(F);
        markAsFinished(F);
      }
    return;
  }
  keepNullAccesses(Builder);
  if (IsCPU && Settings.OptLevel) {
    addCPUTuning(Builder, Settings);
    skipIdlePasses(Callbacks, FAM);
  }
  Builder.buildPerModuleDefaultPipeline(levelOf(Settings)).run(M, MAM);
}
