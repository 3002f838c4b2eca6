//===- builtin_variables.h - threadIdx and its kin --------------*- C++ -*-===//
//
// The members are properties that read special registers. Unlike Clang's own
// built-in variables these can be copied, as in `auto t = threadIdx`.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_CUDA_BUILTIN_VARIABLES_H
#define __KJIT_CUDA_BUILTIN_VARIABLES_H

#define __KJIT_REGISTER(MEMBER, REGISTER)                                      \
  __declspec(property(get = __get_##MEMBER)) unsigned int MEMBER;              \
  __KJIT_DEVICE unsigned int __get_##MEMBER() {                                \
    return __nvvm_read_ptx_sreg_##REGISTER##_##MEMBER();                       \
  }

#define __KJIT_BUILTIN_VARIABLE(NAME, REGISTER)                                \
  struct __kjit_##NAME {                                                       \
    __KJIT_REGISTER(x, REGISTER)                                               \
    __KJIT_REGISTER(y, REGISTER)                                               \
    __KJIT_REGISTER(z, REGISTER)                                               \
    __device__ __forceinline__ operator uint3() const { return {x, y, z}; }    \
    __device__ __forceinline__ operator dim3() const { return {x, y, z}; }     \
  };                                                                           \
  constexpr __kjit_##NAME NAME = {}

__KJIT_BUILTIN_VARIABLE(threadIdx, tid);
__KJIT_BUILTIN_VARIABLE(blockIdx, ctaid);
__KJIT_BUILTIN_VARIABLE(blockDim, ntid);
__KJIT_BUILTIN_VARIABLE(gridDim, nctaid);

constexpr int warpSize = 32;

#endif // __KJIT_CUDA_BUILTIN_VARIABLES_H
