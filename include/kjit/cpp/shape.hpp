//===- shape.hpp - Shapes, strides, and slices of them ----------*- C++ -*-===//
#ifndef KJIT_CPP_SHAPE_HPP
#define KJIT_CPP_SHAPE_HPP

#include "kjit/cpp/error.hpp"

#include <algorithm>
#include <iterator>
#include <type_traits>

namespace kjit {

/// A shape, strides, or a list of axes: `{2, n}`, a single integer, or a range
/// of integers. Up to 8 are held without allocating.
class Shape {
public:
  Shape() = default;
  // Not an initializer_list, for which a size_t would be a narrowing error.
  template <class... Is,
            std::enable_if_t<(std::is_integral_v<Is> && ...), int> = 0>
  Shape(Is... values) {
    (push_back(static_cast<int64_t>(values)), ...);
  }
  template <
      class Range,
      std::enable_if_t<std::is_integral_v<std::decay_t<
                           decltype(*std::begin(std::declval<Range &>()))>>,
                       int> = 0>
  Shape(const Range &values) {
    for (auto value : values)
      push_back(static_cast<int64_t>(value));
  }

  void push_back(int64_t value) {
    if (few_ < inlineSize) {
      inline_[few_++] = value;
      return;
    }
    if (many_.empty())
      many_.assign(inline_, inline_ + inlineSize);
    many_.push_back(value);
  }

  size_t size() const noexcept { return many_.empty() ? few_ : many_.size(); }
  const int64_t *data() const noexcept {
    return many_.empty() ? inline_ : many_.data();
  }
  const int64_t *begin() const noexcept { return data(); }
  const int64_t *end() const noexcept { return data() + size(); }
  int64_t operator[](size_t i) const { return data()[i]; }
  int64_t &operator[](size_t i) {
    return many_.empty() ? inline_[i] : many_[i];
  }

  friend bool operator==(const Shape &a, const Shape &b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }
  friend bool operator!=(const Shape &a, const Shape &b) { return !(a == b); }

  /// "(2, 3)"
  std::string str() const {
    std::string text;
    for (int64_t value : *this)
      text += (text.empty() ? "" : ", ") + std::to_string(value);
    return "(" + text + ")";
  }

private:
  static constexpr size_t inlineSize = 8;
  size_t few_ = 0;
  int64_t inline_[inlineSize] = {};
  std::vector<int64_t> many_;
};

namespace detail {

[[noreturn]] inline void refuse(const std::string &reason) {
  throw Error(KJIT_ERROR_ARGUMENT, reason);
}

inline int64_t checkedProduct(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product))
    refuse("the array is larger than any memory");
  return product;
}

inline int64_t countOf(const Shape &shape) {
  bool empty = false;
  for (int64_t extent : shape) {
    if (extent < 0)
      refuse("the shape " + shape.str() + " has a negative extent");
    empty |= extent == 0;
  }
  int64_t count = !empty;
  for (int64_t extent : shape)
    count = checkedProduct(count, extent);
  return count;
}

inline void checkCount(const Shape &shape, size_t count) {
  if (static_cast<size_t>(countOf(shape)) != count)
    refuse("the shape " + shape.str() + " has " +
           std::to_string(countOf(shape)) + " elements, not " +
           std::to_string(count));
}

/// What View and Array compute their views with. All is in bytes.
struct Strided {
  static Strided packed(const Shape &shape, int64_t elementSize) {
    Strided result{shape, shape};
    int64_t stride = countOf(shape) ? elementSize : 0;
    for (size_t axis = shape.size(); axis--;) {
      result.strides[axis] = stride;
      stride = checkedProduct(stride, shape[axis]);
    }
    return result;
  }

  /// Whether any element's address depends on the stride of \p axis.
  bool moves(size_t axis) const { return shape[axis] > 1 && countOf(shape); }

  bool isContiguous(int64_t elementSize) const {
    const Strided wanted = packed(shape, elementSize);
    for (size_t axis = 0; axis != shape.size(); ++axis)
      if (strides[axis] != wanted.strides[axis] && moves(axis))
        return false;
    return true;
  }

  Shape stridesIn(int64_t elementSize) const {
    Shape result = strides;
    for (size_t axis = 0; axis != shape.size(); ++axis) {
      if (strides[axis] % elementSize && moves(axis))
        refuse("the strides of " + strides.str() +
               " bytes are not whole elements");
      result[axis] /= elementSize;
    }
    return result;
  }

  int64_t extent(size_t axis) const {
    if (axis >= shape.size())
      refuse("the shape " + shape.str() + " has no axis " +
             std::to_string(axis));
    return shape[axis];
  }

  Strided slice(size_t axis, int64_t start, int64_t stop, int64_t step) const {
    const int64_t n = extent(axis);
    if (!(step > 0 ? 0 <= start && start <= stop && stop <= n
                   : step && -1 <= stop && stop <= start && start < n))
      refuse("axis " + std::to_string(axis) + " of the shape " + shape.str() +
             " has no slice from " + std::to_string(start) + " to " +
             std::to_string(stop) + " by " + std::to_string(step));
    Strided result = *this;
    result.shape[axis] =
        start == stop ? 0 : (stop - start - (step > 0 ? 1 : -1)) / step + 1;
    if (countOf(result.shape))
      result.offset = checkedProduct(start, strides[axis]);
    if (result.moves(axis))
      result.strides[axis] = checkedProduct(step, strides[axis]);
    return result;
  }

  Strided reversed(size_t axis) const {
    return slice(axis, extent(axis) - 1, -1, -1);
  }

  Strided index(size_t axis, int64_t i) const {
    if (const int64_t n = extent(axis); i < 0 || i >= n)
      refuse("axis " + std::to_string(axis) + " of the shape " + shape.str() +
             " has no index " + std::to_string(i));
    Strided result{{}, {}, slice(axis, i, i + 1, 1).offset};
    for (size_t other = 0; other != shape.size(); ++other)
      if (other != axis)
        result.append(*this, other);
    return result;
  }

  Strided transpose() const {
    Strided result;
    for (size_t axis = shape.size(); axis--;)
      result.append(*this, axis);
    return result;
  }

  Strided transpose(const Shape &axes) const {
    bool isOrder = axes.size() == shape.size();
    for (size_t axis = 0; axis != shape.size(); ++axis)
      isOrder &= std::count(axes.begin(), axes.end(), int64_t(axis)) == 1;
    if (!isOrder)
      refuse(axes.str() + " is no order of the axes of the shape " +
             shape.str());
    Strided result;
    for (int64_t axis : axes)
      result.append(*this, static_cast<size_t>(axis));
    return result;
  }

  Strided reshape(const Shape &wanted, int64_t elementSize) const {
    checkCount(wanted, static_cast<size_t>(countOf(shape)));
    if (!isContiguous(elementSize))
      refuse("only a contiguous array can be reshaped, and the shape " +
             shape.str() + " has strides of " + strides.str() + " bytes");
    return packed(wanted, elementSize);
  }

  void append(const Strided &from, size_t axis) {
    shape.push_back(from.shape[axis]);
    strides.push_back(from.strides[axis]);
  }

  Shape shape, strides;
  /// From element 0 of what this was cut from.
  int64_t offset = 0;
};

/// The views that View and Array both offer. Each shares the memory, and throws
/// for an axis or index that is not there: none is clamped, or counted from the
/// end. \p Self has `strided()`, `elementSize()` and `with(Strided)`.
template <class Self> class Sliceable {
public:
  /// Every \p step th index from \p start, short of \p stop. With a negative
  /// step, a \p stop of -1 takes in index 0.
  Self slice(size_t axis, int64_t start, int64_t stop, int64_t step = 1) const {
    return self().with(self().strided().slice(axis, start, stop, step));
  }
  /// Drops \p axis, which is fixed at \p i.
  Self index(size_t axis, int64_t i) const {
    return self().with(self().strided().index(axis, i));
  }
  Self reversed(size_t axis = 0) const {
    return self().with(self().strided().reversed(axis));
  }
  /// Reverses the order of the axes.
  Self transpose() const { return self().with(self().strided().transpose()); }
  /// Axis `i` of the result is `axes[i]`.
  Self transpose(const Shape &axes) const {
    return self().with(self().strided().transpose(axes));
  }
  /// Throws unless it is contiguous.
  Self reshape(const Shape &shape) const {
    return self().with(self().strided().reshape(shape, self().elementSize()));
  }

  /// In C order, with no gaps.
  bool isContiguous() const {
    return self().strided().isContiguous(self().elementSize());
  }
  /// In elements.
  Shape strides() const {
    return self().strided().stridesIn(self().elementSize());
  }

private:
  Sliceable() = default;
  friend Self;

  const Self &self() const { return static_cast<const Self &>(*this); }
};

} // namespace detail
} // namespace kjit

#endif // KJIT_CPP_SHAPE_HPP
