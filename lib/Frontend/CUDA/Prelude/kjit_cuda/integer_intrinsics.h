//===- integer_intrinsics.h - Shifts, dot products, DPX ---------*- C++ -*-===//
//
// The integer intrinsics that Clang's __clang_cuda_device_functions.h lacks.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_CUDA_INTEGER_INTRINSICS_H
#define __KJIT_CUDA_INTEGER_INTRINSICS_H

#define __KJIT_TERNARY_ASM(NAME, T, OP)                                        \
  __KJIT_DEVICE T NAME(T __a, T __b, T __c) {                                  \
    T __result;                                                                \
    asm(OP " %0, %1, %2, %3;"                                                  \
        : "=r"(__result)                                                       \
        : "r"(__a), "r"(__b), "r"(__c));                                       \
    return __result;                                                           \
  }

__KJIT_TERNARY_ASM(__funnelshift_l, unsigned, "shf.l.wrap.b32");
__KJIT_TERNARY_ASM(__funnelshift_lc, unsigned, "shf.l.clamp.b32");
__KJIT_TERNARY_ASM(__funnelshift_r, unsigned, "shf.r.wrap.b32");
__KJIT_TERNARY_ASM(__funnelshift_rc, unsigned, "shf.r.clamp.b32");

__KJIT_DEVICE unsigned __fns(unsigned __mask, unsigned __base, int __offset) {
  return __nvvm_fns(__mask, __base, __offset);
}
__KJIT_DEVICE unsigned short __nv_bswap16(unsigned short __a) {
  return __builtin_bswap16(__a);
}
__KJIT_DEVICE unsigned __nv_bswap32(unsigned __a) {
  return __builtin_bswap32(__a);
}
__KJIT_DEVICE unsigned long long __nv_bswap64(unsigned long long __a) {
  return __builtin_bswap64(__a);
}

#if __CUDA_ARCH__ >= 610
// The operands come packed in an integer or as the vector types A and B.
#define __KJIT_DOT_PRODUCT(NAME, T, A, B, OP)                                  \
  __KJIT_TERNARY_ASM(NAME, T, OP)                                              \
  __KJIT_DEVICE T NAME(A __a, B __b, T __c) {                                  \
    return NAME(__builtin_bit_cast(T, __a), __builtin_bit_cast(T, __b), __c);  \
  }
__KJIT_DOT_PRODUCT(__dp4a, int, char4, char4, "dp4a.s32.s32");
__KJIT_DOT_PRODUCT(__dp4a, unsigned, uchar4, uchar4, "dp4a.u32.u32");
__KJIT_DOT_PRODUCT(__dp2a_lo, int, short2, char4, "dp2a.lo.s32.s32");
__KJIT_DOT_PRODUCT(__dp2a_lo, unsigned, ushort2, uchar4, "dp2a.lo.u32.u32");
__KJIT_DOT_PRODUCT(__dp2a_hi, int, short2, char4, "dp2a.hi.s32.s32");
__KJIT_DOT_PRODUCT(__dp2a_hi, unsigned, ushort2, uchar4, "dp2a.hi.u32.u32");
#endif

// DPX, for dynamic programming. A T holds the lanes of the type LANES, and
// ptxas fuses the operations where the device has the instructions.
typedef short __kjit_s16x2 __attribute__((ext_vector_type(2)));
typedef unsigned short __kjit_u16x2 __attribute__((ext_vector_type(2)));

#define __KJIT_LANEWISE(OP, T, LANES, A, B)                                    \
  __builtin_bit_cast(T,                                                        \
                     __builtin_elementwise_##OP(__builtin_bit_cast(LANES, A),  \
                                                __builtin_bit_cast(LANES, B)))

// NAME is the suffix for the lanes, and SUMS the type in which they wrap.
#define __KJIT_DPX_PAIR(THREE, ADD, OP, T, LANES, SUMS)                        \
  __KJIT_DEVICE T THREE(T __a, T __b, T __c) {                                 \
    return __KJIT_LANEWISE(OP, T, LANES,                                       \
                           __KJIT_LANEWISE(OP, T, LANES, __a, __b), __c);      \
  }                                                                            \
  __KJIT_DEVICE T ADD(T __a, T __b, T __c) {                                   \
    return __KJIT_LANEWISE(                                                    \
        OP, T, LANES,                                                          \
        __builtin_bit_cast(SUMS, __a) + __builtin_bit_cast(SUMS, __b), __c);   \
  }
#define __KJIT_DPX(NAME, T, LANES, SUMS)                                       \
  __KJIT_DPX_PAIR(__vimin3_##NAME, __viaddmin_##NAME, min, T, LANES, SUMS)     \
  __KJIT_DPX_PAIR(__vimax3_##NAME, __viaddmax_##NAME, max, T, LANES, SUMS)
__KJIT_DPX(s32, int, int, unsigned);
__KJIT_DPX(u32, unsigned, unsigned, unsigned);
__KJIT_DPX(s16x2, unsigned, __kjit_s16x2, __kjit_u16x2);
__KJIT_DPX(u16x2, unsigned, __kjit_u16x2, __kjit_u16x2);

#define __KJIT_RELU(NAME, T, LANES)                                            \
  __KJIT_DEVICE T NAME##_relu(T __a, T __b, T __c) {                           \
    return __KJIT_LANEWISE(max, T, LANES, NAME(__a, __b, __c), 0);             \
  }
#define __KJIT_RELU2(NAME, OP, T, LANES)                                       \
  __KJIT_DEVICE T NAME(T __a, T __b) {                                         \
    return __KJIT_LANEWISE(max, T, LANES,                                      \
                           __KJIT_LANEWISE(OP, T, LANES, __a, __b), 0);        \
  }
__KJIT_RELU(__vimin3_s32, int, int);
__KJIT_RELU(__vimax3_s32, int, int);
__KJIT_RELU(__viaddmin_s32, int, int);
__KJIT_RELU(__viaddmax_s32, int, int);
__KJIT_RELU(__vimin3_s16x2, unsigned, __kjit_s16x2);
__KJIT_RELU(__vimax3_s16x2, unsigned, __kjit_s16x2);
__KJIT_RELU(__viaddmin_s16x2, unsigned, __kjit_s16x2);
__KJIT_RELU(__viaddmax_s16x2, unsigned, __kjit_s16x2);
__KJIT_RELU2(__vimin_s32_relu, min, int, int);
__KJIT_RELU2(__vimax_s32_relu, max, int, int);
__KJIT_RELU2(__vimin_s16x2_relu, min, unsigned, __kjit_s16x2);
__KJIT_RELU2(__vimax_s16x2_relu, max, unsigned, __kjit_s16x2);

// These also say, lane by lane, whether the first operand was chosen.
#define __KJIT_CHOOSE32(NAME, OP, T)                                           \
  __KJIT_DEVICE T NAME(T __a, T __b, bool *__first) {                          \
    T __chosen = __builtin_elementwise_##OP(__a, __b);                         \
    *__first = __chosen == __a;                                                \
    return __chosen;                                                           \
  }
#define __KJIT_CHOOSE16(NAME, OP, LANES)                                       \
  __KJIT_DEVICE unsigned NAME(unsigned __a, unsigned __b, bool *__high,        \
                              bool *__low) {                                   \
    unsigned __chosen = __KJIT_LANEWISE(OP, unsigned, LANES, __a, __b);        \
    *__high = ((__chosen ^ __a) >> 16) == 0;                                   \
    *__low = ((__chosen ^ __a) & 0xffff) == 0;                                 \
    return __chosen;                                                           \
  }
__KJIT_CHOOSE32(__vibmin_s32, min, int);
__KJIT_CHOOSE32(__vibmax_s32, max, int);
__KJIT_CHOOSE32(__vibmin_u32, min, unsigned);
__KJIT_CHOOSE32(__vibmax_u32, max, unsigned);
__KJIT_CHOOSE16(__vibmin_s16x2, min, __kjit_s16x2);
__KJIT_CHOOSE16(__vibmax_s16x2, max, __kjit_s16x2);
__KJIT_CHOOSE16(__vibmin_u16x2, min, __kjit_u16x2);
__KJIT_CHOOSE16(__vibmax_u16x2, max, __kjit_u16x2);

#endif // __KJIT_CUDA_INTEGER_INTRINSICS_H
