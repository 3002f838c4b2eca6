//===- Build.cpp - From the command line to a kernel ----------------------===//
#include "Build.h"

#include "Constants.h"
#include "Faults.h"
#include "Syntax.h"
#include "Words.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace kjit::run {

/// Whether \p Name may be one of the source's own, and not just a word of a
/// value such as `ones`.
static bool mayBeDefined(StringRef Name, ArrayRef<Source> Sources,
                         ArrayRef<std::string> Flags) {
  auto Mentions = [&](StringRef Text) { return Text.contains(Name); };
  const bool IsBuiltIn =
      isGeneratorName(Name) || Name == "inf" || Name == "nan";
  return !IsBuiltIn || any_of(Flags, Mentions) ||
         any_of(Sources, [&](const Source &S) { return Mentions(S.text); });
}

/// Adds the names that the compile must keep for the command line to use. They
/// are part of the cache's key, so there are as few as can be, in one order.
static CompileOptions withNames(const Options &Opts, ArrayRef<Source> Sources) {
  CompileOptions How = Opts.compileOptions();
  for (const Assignment &Each : Opts.Constants)
    collectNames(Each.Value, How.constants);
  if (How.output == KJIT_OUTPUT_CALLABLE) {
    for (const std::string &Value : Opts.Values)
      collectNames(Value, How.constants);
    collectNames(Opts.Fill, How.constants);
    for (const auto &Each :
         concat<const Assignment>(Opts.Globals, Opts.Expectations))
      collectNames(Each.Value, How.constants);
    for (const auto &Each :
         concat<const Assignment>(Opts.Globals, Opts.Expectations, Opts.Saves))
      keepVariable(How, Each.Name);
  }
  llvm::erase_if(How.constants, [&](StringRef Name) {
    return !mayBeDefined(Name, Sources, How.flags);
  });
  llvm::sort(How.constants);
  llvm::sort(How.globals);
  return How;
}

/// The option that only a compile can honour, if there is one.
static StringRef findCompileOption(const Options &Opts) {
  const CompileOptions How = Opts.compileOptions();
  if (!How.lang.empty())
    return "--lang";
  if (!How.arch.empty())
    return "--arch";
  if (How.lowLatency)
    return "--low-latency";
  if (How.check)
    return "--check";
  if (!How.contracts.empty() && !Opts.Output.empty())
    return "--contract with -o";
  return Opts.What == Options::Action::Emit ? "--emit" : "";
}

void refuseArtifacts(ArrayRef<Source> Sources, StringRef User) {
  for (const Source &Each : Sources)
    if (isArtifact(Each.text))
      throw Failure(FailureKind::Usage,
                    "'" + Each.name +
                        "' is an artifact, which is compiled already: " + User +
                        " needs the source");
}

/// Whether \p Sources are one artifact. Throws if the rest does not suit it.
static bool checkForArtifact(ArrayRef<Source> Sources, const Options &Opts) {
  const Source *Found =
      find_if(Sources, [](const Source &S) { return isArtifact(S.text); });
  if (Found == Sources.end())
    return false;
  if (Sources.size() > 1)
    throw Failure(FailureKind::Usage,
                  "'" + Found->name +
                      "' is an artifact, which is a whole module: give no "
                      "other source with it");
  if (const StringRef Option = findCompileOption(Opts); !Option.empty())
    refuseArtifacts(Sources, Option);
  return true;
}

static LoadOptions forLoading(const CompileOptions &How) {
  LoadOptions Wanted;
  Wanted.device = How.device;
  Wanted.output = How.output;
  Wanted.flags = How.flags;
  return Wanted;
}

Build::Build(Workspace &Space, const Options &Opts)
    : Space(Space), Jit(Space.session()), Sources(Space.sourcesOf(Opts)),
      How(withNames(Opts, Sources)),
      IsArtifact(checkForArtifact(Sources, Opts)) {
  // A GPU honours the pragmas, so the CPU that it is held against does too.
  if (Opts.IsCompared && !IsArtifact && Opts.isPlainC() &&
      (How.device.empty() || How.device == "cpu"))
    How.flags.insert(How.flags.begin(), "-fopenmp");
  runSuspect({.Name = {"a static constructor, or the compiler,"}}, [&] {
    Compiled = IsArtifact ? Jit.load(Sources.front().text, forLoading(How))
                          : Jit.compileFiles(Sources, How);
  });
  account(Compiled);
  if (!Opts.Constants.empty())
    specialize(Opts);
  if (Opts.PrintsTime)
    Spent.printPlain(errs());
  errs().clear_error();
}

void Build::specialize(const Options &Opts) {
  if (findProgram())
    throw Failure(FailureKind::Usage,
                  "a program takes no --const; name a kernel with --kernel");
  const Kernel General = chooseKernel();
  const Constants Given(General, Opts);
  runSuspect({.Name = {"the compiler"}}, [&] {
    Fixed = General.specializeList(Given.args().data(), Given.args().size());
  });
  account(Fixed.module());
}

void Build::account(const Module &Made) {
  Spent.add(Made.timing());
  for (const Diagnostic &Warning : Made.diagnostics())
    Space.sayOnce(Warning.text);
}

Module Build::toSave() const {
  Module Made = product();
  if (How.output == KJIT_OUTPUT_CALLABLE || IsArtifact || !How.arch.empty() ||
      !Made.deviceName().starts_with("cuda"))
    return Made;
  // The driver makes a cubin only as it loads.
  LoadOptions Wanted;
  Wanted.device = Made.deviceName();
  return Jit.load(Made.save(), Wanted);
}

void Build::saveTo(const std::string &Path) const {
  const kjit_status Status =
      kjit_module_save_file(toSave().handle(), Path.c_str());
  if (Status == KJIT_ERROR_USAGE)
    throw Failure(FailureKind::File, kjit_error_message());
  check(Status);
}

void Build::refuseProgram(StringRef Verb) const {
  if (findProgram())
    throw Failure(FailureKind::Usage,
                  "'" + Sources.front().name +
                      "' has a main, and a program cannot be " + Verb +
                      "; name a kernel with --kernel");
}

std::vector<Kernel> Build::kernels() const {
  if (Fixed || (IsArtifact && !(How.kernels.empty() && How.contracts.empty())))
    return {chooseKernel()};
  return Compiled.kernels();
}

Kernel Build::findProgram() const {
  if (How.kernels.empty() && Compiled.deviceName() == "cpu")
    for (const Kernel &Each : Compiled.kernels())
      if (Each.name() == "main")
        return Each;
  return {};
}

Kernel Build::chooseKernel() const {
  if (Fixed)
    return Fixed;
  Kernel Found = findKernel();
  // A compile has applied them already.
  if (IsArtifact)
    for (const Contract &Each : How.contracts)
      Found = Found.withContract(Each.text);
  return Found;
}

Kernel Build::findKernel() const {
  if (!How.kernels.empty())
    return Compiled.kernel(How.kernels.front());
  std::vector<Kernel> All = Compiled.kernels();
  if (All.size() > 1)
    llvm::erase_if(All, [](const Kernel &K) { return K.name() == "main"; });
  if (All.size() == 1)
    return All.front();
  const bool IsOpenCL = Compiled.deviceName().starts_with("opencl") ||
                        How.lang == "opencl" ||
                        languageOf(Sources.front().name) == "opencl";
  if (All.empty())
    throw Failure(FailureKind::Usage,
                  "'" + Sources.front().name + "' has no kernel; " +
                      (IsOpenCL
                           ? "mark a function with __kernel"
                           : "name a static function or a template instance "
                             "with --kernel"));

  // Later files hold what the first one calls. Only a second look at the first
  // tells which functions are its own.
  if (Sources.size() > 1) {
    CompileOptions Look = How;
    Look.output = KJIT_OUTPUT_SIGNATURES;
    const std::vector<Kernel> Own =
        Jit.compileFiles({Sources.front()}, Look).kernels();
    for (const Kernel &Each : All)
      if (Own.size() == 1 && Each.signature() == Own.front().signature())
        return Each;
  }

  std::string Message = "there are " + counted(All.size(), "kernel") +
                        "; choose one with --kernel NAME:";
  for (const Kernel &Each : All)
    Message.append("\n  ").append(Each.signature());
  throw Failure(FailureKind::Usage, Message);
}

} // namespace kjit::run
