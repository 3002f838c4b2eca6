//===- Build.cpp - From the command line to a kernel ----------------------===//
#include "Build.h"

#include "Faults.h"
#include "Syntax.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <chrono>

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

/// Adds the names that the compile must keep for the command line to use.
static CompileOptions withNames(const Options &Opts) {
  CompileOptions How = Opts.Compile;
  if (How.output != KJIT_OUTPUT_CALLABLE)
    return How;
  for (const std::string &Value : Opts.Values)
    collectNames(Value, How.constants);
  collectNames(Opts.Fill, How.constants);
  for (const auto &Each :
       concat<const Assignment>(Opts.Globals, Opts.Expectations))
    collectNames(Each.Value, How.constants);
  for (const auto &Each :
       concat<const Assignment>(Opts.Globals, Opts.Expectations, Opts.Saves))
    How.globals.push_back(Each.Name);
  return How;
}

Build::Build(const Options &Opts)
    : Sources(readSources(Opts)), How(withNames(Opts)) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point Start = Clock::now();
  runSuspect({.Name = {"a static constructor, or the compiler,"}},
             [&] { Compiled = Jit.compileFiles(Sources, How); });
  Milliseconds =
      std::chrono::duration<double, std::milli>(Clock::now() - Start).count();

  for (const Diagnostic &Warning : Compiled.diagnostics())
    errs() << StringRef(Warning.text).rtrim('\n') << '\n';
  errs().clear_error();
}

Kernel Build::findProgram() const {
  if (How.kernels.empty() && Compiled.device() == "cpu")
    for (const Kernel &Each : Compiled.kernels())
      if (Each.name() == "main")
        return Each;
  return {};
}

Kernel Build::chooseKernel() const {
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
