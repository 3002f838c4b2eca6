//===- atomics.h - Atomic functions -----------------------------*- C++ -*-===//
//
// Device scope uses builtins, from which LLVM can pick the instruction for the
// address space. The other scopes are assembly: LLVM 22's scoped builtins
// compare unsigned values as signed.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_CUDA_ATOMICS_H
#define __KJIT_CUDA_ATOMICS_H

#define __KJIT_ATOMIC(NAME, T, AS, BUILTIN)                                    \
  __KJIT_DEVICE T NAME(T *__p, T __v) {                                        \
    return __builtin_bit_cast(                                                 \
        T, __nvvm_atom_##BUILTIN((AS *)__p, __builtin_bit_cast(AS, __v)));     \
  }

// R is the constraint for a register of type T.
#define __KJIT_ATOMIC_ASM(NAME, T, R, OP, OPERAND)                             \
  __KJIT_DEVICE T NAME(T *__p, T __v) {                                        \
    T __old;                                                                   \
    asm volatile("atom" OP " %0, [%1], %2;"                                    \
                 : "=" R(__old)                                                \
                 : "l"(__p), R(OPERAND)                                        \
                 : "memory");                                                  \
    return __old;                                                              \
  }
#define __KJIT_ATOMIC_CAS_ASM(NAME, T, R, OP)                                  \
  __KJIT_DEVICE T NAME(T *__p, T __expected, T __v) {                          \
    T __old;                                                                   \
    asm volatile("atom" OP " %0, [%1], %2, %3;"                                \
                 : "=" R(__old)                                                \
                 : "l"(__p), R(__expected), R(__v)                             \
                 : "memory");                                                  \
    return __old;                                                              \
  }

// Clang's own builtin is sequentially consistent, which costs a system-wide
// fence. The empty assembly keeps the accesses that a lock guards in place.
#define __KJIT_ATOMIC_CAS(NAME, T)                                             \
  __KJIT_DEVICE T NAME(T *__p, T __expected, T __v) {                          \
    asm volatile("" ::: "memory");                                             \
    __atomic_compare_exchange_n(__p, &__expected, __v, false,                  \
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);           \
    asm volatile("" ::: "memory");                                             \
    return __expected;                                                         \
  }

#define __KJIT_ATOMIC_INTEGERS(NAME, OP)                                       \
  __KJIT_ATOMIC(NAME, int, int, OP##_gen_i)                                    \
  __KJIT_ATOMIC(NAME, unsigned, int, OP##_gen_i)                               \
  __KJIT_ATOMIC(NAME, unsigned long long, long long, OP##_gen_ll)
#define __KJIT_ATOMIC_BITWISE(NAME, OP)                                        \
  __KJIT_ATOMIC_INTEGERS(NAME, OP)                                             \
  __KJIT_ATOMIC(NAME, long long, long long, OP##_gen_ll)
#define __KJIT_ATOMIC_ORDERED(NAME, OP)                                        \
  __KJIT_ATOMIC(NAME, int, int, OP##_gen_i)                                    \
  __KJIT_ATOMIC(NAME, unsigned, unsigned, OP##_gen_ui)                         \
  __KJIT_ATOMIC(NAME, long long, long long, OP##_gen_ll)                       \
  __KJIT_ATOMIC(NAME, unsigned long long, unsigned long long, OP##_gen_ull)

__KJIT_ATOMIC_INTEGERS(atomicAdd, add);
__KJIT_ATOMIC(atomicAdd, float, float, add_gen_f);
#if __CUDA_ARCH__ >= 600
__KJIT_ATOMIC(atomicAdd, double, double, add_gen_d);
#endif
__KJIT_ATOMIC(atomicSub, int, int, sub_gen_i);
__KJIT_ATOMIC(atomicSub, unsigned, int, sub_gen_i);
__KJIT_ATOMIC_INTEGERS(atomicExch, xchg);
__KJIT_ATOMIC(atomicExch, float, int, xchg_gen_i);
__KJIT_ATOMIC_ORDERED(atomicMin, min);
__KJIT_ATOMIC_ORDERED(atomicMax, max);
__KJIT_ATOMIC(atomicInc, unsigned, unsigned, inc_gen_ui);
__KJIT_ATOMIC(atomicDec, unsigned, unsigned, dec_gen_ui);
__KJIT_ATOMIC_BITWISE(atomicAnd, and);
__KJIT_ATOMIC_BITWISE(atomicOr, or);
__KJIT_ATOMIC_BITWISE(atomicXor, xor);
__KJIT_ATOMIC_CAS(atomicCAS, int);
__KJIT_ATOMIC_CAS(atomicCAS, unsigned);
__KJIT_ATOMIC_CAS(atomicCAS, unsigned long long);
#if __CUDA_ARCH__ >= 700
__KJIT_ATOMIC_CAS_ASM(atomicCAS, unsigned short, "h", ".cas.b16");
#endif

#if __CUDA_ARCH__ >= 600
#define __KJIT_SCOPED(NAME, T, R, OP, OPERAND)                                 \
  __KJIT_ATOMIC_ASM(NAME##_block, T, R, ".cta" OP, OPERAND)                    \
  __KJIT_ATOMIC_ASM(NAME##_system, T, R, ".sys" OP, OPERAND)
#define __KJIT_SCOPED_CAS(NAME, T, R, OP)                                      \
  __KJIT_ATOMIC_CAS_ASM(NAME##_block, T, R, ".cta" OP)                         \
  __KJIT_ATOMIC_CAS_ASM(NAME##_system, T, R, ".sys" OP)
// S and U are PTX's letters for the signed and the unsigned types.
#define __KJIT_SCOPED_INTEGERS(NAME, OP, S, U)                                 \
  __KJIT_SCOPED(NAME, int, "r", OP S "32", __v)                                \
  __KJIT_SCOPED(NAME, unsigned, "r", OP U "32", __v)                           \
  __KJIT_SCOPED(NAME, long long, "l", OP S "64", __v)                          \
  __KJIT_SCOPED(NAME, unsigned long long, "l", OP U "64", __v)

__KJIT_SCOPED_INTEGERS(atomicAdd, ".add", ".u", ".u");
__KJIT_SCOPED(atomicAdd, float, "f", ".add.f32", __v);
__KJIT_SCOPED(atomicAdd, double, "d", ".add.f64", __v);
__KJIT_SCOPED(atomicSub, int, "r", ".add.u32", -(unsigned)__v);
__KJIT_SCOPED(atomicSub, unsigned, "r", ".add.u32", -__v);
__KJIT_SCOPED_INTEGERS(atomicExch, ".exch", ".b", ".b");
__KJIT_SCOPED(atomicExch, float, "f", ".exch.b32", __v);
__KJIT_SCOPED_INTEGERS(atomicMin, ".min", ".s", ".u");
__KJIT_SCOPED_INTEGERS(atomicMax, ".max", ".s", ".u");
__KJIT_SCOPED(atomicInc, unsigned, "r", ".inc.u32", __v);
__KJIT_SCOPED(atomicDec, unsigned, "r", ".dec.u32", __v);
__KJIT_SCOPED_INTEGERS(atomicAnd, ".and", ".b", ".b");
__KJIT_SCOPED_INTEGERS(atomicOr, ".or", ".b", ".b");
__KJIT_SCOPED_INTEGERS(atomicXor, ".xor", ".b", ".b");
__KJIT_SCOPED_CAS(atomicCAS, int, "r", ".cas.b32");
__KJIT_SCOPED_CAS(atomicCAS, unsigned, "r", ".cas.b32");
__KJIT_SCOPED_CAS(atomicCAS, unsigned long long, "l", ".cas.b64");
#endif

#if __CUDA_ARCH__ >= 900
#define __KJIT_ATOMIC_VECTORS(NAME, SCOPE)                                     \
  __KJIT_DEVICE float2 NAME(float2 *__p, float2 __v) {                         \
    asm volatile("atom" SCOPE ".add.v2.f32 {%0, %1}, [%2], {%0, %1};"          \
                 : "+f"(__v.x), "+f"(__v.y)                                    \
                 : "l"(__p)                                                    \
                 : "memory");                                                  \
    return __v;                                                                \
  }                                                                            \
  __KJIT_DEVICE float4 NAME(float4 *__p, float4 __v) {                         \
    asm volatile("atom" SCOPE                                                  \
                 ".add.v4.f32 {%0, %1, %2, %3}, [%4], {%0, %1, %2, %3};"       \
                 : "+f"(__v.x), "+f"(__v.y), "+f"(__v.z), "+f"(__v.w)          \
                 : "l"(__p)                                                    \
                 : "memory");                                                  \
    return __v;                                                                \
  }
__KJIT_ATOMIC_VECTORS(atomicAdd, "");
__KJIT_ATOMIC_VECTORS(atomicAdd_block, ".cta");
__KJIT_ATOMIC_VECTORS(atomicAdd_system, ".sys");

// For any type of 16 bytes that is aligned to them.
#define __KJIT_IF_128_BITS(T)                                                  \
  typename __kjit_enable_if<sizeof(T) == 16 && alignof(T) >= 16, T>::__type
#define __KJIT_ATOMIC_EXCH128(NAME, SCOPE)                                     \
  template <class __T>                                                         \
  __KJIT_DEVICE __KJIT_IF_128_BITS(__T) NAME(__T *__p, __T __v) {              \
    __int128 __old;                                                            \
    asm volatile("atom" SCOPE ".exch.b128 %0, [%1], %2;"                       \
                 : "=q"(__old)                                                 \
                 : "l"(__p), "q"(__builtin_bit_cast(__int128, __v))            \
                 : "memory");                                                  \
    return __builtin_bit_cast(__T, __old);                                     \
  }
#define __KJIT_ATOMIC_CAS128(NAME, SCOPE)                                      \
  template <class __T>                                                         \
  __KJIT_DEVICE __KJIT_IF_128_BITS(__T)                                        \
      NAME(__T *__p, __T __expected, __T __v) {                                \
    __int128 __old;                                                            \
    asm volatile("atom" SCOPE ".cas.b128 %0, [%1], %2, %3;"                    \
                 : "=q"(__old)                                                 \
                 : "l"(__p), "q"(__builtin_bit_cast(__int128, __expected)),    \
                   "q"(__builtin_bit_cast(__int128, __v))                      \
                 : "memory");                                                  \
    return __builtin_bit_cast(__T, __old);                                     \
  }
__KJIT_ATOMIC_EXCH128(atomicExch, "");
__KJIT_ATOMIC_EXCH128(atomicExch_block, ".cta");
__KJIT_ATOMIC_EXCH128(atomicExch_system, ".sys");
__KJIT_ATOMIC_CAS128(atomicCAS, "");
__KJIT_ATOMIC_CAS128(atomicCAS_block, ".cta");
__KJIT_ATOMIC_CAS128(atomicCAS_system, ".sys");
#endif

#endif // __KJIT_CUDA_ATOMICS_H
