//===- Sampling.cpp - Sampling until a figure is sure ---------------------===//

#include "Measure/Timing/Sampling.h"
#include "API/Status.h"
#include "Measure/Report/Text.h"
#include "Measure/Statistics.h"

#include <cmath>

using namespace kjit;
using namespace kjit::measure;
using namespace llvm;

/// Where the caller names no minimum: as a rule, and once the time is up.
static constexpr size_t UsualSamples = 10, FewestSamples = 3;

Expected<kjit_bench_options>
measure::readBenchOptions(const kjit_bench_options *Given) {
  kjit_bench_options Own;
  if (Error E = readSized(Own, Given, "kjit_bench_options"))
    return E;
  if (Own.flags >= uint64_t(2) * KJIT_BENCH_TIME_ONLY)
    return fail(KJIT_ERROR_USAGE,
                "the benchmark has flags that this version of kjit lacks");
  for (auto [Name, Value] : {std::pair("min_seconds", Own.min_seconds),
                             std::pair("max_seconds", Own.max_seconds),
                             std::pair("precision", Own.precision)})
    if (!std::isfinite(Value) || Value < 0)
      return fail(KJIT_ERROR_USAGE,
                  "the benchmark's {0} must be finite and not negative", Name);
  if (Own.max_seconds != 0 && Own.min_seconds > Own.max_seconds)
    return fail(
        KJIT_ERROR_USAGE,
        "the benchmark's min_seconds, {0}, exceeds its max_seconds, {1}",
        formatNumber(Own.min_seconds), formatNumber(Own.max_seconds));
  if (Own.max_samples && Own.min_samples > Own.max_samples)
    return fail(
        KJIT_ERROR_USAGE,
        "the benchmark's min_samples, {0}, exceeds its max_samples, {1}",
        Own.min_samples, Own.max_samples);

  if (Own.max_seconds == 0)
    Own.max_seconds = std::max(Own.min_seconds, 2.0);
  if (Own.min_seconds == 0)
    Own.min_seconds = std::min(Own.max_seconds, 0.1);
  if (Own.precision == 0)
    Own.precision = 0.01;
  if (!Own.max_samples)
    Own.max_samples = std::max<size_t>(Own.min_samples, 1000);
  return Own;
}

/// \p Seconds is the time so far, for each case.
static bool isEnough(ArrayRef<std::vector<double>> Samples, double Seconds,
                     const kjit_bench_options &Limits) {
  size_t Count = Samples.front().size();
  auto HasAtLeast = [&](size_t Default) {
    return Count >= (Limits.min_samples ? Limits.min_samples : Default);
  };
  if (Count >= Limits.max_samples)
    return true;
  if (Seconds >= Limits.max_seconds)
    return HasAtLeast(FewestSamples);
  // To ask after each round would take long, and favour a lucky streak.
  if (Seconds < Limits.min_seconds || !HasAtLeast(UsualSamples) ||
      Count % std::max<size_t>(bit_floor(Count) / 8, 1))
    return false;
  return all_of(Samples, [&](ArrayRef<double> Own) {
    return estimateMedian(Own).error() <= Limits.precision;
  });
}

Expected<std::vector<std::vector<double>>>
measure::sampleInTurn(ArrayRef<Timer *> Timers,
                      const kjit_bench_options &Limits,
                      function_ref<void(size_t)> Tick) {
  size_t Count = Timers.size();
  std::vector<std::vector<double>> Samples(Count);
  if (!Count)
    return Samples;
  auto Elapsed = [&] {
    return sum_of(map_range(Timers, std::mem_fn(&Timer::elapsed))) /
           static_cast<double>(Count);
  };
  for (Timer *Each : Timers) {
    // The samples must not run out before the least time is over.
    Each->lengthenSamples(2 * Limits.min_seconds /
                          static_cast<double>(Limits.max_samples));
    if (Count > 1)
      if (Error E = Each->pause())
        return E;
  }

  double Start = Elapsed();
  for (size_t Round = 0;
       !Round || !isEnough(Samples, Elapsed() - Start, Limits); ++Round)
    for (size_t Turn = 0; Turn != Count; ++Turn) {
      // None is always first, and none always follows the same other.
      size_t Index = (Round / 2 + (Round % 2 ? Count - Turn : Turn)) % Count;
      Timer &Own = *Timers[Index];
      if (Tick)
        Tick(Index);
      if (Count > 1)
        if (Error E = Own.resume())
          return E;
      if (Error E = Own.sample().moveInto(Samples[Index].emplace_back()))
        return E;
      if (Count > 1)
        if (Error E = Own.pause())
          return E;
    }
  return Samples;
}
