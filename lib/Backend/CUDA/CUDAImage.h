//===- CUDAImage.h - PTX, loaded by the driver ------------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CUDA_CUDAIMAGE_H
#define KJIT_LIB_BACKEND_CUDA_CUDAIMAGE_H

#include "Backend/Backend.h"
#include "Backend/CUDA/Context.h"

namespace kjit::cuda {

llvm::Expected<std::shared_ptr<LoadedImage>> loadPTX(Ref<Context> In,
                                                     const std::string &PTX);

} // namespace kjit::cuda

#endif // KJIT_LIB_BACKEND_CUDA_CUDAIMAGE_H
