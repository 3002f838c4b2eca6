//===- language_support.h - printf, the heap, launches ----------*- C++ -*-===//
//
// What the C and C++ runtimes give device code. The driver supplies the
// functions that are only declared.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_CUDA_LANGUAGE_SUPPORT_H
#define __KJIT_CUDA_LANGUAGE_SUPPORT_H

extern "C" {
__device__ int vprintf(const char *, const char *);
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t) noexcept __attribute__((malloc));
__device__ void free(void *) noexcept;
__device__ void __assertfail(const char *, const char *, unsigned, const char *,
                             size_t);
}

__KJIT_DEVICE void __assert_fail(const char *__message, const char *__file,
                                 unsigned __line, const char *__function) {
  __assertfail(__message, __file, __line, __function, sizeof(char));
}

#define alloca(SIZE) __builtin_alloca(SIZE)

__KJIT_DEVICE long clock() { return __nvvm_read_ptx_sreg_clock64(); }

namespace std {
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std

// Clang's <new> defines the operators, and a source may or may not include it.
// These have their symbols without being redefinitions.
#define __KJIT_NEW(NAME)                                                       \
  extern "C" __device__ inline void *NAME(size_t __size) {                     \
    return malloc(__size ? __size : 1);                                        \
  }
#define __KJIT_DELETE(NAME)                                                    \
  extern "C" __device__ inline void NAME(void *__p) { free(__p); }             \
  extern "C" __device__ inline void NAME##m(void *__p, size_t) { free(__p); }
__KJIT_NEW(_Znwm);
__KJIT_NEW(_Znam);
__KJIT_DELETE(_ZdlPv);
__KJIT_DELETE(_ZdaPv);
__KJIT_IMPLIES(new, _Znwm, _Znam, delete);
__KJIT_IMPLIES(delete, _ZdlPv, _ZdaPv);

__device__ inline void *operator new(size_t, void *) noexcept;
__device__ inline void *operator new[](size_t, void *) noexcept;

extern "C" __device__ inline void __cxa_pure_virtual() { __builtin_trap(); }
__KJIT_IMPLIES(virtual, __cxa_pure_virtual, delete);

// Clang turns <<<...>>> into a call of this.
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0,
                                                void * = 0);
__KJIT_ALWAYS(__cudaPushCallConfiguration);

#endif // __KJIT_CUDA_LANGUAGE_SUPPORT_H
