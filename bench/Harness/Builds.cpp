//===- Builds.cpp - Samples of kjit's ways to a kernel --------------------===//

#include "Harness/Builds.h"

#include <cstdio>

using namespace kjit;
using namespace kjit::bench;

Kernel kjit::bench::build(const Session &JIT, CompileOptions How,
                          const KernelSource &Source) {
  if (Source.IsCXX)
    How.lang = "c++";
  return JIT.compile(Source.Text, How).kernel(Source.Name);
}

namespace {

struct Sample {
  double Seconds;
  Timing Phases;
};

} // namespace

template <class F> static Sample take(kjit_cache_result Wanted, F Build) {
  Kernel Made;
  const double Seconds = timeToMake([&] { return Made = Build(); });
  const Timing Phases = Made.module().timing();
  constexpr const char *Names[] = {"no cache", "a miss", "a memory hit",
                                   "a disk hit"};
  if (Phases.cacheResult != Wanted)
    throw std::runtime_error(std::string("expected ") + Names[Wanted] +
                             ", but got " + Names[Phases.cacheResult]);
  return {Seconds, Phases};
}

static std::string describe(const Timing &T) {
  std::string Text;
  for (const auto &[Name, Seconds] : {std::pair("device", T.device),
                                      {"cache", T.cache},
                                      {"preamble", T.preamble},
                                      {"frontend", T.frontend},
                                      {"optimize", T.optimize},
                                      {"codegen", T.codegen},
                                      {"load", T.load}}) {
    if (Seconds < 0.02 * T.total)
      continue;
    char Part[64];
    std::snprintf(Part, sizeof Part, "%s%s %.0f%%", Text.empty() ? "" : ", ",
                  Name, 100 * Seconds / T.total);
    Text += Part;
  }
  return Text;
}

template <class F> static Contest contest(const F &Take, Sampler Peer) {
  return {[Take] { return Take().Seconds; }, std::move(Peer),
          describe(Take().Phases)};
}

Contest kjit::bench::misses(const Session &JIT, const CompileOptions &How,
                            const KernelSource &Source, Sampler Peer) {
  auto Take = [=] {
    const KernelSource Fresh = Source.fresh();
    return take(KJIT_CACHE_MISS, [&] { return build(JIT, How, Fresh); });
  };
  // A preamble is not made for headers that have been seen only once.
  bool IsWarm = !Source.hasHeaders();
  for (int Left = 6; Left != 0 && !IsWarm; --Left)
    IsWarm = Take().Phases.preambleUse == KJIT_PREAMBLE_REUSED;
  Contest Sides = contest(Take, std::move(Peer));
  if (!IsWarm)
    Sides.Note += "; NO PREAMBLE";
  return Sides;
}

Contest kjit::bench::diskHits(const Session &Writer, const CompileOptions &How,
                              const KernelSource &Source, Sampler Peer,
                              int EarlierHits) {
  auto Take = [=] {
    const KernelSource Fresh = Source.fresh();
    build(Writer, How, Fresh);
    for (int I = 0; I != EarlierHits; ++I)
      build(Session(), How, Fresh);
    std::optional<Session> New;
    return take(KJIT_CACHE_DISK_HIT,
                [&] { return build(New.emplace(), How, Fresh); });
  };
  return contest(Take, std::move(Peer));
}

Contest kjit::bench::memoryHits(const Session &JIT, const CompileOptions &How,
                                const KernelSource &Source, Sampler Peer) {
  auto Take = [=] {
    const KernelSource Fresh = Source.fresh();
    build(JIT, How, Fresh);
    constexpr int Count = 8;
    Sample Mean{};
    for (int I = 0; I != Count; ++I) {
      const Sample One =
          take(KJIT_CACHE_MEMORY_HIT, [&] { return build(JIT, How, Fresh); });
      Mean = {Mean.Seconds + One.Seconds / Count, One.Phases};
    }
    return Mean;
  };
  return contest(Take, std::move(Peer));
}

Kernel kjit::bench::specializeFor(const Kernel &General, const Sizes &Fixed) {
  std::vector<kjit_arg> Args;
  for (const auto &[Name, Value] : Fixed)
    Args.push_back(toArg(arg(Name, Value)));
  return General.specializeList(Args.data(), Args.size());
}
