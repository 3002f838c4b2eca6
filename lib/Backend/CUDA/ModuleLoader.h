//===- ModuleLoader.h - From a cubin or PTX to a CUmodule -------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CUDA_MODULELOADER_H
#define KJIT_LIB_BACKEND_CUDA_MODULELOADER_H

#include "Backend/CUDA/Context.h"

namespace kjit::cuda {

struct LoadedModule {
  CUmodule Handle = nullptr;
  /// What was loaded; empty if that was the PTX itself.
  std::string Cubin;
};

/// Loads \p Cubin, unless it is empty or the driver rejects it; then \p PTX.
llvm::Expected<LoadedModule> loadModule(Context &In, const std::string &PTX,
                                        llvm::StringRef Cubin);

/// What to compile \p PTX for: \p GPU, with any suffix that the code needs.
llvm::StringRef targetFor(llvm::StringRef PTX, llvm::StringRef GPU);

/// What `ptxas --verbose` says of \p PTX for that GPU, or else nothing.
std::string assemblerLog(const Context &In, const std::string &PTX);

} // namespace kjit::cuda

#endif // KJIT_LIB_BACKEND_CUDA_MODULELOADER_H
