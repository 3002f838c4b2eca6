//===- min_max.h - min and max ----------------------------------*- C++ -*-===//
//
// nvcc's overloads, with mixed signedness and mixed precision. A template would
// be shorter, but would compete with std::min and with a source's own.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_CUDA_MIN_MAX_H
#define __KJIT_CUDA_MIN_MAX_H

#define __KJIT_PICK(NAME, R, A, B, BUILTIN)                                    \
  R NAME(A, B);                                                                \
  __KJIT_DEVICE R NAME(A __a, B __b) { return BUILTIN((R)__a, (R)__b); }

#define __KJIT_PICK_INTEGERS(NAME, T, BUILTIN)                                 \
  __KJIT_PICK(NAME, T, T, T, BUILTIN)                                          \
  __KJIT_PICK(NAME, unsigned T, unsigned T, unsigned T, BUILTIN)               \
  __KJIT_PICK(NAME, unsigned T, T, unsigned T, BUILTIN)                        \
  __KJIT_PICK(NAME, unsigned T, unsigned T, T, BUILTIN)

#define __KJIT_PICK_ALL(NAME, INTEGER, FLOAT, DOUBLE)                          \
  __KJIT_PICK_INTEGERS(NAME, int, INTEGER)                                     \
  __KJIT_PICK_INTEGERS(NAME, long, INTEGER)                                    \
  __KJIT_PICK_INTEGERS(NAME, long long, INTEGER)                               \
  __KJIT_PICK(NAME, float, float, float, FLOAT)                                \
  __KJIT_PICK(NAME, double, double, double, DOUBLE)                            \
  __KJIT_PICK(NAME, double, float, double, DOUBLE)                             \
  __KJIT_PICK(NAME, double, double, float, DOUBLE)

__KJIT_PICK_ALL(min, __builtin_elementwise_min, __builtin_fminf,
                __builtin_fmin);
__KJIT_PICK_ALL(max, __builtin_elementwise_max, __builtin_fmaxf,
                __builtin_fmax);

__KJIT_PICK(umin, unsigned, unsigned, unsigned, __builtin_elementwise_min);
__KJIT_PICK(umax, unsigned, unsigned, unsigned, __builtin_elementwise_max);
__KJIT_PICK(llmin, long long, long long, long long, __builtin_elementwise_min);
__KJIT_PICK(llmax, long long, long long, long long, __builtin_elementwise_max);
__KJIT_PICK(ullmin, unsigned long long, unsigned long long, unsigned long long,
            __builtin_elementwise_min);
__KJIT_PICK(ullmax, unsigned long long, unsigned long long, unsigned long long,
            __builtin_elementwise_max);

#endif // __KJIT_CUDA_MIN_MAX_H
