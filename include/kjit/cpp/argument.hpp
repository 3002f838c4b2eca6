//===- argument.hpp - C++ values as kernel arguments ------------*- C++ -*-===//
#ifndef KJIT_CPP_ARGUMENT_HPP
#define KJIT_CPP_ARGUMENT_HPP

#include "kjit/c/argument.h"
#include "kjit/cpp/dtype.hpp"

#include <iterator>
#include <memory>
#include <string>
#include <string_view>

namespace kjit {

/// Elements in the memory of a GPU, owned by the caller.
template <class T> struct DeviceSpan {
  DeviceSpan(T *first, size_t count) : data(first), size(count) {}
  T *data;
  size_t size;
};

namespace detail {

template <class T> constexpr bool isDeviceSpan = false;
template <class T> inline constexpr bool isDeviceSpan<DeviceSpan<T>> = true;

template <class T, class = void> constexpr bool isContiguous = false;
template <class T>
inline constexpr bool
    isContiguous<T, decltype(void(std::data(std::declval<T &>())),
                             void(std::size(std::declval<T &>())))> = true;

template <class T>
kjit_arg addressArg(kjit_arg_kind kind, T *address, size_t count) {
  constexpr kjit_dtype type = dtypeOf<T>();
  if constexpr (std::is_array_v<T>)
    count *= sizeof(T) / type.size;
  return kjit_arg_of(
      kind, type,
      const_cast<void *>(reinterpret_cast<const volatile void *>(address)),
      count);
}

} // namespace detail

/// Describes \p value as an argument, which may refer to it.
///
/// Anything with `data()` and `size()` is a host array. Pointers pass as they
/// are. Numbers, enums, vectors and plain structs pass by value.
template <class T> kjit_arg toArg(T &&value) {
  using Plain = std::remove_cv_t<std::remove_reference_t<T>>;
  if constexpr (std::is_same_v<Plain, kjit_arg>) {
    return value;
  } else if constexpr (std::is_null_pointer_v<Plain>) {
    return kjit_arg_null();
  } else if constexpr (std::is_function_v<Plain>) {
    return detail::addressArg(KJIT_ARG_POINTER, &value, 0);
  } else if constexpr (std::is_pointer_v<Plain>) {
    return detail::addressArg(KJIT_ARG_POINTER, value, 0);
  } else if constexpr (detail::isDeviceSpan<Plain>) {
    return detail::addressArg(KJIT_ARG_DEVICE_ARRAY, value.data, value.size);
  } else if constexpr (detail::isContiguous<std::remove_reference_t<T>>) {
    static_assert(!std::is_same_v<Plain, std::string_view>,
                  "a string_view has no terminator: pass a std::string");
    constexpr size_t terminator = std::is_same_v<Plain, std::string> ? 1 : 0;
    return detail::addressArg(KJIT_ARG_HOST_ARRAY, std::data(value),
                              std::size(value) + terminator);
  } else {
    constexpr kjit_dtype type = dtypeOf<Plain>();
    static_assert(type.kind != KJIT_TYPE_OPAQUE,
                  "kjit cannot copy this type as bytes: pass its address");
    if constexpr (sizeof(Plain) <= sizeof(uint64_t)) {
      const Plain copy = value;
      return kjit_arg_small(type, std::addressof(copy));
    } else {
      return kjit_arg_value(type, std::addressof(value));
    }
  }
}

} // namespace kjit

#endif // KJIT_CPP_ARGUMENT_HPP
