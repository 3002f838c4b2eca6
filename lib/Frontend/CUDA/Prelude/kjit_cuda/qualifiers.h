//===- qualifiers.h - Qualifiers and compiler macros ------------*- C++ -*-===//
#ifndef __KJIT_CUDA_QUALIFIERS_H
#define __KJIT_CUDA_QUALIFIERS_H

#ifndef KJIT_CUDA_VERSION
#define KJIT_CUDA_VERSION 12000
#endif

#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ (KJIT_CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (KJIT_CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_API_VER_MAJOR__ __CUDACC_VER_MAJOR__
#define __CUDA_API_VER_MINOR__ __CUDACC_VER_MINOR__
#define __CUDA_ARCH_LIST__ __CUDA_ARCH__
#ifdef __CLANG_GPU_APPROX_TRANSCENDENTALS__
#define __USE_FAST_MATH__ 1
#endif

// __noinline__ is a keyword of Clang's.
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __grid_constant__ __attribute__((grid_constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__
#define __no_return__ __attribute__((noreturn))
#define __nv_pure__ __attribute__((pure))
#define __align__(__n) __attribute__((aligned(__n)))
#define __builtin_align__(__n) __align__(__n)
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
// Host code never runs, so only the device can touch a managed variable.
#define __managed__ __device__
// See Annotations.h.
#define __cluster_dims__(...)                                                  \
  __attribute__((annotate("nvvm.cluster_dim", ##__VA_ARGS__)))
#define __maxnreg__(__n) __attribute__((annotate("nvvm.maxnreg", __n)))
#define __local_maxnreg__(__n)

#define __KJIT_DEVICE static __device__ __forceinline__

// For HeaderPruner: a source that mentions NAME needs the other names too.
#define __KJIT_IMPLIES(NAME, ...)
// For HeaderPruner: Clang looks these up although no source mentions them.
#define __KJIT_ALWAYS(...)

// Fast math implies flushing denormals, as in nvcc.
#ifdef __USE_FAST_MATH__
#define __KJIT_IF_FAST(FAST, EXACT) FAST
#else
#define __KJIT_IF_FAST(FAST, EXACT) EXACT
#endif

template <bool, class __T> struct __kjit_enable_if {};
template <class __T> struct __kjit_enable_if<true, __T> {
  typedef __T __type;
};

#endif // __KJIT_CUDA_QUALIFIERS_H
