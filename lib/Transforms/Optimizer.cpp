//===- Optimizer.cpp - The optimisation pipeline --------------------------===//

#include "Transforms/Optimizer.h"
#include "Transforms/LoopTuning.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace kjit;
using namespace llvm;

static OptimizationLevel levelOf(const CodeGenSettings &Settings) {
  if (Settings.SizeLevel)
    return Settings.SizeLevel == 1 ? OptimizationLevel::Os
                                   : OptimizationLevel::Oz;
  const OptimizationLevel Levels[] = {
      OptimizationLevel::O0, OptimizationLevel::O1, OptimizationLevel::O2,
      OptimizationLevel::O3};
  return Levels[Settings.OptLevel];
}

static void addCPUTuning(PassBuilder &Builder,
                         const CodeGenSettings &Settings) {
  if (!Settings.UnrollAtRunTime)
    Builder.registerVectorizerStartEPCallback(
        [](FunctionPassManager &Passes, OptimizationLevel) {
          Passes.addPass(NoRuntimeUnrollPass());
        });
  Builder.registerVectorizerEndEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) {
        Passes.addPass(UnfuseAccumulatorsPass());
      });
}

void kjit::optimize(Module &M, TargetMachine &Machine,
                    const CodeGenSettings &Settings) {
  PipelineTuningOptions Tuning;
  Tuning.LoopUnrolling = Tuning.LoopInterleaving = Settings.UnrollLoops;
  Tuning.LoopVectorization = Settings.VectorizeLoops;
  Tuning.SLPVectorization = Settings.VectorizeSLP;
  Tuning.CallGraphProfile = false;

  TargetLibraryInfoImpl Library(M.getTargetTriple(), Machine.Options.VecLib);
  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  PassBuilder Builder(&Machine, Tuning);
  if (!M.getTargetTriple().isNVPTX() && Settings.OptLevel)
    addCPUTuning(Builder, Settings);
  FAM.registerPass([&] { return TargetLibraryAnalysis(Library); });
  Builder.registerModuleAnalyses(MAM);
  Builder.registerCGSCCAnalyses(CGAM);
  Builder.registerFunctionAnalyses(FAM);
  Builder.registerLoopAnalyses(LAM);
  Builder.crossRegisterProxies(LAM, FAM, CGAM, MAM);
  Builder.buildPerModuleDefaultPipeline(levelOf(Settings)).run(M, MAM);
}
