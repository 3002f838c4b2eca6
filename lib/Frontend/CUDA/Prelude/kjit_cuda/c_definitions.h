//===- c_definitions.h - Types and constants of C ---------------*- C++ -*-===//
//
// Types and constants that kernels use without including their headers.
//
// Sources written for NVRTC bring their own. So a type is here only if there is
// one sensible way to define it, which rules out int8_t and the 64-bit types,
// and a constant is a variable, which a macro of the same name simply hides.
// Only the constants that #if may test are macros.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_CUDA_C_DEFINITIONS_H
#define __KJIT_CUDA_C_DEFINITIONS_H

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;

#ifndef NULL
#define NULL __null
#endif
#ifndef offsetof
#define offsetof(TYPE, MEMBER) __builtin_offsetof(TYPE, MEMBER)
#endif

#ifndef CHAR_BIT
#define CHAR_BIT 8
#endif
#ifndef UCHAR_MAX
#define UCHAR_MAX 255
#endif
#ifndef SHRT_MIN
#define SHRT_MIN (-32768)
#endif
#ifndef SHRT_MAX
#define SHRT_MAX 32767
#endif
#ifndef USHRT_MAX
#define USHRT_MAX 65535
#endif
#ifndef INT_MIN
#define INT_MIN (-2147483647 - 1)
#endif
#ifndef INT_MAX
#define INT_MAX 2147483647
#endif
#ifndef UINT_MAX
#define UINT_MAX 4294967295U
#endif
#ifndef LONG_MIN
#define LONG_MIN (-__LONG_MAX__ - 1)
#endif
#ifndef LONG_MAX
#define LONG_MAX __LONG_MAX__
#endif
#ifndef ULONG_MAX
#define ULONG_MAX (__LONG_MAX__ * 2UL + 1)
#endif
#ifndef LLONG_MIN
#define LLONG_MIN (-__LONG_LONG_MAX__ - 1)
#endif
#ifndef LLONG_MAX
#define LLONG_MAX __LONG_LONG_MAX__
#endif
#ifndef ULLONG_MAX
#define ULLONG_MAX (__LONG_LONG_MAX__ * 2ULL + 1)
#endif

#ifndef INFINITY
constexpr float INFINITY = __builtin_inff();
#endif
#ifndef NAN
constexpr float NAN = __builtin_nanf("");
#endif
#ifndef HUGE_VALF
constexpr float HUGE_VALF = __builtin_inff();
#endif
#ifndef HUGE_VAL
constexpr double HUGE_VAL = __builtin_inf();
#endif
#ifndef MAXFLOAT
constexpr float MAXFLOAT = __FLT_MAX__;
#endif
#ifndef RAND_MAX
constexpr int RAND_MAX = 2147483647;
#endif
#ifndef M_E
constexpr double M_E = 2.71828182845904523536;
#endif
#ifndef M_LOG2E
constexpr double M_LOG2E = 1.44269504088896340736;
#endif
#ifndef M_LOG10E
constexpr double M_LOG10E = 0.43429448190325182765;
#endif
#ifndef M_LN2
constexpr double M_LN2 = 0.69314718055994530942;
#endif
#ifndef M_LN10
constexpr double M_LN10 = 2.30258509299404568402;
#endif
#ifndef M_PI
constexpr double M_PI = 3.14159265358979323846;
#endif
#ifndef M_PI_2
constexpr double M_PI_2 = 1.57079632679489661923;
#endif
#ifndef M_PI_4
constexpr double M_PI_4 = 0.78539816339744830962;
#endif
#ifndef M_1_PI
constexpr double M_1_PI = 0.31830988618379067154;
#endif
#ifndef M_2_PI
constexpr double M_2_PI = 0.63661977236758134308;
#endif
#ifndef M_2_SQRTPI
constexpr double M_2_SQRTPI = 1.12837916709551257390;
#endif
#ifndef M_SQRT2
constexpr double M_SQRT2 = 1.41421356237309504880;
#endif
#ifndef M_SQRT1_2
constexpr double M_SQRT1_2 = 0.70710678118654752440;
#endif

#ifndef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...)                                                            \
  ((__VA_ARGS__)                                                               \
       ? (void)0                                                               \
       : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
#endif

#endif // __KJIT_CUDA_C_DEFINITIONS_H
