//===- cuda.h - In place of the driver API's header -------------*- C++ -*-===//
//
// Kernels include it out of habit, and get the fixed-width integers from it.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_STANDIN_CUDA_H
#define __KJIT_STANDIN_CUDA_H

#include <stdint.h>

#define CUDA_VERSION KJIT_CUDA_VERSION

#endif // __KJIT_STANDIN_CUDA_H
