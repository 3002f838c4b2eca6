//===- Specialize.cpp - The pipeline from kept IR to Artifact -------------===//

#include "Compiler/Compiler.h"
#include "Compiler/KeptIR.h"
#include "Support/Error.h"
#include "Support/Guard.h"
#include "Support/IRDiagnostics.h"
#include "Transforms/Exports.h"
#include "Transforms/Optimizer.h"
#include "Transforms/Reach.h"
#include "Transforms/Specializer.h"

using namespace kjit;
using namespace llvm;

Expected<Artifact>
Compiler::specialize(Artifact Draft, const SpecializeJob &Job, Ledger &Notes) {
  if (Draft.IR.empty() || Job.Output == KJIT_OUTPUT_SIGNATURES)
    return Draft;
  if (Error E = runGuarded([&] { return foldValues(Job, Notes.Time, Draft); }))
    return E;
  return Draft;
}

static bool reachesState(Function &Kernel) {
  return any_of(constantsReachedFrom(Kernel), [](const llvm::Constant *C) {
    return isa<GlobalVariable>(C) && holdsState(*cast<GlobalVariable>(C));
  });
}

/// Leaves in \p M what the new module needs. Gives whether that shares any
/// variable.
static Expected<bool> prepare(Module &M, PrivateVariables &Statics,
                              const SpecializeJob &Job, Artifact &Result,
                              bool FoldsValues) {
  if (!Job.Obstacle.empty())
    return createStringError(Job.Obstacle);
  if (Job.First && mayHideState(M))
    return createStringError("its module's assembly may define variables");
  Signature &Kernel = Result.Interface.Kernels.front();
  StringMap<ArgumentMap> Maps = takeArgumentMaps(M);
  if (FoldsValues)
    if (Error E = addSpecializedKernel(M, Kernel, Maps))
      return E;
  if (Job.First) {
    // Where a variable lives depends on which code there is.
    if (Result.Host && reachesState(*findFunction(M, Kernel.Symbol)))
      return createStringError("it is offloaded, and uses variables");
    Expected<bool> Shares = shareState(M, Kernel, Statics, *Job.First);
    Statics.forget();
    return Shares;
  }
  // Assembly, objects and archives may use any symbol.
  if (Result.Grid ||
      (Result.Link.Inputs.empty() && M.getModuleInlineAsm().empty()))
    keepOwnState(M, Result.Interface);
  return false;
}

/// The diagnostics of \p Context go to \p Draft from now on.
static Expected<std::unique_ptr<Module>> readDraft(Artifact &Draft,
                                                   LLVMContext &Context) {
  Context.setDiscardValueNames(true);
  collectDiagnostics(Context, Draft.Warnings);
  return readKeptIR(Draft.IR, Context);
}

Error Compiler::foldValues(const SpecializeJob &Job, Stopwatch &Time,
                           Artifact &Result) {
  Stopwatch::Scope Timed(Time, Phase::Optimize);
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = readDraft(Result, Context);
  if (!M)
    return M.takeError();

  PrivateVariables Statics(**M);
  Signature &Kernel = Result.Interface.Kernels.front();
  std::string Symbol = Kernel.Symbol;
  Expected<bool> Shares =
      prepare(**M, Statics, Job, Result, /*FoldsValues=*/true);
  if (!Shares) {
    Kernel.Symbol = Symbol;
    Result.Warnings.push_back(Diagnostic::make(
        KJIT_SEVERITY_WARNING,
        formatv("the fixed values are passed to '{0}', and not folded in: {1}",
                Kernel.Name.Qualified, toString(Shares.takeError())),
        Kernel.Position));
    return Error::success();
  }

  Result.Image.clear();
  Result.Native = {};
  // One who specialises a kernel means to run it often.
  Result.Settings.LowLatency = false;
  if (Result.Host)
    Result.Host->Settings.LowLatency = false;
  if (Error E = generate(**M, Statics, Job.Output, Time, Result))
    return E;
  Result.IsStateless &= !*Shares;
  return Error::success();
}

static bool isSpecialized(const Artifact &Draft) {
  const Signature &Kernel = Draft.Interface.Kernels.front();
  return generalSymbolOf(Kernel) != Kernel.Symbol;
}

/// A specialisation gives up if the address of a private function or constant
/// might be compared with that of the first module's. That is so of most C++
/// with a variable, and it is very seldom done.
static void letCopiesDiffer(Module &M, const StringMap<void *> &First) {
  for (GlobalObject &Object : M.global_objects()) {
    const auto *Var = dyn_cast<GlobalVariable>(&Object);
    if (!Object.isDeclaration() && !(Var && holdsState(*Var)) &&
        !First.contains(Object.getName()))
      Object.setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  }
}

Expected<Artifact> Compiler::derive(Artifact Draft, const SpecializeJob &Job,
                                    KernelEdit Edit) {
  auto Run = [&]() -> Error {
    LLVMContext Context;
    Expected<std::unique_ptr<Module>> M = readDraft(Draft, Context);
    if (!M)
      return M.takeError();
    PrivateVariables Statics(**M);
    if (Job.First)
      letCopiesDiffer(**M, *Job.First);
    if (Error E =
            prepare(**M, Statics, Job, Draft, isSpecialized(Draft)).takeError())
      return E;
    Function *Kernel = findFunction(**M, Draft.Interface.Kernels[0].Symbol);
    if (!Kernel)
      return createStringError("its module keeps no IR of it");
    Edit(*Kernel);
    Stopwatch Ignored;
    return generate(**M, Statics, Job.Output, Ignored, Draft);
  };
  if (Error E = runGuarded(Run))
    return E;
  return Draft;
}

Error Compiler::replay(Artifact Draft, const SpecializeJob &Job,
                       ModuleVisit Before, ModuleVisit After) {
  if (Draft.Host)
    return createStringError("it is offloaded");
  return runGuarded([&]() -> Error {
    LLVMContext Context;
    Expected<std::unique_ptr<Module>> M = readDraft(Draft, Context);
    if (!M)
      return M.takeError();
    if (!Draft.Grid)
      Before(**M);
    PrivateVariables Statics(**M);
    // The draft has one kernel, and a grid's others cannot be left as they are.
    if (isSpecialized(Draft) || Draft.Grid)
      if (Error E = prepare(**M, Statics, Job, Draft, isSpecialized(Draft))
                        .takeError())
        return E;
    auto Generator = Generators.take(Draft.Settings);
    if (!Generator)
      return Generator.takeError();
    TargetMachine &Machine = (*Generator)->machine();
    if (Error E = prepareForOptimizer(**M, Statics, Machine, Draft, Before))
      return E;
    optimize(**M, &Machine, Draft.Settings);
    After(**M);
    Generators.giveBack(std::move(*Generator));
    return Error::success();
  });
}
