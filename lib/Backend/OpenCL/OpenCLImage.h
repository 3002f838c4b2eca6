//===- OpenCLImage.h - A module, in every context it runs in ----*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_OPENCL_OPENCLIMAGE_H
#define KJIT_LIB_BACKEND_OPENCL_OPENCLIMAGE_H

#include "Backend/Backend.h"
#include "Backend/OpenCL/Context.h"

namespace kjit::opencl {

/// What another context must have in common with a module's first one, for the
/// module to run there.
enum class Tie { Nothing, Platform, Device, Context };

/// Builds \p Source for \p Home, unless the device accepts \p Binary instead.
llvm::Expected<std::shared_ptr<LoadedImage>>
loadProgram(const Ref<Context> &Home, Tie To, OpenCLProgram Source,
            llvm::StringRef Binary);

} // namespace kjit::opencl

#endif // KJIT_LIB_BACKEND_OPENCL_OPENCLIMAGE_H
