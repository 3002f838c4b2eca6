//===- view.hpp - A shape and strides over the caller's memory --*- C++ -*-===//
#ifndef KJIT_CPP_VIEW_HPP
#define KJIT_CPP_VIEW_HPP

#include "kjit/c/argument.h"
#include "kjit/cpp/dtype.hpp"
#include "kjit/cpp/shape.hpp"

namespace kjit {

template <class T> class View;

namespace detail {

template <class T> constexpr bool isView = false;
template <class T> inline constexpr bool isView<View<T>> = true;

/// The elements of anything with `data()` and `size()` but a View, whose
/// elements need not be adjacent.
template <class C>
using ElementOf = std::enable_if_t<
    !isView<std::decay_t<C>>,
    std::remove_pointer_t<decltype(void(std::size(std::declval<C &>())),
                                   std::data(std::declval<C &>()))>>;

template <class From, class To>
using IfAddsConst = std::enable_if_t<isOneOf<To, From, const From>, int>;

} // namespace detail

/// Strided elements that it does not own. A `View<const T>` is read-only.
template <class T> class View : public detail::Sliceable<View<T>> {
  static_assert(!std::is_array_v<T>,
                "give the address of the first element, and the whole shape");

public:
  /// In C order. The reference leaves a C array to be checked as a container.
  template <class U, detail::IfAddsConst<U, T> = 0>
  View(U *const &data, const Shape &shape)
      : View(detail::Strided::packed(shape, elementSize()), data) {}

  /// \p data is the element whose indices are 0. \p strides are in elements.
  template <class U, detail::IfAddsConst<U, T> = 0>
  View(U *data, const Shape &shape, const Shape &strides)
      : View({shape, strides}, data) {
    if (strides.size() != shape.size())
      detail::refuse("the strides " + strides.str() + " are not one for each " +
                     "axis of the shape " + shape.str());
    for (size_t axis = 0; axis != shape.size(); ++axis)
      if (__builtin_mul_overflow(strides[axis], elementSize(),
                                 &layout_.strides[axis]) &&
          layout_.moves(axis))
        detail::refuse("the array is larger than any memory");
  }

  /// All of \p container, with rank 1.
  template <class C, detail::IfAddsConst<detail::ElementOf<C>, T> = 0>
  explicit View(C &&container)
      : View(std::data(container), std::size(container)) {}

  /// Throws unless \p shape has as many elements as \p container.
  template <class C, detail::IfAddsConst<detail::ElementOf<C>, T> = 0>
  View(C &&container, const Shape &shape) : View(std::data(container), shape) {
    detail::checkCount(shape, std::size(container));
  }

  template <class U, detail::IfAddsConst<U, T> = 0>
  View(const View<U> &other)
      : data_(other.data_), layout_(other.layout_), onDevice_(other.onDevice_) {
  }

  /// The same, marked as being in the memory of a GPU.
  View onDevice() const {
    View result = *this;
    result.onDevice_ = true;
    return result;
  }
  bool isOnDevice() const noexcept { return onDevice_; }

  /// The element whose indices are 0.
  T *data() const noexcept { return data_; }
  size_t rank() const noexcept { return layout_.shape.size(); }
  const Shape &shape() const noexcept { return layout_.shape; }
  size_t size() const { return static_cast<size_t>(detail::countOf(shape())); }

  /// An element on the host. The indices are checked.
  template <class... Is> T &operator()(Is... indices) const {
    const Shape at(indices...);
    if (onDevice_)
      detail::refuse("the elements are on a GPU");
    bool isInside = at.size() == rank();
    for (size_t axis = 0; isInside && axis != rank(); ++axis)
      isInside = at[axis] >= 0 && at[axis] < shape()[axis];
    if (!isInside)
      detail::refuse("the shape " + shape().str() + " has no element " +
                     at.str());
    T *element = data_;
    for (size_t axis = 0; axis != rank(); ++axis)
      element += at[axis] * (layout_.strides[axis] / elementSize());
    return *element;
  }

  /// It points into this view.
  kjit_arg asArg() const noexcept {
    constexpr kjit_dtype type = dtypeOf<T>();
    return kjit_arg_shaped(
        kjit_arg_of(onDevice_ ? KJIT_ARG_DEVICE_ARRAY : KJIT_ARG_HOST_ARRAY,
                    type, data_, 0),
        rank(), layout_.shape.data(), layout_.strides.data());
  }

private:
  template <class> friend class View;
  friend class detail::Sliceable<View>;

  View(detail::Strided layout, T *data)
      : data_(data), layout_(std::move(layout)) {}

  static constexpr int64_t elementSize() { return sizeof(T); }
  const detail::Strided &strided() const { return layout_; }
  View with(detail::Strided layout) const {
    T *first = data_ + std::exchange(layout.offset, 0) / elementSize();
    View result(std::move(layout), first);
    result.onDevice_ = onDevice_;
    return result;
  }

  T *data_;
  detail::Strided layout_;
  bool onDevice_ = false;
};

template <class T> View(T *const &, const Shape &) -> View<T>;
template <class T> View(T *, const Shape &, const Shape &) -> View<T>;
template <class C> View(C &&) -> View<detail::ElementOf<C>>;
template <class C> View(C &&, const Shape &) -> View<detail::ElementOf<C>>;

} // namespace kjit

#endif // KJIT_CPP_VIEW_HPP
