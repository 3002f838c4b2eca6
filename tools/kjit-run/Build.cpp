//===- Build.cpp - From the command line to a kernel ----------------------===//
#include "Build.h"

#include "Constants.h"
#include "Faults.h"
#include "Syntax.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace kjit::run {

[[noreturn]] static void failToRead(StringRef Path, std::error_code EC,
                                    StringRef Hint = "") {
  throw Failure(FailureKind::File,
                "cannot read '" + Path + "': " + EC.message() + Hint);
}

static std::vector<Source> readSources(const Options &Opts) {
  std::vector<Source> Sources;
  for (const std::string &Path : Opts.Sources) {
    const auto File = MemoryBuffer::getFileOrSTDIN(Path);
    if (!File) {
      const bool MayBeValue =
          !Sources.empty() && !StringRef(Path).contains('.');
      failToRead(Path, File.getError(),
                 MayBeValue ? "; values go after --args" : "");
    }
    Sources.push_back(
        {Path == "-" ? "<stdin>" : Path, (*File)->getBuffer().str()});
  }
  for (const std::string &Path : Opts.LinkInputs)
    if (const auto EC = sys::fs::access(Path, sys::fs::AccessMode::Exist))
      failToRead(Path, EC);
  return Sources;
}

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
  CompileOptions How = Opts.Compile;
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
      if (Each.Name != "return" && !is_contained(How.globals, Each.Name))
        How.globals.push_back(Each.Name);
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
  const CompileOptions &How = Opts.Compile;
  if (!How.lang.empty())
    return "--lang";
  if (!How.arch.empty())
    return "--arch";
  if (How.lowLatency)
    return "--low-latency";
  if (!How.contracts.empty() && !Opts.Output.empty())
    return "--contract with -o";
  return Opts.What == Options::Action::Emit ? "--emit" : "";
}

/// Whether \p Sources are one artifact. Throws if the rest does not suit it.
static bool checkForArtifact(ArrayRef<Source> Sources, const Options &Opts) {
  const Source *Found =
      find_if(Sources, [](const Source &S) { return isArtifact(S.text); });
  if (Found == Sources.end())
    return false;
  const std::string Start = "'" + Found->name + "' is an artifact, which is ";
  if (Sources.size() > 1)
    throw Failure(FailureKind::Usage,
                  Start + "a whole module: give no other source with it");
  if (const StringRef Option = findCompileOption(Opts); !Option.empty())
    throw Failure(FailureKind::Usage, Twine(Start) + "compiled already: " +
                                          Option + " needs the source");
  return true;
}

static LoadOptions forLoading(const CompileOptions &How) {
  LoadOptions Wanted;
  Wanted.device = How.device;
  Wanted.output = How.output;
  Wanted.flags = How.flags;
  return Wanted;
}

static SessionOptions sessionFor(const Options &Opts) {
  SessionOptions Wanted;
  Wanted.diskCache = Wanted.memoryCache = Opts.Compile.cache;
  return Wanted;
}

Build::Build(const Options &Opts)
    : Jit(sessionFor(Opts)), Sources(readSources(Opts)),
      How(withNames(Opts, Sources)),
      IsArtifact(checkForArtifact(Sources, Opts)) {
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
    errs() << StringRef(Warning.text).rtrim('\n') << '\n';
  errs().clear_error();
}

Module Build::toSave() const {
  Module Made = product();
  if (How.output == KJIT_OUTPUT_CALLABLE || IsArtifact || !How.arch.empty() ||
      !Made.device().starts_with("cuda"))
    return Made;
  // The driver makes a cubin only as it loads.
  LoadOptions Wanted;
  Wanted.device = Made.device();
  return Jit.load(Made.save(), Wanted);
}

std::vector<Kernel> Build::kernels() const {
  if (Fixed || (IsArtifact && !(How.kernels.empty() && How.contracts.empty())))
    return {chooseKernel()};
  return Compiled.kernels();
}

Kernel Build::findProgram() const {
  if (How.kernels.empty() && Compiled.device() == "cpu")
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
  const std::vector<Kernel> All = Compiled.kernels();
  if (All.size() == 1)
    return All.front();
  if (All.empty())
    throw Failure(FailureKind::Usage,
                  "'" + Sources.front().name + "' has no kernel; " +
                      (Compiled.device().starts_with("opencl")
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
