//===- Benchmark.cpp - Benchmarks and timers in the C ABI -----------------===//

#include "API/HandOver.h"
#include "API/Session.h"
#include "Measure/Analysis/Analysis.h"
#include "Measure/Report/Report.h"
#include "Measure/Timing/Drift.h"
#include "Measure/Timing/Problem.h"
#include "Measure/Timing/Sampling.h"
#include "Support/Exceptions.h"

#include <chrono>

using namespace kjit;
using namespace kjit::measure;
using namespace llvm;

/// Each has a few frames on the stack while all are sampled.
static constexpr size_t MaxCases = 2048;

static double warmUpSeconds(const kjit_bench_options &Options) {
  return std::min(0.15, Options.max_seconds / 4);
}

namespace {

/// A case of the caller's, as this version of kjit knows it.
struct Case {
  static Expected<Case> read(const kjit_bench_case *Given);

  const kjit_kernel &kernel() const { return *What.kernel; }
  Error withResident(function_ref<Error(ResidentCall &)> Use) const {
    return kernel().Call.withResident({What.args, What.num_args},
                                      What.launch ? &Launch : nullptr, Use);
  }
  /// Gives a timer that has not run.
  Expected<std::unique_ptr<Timer>>
  createTimer(ResidentCall &Subject, const kjit_bench_options &Options) const;

  kjit_bench_case What = {};
  kjit_launch Launch = {};
};

class Benchmark {
public:
  explicit Benchmark(const kjit_bench_options &Options) : Options(Options) {}

  Expected<Ref<Report>> run(ArrayRef<const kjit_bench_case *> Given);

private:
  struct Entry {
    ResidentCall &Subject;
    std::unique_ptr<Timer> Clock = nullptr;
    std::optional<DriftCheck> Drift = std::nullopt;
  };

  /// Makes the cases that are left resident, and then measures all.
  Error enterNext();
  Error measureAll();
  Error warmUp(const Case &Of, Entry &Own) const;
  Error addWarnings(Entry &Own, Measurement &Found) const;
  Measurement describe(const Case &Of, const ResidentCall &Subject) const;

  const kjit_bench_options Options;
  std::vector<Case> Cases;
  std::vector<Entry> Entries;
  std::vector<Measurement> Results;
};

} // namespace

Expected<Case> Case::read(const kjit_bench_case *Given) {
  if (!Given)
    return fail(KJIT_ERROR_USAGE, "a case of the benchmark is null");
  Case Own;
  if (Error E = readSized(Own.What, Given, "kjit_bench_case"))
    return E;
  if (!Own.What.kernel || (Own.What.num_args && !Own.What.args))
    return fail(KJIT_ERROR_USAGE,
                "a case of the benchmark has null for its {0}",
                Own.What.kernel ? "args" : "kernel");
  if (!Own.What.sweep != !Own.What.at)
    return fail(KJIT_ERROR_USAGE,
                "a case of the benchmark has only one of 'sweep' and 'at'");
  if (Error E = readSized(Own.Launch, Own.What.launch, "kjit_launch"))
    return E;
  return Own;
}

Expected<std::unique_ptr<Timer>>
Case::createTimer(ResidentCall &Subject,
                  const kjit_bench_options &Options) const {
  if (Error E = announce(Options, 0))
    return E;
  auto New = Timer::create(kernel(), Subject, Options.flags);
  if (New)
    (*New)->observe(Options);
  return New;
}

Measurement Benchmark::describe(const Case &Of,
                                const ResidentCall &Subject) const {
  const Call &C = Subject.call();
  Measurement Found;
  Found.Kernel = C.K.Sig.Name.Qualified;
  Found.Label = Of.What.label ? Of.What.label : Found.Kernel;
  Found.Device = C.Device->name();
  if (Of.What.sweep) {
    Found.Sweep = Of.What.sweep;
    Found.At = Of.What.at;
  }
  Found.Problem = describeProblem(Subject);
  Found.Geometry = describeGeometry(C);
  Found.Flags = flagsOf(Of.kernel());
  Found.On = Machine::of(*Of.kernel().Owner->Session, *C.Device);
  Found.IsCold = Options.flags & KJIT_BENCH_COLD;
  Found.IsRestored = Options.flags & KJIT_BENCH_RESTORE;
  return Found;
}

Error Benchmark::warmUp(const Case &Of, Entry &Own) const {
  if (Error E = Of.createTimer(Own.Subject, Options).moveInto(Own.Clock))
    return E;
  // A first run has page faults and lazy loads, and a fault in it should name
  // the kernel. A clock may also repeat a run, and this must be just one.
  if (Error E = announce(Options, 1))
    return E;
  auto Start = std::chrono::steady_clock::now();
  if (Error E = Own.Subject.run())
    return E;
  std::chrono::duration<double> Taken =
      std::chrono::steady_clock::now() - Start;

  if (!(Options.flags & KJIT_BENCH_RESTORE) && updatesInPlace(Own.Subject)) {
    if (Error E = announce(Options, 0))
      return E;
    if (Error E =
            DriftCheck::start(Own.Subject, Taken.count()).moveInto(Own.Drift))
      return E;
  }
  return Own.Clock->warmUp(warmUpSeconds(Options)).takeError();
}

Error Benchmark::addWarnings(Entry &Own, Measurement &Found) const {
  if (Own.Subject.call().Launch.isEmpty())
    Found.Warnings.emplace_back("the grid is empty, so nothing was launched");
  else if (std::string Caveat = Own.Clock->caveat(); !Caveat.empty())
    Found.Warnings.push_back(std::move(Caveat));
  for (const ResidentCall::BarePointer &P : Own.Subject.barePointers())
    if (P.IsWritten) {
      Found.Warnings.push_back(
          "the extent of '" + P.Name +
          "' is not known, so what the runs write there is neither checked nor "
          "restored; pass an array, or give it a shape in the contract");
      break;
    }
  if (!Own.Drift)
    return Error::success();

  // Among several, each turn has started from the given values.
  if (Entries.size() > 1) {
    if (Error E = Own.Clock->resume())
      return E;
    if (Error E = Own.Clock->sample().takeError())
      return E;
  }
  if (Error E = announce(Options, 0))
    return E;
  auto Warnings = Own.Drift->conclude(*Own.Clock, median(Found.Samples));
  if (!Warnings)
    return Warnings.takeError();
  append_range(Found.Warnings, *Warnings);
  return Error::success();
}

Error Benchmark::measureAll() {
  std::vector<Timer *> Timers;
  for (auto [Of, Own] : zip_equal(Cases, Entries)) {
    if (Error E = warmUp(Of, Own))
      return E;
    if (Entries.size() > 1)
      if (Error E = Own.Clock->pause())
        return E;
    Timers.push_back(Own.Clock.get());
  }
  auto Samples = sampleInTurn(Timers, Options);
  if (!Samples)
    return Samples.takeError();

  for (auto [Of, Own, Times] : zip_equal(Cases, Entries, *Samples)) {
    Measurement &Found = Results.emplace_back(describe(Of, Own.Subject));
    Traffic Bytes = trafficOf(Own.Subject);
    Found.Bytes = Bytes.moved();
    Found.Samples = std::move(Times);
    Found.Batch = Own.Clock->batch();
    if (Error E = addWarnings(Own, Found))
      return E;
    if (Error E = Own.Clock->pause())
      return E;
    if (Options.flags & KJIT_BENCH_TIME_ONLY)
      continue;
    if (Error E = announce(Options, 0))
      return E;
    if (Error E = analyze(Of.kernel(), Own.Subject, Bytes, Found))
      return E;
    if (Error E = Own.Clock->pause())
      return E;
  }
  return announce(Options, 0);
}

Error Benchmark::enterNext() {
  if (Entries.size() == Cases.size())
    return measureAll();
  if (Error E = announce(Options, 0))
    return E;
  return Cases[Entries.size()].withResident([&](ResidentCall &Subject) {
    Entries.push_back({Subject});
    Error Outcome = enterNext();
    Entries.pop_back();
    return Outcome;
  });
}

Expected<Ref<Report>> Benchmark::run(ArrayRef<const kjit_bench_case *> Given) {
  if (Given.empty() || Given.size() > MaxCases)
    return fail(KJIT_ERROR_USAGE,
                "a benchmark takes from 1 to {0} cases, but got {1}", MaxCases,
                Given.size());
  for (const kjit_bench_case *Each : Given)
    if (Error E = Case::read(Each).moveInto(Cases.emplace_back()))
      return E;
  if (Error E = enterNext())
    return E;
  return Report::of(std::move(Results));
}

/// For a `catch (...)`.
static kjit_status reportException() {
  return report(failWithException("a kernel that was being timed"));
}

kjit_status kjit_benchmark(const kjit_bench_case *const *Cases, size_t Count,
                           const kjit_bench_options *Options,
                           kjit_report **Out) try {
  if ((Count && !Cases) || !Out)
    return reportNull(__func__, "cases, out");
  Expected<kjit_bench_options> Own = readBenchOptions(Options);
  if (!Own)
    return report(Own.takeError());
  return handOver(Benchmark(*Own).run({Cases, Count}), Out);
} catch (...) {
  return reportException();
}

//===----------------------------------------------------------------------===//
// A harness of the caller's
//===----------------------------------------------------------------------===//

struct kjit_timer {
  Timer &Clock;
  double Bytes;
};

kjit_status kjit_with_timer(const kjit_bench_case *Given,
                            const kjit_bench_options *Options,
                            kjit_timer_user *Use, void *State) try {
  if (!Given || !Use)
    return reportNull(__func__, "call, use");
  Expected<kjit_bench_options> Own = readBenchOptions(Options);
  if (!Own)
    return report(Own.takeError());
  Expected<Case> Only = Case::read(Given);
  if (!Only)
    return report(Only.takeError());

  kjit_status Answer = KJIT_OK;
  Error Outcome = Only->withResident([&](ResidentCall &Subject) -> Error {
    auto Clock = Only->createTimer(Subject, *Own);
    if (!Clock)
      return Clock.takeError();
    // A harness calls this for each of its attempts at a count of runs.
    constexpr double BriefWarmUp = 0.02;
    if (Error E = (*Clock)->warmUp(BriefWarmUp).takeError())
      return E;
    kjit_timer Handle{**Clock, trafficOf(Subject).moved().value_or(Unknown)};
    Answer = Use(State, &Handle);
    return Error::success();
  });
  if (Answer == KJIT_OK)
    return Outcome ? report(std::move(Outcome)) : KJIT_OK;
  // The thread's last error is that of the run that has failed.
  consumeError(std::move(Outcome));
  return Answer;
} catch (...) {
  return reportException();
}

kjit_status kjit_timer_run(kjit_timer *Handle, uint64_t Runs,
                           double *Seconds) try {
  if (!Handle || !Seconds)
    return reportNull(__func__, "timer, seconds");
  return report(Handle->Clock.time(Runs), Seconds);
} catch (...) {
  return reportException();
}

double kjit_timer_bytes(const kjit_timer *Handle) {
  return Handle ? Handle->Bytes : Unknown;
}
