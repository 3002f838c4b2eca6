//===- dtype.hpp - C++ types described at compile time ----------*- C++ -*-===//
#ifndef KJIT_CPP_DTYPE_HPP
#define KJIT_CPP_DTYPE_HPP

#include "kjit/c/dtype.h"

#include <array>
#include <complex>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace kjit {

/// Describes \p T for kjit to check against a kernel's own types.
template <class T> constexpr kjit_dtype dtypeOf();

namespace detail {

template <class T, class... Ts>
constexpr bool isOneOf = (std::is_same_v<T, Ts> || ...);

template <class T, class = void> constexpr size_t sizeOrZero = 0;
template <class T>
inline constexpr size_t sizeOrZero<
    T, std::enable_if_t<std::is_object_v<T>, decltype(void(sizeof(T)))>> =
    sizeof(T);

// Only a vector can be subscripted without being a class, array or pointer.
template <class T, class = void> constexpr bool isVector = false;
template <class T>
inline constexpr bool isVector<T, decltype(void(std::declval<T &>()[0]))> =
    !std::is_class_v<T> && !std::is_union_v<T> && !std::is_array_v<T> &&
    !std::is_pointer_v<T>;

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;
__extension__ using ComplexFloat = _Complex float;
__extension__ using ComplexDouble = _Complex double;
__extension__ using ComplexLongDouble = _Complex long double;

/// The kind of a type without parts, or opaque for any other.
template <class T> constexpr kjit_type_kind scalarKind() {
  if (std::is_void_v<T>)
    return KJIT_TYPE_VOID;
  if (std::is_same_v<T, bool>)
    return KJIT_TYPE_BOOL;
  if (std::is_same_v<T, char>)
    return KJIT_TYPE_CHAR;
  if (std::is_integral_v<T> || isOneOf<T, Int128, UInt128>)
    return std::is_signed_v<T> || std::is_same_v<T, Int128> ? KJIT_TYPE_INT
                                                            : KJIT_TYPE_UINT;
  if constexpr (std::is_enum_v<T>)
    return scalarKind<std::underlying_type_t<T>>();
  if (std::is_pointer_v<T>)
    return KJIT_TYPE_POINTER;
  if (std::is_same_v<T, long double> && __LDBL_MANT_DIG__ == 64)
    return KJIT_TYPE_LONG_DOUBLE;
#ifdef __FLT16_MANT_DIG__
  if (std::is_same_v<T, _Float16>)
    return KJIT_TYPE_FLOAT;
#endif
#ifdef __BFLT16_MANT_DIG__
  if (std::is_same_v<T, __bf16>)
    return KJIT_TYPE_BFLOAT;
#endif
#ifdef __SIZEOF_FLOAT128__
  if (std::is_same_v<T, __float128>)
    return KJIT_TYPE_FLOAT;
#endif
  if (std::is_floating_point_v<T>)
    return KJIT_TYPE_FLOAT;
  // std::complex<long double> is returned unlike C's, so it stays a struct.
  if (isOneOf<T, std::complex<float>, std::complex<double>, ComplexFloat,
              ComplexDouble, ComplexLongDouble>)
    return KJIT_TYPE_COMPLEX;
  return KJIT_TYPE_OPAQUE;
}

constexpr kjit_dtype makeDType(kjit_type_kind kind, size_t size,
                               const kjit_dtype *parts = nullptr,
                               size_t numParts = 0, unsigned flags = 0) {
  kjit_dtype type{};
  type.kind = static_cast<uint8_t>(kind);
  type.flags = static_cast<uint8_t>(flags);
  type.num_parts = static_cast<uint8_t>(numParts);
  type.size = size <= UINT32_MAX ? static_cast<uint32_t>(size) : 0;
  type.parts = parts;
  return type;
}

template <class T> constexpr kjit_dtype scalarDType() {
  return makeDType(scalarKind<T>(), sizeOrZero<T>, nullptr, 0,
                   std::is_enum_v<T> ? KJIT_DTYPE_ANY_SIGN : 0);
}

template <class... Ts>
inline constexpr std::array<kjit_dtype, sizeof...(Ts)> partsOf = {
    dtypeOf<Ts>()...};

template <class... Ts> constexpr kjit_dtype functionDType(unsigned flags) {
  static_assert(sizeof...(Ts) < 256, "kjit checks at most 254 parameters");
  return makeDType(KJIT_TYPE_FUNCTION, 0, partsOf<Ts...>.data(), sizeof...(Ts),
                   flags);
}
template <class R, class... Ps>
constexpr kjit_dtype dtypeOfCallee(R (*)(Ps...)) {
  return functionDType<R, Ps...>(0);
}
template <class R, class... Ps>
constexpr kjit_dtype dtypeOfCallee(R (*)(Ps..., ...)) {
  return functionDType<R, Ps...>(KJIT_DTYPE_VARIADIC);
}

// C++17 cannot list a struct's members, but it can initialise them. A Probe
// converts to any scalar and notes which; brace elision then walks it through
// nested structs and arrays. That catches a struct of the right size whose
// members differ from the kernel's.
struct Probe {
  kjit_dtype *seen;
  template <class T, std::enable_if_t<scalarKind<T>() != KJIT_TYPE_OPAQUE &&
                                          scalarKind<T>() != KJIT_TYPE_COMPLEX,
                                      int> = 0>
  constexpr operator T() const {
    *seen = scalarDType<T>();
    return T{};
  }
};

inline constexpr size_t maxProbes = 32;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
template <class T, size_t... I>
constexpr auto probe(std::index_sequence<I...>)
    -> decltype(void(T{(void(I), Probe{})...}),
                std::array<kjit_dtype, sizeof...(I)>{}) {
  std::array<kjit_dtype, sizeof...(I)> seen{};
  static_cast<void>(T{Probe{&seen[I]}...});
  return seen;
}
#pragma GCC diagnostic pop

template <class T, size_t N = 0, class = void> constexpr size_t probeCount = N;
template <class T, size_t N>
inline constexpr size_t
    probeCount<T, N,
               std::enable_if_t<(N < maxProbes),
                                decltype(void(probe<T>(
                                    std::make_index_sequence<N + 1>())))>> =
        probeCount<T, N + 1>;

template <class T>
inline constexpr auto scalarsOf =
    probe<T>(std::make_index_sequence<probeCount<T>>());

// OpenCL's cl_float4 and its kin are unions, aligned to their size, that have
// their lanes in an array `s`.
template <class T, class = void> constexpr size_t openCLLanes = 0;
template <class T>
inline constexpr size_t openCLLanes<
    T, std::enable_if_t<std::is_union_v<T> && sizeof(T::s) == alignof(T) &&
                        sizeof(T) == alignof(T) &&
                        std::rank_v<decltype(T::s)> == 1>> =
    std::extent_v<decltype(T::s)>;

template <class T, size_t> using Repeated = T;

template <class T, size_t... Lanes>
constexpr kjit_dtype openCLVectorDType(std::index_sequence<Lanes...>) {
  using Lane = std::remove_extent_t<decltype(T::s)>;
  return makeDType(KJIT_TYPE_UNION, sizeof(T),
                   partsOf<Repeated<Lane, Lanes>...>.data(), sizeof...(Lanes));
}

template <class T> constexpr kjit_dtype classDType() {
  if constexpr (!std::is_trivially_copy_constructible_v<T> ||
                !std::is_trivially_destructible_v<T>)
    return makeDType(KJIT_TYPE_OPAQUE, sizeof(T));
  else if constexpr (openCLLanes<T> >= 2 && openCLLanes<T> <= 16)
    return openCLVectorDType<T>(std::make_index_sequence<openCLLanes<T>>());
  else if constexpr (std::is_union_v<T>)
    return makeDType(KJIT_TYPE_UNION, sizeof(T));
  else if constexpr (std::is_aggregate_v<T> &&
                     std::is_trivially_default_constructible_v<T>)
    return makeDType(KJIT_TYPE_STRUCT, sizeof(T), scalarsOf<T>.data(),
                     scalarsOf<T>.size());
  else
    return makeDType(KJIT_TYPE_STRUCT, sizeof(T));
}

template <class T> constexpr kjit_dtype unqualifiedDType() {
  if constexpr (std::is_reference_v<T>)
    return dtypeOf<std::remove_reference_t<T> *>();
  else if constexpr (std::is_pointer_v<T>)
    return makeDType(KJIT_TYPE_POINTER, sizeof(void *),
                     partsOf<std::remove_pointer_t<T>>.data(), 1);
  else if constexpr (std::is_function_v<T>)
    return dtypeOfCallee(static_cast<T *>(nullptr));
  else if constexpr (scalarKind<T>() != KJIT_TYPE_OPAQUE || sizeOrZero<T> == 0)
    return scalarDType<T>();
  else if constexpr (std::is_class_v<T> || std::is_union_v<T>)
    return classDType<T>();
  else if constexpr (isVector<T>)
    return makeDType(
        KJIT_TYPE_VECTOR, sizeof(T),
        partsOf<std::decay_t<decltype(std::declval<T &>()[0])>>.data(), 1);
  else
    return makeDType(KJIT_TYPE_OPAQUE, sizeof(T));
}

} // namespace detail

/// An array type is described by its innermost element.
template <class T> constexpr kjit_dtype dtypeOf() {
  kjit_dtype type = detail::unqualifiedDType<
      std::remove_cv_t<std::remove_all_extents_t<T>>>();
  if (std::is_const_v<T>)
    type.flags |= KJIT_DTYPE_CONST;
  return type;
}

} // namespace kjit

#endif // KJIT_CPP_DTYPE_HPP
