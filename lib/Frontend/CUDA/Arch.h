//===- Arch.h - GPU architectures and PTX versions --------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_CUDA_ARCH_H
#define KJIT_LIB_FRONTEND_CUDA_ARCH_H

#include "Support/Target.h"
#include "llvm/Support/Error.h"

namespace kjit {

/// The architecture to compile for. A GPU that is newer than LLVM gets the
/// latest one before it, whose PTX it can run.
llvm::Expected<std::string> chooseArch(const Target &For);

/// The newest PTX that a driver or toolkit of \p CUDAVersion takes: 85 for 8.5.
unsigned ptxVersionFor(unsigned CUDAVersion);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_CUDA_ARCH_H
