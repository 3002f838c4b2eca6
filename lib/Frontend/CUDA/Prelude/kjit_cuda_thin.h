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

// For the toolkit's headers that need no more than this prelude, such as
// cuda_fp16.h. They find the real ones of these beside themselves.
#define __BUILTIN_TYPES_H__
#define __CUDA_RUNTIME_H__
#define __HOST_DEFINES_H__
#define __VECTOR_FUNCTIONS_H__
#define __VECTOR_TYPES_H__
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

#ifndef __KJIT_CUDA_HOSTED_H
#include "kjit_cuda_end.h"
#endif

#endif // __KJIT_CUDA_THIN_H
