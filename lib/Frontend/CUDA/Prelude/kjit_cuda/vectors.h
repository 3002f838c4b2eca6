//===- vectors.h - Vector types and dim3 ------------------------*- C++ -*-===//
//
// Each declares a vector type and its make_ function.
//
//===----------------------------------------------------------------------===//

#ifndef __KJIT_CUDA_VECTORS_H
#define __KJIT_CUDA_VECTORS_H

#define __KJIT_VECTOR1(NAME, T)                                                \
  struct NAME {                                                                \
    T x;                                                                       \
  };                                                                           \
  static __host__ __device__ __forceinline__ NAME make_##NAME(T __x) {         \
    return {__x};                                                              \
  }
#define __KJIT_VECTOR2(NAME, T)                                                \
  struct __align__(2 * sizeof(T)) NAME {                                       \
    T x, y;                                                                    \
  };                                                                           \
  static __host__ __device__ __forceinline__ NAME make_##NAME(T __x, T __y) {  \
    return {__x, __y};                                                         \
  }
#define __KJIT_VECTOR3(NAME, T)                                                \
  struct NAME {                                                                \
    T x, y, z;                                                                 \
  };                                                                           \
  static __host__ __device__ __forceinline__ NAME make_##NAME(T __x, T __y,    \
                                                              T __z) {         \
    return {__x, __y, __z};                                                    \
  }
#define __KJIT_VECTOR4(NAME, T, ALIGNMENT)                                     \
  struct __align__(ALIGNMENT) NAME {                                           \
    T x, y, z, w;                                                              \
  };                                                                           \
  static __host__ __device__ __forceinline__ NAME make_##NAME(T __x, T __y,    \
                                                              T __z, T __w) {  \
    return {__x, __y, __z, __w};                                               \
  }

__KJIT_VECTOR1(char1, signed char);
__KJIT_VECTOR2(char2, signed char);
__KJIT_VECTOR3(char3, signed char);
__KJIT_VECTOR4(char4, signed char, 4);
__KJIT_VECTOR1(uchar1, unsigned char);
__KJIT_VECTOR2(uchar2, unsigned char);
__KJIT_VECTOR3(uchar3, unsigned char);
__KJIT_VECTOR4(uchar4, unsigned char, 4);
__KJIT_VECTOR1(short1, short);
__KJIT_VECTOR2(short2, short);
__KJIT_VECTOR3(short3, short);
__KJIT_VECTOR4(short4, short, 8);
__KJIT_VECTOR1(ushort1, unsigned short);
__KJIT_VECTOR2(ushort2, unsigned short);
__KJIT_VECTOR3(ushort3, unsigned short);
__KJIT_VECTOR4(ushort4, unsigned short, 8);
__KJIT_VECTOR1(int1, int);
__KJIT_VECTOR2(int2, int);
__KJIT_VECTOR3(int3, int);
__KJIT_VECTOR4(int4, int, 16);
__KJIT_VECTOR1(uint1, unsigned int);
__KJIT_VECTOR2(uint2, unsigned int);
__KJIT_VECTOR3(uint3, unsigned int);
__KJIT_VECTOR4(uint4, unsigned int, 16);
__KJIT_VECTOR1(long1, long);
__KJIT_VECTOR2(long2, long);
__KJIT_VECTOR3(long3, long);
__KJIT_VECTOR4(long4, long, 16);
__KJIT_VECTOR4(long4_16a, long, 16);
__KJIT_VECTOR4(long4_32a, long, 32);
__KJIT_VECTOR1(ulong1, unsigned long);
__KJIT_VECTOR2(ulong2, unsigned long);
__KJIT_VECTOR3(ulong3, unsigned long);
__KJIT_VECTOR4(ulong4, unsigned long, 16);
__KJIT_VECTOR4(ulong4_16a, unsigned long, 16);
__KJIT_VECTOR4(ulong4_32a, unsigned long, 32);
__KJIT_VECTOR1(longlong1, long long);
__KJIT_VECTOR2(longlong2, long long);
__KJIT_VECTOR3(longlong3, long long);
__KJIT_VECTOR4(longlong4, long long, 16);
__KJIT_VECTOR4(longlong4_16a, long long, 16);
__KJIT_VECTOR4(longlong4_32a, long long, 32);
__KJIT_VECTOR1(ulonglong1, unsigned long long);
__KJIT_VECTOR2(ulonglong2, unsigned long long);
__KJIT_VECTOR3(ulonglong3, unsigned long long);
__KJIT_VECTOR4(ulonglong4, unsigned long long, 16);
__KJIT_VECTOR4(ulonglong4_16a, unsigned long long, 16);
__KJIT_VECTOR4(ulonglong4_32a, unsigned long long, 32);
__KJIT_VECTOR1(float1, float);
__KJIT_VECTOR2(float2, float);
__KJIT_VECTOR3(float3, float);
__KJIT_VECTOR4(float4, float, 16);
__KJIT_VECTOR1(double1, double);
__KJIT_VECTOR2(double2, double);
__KJIT_VECTOR3(double3, double);
__KJIT_VECTOR4(double4, double, 16);
__KJIT_VECTOR4(double4_16a, double, 16);
__KJIT_VECTOR4(double4_32a, double, 32);

struct dim3 {
  unsigned int x, y, z;
  __host__ __device__ constexpr dim3(unsigned int __x = 1, unsigned int __y = 1,
                                     unsigned int __z = 1)
      : x(__x), y(__y), z(__z) {}
  __host__ __device__ constexpr dim3(uint3 __v)
      : x(__v.x), y(__v.y), z(__v.z) {}
  __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
};

#endif // __KJIT_CUDA_VECTORS_H
