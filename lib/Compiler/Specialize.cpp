//===- Specialize.cpp - The pipeline from kept IR to Artifact -------------===//

#include "Compiler/Compiler.h"
#include "Compiler/KeptIR.h"
#include "Support/Error.h"
#include "Support/Guard.h"
#include "Support/IRDiagnostics.h"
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

/// Leaves in \p M what the new module needs. Gives whether that shares any
/// variable.
static Expected<bool> prepare(Module &M, const PrivateVariables &Statics,
                              const SpecializeJob &Job, Artifact &Result) {
  if (!Job.Obstacle.empty())
    return createStringError(Job.Obstacle);
  if (Job.First && mayHideState(M))
    return createStringError("its module's assembly may define variables");
  Signature &Kernel = Result.Interface.Kernels.front();
  if (Error E = addSpecializedKernel(M, Kernel, takeArgumentMaps(M)))
    return E;
  if (Job.First)
    return shareState(M, Kernel, Statics, *Job.First);
  // Assembly, objects and archives may use any symbol.
  if (Result.Link.Inputs.empty() && M.getModuleInlineAsm().empty())
    keepOwnState(M, Result.Interface);
  return false;
}

Error Compiler::foldValues(const SpecializeJob &Job, Stopwatch &Time,
                           Artifact &Result) {
  Stopwatch::Scope Timed(Time, Phase::Optimize);
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  collectDiagnostics(Context, Result.Warnings);
  Expected<std::unique_ptr<Module>> M = readKeptIR(Result.IR, Context);
  if (!M)
    return M.takeError();

  PrivateVariables Statics(**M);
  Signature &Kernel = Result.Interface.Kernels.front();
  std::string Symbol = Kernel.Symbol;
  Expected<bool> Shares = prepare(**M, Statics, Job, Result);
  if (!Shares) {
    Kernel.Symbol = Symbol;
    Result.Warnings.push_back(Diagnostic::make(
        KJIT_SEVERITY_WARNING,
        formatv("the fixed values are passed to '{0}', and not folded in: {1}",
                Kernel.Name.Qualified, toString(Shares.takeError())),
        Kernel.Position));
    return Error::success();
  }

  if (Job.First)
    Statics.forget();
  Result.Image.clear();
  Result.Native = {};
  // One who specialises a kernel means to run it often.
  Result.Settings.LowLatency = false;
  if (Error E = generate(**M, Statics, Job.Output, Time, Result))
    return E;
  Result.IsStateless &= !*Shares;
  return Error::success();
}
