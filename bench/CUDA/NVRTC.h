//===- NVRTC.h - The peer on the GPU ----------------------------*- C++ -*-===//
#ifndef KJIT_BENCH_CUDA_NVRTC_H
#define KJIT_BENCH_CUDA_NVRTC_H

#include "CUDA/Driver.h"
#include "Harness/KernelSource.h"

namespace kjit::bench {

/// A CUfunction that keeps its module loaded.
using LoadedFunction = std::shared_ptr<CUfunc_st>;

/// Compiles \p Source to a cubin for \p Device, with NVRTC's default options,
/// and loads it in the current context. Any headers are precompiled.
LoadedFunction compileWithNVRTC(const GPU &Device, const KernelSource &Source);

/// Compiles kernels like \p Source until NVRTC says that it has used a
/// precompiled header, and throws if it never does.
void warmUpNVRTC(const GPU &Device, const KernelSource &Source);

} // namespace kjit::bench

#endif // KJIT_BENCH_CUDA_NVRTC_H
