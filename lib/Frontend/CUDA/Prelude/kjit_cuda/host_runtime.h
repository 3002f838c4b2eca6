//===- host_runtime.h - Enough for host code to parse -----------*- C++ -*-===//
//
// The parts of the CUDA runtime API and of the C library that the host code
// around a kernel most often uses. Nothing here is ever called.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_CUDA_HOST_RUNTIME_H
#define __KJIT_CUDA_HOST_RUNTIME_H

#define CUDART_VERSION KJIT_CUDA_VERSION
#define CUDARTAPI
#define CUDART_CB

#define cudaStreamDefault 0x00
#define cudaStreamNonBlocking 0x01
#define cudaEventDefault 0x00
#define cudaEventDisableTiming 0x02
#define cudaHostAllocDefault 0x00

enum cudaError {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInitializationError = 3,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorNotReady = 600,
  cudaErrorIllegalAddress = 700,
  cudaErrorLaunchFailure = 719,
  cudaErrorNotSupported = 801,
  cudaErrorUnknown = 999
};
enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout = 9
};

typedef enum cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;

extern "C" {
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
const char *cudaGetErrorName(cudaError_t);
const char *cudaGetErrorString(cudaError_t);

cudaError_t cudaGetDevice(int *);
cudaError_t cudaGetDeviceCount(int *);
cudaError_t cudaSetDevice(int);
cudaError_t cudaDeviceReset();
cudaError_t cudaDeviceSynchronize();

cudaError_t cudaFree(void *);
cudaError_t cudaFreeHost(void *);
cudaError_t cudaFreeAsync(void *, cudaStream_t);
cudaError_t cudaMemGetInfo(size_t *, size_t *);
cudaError_t cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyAsync(void *, const void *, size_t, cudaMemcpyKind,
                            cudaStream_t = 0);
cudaError_t cudaMemcpy2D(void *, size_t, const void *, size_t, size_t, size_t,
                         cudaMemcpyKind);
cudaError_t cudaMemset(void *, int, size_t);
cudaError_t cudaMemsetAsync(void *, int, size_t, cudaStream_t = 0);

cudaError_t cudaStreamCreate(cudaStream_t *);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *, unsigned);
cudaError_t cudaStreamDestroy(cudaStream_t);
cudaError_t cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0);

cudaError_t cudaEventCreate(cudaEvent_t *);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *, unsigned);
cudaError_t cudaEventDestroy(cudaEvent_t);
cudaError_t cudaEventElapsedTime(float *, cudaEvent_t, cudaEvent_t);
cudaError_t cudaEventQuery(cudaEvent_t);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0);
cudaError_t cudaEventSynchronize(cudaEvent_t);

int printf(const char *, ...);
void *malloc(size_t) noexcept;
void free(void *) noexcept;
void *memcpy(void *, const void *, size_t) noexcept;
void *memset(void *, int, size_t) noexcept;
void __assert_fail(const char *, const char *, unsigned, const char *) noexcept;
}

template <class __T> cudaError_t cudaMalloc(__T **, size_t);
template <class __T> cudaError_t cudaMallocAsync(__T **, size_t, cudaStream_t);
template <class __T> cudaError_t cudaMallocHost(__T **, size_t, unsigned = 0);
template <class __T>
cudaError_t cudaMallocManaged(__T **, size_t, unsigned = 1);
template <class __T>
cudaError_t cudaMallocPitch(__T **, size_t *, size_t, size_t);
template <class __T> cudaError_t cudaHostAlloc(__T **, size_t, unsigned);
template <class __T>
cudaError_t cudaMemcpyToSymbol(const __T &, const void *, size_t, size_t = 0,
                               cudaMemcpyKind = cudaMemcpyHostToDevice);
template <class __T>
cudaError_t cudaMemcpyFromSymbol(void *, const __T &, size_t, size_t = 0,
                                 cudaMemcpyKind = cudaMemcpyDeviceToHost);
template <class __T>
cudaError_t cudaFuncSetAttribute(__T *, cudaFuncAttribute, int);

// A source that includes one of these headers needs what the header declares
// again. Saying so here saves compiling it twice.
__KJIT_IMPLIES(cassert, assert);
__KJIT_IMPLIES(stddef, size_t, ptrdiff_t);
__KJIT_IMPLIES(cstddef, stddef);
__KJIT_IMPLIES(stdint, uint8_t, int16_t, uint16_t, int32_t, uint32_t);
__KJIT_IMPLIES(cstdint, stdint, stddef);
__KJIT_IMPLIES(cuda, stdint);
__KJIT_IMPLIES(stdio, stddef, printf, vprintf);
__KJIT_IMPLIES(cstdio, stdio);
__KJIT_IMPLIES(stdlib, stddef, stdint, clock_t, uint, ushort, malloc, free, abs,
               labs, llabs);
__KJIT_IMPLIES(cstdlib, stdlib);
__KJIT_IMPLIES(string, stddef, memcpy, memset);
__KJIT_IMPLIES(cstring, string);
__KJIT_IMPLIES(time, stddef, clock_t, clock);
__KJIT_IMPLIES(ctime, time);

#endif // __KJIT_CUDA_HOST_RUNTIME_H
