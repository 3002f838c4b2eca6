//===- Stopwatch.h - A compile's time, by phase -----------------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_STOPWATCH_H
#define KJIT_LIB_SUPPORT_STOPWATCH_H

#include <array>
#include <chrono>
#include <utility>

namespace kjit {

/// See kjit_timing.
enum class Phase {
  Other,
  Device,
  Cache,
  Preamble,
  Frontend,
  Optimize,
  CodeGen,
  Load
};

/// Charges each moment since it was made to one phase.
class Stopwatch {
public:
  /// Is in a phase while it lives, but for those that are nested in it.
  class Scope {
  public:
    Scope(Stopwatch &Watch, Phase P) : Watch(Watch), Outer(Watch.enter(P)) {}
    Scope(const Scope &) = delete;
    ~Scope() { Watch.enter(Outer); }

  private:
    Stopwatch &Watch;
    Phase Outer;
  };

  /// Gives the phase that it leaves.
  Phase enter(Phase P) {
    Clock::time_point Now = Clock::now();
    Seconds[static_cast<int>(Current)] +=
        std::chrono::duration<double>(Now - std::exchange(Last, Now)).count();
    return std::exchange(Current, P);
  }

  /// Up to the last change of phase.
  double seconds(Phase P) const { return Seconds[static_cast<int>(P)]; }
  double total() const {
    return std::chrono::duration<double>(Last - Start).count();
  }

private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point Start = Clock::now(), Last = Start;
  Phase Current = Phase::Other;
  std::array<double, static_cast<int>(Phase::Load) + 1> Seconds = {};
};

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_STOPWATCH_H
