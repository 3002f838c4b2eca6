//===- ImageHandles.h - The caller's images and samplers --------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_OPENCL_IMAGEHANDLES_H
#define KJIT_LIB_BACKEND_OPENCL_IMAGEHANDLES_H

#include "Backend/OpenCL/Context.h"
#include "Signature/Type.h"

namespace kjit::opencl {

/// Null if \p Handle is not the image or sampler that \p Kind says.
CLContext contextOfHandle(kjit_type_kind Kind, void *Handle);

/// Refuses an image of another sort than \p Param, or one that does not allow
/// its access. The error is a clause that can follow "x is 'T', but".
llvm::Error checkImage(const Type &Param, CLMem Handle);

} // namespace kjit::opencl

#endif // KJIT_LIB_BACKEND_OPENCL_IMAGEHANDLES_H
