//===- argument.hpp - C++ values as kernel arguments ------------*- C++ -*-===//
#ifndef KJIT_CPP_ARGUMENT_HPP
#define KJIT_CPP_ARGUMENT_HPP

#include "kjit/c/argument.h"
#include "kjit/cpp/dtype.hpp"
#include "kjit/cpp/loan.hpp"

#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kjit {

/// Elements in the memory of a GPU, owned by the caller.
template <class T> struct DeviceSpan {
  DeviceSpan(T *first, size_t count) : data(first), size(count) {}
  T *data;
  size_t size;
};

/// An argument by name. It refers to its value, so pass it at once.
template <class T> struct Named {
  const char *name;
  T &&value;
};

/// \p name is a parameter, or a part of one such as "m.v".
template <class T> Named<T> arg(const char *name, T &&value) {
  return {name, std::forward<T>(value)};
}

/// Holds the place of an argument that kjit is to infer or allocate.
inline constexpr struct Omitted {
} omitted;

/// OpenCL local memory of \p count elements, or bytes for `local void *`.
inline kjit_arg local(size_t count) { return kjit_arg_local(count); }

namespace detail {

struct Name {
  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  template <class T> Named<T> operator=(T &&value) const {
    return arg(text, std::forward<T>(value));
  }
  const char *text;
};

template <class T> constexpr bool isNamed = false;
template <class T> inline constexpr bool isNamed<Named<T>> = true;

template <class T> constexpr bool isReferenceWrapper = false;
template <class T>
inline constexpr bool isReferenceWrapper<std::reference_wrapper<T>> = true;

/// Whether a \p T, or what it names or refers to, has a Lender.
template <class T> constexpr bool needsLoan() {
  using Plain = std::remove_cv_t<std::remove_reference_t<T>>;
  if constexpr (isNamed<Plain>)
    return needsLoan<decltype(Plain::value)>();
  else if constexpr (isReferenceWrapper<Plain>)
    return needsLoan<typename Plain::type>();
  else
    return hasLender<T>;
}

template <class T, class = void> constexpr bool hasAsArg = false;
template <class T>
inline constexpr bool hasAsArg<T, decltype(void(std::declval<T &>().asArg()))> =
    true;

template <class T> constexpr bool isDeviceSpan = false;
template <class T> inline constexpr bool isDeviceSpan<DeviceSpan<T>> = true;

template <class T, class = void> constexpr bool isContiguous = false;
template <class T>
inline constexpr bool
    isContiguous<T, decltype(void(std::data(std::declval<T &>())),
                             void(std::size(std::declval<T &>())))> = true;

template <class T, size_t... Axes>
const int64_t *extentsOf(std::index_sequence<Axes...>) {
  static constexpr int64_t extents[] = {std::extent_v<T, Axes>...};
  return extents;
}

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

inline namespace literals {

/// `"x"_a = x` is `arg("x", x)`.
constexpr detail::Name operator""_a(const char *text, size_t) { return {text}; }

} // namespace literals

/// Describes \p value as an argument, which may refer to it.
///
/// A type with an `asArg()` describes itself, as View and Array do. Anything
/// else with `data()` and `size()` is a host array without a shape. Pointers
/// pass as they are. Numbers, enums, vectors and plain structs pass by value.
template <class T> kjit_arg toArg(T &&value) {
  using Plain = std::remove_cv_t<std::remove_reference_t<T>>;
  static_assert(!detail::needsLoan<T>(),
                "its kjit_arg points to a kjit::Loan: keep one, and pass that");
  if constexpr (std::is_same_v<Plain, kjit_arg>) {
    return value;
  } else if constexpr (detail::isNamed<Plain>) {
    return kjit_arg_named(value.name, toArg(value.value));
  } else if constexpr (detail::hasAsArg<Plain>) {
    return value.asArg();
  } else if constexpr (detail::isReferenceWrapper<Plain>) {
    return toArg(value.get());
  } else if constexpr (std::is_same_v<Plain, Omitted>) {
    return kjit_arg_omitted();
  } else if constexpr (std::is_null_pointer_v<Plain>) {
    return kjit_arg_null();
  } else if constexpr (std::is_function_v<Plain>) {
    return detail::addressArg(KJIT_ARG_POINTER, &value, 0);
  } else if constexpr (std::is_pointer_v<Plain>) {
    return detail::addressArg(KJIT_ARG_POINTER, value, 0);
  } else if constexpr (detail::isDeviceSpan<Plain>) {
    return detail::addressArg(KJIT_ARG_DEVICE_ARRAY, value.data, value.size);
  } else if constexpr (std::rank_v<Plain> > 1) {
    return kjit_arg_shaped(
        detail::addressArg(KJIT_ARG_HOST_ARRAY, std::data(value), 0),
        std::rank_v<Plain>,
        detail::extentsOf<Plain>(
            std::make_index_sequence<std::rank_v<Plain>>()),
        nullptr);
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

/// The same for any argument of a call. If it has a Lender, the result refers
/// to \p room.
template <class T> kjit_arg toArg(T &&value, [[maybe_unused]] Loan &room) {
  using Plain = std::remove_cv_t<std::remove_reference_t<T>>;
  if constexpr (!detail::needsLoan<T>())
    return toArg(value);
  else if constexpr (detail::isNamed<Plain>)
    return kjit_arg_named(value.name, toArg(value.value, room));
  else if constexpr (detail::isReferenceWrapper<Plain>)
    return toArg(value.get(), room);
  else
    return (room = Loan(value)).asArg();
}

namespace detail {

/// The arguments of one call, with the Loans that they point to.
template <class... Args> class ArgList {
public:
  explicit ArgList(Args &...args) : list_{describe(args)...} {}
  ArgList(const ArgList &) = delete;
  ArgList &operator=(const ArgList &) = delete;

  const kjit_arg *data() const { return list_.data(); }
  size_t size() const { return list_.size(); }

private:
  template <class T> kjit_arg describe(T &value) {
    if constexpr (needsLoan<T>())
      return toArg(value, loans_[numLoans_++]);
    else
      return toArg(value);
  }

  std::array<Loan, (size_t{needsLoan<Args>()} + ... + 0)> loans_;
  size_t numLoans_ = 0;
  std::array<kjit_arg, sizeof...(Args)> list_;
};

} // namespace detail

/// The rows of a `T **`. It refers to the elements of containers and views, and
/// to objects that have a Lender.
class List {
public:
  /// `List::of(first, second, nullptr)`
  template <class... Rows> static List of(Rows &&...rows) {
    static_assert(
        ((std::is_lvalue_reference_v<Rows> || detail::hasAsArg<Rows> ||
          !detail::isContiguous<std::remove_reference_t<Rows>>) &&
         ...),
        "a List does not own a container: use Array::adopt");
    static_assert(((std::is_lvalue_reference_v<Rows> ||
                    std::is_pointer_v<Rows> || !detail::hasLender<Rows>) &&
                   ...),
                  "a List does not own an object that has a Lender");
    List list;
    (list.add(rows), ...);
    return list;
  }

  /// One row for each item of \p rows, such as a vector of vectors.
  template <class Range> static List from(Range &rows) {
    List list;
    for (auto &row : rows)
      list.add(row);
    return list;
  }

  template <class Row> void add(Row &row) {
    using Plain = std::remove_cv_t<Row>;
    if constexpr (detail::needsLoan<Row>()) {
      auto loan = std::make_shared<Loan>();
      rows_.push_back(toArg(row, *loan));
      kept_.push_back(std::move(loan));
    } else if constexpr (detail::hasAsArg<Plain>) {
      auto copy = std::make_shared<Plain>(row);
      rows_.push_back(copy->asArg());
      kept_.push_back(std::move(copy));
    } else {
      rows_.push_back(toArg(row));
    }
  }

  kjit_arg asArg() const { return kjit_arg_list(rows_.data(), rows_.size()); }

private:
  std::vector<kjit_arg> rows_;
  std::vector<std::shared_ptr<const void>> kept_;
};

} // namespace kjit

#endif // KJIT_CPP_ARGUMENT_HPP
