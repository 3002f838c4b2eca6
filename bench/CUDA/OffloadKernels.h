//===- OffloadKernels.h - Functions in C, and their CUDA peers --*- C++ -*-===//
#ifndef KJIT_BENCH_CUDA_OFFLOADKERNELS_H
#define KJIT_BENCH_CUDA_OFFLOADKERNELS_H

#include "Harness/KernelSource.h"

namespace kjit::bench {

/// Both do the same arithmetic, on the same layout.
struct Twins {
  KernelSource C;
  KernelSource CUDA;
};

Twins saxpyTwins();
Twins stencilTwins();
Twins dotTwins();
Twins nbodyTwins();
/// The C function is a whole solver, and the CUDA kernel one step of it.
Twins jacobiTwins();

} // namespace kjit::bench

#endif // KJIT_BENCH_CUDA_OFFLOADKERNELS_H
