//===- Kernels.h - The OpenCL kernels that are timed ------------*- C++ -*-===//
/// \file
/// Each takes `(int n, float a, global const float *x, global float *y)`, with
/// `n` elements in both arrays, and runs as `n` threads in blocks of BlockSize.
#ifndef KJIT_BENCH_OPENCL_KERNELS_H
#define KJIT_BENCH_OPENCL_KERNELS_H

#include "Harness/KernelSource.h"

namespace kjit::bench {

inline constexpr size_t BlockSize = 64;

KernelSource saxpy();

/// From saxpy to a thousand lines.
std::vector<KernelSource> kernels();

} // namespace kjit::bench

#endif // KJIT_BENCH_OPENCL_KERNELS_H
