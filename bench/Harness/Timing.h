//===- Timing.h - Taking samples with the host's clock ----------*- C++ -*-===//
#ifndef KJIT_BENCH_HARNESS_TIMING_H
#define KJIT_BENCH_HARNESS_TIMING_H

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace kjit::bench {

/// Takes one sample: the seconds that one operation takes.
using Sampler = std::function<double()>;

/// Gives the seconds that \p Make takes, without the destruction of its result.
template <class F> double timeToMake(F &&Make) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point Start = Clock::now();
  [[maybe_unused]] const auto Made = Make();
  return std::chrono::duration<double>(Clock::now() - Start).count();
}

/// Gives the mean seconds of \p Count calls of \p Operation.
template <class F> double timeEach(size_t Count, F &Operation) {
  auto Repeat = [&] {
    for (size_t I = 0; I != Count; ++I)
      Operation();
    return Count;
  };
  return timeToMake(Repeat) / Count;
}

/// Samples a short \p Operation in batches that dwarf the reading of the clock,
/// yet mostly fit between two preemptions.
template <class F> Sampler batched(F Operation) {
  constexpr double BatchSeconds = 250e-6;
  // A preemption must not end the search early, hence the better of two.
  size_t Count = 1;
  while (std::min(timeEach(Count, Operation), timeEach(Count, Operation)) <
         BatchSeconds / Count)
    Count *= 2;
  return [=]() mutable { return timeEach(Count, Operation); };
}

inline double median(std::vector<double> Samples) {
  const auto Middle = Samples.begin() + Samples.size() / 2;
  std::nth_element(Samples.begin(), Middle, Samples.end());
  return *Middle;
}

} // namespace kjit::bench

#endif // KJIT_BENCH_HARNESS_TIMING_H
