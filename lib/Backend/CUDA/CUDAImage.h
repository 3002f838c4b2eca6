//===- CUDAImage.h - A loaded module and its kernels ------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CUDA_CUDAIMAGE_H
#define KJIT_LIB_BACKEND_CUDA_CUDAIMAGE_H

#include "Backend/Backend.h"
#include "Backend/CUDA/Context.h"

namespace kjit::cuda {

/// See loadModule().
llvm::Expected<std::shared_ptr<LoadedImage>>
loadImage(Ref<Context> In, const std::string &PTX, llvm::StringRef Cubin);

} // namespace kjit::cuda

#endif // KJIT_LIB_BACKEND_CUDA_CUDAIMAGE_H
