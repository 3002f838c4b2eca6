//===- Compiler.cpp - The pipeline from source to Artifact ----------------===//

#include "Compiler/Compiler.h"
#include "Support/Error.h"
#include "Support/Guard.h"
#include "Support/IRDiagnostics.h"
#include "Support/LLVMSetup.h"
#include "Transforms/AccessAnalysis.h"
#include "Transforms/Exports.h"
#include "Transforms/HostLinkage.h"
#include "Transforms/Optimizer.h"
#include "Transforms/Recursion.h"
#include "llvm/Demangle/Demangle.h"

using namespace kjit;
using namespace llvm;

Compiler::Compiler() { initializeLLVM(); }

Expected<Artifact> Compiler::compile(const CompileJob &Job) {
  Artifact Result;
  if (Error E = runGuarded([&] { return runPipeline(Job, Result); }))
    return E;
  return Result;
}

Error Compiler::mapToDevice(const CompileJob &Job, Translation &T) {
  // On the CPU, other modules and libraries may use any external symbol.
  if (Job.For.Kind == DeviceKind::CUDA || !Job.Wanted.Kernels.empty())
    keepOnlyInterface(*T.IR, T.Interface, Job.Wanted.Globals);
  if (Job.For.Kind == DeviceKind::CUDA)
    return DeviceMath.linkInto(*T.IR, T.Settings);
  prepareForHost(*T.IR, !Job.UserFlags.Link.Inputs.empty());
  return Error::success();
}

/// The device builds from text, so the IR is only to be read.
static Error finishOpenCL(kjit_output Output, Translation &T,
                          Artifact &Result) {
  Result.Program = std::move(T.Program);
  // PoCL crashes in the launch of a kernel that recurses, unless its optimiser
  // has made a loop of that. So ours is asked.
  bool MayRecurse = Output == KJIT_OUTPUT_CALLABLE && findRecursion(*T.IR);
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

Error Compiler::runPipeline(const CompileJob &Job, Artifact &Result) {
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  collectDiagnostics(Context, Result.Warnings);
  Expected<Translation> T =
      Front.translate(Job.Sources, Job.Wanted, Job.UserFlags, Job.For, Context,
                      Result.Warnings);
  if (!T)
    return T.takeError();
  analyzeAccess(T->Interface.Kernels, takeArgumentMaps(*T->IR));

  if (Job.For.Kind == DeviceKind::OpenCL) {
    if (Error E = finishOpenCL(Job.Output, *T, Result))
      return E;
  } else if (Job.Output != KJIT_OUTPUT_SIGNATURES) {
    if (Error E = mapToDevice(Job, *T))
      return E;
    auto Generator = Generators.take(T->Settings);
    if (!Generator)
      return Generator.takeError();
    optimize(*T->IR, &(*Generator)->machine(), T->Settings);
    if (Job.For.Kind == DeviceKind::CUDA && Job.Output == KJIT_OUTPUT_CALLABLE)
      if (Error E = checkDeviceSymbols(*T->IR))
        return E;

    if (Job.Output == KJIT_OUTPUT_IR)
      raw_string_ostream(Result.Image) << *T->IR;
    else
      Result.Image =
          (*Generator)->emit(*T->IR, Job.Output != KJIT_OUTPUT_CALLABLE);
    if (any_of(Result.Warnings, std::mem_fn(&Diagnostic::isError)))
      return failWithDiagnostics(KJIT_ERROR_COMPILE, Result.Warnings);
    Generators.giveBack(std::move(*Generator));
  }
  Result.Interface = std::move(T->Interface);
  Result.Link = Job.UserFlags.Link;
  return Error::success();
}
