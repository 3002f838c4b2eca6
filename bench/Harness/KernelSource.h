//===- KernelSource.h - The text of one kernel ------------------*- C++ -*-===//
#ifndef KJIT_BENCH_HARNESS_KERNELSOURCE_H
#define KJIT_BENCH_HARNESS_KERNELSOURCE_H

#include "Harness/Timing.h"

#include <string>

namespace kjit::bench {

struct KernelSource {
  std::string Name;
  std::string Text;
  bool IsCXX = false;

  /// The same kernel under a name that no cache has seen, in this run or in an
  /// earlier one. What comes before it stays as it is, includes and all.
  KernelSource fresh() const {
    static auto Serial =
        std::chrono::system_clock::now().time_since_epoch().count();
    KernelSource Renamed = *this;
    Renamed.Name += "_" + std::to_string(++Serial);
    Renamed.Text.replace(Text.find(" " + Name + "(") + 1, Name.size(),
                         Renamed.Name);
    return Renamed;
  }

  bool hasHeaders() const { return Text.find("#include") != std::string::npos; }
};

/// Samples \p Compile, each time on a fresh copy of \p Source.
template <class F> Sampler compiling(const KernelSource &Source, F Compile) {
  return [=] {
    const KernelSource Fresh = Source.fresh();
    return timeToMake([&] { return Compile(Fresh); });
  };
}

} // namespace kjit::bench

#endif // KJIT_BENCH_HARNESS_KERNELSOURCE_H
