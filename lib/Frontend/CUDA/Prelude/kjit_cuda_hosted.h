//===- kjit_cuda_hosted.h - The thin prelude and the C library --*- C++ -*-===//
//
// For a source that relies on the system headers that nvcc includes unasked, on
// a machine without a toolkit.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_CUDA_HOSTED_H
#define __KJIT_CUDA_HOSTED_H

#pragma clang system_header

#include "kjit_cuda_thin.h"

#include "kjit_cuda/system_headers.h"

#include "kjit_cuda_end.h"

#endif // __KJIT_CUDA_HOSTED_H
