//===- kjit_cuda_thin.h - CUDA without the toolkit --------------*- C++ -*-===//
//
// The default prelude. Like NVRTC's, it includes no header of the system or of
// the toolkit. kjit_cuda/ has to follow the rules in HeaderPruner.h.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_CUDA_THIN_H
#define __KJIT_CUDA_THIN_H

#pragma clang system_header

#include "kjit_cuda/qualifiers.h"

#include "kjit_cuda/c_definitions.h"
#include "kjit_cuda/vectors.h"

#include "kjit_cuda/device_library.h"
#include "kjit_cuda/host_runtime.h"

#define __NVCC__ 1

#ifndef __KJIT_CUDA_HOSTED_H
#include "kjit_cuda_end.h"
#endif

#endif // __KJIT_CUDA_THIN_H
