//===- memory_intrinsics.h - Cache hints, address spaces --------*- C++ -*-===//
#ifndef __KJIT_CUDA_MEMORY_INTRINSICS_H
#define __KJIT_CUDA_MEMORY_INTRINSICS_H

// Loads and stores move bits, so one of each size serves all types.
template <int> struct __kjit_bits;
#define __KJIT_BITS(NAME, SIZE, T)                                             \
  template <> struct NAME<SIZE> {                                              \
    typedef T __type;                                                          \
  }
__KJIT_BITS(__kjit_bits, 1, unsigned char);
__KJIT_BITS(__kjit_bits, 2, unsigned short);
__KJIT_BITS(__kjit_bits, 4, unsigned);
__KJIT_BITS(__kjit_bits, 8, unsigned long long);
__KJIT_BITS(__kjit_bits, 16, unsigned __attribute__((ext_vector_type(4))));

// R if one instruction can move a T, else no type. The functions below end in
// an empty parameter pack, so that they lose to any template of a source's own.
#define __KJIT_IF_MOVABLE(T, R)                                                \
  typename __kjit_enable_if<sizeof(T) == alignof(T) && sizeof(T) <= 16,        \
                            R>::__type
#define __KJIT_BITS_OF(T) typename __kjit_bits<sizeof(T)>::__type

// The overloads of __kjit_ldg take a pointer to the bits.
#define __KJIT_READ_ONLY_LOAD(NAME, SIZE, SUFFIX)                              \
  __KJIT_DEVICE __kjit_bits<SIZE>::__type NAME(                                \
      const __kjit_bits<SIZE>::__type *__p) {                                  \
    return __nvvm_ldg_##SUFFIX(__p);                                           \
  }
__KJIT_READ_ONLY_LOAD(__kjit_ldg, 1, uc);
__KJIT_READ_ONLY_LOAD(__kjit_ldg, 2, us);
__KJIT_READ_ONLY_LOAD(__kjit_ldg, 4, ui);
__KJIT_READ_ONLY_LOAD(__kjit_ldg, 8, ull);
__KJIT_READ_ONLY_LOAD(__kjit_ldg, 16, ui4);

template <class __T, class... __None>
__KJIT_DEVICE __KJIT_IF_MOVABLE(__T, __T) __ldg(const __T *__p, __None...) {
  return __builtin_bit_cast(__T, __kjit_ldg((const __KJIT_BITS_OF(__T) *)__p));
}

// A byte travels in a 16-bit register.
#define __KJIT_LOAD_BITS(NAME, SIZE, T, R, OP)                                 \
  __KJIT_DEVICE __kjit_bits<SIZE>::__type NAME(                                \
      const __kjit_bits<SIZE>::__type *__p) {                                  \
    T __v;                                                                     \
    asm volatile(OP " %0, [%1];" : "=" R(__v) : "l"(__p) : "memory");          \
    return __v;                                                                \
  }
#define __KJIT_LOAD(NAME, OP)                                                  \
  __KJIT_LOAD_BITS(NAME##_bits, 1, unsigned short, "h", OP ".u8")              \
  __KJIT_LOAD_BITS(NAME##_bits, 2, unsigned short, "h", OP ".b16")             \
  __KJIT_LOAD_BITS(NAME##_bits, 4, unsigned, "r", OP ".b32")                   \
  __KJIT_LOAD_BITS(NAME##_bits, 8, unsigned long long, "l", OP ".b64")         \
  __KJIT_DEVICE __kjit_bits<16>::__type NAME##_bits(                           \
      const __kjit_bits<16>::__type *__p) {                                    \
    unsigned __x, __y, __z, __w;                                               \
    asm volatile(OP ".v4.b32 {%0, %1, %2, %3}, [%4];"                          \
                 : "=r"(__x), "=r"(__y), "=r"(__z), "=r"(__w)                  \
                 : "l"(__p)                                                    \
                 : "memory");                                                  \
    return {__x, __y, __z, __w};                                               \
  }                                                                            \
  template <class __T, class... __None>                                        \
  __KJIT_DEVICE __KJIT_IF_MOVABLE(__T, __T) NAME(const __T *__p, __None...) {  \
    return __builtin_bit_cast(__T,                                             \
                              NAME##_bits((const __KJIT_BITS_OF(__T) *)__p));  \
  }
__KJIT_LOAD(__ldca, "ld.global.ca");
__KJIT_LOAD(__ldcg, "ld.global.cg");
__KJIT_LOAD(__ldcs, "ld.global.cs");
__KJIT_LOAD(__ldcv, "ld.global.cv");
__KJIT_LOAD(__ldlu, "ld.global.lu");

#define __KJIT_STORE_BITS(NAME, SIZE, T, R, OP)                                \
  __KJIT_DEVICE void NAME(void *__p, __kjit_bits<SIZE>::__type __v) {          \
    asm volatile(OP " [%0], %1;" ::"l"(__p), R((T)__v) : "memory");            \
  }
#define __KJIT_STORE(NAME, OP)                                                 \
  __KJIT_STORE_BITS(NAME##_bits, 1, unsigned short, "h", OP ".u8")             \
  __KJIT_STORE_BITS(NAME##_bits, 2, unsigned short, "h", OP ".b16")            \
  __KJIT_STORE_BITS(NAME##_bits, 4, unsigned, "r", OP ".b32")                  \
  __KJIT_STORE_BITS(NAME##_bits, 8, unsigned long long, "l", OP ".b64")        \
  __KJIT_DEVICE void NAME##_bits(void *__p, __kjit_bits<16>::__type __v) {     \
    asm volatile(OP ".v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(__p), "r"(__v.x),  \
                 "r"(__v.y), "r"(__v.z), "r"(__v.w)                            \
                 : "memory");                                                  \
  }                                                                            \
  template <class __T, class... __None>                                        \
  __KJIT_DEVICE void NAME(__T *__p, __KJIT_IF_MOVABLE(__T, __T) __v,           \
                          __None...) {                                         \
    NAME##_bits(__p, __builtin_bit_cast(__KJIT_BITS_OF(__T), __v));            \
  }
__KJIT_STORE(__stcg, "st.global.cg");
__KJIT_STORE(__stcs, "st.global.cs");
__KJIT_STORE(__stwb, "st.global.wb");
__KJIT_STORE(__stwt, "st.global.wt");

#define __KJIT_IN_SPACE(NUMBER) __attribute__((address_space(NUMBER)))
#define __KJIT_CVTA(NAME, NUMBER)                                              \
  __KJIT_DEVICE size_t __cvta_generic_to_##NAME(const void *__p) {             \
    return (size_t)(void __KJIT_IN_SPACE(NUMBER) *)__p;                        \
  }                                                                            \
  __KJIT_DEVICE void *__cvta_##NAME##_to_generic(size_t __address) {           \
    return (void *)(void __KJIT_IN_SPACE(NUMBER) *)__address;                  \
  }
__KJIT_CVTA(global, 1);
__KJIT_CVTA(shared, 3);
__KJIT_CVTA(constant, 4);
__KJIT_CVTA(local, 5);
extern "C" __device__ __forceinline__ unsigned
__nvvm_get_smem_pointer(void *__p) {
  return __cvta_generic_to_shared(__p);
}

// Const, so that __builtin_assume accepts them.
#define __KJIT_IS_IN_SPACE(NAME, SPACE)                                        \
  __KJIT_DEVICE __attribute__((const)) unsigned NAME(const void *__p) {        \
    return __nvvm_isspacep_##SPACE(__p);                                       \
  }
__KJIT_IS_IN_SPACE(__isGlobal, global);
__KJIT_IS_IN_SPACE(__isShared, shared);
__KJIT_IS_IN_SPACE(__isConstant, const);
__KJIT_IS_IN_SPACE(__isLocal, local);

#if __CUDA_ARCH__ >= 700
__KJIT_DEVICE unsigned __isGridConstant(const void *__p) {
  unsigned __result;
  asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(__result)
      : "l"(__p));
  return __result;
}
__KJIT_DEVICE size_t __cvta_generic_to_grid_constant(const void *__p) {
  size_t __address;
  asm("cvta.to.param.u64 %0, %1;" : "=l"(__address) : "l"(__p));
  return __address;
}
__KJIT_DEVICE void *__cvta_grid_constant_to_generic(size_t __address) {
  void *__p;
  asm("cvta.param.u64 %0, %1;" : "=l"(__p) : "l"(__address));
  return __p;
}
#endif

#if __CUDA_ARCH__ >= 800
#define __KJIT_COPY_ASYNC(NAME, BUILTIN)                                       \
  __KJIT_DEVICE void NAME(void *__to, const void *__from, unsigned __size) {   \
    BUILTIN((void __KJIT_IN_SPACE(3) *)__to,                                   \
            (const void __KJIT_IN_SPACE(1) *)__from, __size);                  \
  }
__KJIT_COPY_ASYNC(__nv_memcpy_async_shared_global_4,
                  __nvvm_cp_async_ca_shared_global_4);
__KJIT_COPY_ASYNC(__nv_memcpy_async_shared_global_8,
                  __nvvm_cp_async_ca_shared_global_8);
__KJIT_COPY_ASYNC(__nv_memcpy_async_shared_global_16,
                  __nvvm_cp_async_cg_shared_global_16);

// The property is a hint for the cache, which LLVM cannot carry.
__KJIT_DEVICE void *__nv_associate_access_property(const void *__p,
                                                   unsigned long long) {
  return (void *)__p;
}
#endif

#endif // __KJIT_CUDA_MEMORY_INTRINSICS_H
