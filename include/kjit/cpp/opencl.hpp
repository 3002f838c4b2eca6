//===- opencl.hpp - The caller's OpenCL objects -----------------*- C++ -*-===//
/// \file
/// Handles are `void *` here, so that kjit needs no OpenCL header.
/// Queue::wrap() and Event::wrap() take a `cl_command_queue` and a `cl_event`.
#ifndef KJIT_CPP_OPENCL_HPP
#define KJIT_CPP_OPENCL_HPP

#include "kjit/c/opencl.h"
#include "kjit/cpp/array.hpp"

namespace kjit {

namespace detail {

/// \p like has a null address, and \p offset is in elements.
template <class T>
Array wrapBuffer(const Device &device, void *memory, const View<T> &like,
                 size_t offset) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(offset, sizeof(T), &bytes))
    refuse("the offset " + std::to_string(offset) + " is past any buffer");
  const kjit_arg elements = like.asArg();
  kjit_array *wrapped = nullptr;
  check(kjit_opencl_wrap_buffer(device.handle(), memory, bytes, &elements,
                                &wrapped));
  Array result(wrapped);
  return like.rank() ? result : result.reshape({});
}

} // namespace detail

namespace opencl {

/// The caller's `cl_context` and `cl_command_queue`, which it retains. One of
/// them may be null; see kjit_opencl_wrap_device().
inline Device device(void *context, void *queue = nullptr) {
  kjit_device *wrapped = nullptr;
  check(kjit_opencl_wrap_device(context, queue, &wrapped));
  return Device(wrapped);
}

/// Shares the caller's `cl_mem`, which it retains, in C order from \p offset
/// elements into it. \p shape may be a count. A const \p T is read-only.
template <class T>
Array array(const Device &device, void *memory, const Shape &shape,
            size_t offset = 0) {
  return detail::wrapBuffer(device, memory,
                            View<T>(static_cast<T *>(nullptr), shape), offset);
}

/// The same with \p strides in elements, as for a matrix with padded rows.
template <class T>
Array array(const Device &device, void *memory, const Shape &shape,
            const Shape &strides, size_t offset) {
  return detail::wrapBuffer(device, memory,
                            View<T>(static_cast<T *>(nullptr), shape, strides),
                            offset);
}

/// Where an array is. See kjit_opencl_buffer().
struct Buffer {
  void *memory; ///< A `cl_mem`, valid while the array is held.
  size_t byteOffset;
};

inline Buffer buffer(const Array &array) {
  Buffer found{};
  check(kjit_opencl_buffer(array.handle(), &found.memory, &found.byteOffset));
  return found;
}

/// The caller's `cl_mem` for an image parameter. It is not retained.
inline kjit_arg image(void *memory) { return kjit_arg_image(memory); }

/// The caller's `cl_sampler`. It is not retained.
inline kjit_arg sampler(void *native) { return kjit_arg_sampler(native); }

} // namespace opencl
} // namespace kjit

#endif // KJIT_CPP_OPENCL_HPP
