//===- CUDABackend.h - NVIDIA's GPUs ----------------------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CUDA_CUDABACKEND_H
#define KJIT_LIB_BACKEND_CUDA_CUDABACKEND_H

#include "Backend/Backend.h"
#include "Backend/CUDA/CUDADriver.h"

namespace kjit::cuda {

/// Like createCUDABackend(), on \p Driver in place of the installed one.
std::unique_ptr<Backend> createBackend(const CUDADriver &Driver);

} // namespace kjit::cuda

#endif // KJIT_LIB_BACKEND_CUDA_CUDABACKEND_H
