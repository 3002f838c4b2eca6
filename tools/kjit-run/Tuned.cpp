//===- Tuned.cpp - --tuned ------------------------------------------------===//

#include "Tuned.h"

#include "Build.h"
#include "Call.h"
#include "Failure.h"
#include "Substitution.h"
#include "kjit/kjit.hpp"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace kjit::run {

static std::vector<Assignment> findBest(Workspace &Space, const Options &Opts,
                                        ArrayRef<kjit_arg> Args) {
  const std::vector<Source> Sources = Space.sourcesOf(Opts);
  refuseArtifacts(Sources, "--tuned");
  // The library would take a file that is not there for one that is empty.
  if (const auto EC = sys::fs::access(Opts.Tuned, sys::fs::AccessMode::Exist))
    throw Failure(FailureKind::File,
                  "cannot read '" + Opts.Tuned + "': " + EC.message());

  TuneOptions Wanted;
  Wanted.compile = Opts.compileOptions();
  Wanted.compile.output = KJIT_OUTPUT_CALLABLE;
  Wanted.results = Opts.Tuned;
  if (!Opts.Compile.kernels.empty())
    Wanted.kernel = Opts.Compile.kernels.front();
  std::vector<Assignment> Params;
  if (const std::optional<Variant> Best =
          findTuningList(Space.session(), Sources, Wanted, Args.data(),
                         Args.size())
              .best())
    for (const auto &[Name, Value] : Best->params)
      Params.push_back({Name, Value});
  return Params;
}

std::vector<Assignment> findLatestTuned(Workspace &Space, const Options &Opts) {
  return findBest(Space, Opts, {});
}

/// The size of the problem is in the values, and reading those takes a compile,
/// which may need the parameters. Those of the latest problem serve for that.
static std::vector<Assignment> findNearest(Workspace &Space,
                                           const Options &Opts) {
  std::vector<Assignment> Latest = findLatestTuned(Space, Opts);
  if (Latest.empty() || Opts.Compile.output != KJIT_OUTPUT_CALLABLE)
    return Latest;
  Options Probe = Opts;
  Probe.PrintsTime = false;
  for (const Assignment &Each : Latest)
    Probe.define(Each);
  substituteNames(Probe);
  const Build Built(Space, Probe);
  const Call Planned(Built.module(), Built.chooseKernel(), Probe);
  return findBest(Space, Opts, Planned.args());
}

std::vector<Assignment> applyTuned(Workspace &Space, Options &Opts,
                                   ArrayRef<Assignment> Otherwise) {
  if (Opts.Tuned.empty())
    return {};
  std::vector<Assignment> Params = findNearest(Space, Opts);
  std::string Note = "kjit-run: '" + Opts.Tuned + "' ";
  if (!Params.empty()) {
    Note += "gives '" + Opts.Sources.front() + "'";
  } else {
    Note += "knows no parameters for '" + Opts.Sources.front() +
            "' as it is now, with these flags and on this device";
    Params = Otherwise.vec();
    if (!Params.empty())
      Note += "; using the first side's";
  }
  for (const Assignment &Each : Params) {
    Note.append(" -D").append(Each.Name).append("=").append(Each.Value);
    Opts.define(Each);
  }
  Space.sayOnce(Note);
  return Params;
}

} // namespace kjit::run
