//===- OpenCLLauncher.h - One kernel of one build ---------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_OPENCL_OPENCLLAUNCHER_H
#define KJIT_LIB_BACKEND_OPENCL_OPENCLLAUNCHER_H

#include "Backend/OpenCL/Build.h"
#include "Signature/Interface.h"

namespace kjit::opencl {

/// \p From must outlive the result.
llvm::Expected<std::unique_ptr<Launcher>> makeLauncher(Build &From,
                                                       const Signature &Kernel);

} // namespace kjit::opencl

#endif // KJIT_LIB_BACKEND_OPENCL_OPENCLLAUNCHER_H
