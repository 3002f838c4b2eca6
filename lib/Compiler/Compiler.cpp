//===- Compiler.cpp - The pipeline from source to Artifact ----------------===//

#include "Compiler/Compiler.h"
#include "Compiler/Checking.h"
#include "Compiler/KeptIR.h"
#include "Compiler/NeededFeatures.h"
#include "Support/Error.h"
#include "Support/Guard.h"
#include "Support/IRDiagnostics.h"
#include "Support/LLVMSetup.h"
#include "Support/RuntimeABI.h"
#include "Transforms/AccessAnalysis.h"
#include "Transforms/Checks/Checks.h"
#include "Transforms/Exports.h"
#include "Transforms/Grid/Lowering.h"
#include "Transforms/HostLinkage.h"
#include "Transforms/LongBlocks.h"
#include "Transforms/Offload/Split.h"
#include "Transforms/Optimizer.h"
#include "Transforms/Recursion.h"
#include "Transforms/Solitary.h"
#include "Transforms/State.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"

using namespace kjit;
using namespace llvm;

Compiler::Compiler(DiskCache *Disk) : Front(Disk) { initializeLLVM(); }

Expected<Artifact> Compiler::compile(const CompileJob &Job, Ledger &Notes) {
  Artifact Result;
  if (Error E = runGuarded([&] { return runPipeline(Job, Notes, Result); }))
    return E;
  return Result;
}

Error Compiler::translate(const CompileJob &Job,
                          function_ref<void(Translation &)> Use) {
  return runGuarded([&]() -> Error {
    Ledger Ignored;
    DiagnosticList Diagnostics;
    LLVMContext Context;
    Context.setDiscardValueNames(true);
    collectDiagnostics(Context, Diagnostics);
    Expected<Translation> T =
        Front.translate(Job.Sources, Job.Wanted, Job.UserFlags, Job.For,
                        Context, Diagnostics, Ignored);
    if (!T)
      return T.takeError();
    Use(*T);
    return Error::success();
  });
}

Expected<std::vector<std::string>>
Compiler::addCounting(const OpenCLProgram &Program, const Flags &F,
                      const kjit::Target &For) {
  std::vector<std::string> Texts;
  if (Error E = runGuarded(
          [&] { return Front.addCounting(Program, F, For).moveInto(Texts); }))
    return E;
  return Texts;
}

Error Compiler::mapToDevice(const CompileJob &Job, Translation &T,
                            const StringMap<ArgumentMap> &Maps) {
  // On the CPU, other modules and libraries may use any external symbol.
  if (Job.For.Kind == DeviceKind::CUDA || !Job.Wanted.Kernels.empty())
    keepOnlyInterface(*T.IR, T.Interface, Job.Wanted.Globals);
  if (T.HostSettings)
    offload::dropNeedlessState(*T.IR);
  addChecks(Job, T, Maps);
  if (!T.HostSettings && Job.For.Kind == DeviceKind::CUDA)
    return DeviceMath.linkInto(*T.IR, T.Settings);
  prepareForHost(*T.IR, !Job.UserFlags.Link.Inputs.empty());
  for (const Signature &Kernel : T.Interface.Kernels)
    if (Function *Thunk = T.IR->getFunction(Kernel.ThunkSymbol))
      finishThunk(*Thunk);
  return Error::success();
}

/// Whether it is to be loaded, and not to be read.
static bool isCode(kjit_output Output) {
  return Output == KJIT_OUTPUT_CALLABLE || Output == KJIT_OUTPUT_ARTIFACT;
}

/// The device builds from text, so the IR is only to be read.
static Error finishOpenCL(kjit_output Output, Translation &T,
                          Artifact &Result) {
  Result.Program = std::move(T.Program);
  // PoCL crashes in the launch of a kernel that recurses, unless its optimiser
  // has made a loop of that. So ours is asked.
  bool MayRecurse = isCode(Output) && findRecursion(*T.IR);
  if (Output != KJIT_OUTPUT_IR && !MayRecurse)
    return Error::success();
  keepOnlyInterface(*T.IR, T.Interface, /*Named=*/{});
  optimize(*T.IR, /*Machine=*/nullptr, T.Settings);
  if (Output == KJIT_OUTPUT_IR)
    raw_string_ostream(Result.Image) << *T.IR;
  else if (const Function *Found = findRecursion(*T.IR))
    return fail(KJIT_ERROR_COMPILE,
                "'{0}' is recursive, which OpenCL C does not allow",
                demangle(Found->getName()));
  return Error::success();
}

Error Compiler::runPipeline(const CompileJob &Job, Ledger &Notes,
                            Artifact &Result) {
  Stopwatch::Scope Timed(Notes.Time, Phase::Frontend);
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  collectDiagnostics(Context, Result.Warnings);
  std::optional<Flags> ForChecks;
  if (Job.IsChecked)
    if (Error E = flagsForChecks(Job).moveInto(ForChecks))
      return E;
  Expected<Translation> T = Front.translate(
      Job.Sources, Job.Wanted, ForChecks ? *ForChecks : Job.UserFlags, Job.For,
      Context, Result.Warnings, Notes);
  if (!T)
    return T.takeError();
  if (T->HostSettings)
    if (Error E = offload::chooseKernels(*T->IR, T->Interface,
                                         !Job.Wanted.Kernels.empty()))
      return E;
  StringMap<ArgumentMap> Maps = takeArgumentMaps(*T->IR);
  analyzeAccess(T->Interface.Kernels, Maps);
  Result.Kind = Job.For.Kind;
  Result.Settings = T->Settings;
  Result.Settings.LowLatency = Job.LowLatency && !needsOptimizer(*T->IR);
  DeviceKind Own = ownDevice(Job.Sources.front().Lang);
  // As on a GPU, a grid's kernel can call nothing in a library.
  if (Job.For.Kind == DeviceKind::CPU && Own != DeviceKind::CPU)
    Result.Grid = {Own, runtime::Version};
  else
    Result.Link = Job.UserFlags.Link;
  if (T->HostSettings) {
    Result.Host.emplace().Settings = *T->HostSettings;
    Result.Host->Settings.LowLatency = Result.Settings.LowLatency;
  }

  if (Job.For.Kind == DeviceKind::OpenCL) {
    if (Error E = finishOpenCL(Job.Output, *T, Result))
      return E;
  } else if (Job.Output != KJIT_OUTPUT_SIGNATURES) {
    Notes.Time.enter(Phase::Optimize);
    if (Error E = Result.Grid ? mapGridToCPU(Job, *T, Maps, Notes)
                              : mapToDevice(Job, *T, Maps))
      return E;
    if ((Result.Grid || Result.Host) && Job.UserFlags.asksForLines())
      keepLines(*T->IR);
    Result.IR = writeKeptIR(*T->IR, Maps);
    PrivateVariables Statics(*T->IR);
    Result.Interface = std::move(T->Interface);
    return generate(*T->IR, Statics, Job.Output, Notes.Time, Result);
  }
  Result.Interface = std::move(T->Interface);
  return Error::success();
}

/// NVPTX renames a private symbol that PTX cannot spell, but gives up on
/// another without saying which.
static Error checkNamesForPTX(const Module &M) {
  for (const GlobalValue &Value : M.global_values())
    if (!Value.hasLocalLinkage() && !Value.isDeclaration() &&
        !isASCII(Value.getName()))
      return fail(KJIT_ERROR_COMPILE,
                  "on a GPU, the name '{0}' can have only ASCII characters",
                  demangle(Value.getName()));
  return Error::success();
}

Expected<std::string> Compiler::lower(Module &M,
                                      const CodeGenSettings &Settings,
                                      kjit_output Output, Stopwatch &Time,
                                      Step Before, Step After) {
  Time.enter(Phase::Optimize);
  auto Generator = Generators.take(Settings);
  if (!Generator)
    return Generator.takeError();
  TargetMachine &Machine = (*Generator)->machine();
  if (Error E = Before(Machine))
    return E;
  optimize(M, &Machine, Settings);
  if (isCode(Output))
    if (Error E = After(Machine))
      return E;

  if (Output != KJIT_OUTPUT_IR && M.getTargetTriple().isNVPTX())
    if (Error E = checkNamesForPTX(M))
      return E;

  Time.enter(Phase::CodeGen);
  std::string Image;
  if (Output == KJIT_OUTPUT_IR)
    raw_string_ostream(Image) << M;
  else
    Image = (*Generator)->emit(M, /*AsText=*/!isCode(Output));
  if (Error E = checkDiagnostics(M.getContext()))
    return E;
  Generators.giveBack(std::move(*Generator));
  return Image;
}

Error Compiler::prepareForOptimizer(Module &M, PrivateVariables &Statics,
                                    TargetMachine &Machine, Artifact &Result,
                                    ModuleVisit WithLoops) {
  Statics.pinScalars();
  for_each(M, bypassEmptyBlocks);
  if (Result.Grid) {
    grid::makeGridKernels(M, Result.Interface);
    if (Error E = checkDiagnostics(M.getContext()))
      return E;
    if (WithLoops)
      WithLoops(M);
    else if (!keepsLines(M))
      StripDebugInfo(M);
  }
  Result.CheckTexts = checks::lowerChecks(M, Result.Interface, Machine);
  return Error::success();
}

Error Compiler::generate(Module &M, PrivateVariables &Statics,
                         kjit_output Output, Stopwatch &Time,
                         Artifact &Result) {
  if (Result.Host)
    return generateOffloaded(M, Output, Time, Result);
  auto Prepare = [&](TargetMachine &Machine) {
    return prepareForOptimizer(M, Statics, Machine, Result);
  };
  auto Inspect = [&](TargetMachine &Machine) -> Error {
    if (Result.Kind == DeviceKind::CUDA)
      if (Error E = checkDeviceSymbols(M))
        return E;
    if (Result.Grid)
      letHostWriteConstants(M);
    Statics.exportSurvivors();
    Result.IsStateless = isStateless(M);
    if (Result.Kind == DeviceKind::CPU && !Result.Grid &&
        Result.CheckTexts.empty())
      findSolitary(M, Result.Interface.Kernels);
    Result.NeededFeatures = neededFeatures(Machine, M);
    return Error::success();
  };
  return lower(M, Result.Settings, Output, Time, Prepare, Inspect)
      .moveInto(Result.Image);
}
