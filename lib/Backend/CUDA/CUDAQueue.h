//===- CUDAQueue.h - Copies and waits on a CUDA stream ----------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CUDA_CUDAQUEUE_H
#define KJIT_LIB_BACKEND_CUDA_CUDAQUEUE_H

#include "Backend/CUDA/Context.h"

namespace kjit::cuda {

/// Where a queue's stream is from. It destroys one that was created for it.
enum class Origin { Default, Created, Wrapped };

/// Its timeline is a Stream.
std::unique_ptr<Queue> makeQueue(Context &In, CUstream Handle, Origin From);

} // namespace kjit::cuda

#endif // KJIT_LIB_BACKEND_CUDA_CUDAQUEUE_H
