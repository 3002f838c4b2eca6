//===- result.hpp - What a call gives back ----------------------*- C++ -*-===//
#ifndef KJIT_CPP_RESULT_HPP
#define KJIT_CPP_RESULT_HPP

#include "kjit/c/kernel.h"
#include "kjit/cpp/launch.hpp"

#include <cstring>
#include <new>

namespace kjit {

namespace detail {

using KernelHandle =
    Handle<kjit_kernel, kjit_kernel_retain, kjit_kernel_release>;

/// Returns the T that \p fill writes. T needs no default constructor.
template <class T, class Fill> T receive(Fill fill) {
  static constexpr kjit_dtype type = dtypeOf<T>();
  alignas(T) unsigned char bytes[sizeof(T)];
  checkCall(fill(&type, bytes));
  return *std::launder(reinterpret_cast<T *>(bytes));
}

} // namespace detail

/// What a kernel returned: `double s = dot(n, x, y);`.
class Value {
public:
  /// Converts it as kjit_convert() does, or throws.
  template <class T> T as() const {
    return detail::receive<T>([&](const kjit_dtype *type, void *out) {
      return kjit_convert(type, out, &type_, data(), 1);
    });
  }

  template <class T,
            std::enable_if_t<dtypeOf<T>().kind != KJIT_TYPE_OPAQUE, int> = 0>
  operator T() const {
    return as<T>();
  }

  const kjit_dtype &dtype() const { return type_; }
  const void *data() const { return large_.empty() ? small_ : large_.data(); }

private:
  friend class Kernel;
  friend class Result;

  explicit Value(kjit_kernel *kernel)
      : type_(*kjit_type_dtype(kjit_kernel_return_type(kernel))) {
    if (type_.num_parts != 0)
      ownerOfParts_ = detail::share<detail::KernelHandle>(kernel);
    if (type_.size > sizeof small_)
      large_.resize(type_.size);
  }
  void *bytes() { return large_.empty() ? small_ : large_.data(); }

  kjit_dtype type_;
  detail::KernelHandle ownerOfParts_;
  std::vector<unsigned char> large_;
  alignas(16) unsigned char small_[32];
};

struct Output {
  std::string name;
  Array array;
};

/// What Kernel::run() gives. See kjit_result.
class Result : public detail::Handle<kjit_result, kjit_result_retain,
                                     kjit_result_release> {
public:
  const Value &value() const { return value_; }
  Event event() const {
    return detail::share<Event>(kjit_result_event(handle()));
  }

  /// The arrays that the kernel may have written, in the parameters' order.
  std::vector<Output> outputs() const {
    std::vector<Output> all;
    while (kjit_array *array = kjit_result_output(handle(), all.size()))
      all.push_back({kjit_result_output_name(handle(), all.size()),
                     detail::share<Array>(array)});
    return all;
  }

  Array operator[](const std::string &name) const {
    kjit_array *found = nullptr;
    check(kjit_result_find_output(handle(), name.c_str(), &found));
    return detail::share<Array>(found);
  }

private:
  friend class Kernel;

  Result(kjit_result *owned, kjit_kernel *kernel)
      : Handle(owned), value_(kernel) {
    if (value_.dtype().size != 0)
      std::memcpy(value_.bytes(), kjit_result_value(owned),
                  value_.dtype().size);
  }

  Value value_;
};

/// What Kernel::explain() gives. See kjit_plan.
class Plan
    : public detail::Handle<kjit_plan, kjit_plan_retain, kjit_plan_release> {
public:
  using Handle::Handle;

  std::string text() const { return kjit_plan_text(handle()); }

  /// An integer of the contract, or an array without its address. It points
  /// into the plan.
  kjit_arg find(const std::string &name) const {
    kjit_arg found{};
    check(kjit_plan_find(handle(), name.c_str(), &found));
    return found;
  }

  int64_t integer(const std::string &name) const {
    const kjit_arg found = find(name);
    if (found.kind != KJIT_ARG_VALUE)
      throw Error(KJIT_ERROR_USAGE, "'" + name + "' is not an integer");
    return found.value.i64;
  }

  /// See kjit_plan_geometry().
  kjit_launch geometry() const {
    kjit_launch chosen{};
    chosen.struct_size = sizeof chosen;
    check(kjit_plan_geometry(handle(), &chosen));
    return chosen;
  }
};

} // namespace kjit

#endif // KJIT_CPP_RESULT_HPP
