//===- math_library.h - The math library ------------------------*- C++ -*-===//
//
// Each function comes as in <cmath>: for double, for float with and without the
// suffix, for other arithmetic types through double, and in namespace std. Host
// code gets the C declarations, which is enough for it to parse.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_CUDA_MATH_LIBRARY_H
#define __KJIT_CUDA_MATH_LIBRARY_H

// PARAMS(T) is the parameter list for the floating-point type T. DOUBLE and
// FLOAT are the functions that do the work.
#define __KJIT_MATH(NAME, RD, RF, PARAMS, ARGS, DOUBLE, FLOAT)                 \
  extern "C" RD NAME PARAMS(double) noexcept;                                  \
  extern "C" RF NAME##f PARAMS(float) noexcept;                                \
  __KJIT_DEVICE RD NAME PARAMS(double) { return DOUBLE ARGS; }                 \
  __KJIT_DEVICE RF NAME PARAMS(float) { return FLOAT ARGS; }                   \
  __KJIT_DEVICE RF NAME##f PARAMS(float) { return FLOAT ARGS; }                \
  namespace std {                                                              \
  using ::NAME;                                                                \
  using ::NAME##f;                                                             \
  }

#define __KJIT_X(T) (T __x)
#define __KJIT_XY(T) (T __x, T __y)
#define __KJIT_XYZ(T) (T __x, T __y, T __z)
#define __KJIT_XYZW(T) (T __x, T __y, T __z, T __w)
#define __KJIT_X_INT(T) (T __x, int __y)
#define __KJIT_X_LONG(T) (T __x, long __y)
#define __KJIT_X_INT_OUT(T) (T __x, int *__y)
#define __KJIT_X_OUT(T) (T __x, T * __y)
#define __KJIT_X_OUT_OUT(T) (T __x, T * __y, T * __z)
#define __KJIT_XY_INT_OUT(T) (T __x, T __y, int *__z)
#define __KJIT_INT_Y(T) (int __x, T __y)
#define __KJIT_INT_ARRAY(T) (int __x, const T *__y)

// The overloads for other arithmetic types. They go first, so that the
// using-declaration in std covers them.
#define __KJIT_PROMOTE1(NAME, R, DOUBLE)                                       \
  template <class __X>                                                         \
  __KJIT_DEVICE typename __kjit_enable_if<__is_integral(__X), R>::__type NAME( \
      __X __x) {                                                               \
    return DOUBLE((double)__x);                                                \
  }
#define __KJIT_PROMOTE2(NAME, R, DOUBLE)                                       \
  template <class __X, class __Y>                                              \
  __KJIT_DEVICE                                                                \
      typename __kjit_enable_if<__is_arithmetic(__X) && __is_arithmetic(__Y),  \
                                R>::__type                                     \
      NAME(__X __x, __Y __y) {                                                 \
    return DOUBLE((double)__x, (double)__y);                                   \
  }

#define __KJIT_MATH1(NAME, DOUBLE, FLOAT)                                      \
  __KJIT_PROMOTE1(NAME, double, DOUBLE)                                        \
  __KJIT_MATH(NAME, double, float, __KJIT_X, (__x), DOUBLE, FLOAT)
#define __KJIT_MATH2(NAME, DOUBLE, FLOAT)                                      \
  __KJIT_PROMOTE2(NAME, double, DOUBLE)                                        \
  __KJIT_MATH(NAME, double, float, __KJIT_XY, (__x, __y), DOUBLE, FLOAT)
#define __KJIT_MATH_TO_INTEGER(NAME, R, DOUBLE, FLOAT)                         \
  __KJIT_PROMOTE1(NAME, R, DOUBLE)                                             \
  __KJIT_MATH(NAME, R, R, __KJIT_X, (__x), DOUBLE, FLOAT)
#define __KJIT_SCALE(NAME, PARAMS, Y, DOUBLE, FLOAT)                           \
  template <class __X>                                                         \
  __KJIT_DEVICE typename __kjit_enable_if<__is_integral(__X), double>::__type  \
  NAME(__X __x, Y __y) {                                                       \
    return DOUBLE(__x, __y);                                                   \
  }                                                                            \
  __KJIT_MATH(NAME, double, float, PARAMS, (__x, __y), DOUBLE, FLOAT)

__KJIT_MATH1(ceil, __builtin_ceil, __builtin_ceilf);
__KJIT_MATH1(fabs, __builtin_fabs, __builtin_fabsf);
__KJIT_MATH1(floor, __builtin_floor, __builtin_floorf);
__KJIT_MATH1(nearbyint, __builtin_nearbyint, __builtin_nearbyintf);
__KJIT_MATH1(rint, __builtin_rint, __builtin_rintf);
__KJIT_MATH1(sqrt, __builtin_sqrt, __builtin_sqrtf);
__KJIT_MATH1(trunc, __builtin_trunc, __builtin_truncf);
__KJIT_MATH2(copysign, __builtin_copysign, __builtin_copysignf);
__KJIT_MATH2(fmax, __builtin_fmax, __builtin_fmaxf);
__KJIT_MATH2(fmin, __builtin_fmin, __builtin_fminf);

__KJIT_MATH1(acos, __nv_acos, __nv_acosf);
__KJIT_MATH1(acosh, __nv_acosh, __nv_acoshf);
__KJIT_MATH1(asin, __nv_asin, __nv_asinf);
__KJIT_MATH1(asinh, __nv_asinh, __nv_asinhf);
__KJIT_MATH1(atan, __nv_atan, __nv_atanf);
__KJIT_MATH1(atanh, __nv_atanh, __nv_atanhf);
__KJIT_MATH1(cbrt, __nv_cbrt, __nv_cbrtf);
__KJIT_MATH1(cosh, __nv_cosh, __nv_coshf);
__KJIT_MATH1(cospi, __nv_cospi, __nv_cospif);
__KJIT_MATH1(cyl_bessel_i0, __nv_cyl_bessel_i0, __nv_cyl_bessel_i0f);
__KJIT_MATH1(cyl_bessel_i1, __nv_cyl_bessel_i1, __nv_cyl_bessel_i1f);
__KJIT_MATH1(erf, __nv_erf, __nv_erff);
__KJIT_MATH1(erfc, __nv_erfc, __nv_erfcf);
__KJIT_MATH1(erfcinv, __nv_erfcinv, __nv_erfcinvf);
__KJIT_MATH1(erfcx, __nv_erfcx, __nv_erfcxf);
__KJIT_MATH1(erfinv, __nv_erfinv, __nv_erfinvf);
__KJIT_MATH1(exp2, __nv_exp2, __nv_exp2f);
__KJIT_MATH1(expm1, __nv_expm1, __nv_expm1f);
__KJIT_MATH1(j0, __nv_j0, __nv_j0f);
__KJIT_MATH1(j1, __nv_j1, __nv_j1f);
__KJIT_MATH1(lgamma, __nv_lgamma, __nv_lgammaf);
__KJIT_MATH1(log1p, __nv_log1p, __nv_log1pf);
__KJIT_MATH1(logb, __nv_logb, __nv_logbf);
__KJIT_MATH1(normcdf, __nv_normcdf, __nv_normcdff);
__KJIT_MATH1(normcdfinv, __nv_normcdfinv, __nv_normcdfinvf);
__KJIT_MATH1(rcbrt, __nv_rcbrt, __nv_rcbrtf);
__KJIT_MATH1(round, __nv_round, __nv_roundf);
__KJIT_MATH1(rsqrt, __nv_rsqrt, __nv_rsqrtf);
__KJIT_MATH1(sinh, __nv_sinh, __nv_sinhf);
__KJIT_MATH1(sinpi, __nv_sinpi, __nv_sinpif);
__KJIT_MATH1(tgamma, __nv_tgamma, __nv_tgammaf);
__KJIT_MATH1(y0, __nv_y0, __nv_y0f);
__KJIT_MATH1(y1, __nv_y1, __nv_y1f);
__KJIT_MATH2(atan2, __nv_atan2, __nv_atan2f);
__KJIT_MATH2(fdim, __nv_fdim, __nv_fdimf);
__KJIT_MATH2(fmod, __nv_fmod, __nv_fmodf);
__KJIT_MATH2(hypot, __nv_hypot, __nv_hypotf);
__KJIT_MATH2(nextafter, __nv_nextafter, __nv_nextafterf);
__KJIT_MATH2(remainder, __nv_remainder, __nv_remainderf);
__KJIT_MATH2(rhypot, __nv_rhypot, __nv_rhypotf);

#if __CUDA_ARCH__ >= 750
__KJIT_DEVICE float __tanhf(float __x) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(__x));
  return __x;
}
#else
__KJIT_DEVICE float __tanhf(float __x) { return __nv_tanhf(__x); }
#endif

// The functions that nvcc's --use_fast_math replaces.
__KJIT_MATH1(cos, __nv_cos, __KJIT_IF_FAST(__nv_fast_cosf, __nv_cosf));
__KJIT_MATH1(exp, __nv_exp, __KJIT_IF_FAST(__nv_fast_expf, __nv_expf));
__KJIT_MATH1(exp10, __nv_exp10, __KJIT_IF_FAST(__nv_fast_exp10f, __nv_exp10f));
__KJIT_MATH1(log, __nv_log, __KJIT_IF_FAST(__nv_fast_logf, __nv_logf));
__KJIT_MATH1(log10, __nv_log10, __KJIT_IF_FAST(__nv_fast_log10f, __nv_log10f));
__KJIT_MATH1(log2, __nv_log2, __KJIT_IF_FAST(__nv_fast_log2f, __nv_log2f));
__KJIT_MATH1(sin, __nv_sin, __KJIT_IF_FAST(__nv_fast_sinf, __nv_sinf));
__KJIT_MATH1(tan, __nv_tan, __KJIT_IF_FAST(__nv_fast_tanf, __nv_tanf));
__KJIT_MATH1(tanh, __nv_tanh, __KJIT_IF_FAST(__tanhf, __nv_tanhf));
__KJIT_MATH(sincos, void, void, __KJIT_X_OUT_OUT, (__x, __y, __z), __nv_sincos,
            __KJIT_IF_FAST(__nv_fast_sincosf, __nv_sincosf));
__KJIT_DEVICE float pow(float __x, int __y) { return __nv_powif(__x, __y); }
__KJIT_DEVICE double pow(double __x, int __y) { return __nv_powi(__x, __y); }
__KJIT_MATH2(pow, __nv_pow, __KJIT_IF_FAST(__nv_fast_powf, __nv_powf));
__KJIT_DEVICE double fdivide(double __x, double __y) { return __x / __y; }
__KJIT_DEVICE float fdividef(float __x, float __y) {
  return __KJIT_IF_FAST(__nv_fast_fdividef(__x, __y), __x / __y);
}

__KJIT_MATH_TO_INTEGER(ilogb, int, __nv_ilogb, __nv_ilogbf);
__KJIT_MATH_TO_INTEGER(lrint, long, __nvvm_d2ll_rn, __nvvm_f2ll_rn);
__KJIT_MATH_TO_INTEGER(llrint, long long, __nvvm_d2ll_rn, __nvvm_f2ll_rn);
__KJIT_MATH_TO_INTEGER(lround, long, __nv_llround, __nv_llroundf);
__KJIT_MATH_TO_INTEGER(llround, long long, __nv_llround, __nv_llroundf);

// Any exponent beyond the range of short overflows or underflows alike.
#define __KJIT_CLAMP_EXPONENT(__n)                                             \
  (__n < -32768 ? -32768 : __n > 32767 ? 32767 : __n)
__KJIT_DEVICE double __kjit_scalbln(double __x, long __n) {
  return __nv_scalbn(__x, __KJIT_CLAMP_EXPONENT(__n));
}
__KJIT_DEVICE float __kjit_scalblnf(float __x, long __n) {
  return __nv_scalbnf(__x, __KJIT_CLAMP_EXPONENT(__n));
}
__KJIT_SCALE(scalbln, __KJIT_X_LONG, long, __kjit_scalbln, __kjit_scalblnf);
__KJIT_SCALE(scalbn, __KJIT_X_INT, int, __nv_scalbn, __nv_scalbnf);
__KJIT_SCALE(ldexp, __KJIT_X_INT, int, __nv_ldexp, __nv_ldexpf);
__KJIT_SCALE(frexp, __KJIT_X_INT_OUT, int *, __nv_frexp, __nv_frexpf);

template <class __X, class __Y, class __Z>
__KJIT_DEVICE
    typename __kjit_enable_if<__is_arithmetic(__X) && __is_arithmetic(__Y) &&
                                  __is_arithmetic(__Z),
                              double>::__type
    fma(__X __x, __Y __y, __Z __z) {
  return __builtin_fma(__x, __y, __z);
}
__KJIT_MATH(fma, double, float, __KJIT_XYZ, (__x, __y, __z), __builtin_fma,
            __builtin_fmaf);

__KJIT_MATH(sincospi, void, void, __KJIT_X_OUT_OUT, (__x, __y, __z),
            __nv_sincospi, __nv_sincospif);
__KJIT_MATH(modf, double, float, __KJIT_X_OUT, (__x, __y), __nv_modf,
            __nv_modff);
__KJIT_MATH(remquo, double, float, __KJIT_XY_INT_OUT, (__x, __y, __z),
            __nv_remquo, __nv_remquof);
__KJIT_MATH(jn, double, float, __KJIT_INT_Y, (__x, __y), __nv_jn, __nv_jnf);
__KJIT_MATH(yn, double, float, __KJIT_INT_Y, (__x, __y), __nv_yn, __nv_ynf);
__KJIT_MATH(norm, double, float, __KJIT_INT_ARRAY, (__x, __y), __nv_norm,
            __nv_normf);
__KJIT_MATH(norm3d, double, float, __KJIT_XYZ, (__x, __y, __z), __nv_norm3d,
            __nv_norm3df);
__KJIT_MATH(norm4d, double, float, __KJIT_XYZW, (__x, __y, __z, __w),
            __nv_norm4d, __nv_norm4df);
__KJIT_MATH(rnorm, double, float, __KJIT_INT_ARRAY, (__x, __y), __nv_rnorm,
            __nv_rnormf);
__KJIT_MATH(rnorm3d, double, float, __KJIT_XYZ, (__x, __y, __z), __nv_rnorm3d,
            __nv_rnorm3df);
__KJIT_MATH(rnorm4d, double, float, __KJIT_XYZW, (__x, __y, __z, __w),
            __nv_rnorm4d, __nv_rnorm4df);

__KJIT_DEVICE double nan(const char *) { return __builtin_nan(""); }
__KJIT_DEVICE float nanf(const char *) { return __builtin_nanf(""); }
__KJIT_DEVICE int __signbit(double __x) { return __builtin_signbit(__x); }

extern "C" int abs(int) noexcept;
__KJIT_DEVICE int abs(int __x) { return __builtin_elementwise_abs(__x); }
__KJIT_DEVICE long abs(long __x) { return __builtin_elementwise_abs(__x); }
__KJIT_DEVICE long long abs(long long __x) {
  return __builtin_elementwise_abs(__x);
}
__KJIT_DEVICE float abs(float __x) { return __builtin_fabsf(__x); }
__KJIT_DEVICE double abs(double __x) { return __builtin_fabs(__x); }
__KJIT_DEVICE long labs(long __x) { return __builtin_elementwise_abs(__x); }
__KJIT_DEVICE long long llabs(long long __x) {
  return __builtin_elementwise_abs(__x);
}

namespace std {
using ::abs;
using ::labs;
using ::llabs;
using ::nan;
using ::nanf;
} // namespace std

#define __KJIT_CLASSIFY(NAME, R, FUNCTION)                                     \
  __KJIT_PROMOTE1(NAME, R, FUNCTION)                                           \
  __KJIT_DEVICE R NAME(double __x) { return FUNCTION(__x); }                   \
  __KJIT_DEVICE R NAME(float __x) { return FUNCTION(__x); }                    \
  namespace std {                                                              \
  using ::NAME;                                                                \
  }
#define __KJIT_COMPARE(NAME, FUNCTION)                                         \
  __KJIT_PROMOTE2(NAME, bool, FUNCTION)                                        \
  __KJIT_DEVICE bool NAME(double __x, double __y) {                            \
    return FUNCTION(__x, __y);                                                 \
  }                                                                            \
  __KJIT_DEVICE bool NAME(float __x, float __y) { return FUNCTION(__x, __y); } \
  namespace std {                                                              \
  using ::NAME;                                                                \
  }

// The values of FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL and FP_ZERO.
#define __KJIT_FPCLASSIFY(X) __builtin_fpclassify(0, 1, 4, 3, 2, X)
__KJIT_CLASSIFY(fpclassify, int, __KJIT_FPCLASSIFY);
__KJIT_CLASSIFY(isfinite, bool, __builtin_isfinite);
__KJIT_CLASSIFY(isinf, bool, __builtin_isinf);
__KJIT_CLASSIFY(isnan, bool, __builtin_isnan);
__KJIT_CLASSIFY(isnormal, bool, __builtin_isnormal);
__KJIT_CLASSIFY(signbit, bool, __builtin_signbit);
__KJIT_COMPARE(isgreater, __builtin_isgreater);
__KJIT_COMPARE(isgreaterequal, __builtin_isgreaterequal);
__KJIT_COMPARE(isless, __builtin_isless);
__KJIT_COMPARE(islessequal, __builtin_islessequal);
__KJIT_COMPARE(islessgreater, __builtin_islessgreater);
__KJIT_COMPARE(isunordered, __builtin_isunordered);

#endif // __KJIT_CUDA_MATH_LIBRARY_H
