//===- Optimizer.cpp - The optimisation pipeline --------------------------===//

#include "Transforms/Optimizer.h"
#include "Transforms/DisjointArrays.h"
#include "Transforms/IdlePasses.h"
#include "Transforms/LastVector.h"
#include "Transforms/LocalVariables.h"
#include "Transforms/LongBlocks.h"
#include "Transforms/LoopTuning.h"
#include "Transforms/NullAccess.h"
#include "Transforms/OuterLoops/OuterLoops.h"
#include "Transforms/PTX/Tuning.h"
#include "Transforms/PassRunner.h"
#include "Transforms/VectorizerFaults.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InferAlignment.h"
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
  bool Vectorizes = Settings.VectorizeLoops && !Settings.SizeLevel;
  Builder.registerPipelineEarlySimplificationEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(VersionForDisjointArraysPass());
        if (Vectorizes)
          Passes.addPass(createModuleToFunctionPassAdaptor(
              VectorizeOuterLoopsPass{{}, /*OnlyShort=*/true}));
      });
  Builder.registerVectorizerStartEPCallback(
      [&, Vectorizes](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (Vectorizes)
          Passes.addPass(VectorizeOuterLoopsPass());
        if (Vectorizes && Settings.UnrollLoops)
          Passes.addPass(JamOuterLoopsPass());
        if (Level != OptimizationLevel::O0)
          Passes.addPass(AvoidVectorizerFaultsPass());
        Passes.addPass(GuardSimdVariablesPass());
        Passes.addPass(AvoidScattersPass());
        if (!Settings.UnrollAtRunTime)
          Passes.addPass(LimitUnrollingPass());
      });
  Builder.registerVectorizerEndEPCallback([&](FunctionPassManager &Passes,
                                              OptimizationLevel Level) {
    Passes.addPass(
        TuneScalarLoopsPass{{}, Settings.UnrollLoops && !Settings.SizeLevel});
    Passes.addPass(LoopUnrollPass(
        LoopUnrollOptions(Level.getSpeedupLevel(), /*OnlyWhenForced=*/true)));
  });
  Builder.registerOptimizerLastEPCallback(
      [&](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        LoopPassManager Loops;
        if (!Settings.SizeLevel)
          Loops.addPass(AlignLoopsPass());
        Loops.addPass(CanonicalizeFreezeInLoopsPass());
        Loops.addPass(ReduceStrengthPass());
        Passes.addPass(createModuleToFunctionPassAdaptor(
            createFunctionToLoopPassAdaptor(std::move(Loops))));
      });
}

static void addGPUTuning(PassBuilder &Builder, bool Unrolls) {
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(ptx::RelaxAssemblyPass());
      });
  if (Unrolls) {
    Builder.registerScalarOptimizerLateEPCallback(
        [](FunctionPassManager &Passes, OptimizationLevel) {
          Passes.addPass(ptx::UnrollForArraysPass());
          Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
        });
    Builder.registerVectorizerStartEPCallback(
        [](FunctionPassManager &Passes, OptimizationLevel) {
          // A pointer that steps no longer shows how it is aligned.
          Passes.addPass(InferAlignmentPass());
          Passes.addPass(ptx::UnrollByFourPass());
        });
  }
  Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes,
                                             OptimizationLevel,
                                             ThinOrFullLTOPhase) {
    FunctionPassManager Last;
    // One branch for a whole test of bounds.
    Last.addPass(SimplifyCFGPass(SimplifyCFGOptions().bonusInstThreshold(4)));
    Last.addPass(ptx::PlaceMatricesPass());
    Last.addPass(ptx::HoistLoadsPass());
    Last.addPass(ptx::OrientLatchesPass());
    Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Last)));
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

void kjit::markAsFinished(Function &F) {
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

static void finishInShortBlocks(Function &F) {
  shortenBlocks(F);
  markAsFinished(F);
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
  PassRunner Runner(&Callbacks, Machine, Tuning);
  PassBuilder &Builder = Runner.builder();
  FunctionAnalysisManager &FAM = Runner.functionAnalyses();
  FAM.registerPass([&] { return TargetLibraryAnalysis(Library); });
  bool IsCPU = Machine && !M.getTargetTriple().isNVPTX();
  if (IsCPU && Settings.LowLatency && Settings.OptLevel) {
    settleInlineDefinitions(M);
    ModulePassManager Passes = buildQuickPipeline(Builder);
    Runner.run(Passes, M);
    for (Function &F : M)
      if (!F.isDeclaration())
        finishInShortBlocks(F);
    return;
  }
  keepNullAccesses(Builder);
  spareHugeBlocks(Callbacks);
  if (IsCPU && Settings.OptLevel) {
    addCPUTuning(Builder, Settings);
    skipIdlePasses(Callbacks, FAM);
    if (!Settings.SizeLevel)
      overlapLastVectors(Callbacks, FAM);
  } else if (Machine && Settings.OptLevel) {
    addGPUTuning(Builder, Tuning.LoopUnrolling && !Settings.SizeLevel);
  }
  ModulePassManager Passes =
      Builder.buildPerModuleDefaultPipeline(levelOf(Settings));
  Runner.run(Passes, M);
  if (IsCPU)
    for_each(make_filter_range(M, isHuge), finishInShortBlocks);
}
