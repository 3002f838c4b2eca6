//===- GCC.h - The peer on the CPU: gcc and dlopen --------------*- C++ -*-===//
#ifndef KJIT_BENCH_CPU_GCC_H
#define KJIT_BENCH_CPU_GCC_H

#include "Harness/KernelSource.h"

#include <memory>

namespace kjit::bench {

inline constexpr char GCCRecipe[] =
    "gcc -O3 -march=native -shared -fPIC + dlopen";

/// Compiles and loads \p Source. The function's library, and its files, last as
/// long as the pointer to it.
std::shared_ptr<void> compileWithGCC(const KernelSource &Source);

} // namespace kjit::bench

#endif // KJIT_BENCH_CPU_GCC_H
