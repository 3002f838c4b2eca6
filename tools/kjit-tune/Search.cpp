//===- Search.cpp - From the command line to a tuning ---------------------===//

#include "Search.h"

#include "Build.h"
#include "Interrupt.h"
#include "Probe.h"
#include "Progress.h"

using namespace llvm;

namespace kjit::run {

/// All but the values.
static TuneOptions tuneOptionsOf(const Options &Opts) {
  const TuneRequest &Asked = Opts.Tune;
  TuneOptions How;
  How.compile = Opts.compileOptions();
  How.launch = Opts.Geometry;
  if (!Opts.Compile.kernels.empty())
    How.kernel = Opts.Compile.kernels.front();
  for (const Axis &Param : Asked.Params)
    How.params.emplace_back(Param.Name, Param.Values);
  How.restrictions = Asked.Restrictions;
  How.strategy = Asked.Strategy;
  How.maxTrials = Asked.MaxTrials;
  How.maxSeconds = Asked.MaxSeconds;
  How.seed = Opts.Seed;
  How.timeout = Opts.TimeLimit;
  How.bench = Opts.Timing;
  How.rtol = Opts.Allowed.Relative;
  How.atol = Opts.Allowed.Absolute;
  How.results = Asked.Results;
  return How;
}

/// Whether it got as far as its arguments.
static bool hasLoaded(const Variant &Tried) {
  return Tried.status == KJIT_VARIANT_OK ||
         Tried.status == KJIT_VARIANT_WRONG ||
         Tried.status == KJIT_VARIANT_LAUNCH_ERROR;
}

Tuning search(Console &Out, Workspace &Space, const Options &Opts) {
  const std::vector<Source> Sources = Space.sourcesOf(Opts);
  refuseArtifacts(Sources, "tuning");

  auto Tune = [&](TuneOptions How, ArrayRef<kjit_arg> Args,
                  function_ref<bool(const Variant &)> IsEnough) {
    Progress Shown(Out);
    How.observer = [&](const TuneProgress &Now) {
      Shown.show(Now);
      return !isInterrupted() && !(Now.latest && IsEnough(*Now.latest));
    };
    Tuning Tried =
        tuneList(Space.session(), Sources, How, Args.data(), Args.size());
    Shown.finish();
    return Tried;
  };

  TuneOptions How = tuneOptionsOf(Opts);
  Probe First = probeSpace(Out, Space, Opts);
  if (!First.Found) {
    // The tuner goes through the rest, which may all fail too, until one loads.
    TuneOptions Scouting = How;
    if (!First.HasTriedAll || isInterrupted())
      Scouting.results.clear();
    std::optional<Variant> Loaded;
    const Tuning Failures = Tune(Scouting, {}, [&](const Variant &Tried) {
      if (!Loaded && hasLoaded(Tried))
        Loaded = Tried;
      return Loaded.has_value();
    });
    if (!Loaded)
      return Failures;
    First.Found =
        std::make_unique<Problem>(Space, withParams(Opts, paramsOf(*Loaded)));
  }
  First.Found->addTo(How);
  return Tune(How, First.Found->args(), [](const Variant &) { return false; });
}

} // namespace kjit::run
