//===- kjit-run.cpp - Runs a kernel file from a shell ---------------------===//
#include "Build.h"
#include "Call.h"
#include "Describe.h"
#include "Faults.h"
#include "Program.h"
#include "Report.h"
#include "Variables.h"

#include <cstring>

using namespace kjit;
using namespace kjit::run;

/// Gives the status that \p Work returns, or else reports what it throws.
static int statusOf(Console &Out, llvm::function_ref<int()> Work) {
  auto Fail = [&](FailureKind Kind, llvm::StringRef Message) {
    flushKernelOutput();
    return Out.fail(Kind, Message);
  };
  try {
    return Work();
  } catch (const Error &Failed) {
    return Fail(kindOf(Failed.status()), Failed.what());
  } catch (const Failure &Failed) {
    return Fail(Failed.kind(), Failed.what());
  } catch (const BadValue &Bad) {
    return Fail(FailureKind::Argument, Bad.what());
  } catch (const std::bad_alloc &) {
    return Fail(FailureKind::Argument, "out of memory");
  }
}

/// Saves, compares and prints. Throws if an expectation is not met.
static void conclude(Console &Out, const Build &Built, const Kernel &Ran,
                     llvm::ArrayRef<NamedArray> Arrays, Checks &After,
                     bool IsProgram) {
  const RunReport Run{Ran.name(),   Built.module().device(), Arrays, IsProgram,
                      Built.cost(), After.finish()};
  reportRun(Out, Run);
  if (!Run.Unmet.empty())
    throw Failure(FailureKind::Expectation, Run.Unmet);
}

static void runAsKernel(Console &Out, const Options &Opts, const Build &Built) {
  const Kernel Chosen = Built.chooseKernel();
  Call Once(Built.module(), Chosen, Opts);
  if (Opts.What == Options::Action::Explain)
    return reportPlan(Out, Chosen, Built.module().device(), Once.plan());
  Checks After(Built.module(), Once.prepare(), Opts);
  conclude(Out, Built, Chosen, Once.run(), After, /*IsProgram=*/false);
}

[[noreturn]] static void runAsProgram(Console &Out, const Options &Opts,
                                      const Build &Built, const Kernel &Main) {
  const kjit_launch &How = *Opts.Geometry.handle();
  if (How.grid.rank || How.size.rank || How.block.rank || How.shared)
    throw Failure(FailureKind::Usage,
                  "a program takes no --grid, --size, --block or --shared");
  if (Opts.What == Options::Action::Explain || !Opts.Fill.empty())
    throw Failure(FailureKind::Usage,
                  "a program takes no --explain or --fill; name a kernel with "
                  "--kernel");

  run::Array Returned(Layout(dtypeOf<int>(), "int"), {});
  const NamedArray Named{"return", &Returned, 0};
  Checks After(Built.module(), Named, Opts);
  std::vector<std::string> Words = Opts.Values;
  Words.insert(Words.begin(), Opts.Sources.front());
  auto Finish = [&](int Status) {
    std::memcpy(Returned.at(0), &Status, sizeof Status);
    return statusOf(Out, [&] {
      conclude(Out, Built, Main, Named, After, /*IsProgram=*/true);
      return Status;
    });
  };
  // With nothing asked, not even the program's buffers are touched.
  if (!Out.isJSON() && Opts.Saves.empty() && Opts.Expectations.empty())
    runProgram(Main, std::move(Words), Opts.TimeLimit, nullptr);
  runProgram(Main, std::move(Words), Opts.TimeLimit, Finish);
}

/// Does what any `-o` asks.
static void writeArtifact(Console &Out, const Options &Opts,
                          const Build &Built) {
  if (Opts.Output.empty())
    return;
  const Module Saved = Built.toSave();
  if (Opts.Output == "-")
    return Out.answer([&](llvm::raw_ostream &OS) { OS << Saved.save(); });
  const kjit_status Status =
      kjit_module_save_file(Saved.handle(), Opts.Output.c_str());
  if (Status == KJIT_ERROR_USAGE)
    throw Failure(FailureKind::File, kjit_error_message());
  check(Status);
}

static void compileOnly(Console &Out, const Options &Opts) {
  if (Opts.Output == "-" && Out.isJSON())
    throw Failure(FailureKind::Usage,
                  "-o - leaves no room on standard output for --json");
  const Build Built(Opts);
  writeArtifact(Out, Opts, Built);
  if (Opts.What == Options::Action::Describe)
    describeKernels(Out, Built.kernels());
  else
    reportArtifact(Out, Opts.Output, Built.module().device(), Built.cost());
}

static void clearCache(Console &Out) {
  const Session Jit;
  const CacheInfo Before = Jit.cacheInfo();
  Jit.clearCache();
  reportClearing(Out, Before, Jit.cacheInfo());
}

static void compileAndRun(Console &Out, const Options &Opts) {
  const Build Built(Opts);
  const int Status = statusOf(Out, [&] {
    writeArtifact(Out, Opts, Built);
    setGlobals(Built.module(), Opts);
    if (const Kernel Main = Built.findProgram())
      runAsProgram(Out, Opts, Built, Main);
    runAsKernel(Out, Opts, Built);
    return 0;
  });
  // The module stays loaded, since a kernel's threads may still be in it.
  const bool IsOnCPU = Built.module().device() == "cpu";
  const Suspect Who{
      .Name = {IsOnCPU ? "a static destructor" : "the device's driver"},
      .MayExit = true,
      .TimeLimit = Opts.TimeLimit};
  runSuspect(Who, [&] { std::exit(Status); });
}

static void perform(Console &Out, const Options &Opts) {
  switch (Opts.What) {
  case Options::Action::Run:
  case Options::Action::Explain:
    return compileAndRun(Out, Opts);
  case Options::Action::Describe:
  case Options::Action::Write:
    return compileOnly(Out, Opts);
  case Options::Action::Emit:
    return reportText(Out, "text", Build(Opts).product().text());
  case Options::Action::ListDevices:
    return reportDevices(Out, Session().devices());
  case Options::Action::ShowCache:
    return reportCache(Out, Session().cacheInfo());
  case Options::Action::ClearCache:
    return clearCache(Out);
  case Options::Action::Help:
    return reportText(Out, "help", helpText());
  case Options::Action::Version:
    return reportText(Out, "version",
                      (Out.isJSON() ? "" : "kjit-run ") +
                          std::string(kjit_version()));
  }
}

int main(int Argc, const char **Argv) {
  const auto Words = llvm::ArrayRef(Argv, Argc).drop_front();
  Console Out(asksForJSON(Words));
  installFaultHandlers(Out);
  return statusOf(Out, [&] {
    perform(Out, parseOptions(Words));
    return 0;
  });
}
