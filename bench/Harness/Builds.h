//===- Builds.h - Samples of kjit's ways to a kernel ------------*- C++ -*-===//
/// \file
/// Each sample is of a source never seen before, and throws unless the cache
/// did with it what the row says.
#ifndef KJIT_BENCH_HARNESS_BUILDS_H
#define KJIT_BENCH_HARNESS_BUILDS_H

#include "Harness/KernelSource.h"
#include "Harness/Suite.h"

#include <kjit/kjit.hpp>

namespace kjit::bench {

/// Goes from source to a kernel that is ready to call.
Kernel build(const Session &JIT, CompileOptions How,
             const KernelSource &Source);

// The note of each of these tells where the time of one such build went.

/// Misses in \p JIT, once its preambles are warm.
Contest misses(const Session &JIT, const CompileOptions &How,
               const KernelSource &Source, Sampler Peer);

/// A new Session and its hit on what \p Writer has compiled, after
/// \p EarlierHits others have had theirs.
Contest diskHits(const Session &Writer, const CompileOptions &How,
                 const KernelSource &Source, Sampler Peer, int EarlierHits = 0);

Contest memoryHits(const Session &JIT, const CompileOptions &How,
                   const KernelSource &Source, Sampler Peer);

/// Values of `int` parameters, by name.
using Sizes = std::vector<std::pair<const char *, int>>;

Kernel specializeFor(const Kernel &General, const Sizes &Fixed);

} // namespace kjit::bench

#endif // KJIT_BENCH_HARNESS_BUILDS_H
