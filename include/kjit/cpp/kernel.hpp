//===- kernel.hpp - Calling a kernel ----------------------------*- C++ -*-===//
#ifndef KJIT_CPP_KERNEL_HPP
#define KJIT_CPP_KERNEL_HPP

#include "kjit/c/call.h"
#include "kjit/cpp/argument.hpp"
#include "kjit/cpp/error.hpp"
#include "kjit/cpp/handle.hpp"
#include "kjit/cpp/type.hpp"

#include <new>

namespace kjit {

/// Extents in x, y and z: `256`, `{16, 16}`, or `{}` for not given.
struct Dims : kjit_dims {
  Dims() : kjit_dims{} {}
  template <
      class... Ints,
      std::enable_if_t<
          sizeof...(Ints) <= 3 && (std::is_integral_v<Ints> && ...), int> = 0>
  Dims(Ints... extents)
      : kjit_dims{sizeof...(Ints), {static_cast<int64_t>(extents)...}} {}
};

/// How a GPU kernel is launched: `Launch().size(n).block(256)`.
class Launch {
public:
  Launch() { launch_.struct_size = sizeof launch_; }

  Launch &grid(Dims blocks) { return set(launch_.grid, blocks); }
  Launch &size(Dims threads) { return set(launch_.size, threads); }
  Launch &block(Dims threads) { return set(launch_.block, threads); }
  Launch &shared(size_t bytes) { return set(launch_.shared, bytes); }
  /// See KJIT_LAUNCH_WAIT.
  Launch &wait() {
    return set(launch_.flags, launch_.flags | KJIT_LAUNCH_WAIT);
  }
  /// See KJIT_LAUNCH_GUARD.
  Launch &guard() {
    return set(launch_.flags, launch_.flags | KJIT_LAUNCH_GUARD);
  }

  const kjit_launch *handle() const { return &launch_; }

private:
  template <class T, class U> Launch &set(T &field, const U &value) {
    field = value;
    return *this;
  }

  kjit_launch launch_{};
};

class Result;

namespace detail {

/// Returns the T that \p fill writes. T needs no default constructor.
template <class T, class Fill> T receive(Fill fill) {
  static constexpr kjit_dtype type = dtypeOf<T>();
  alignas(T) unsigned char bytes[sizeof(T)];
  check(fill(&type, bytes));
  return *std::launder(reinterpret_cast<T *>(bytes));
}

/// The widest vector that this translation unit passes in a register.
inline constexpr size_t widestVector =
#if defined(__AVX512F__)
    64;
#elif defined(__AVX__)
    32;
#else
    16;
#endif

template <class F> constexpr bool vectorsFitRegisters() {
  constexpr kjit_dtype type = dtypeOf<F>();
  for (size_t i = 0; i != type.num_parts; ++i)
    if (type.parts[i].kind == KJIT_TYPE_VECTOR &&
        type.parts[i].size > widestVector)
      return false;
  return true;
}

} // namespace detail

/// A function of a module, which it keeps alive.
class Kernel : public detail::Handle<kjit_kernel, kjit_kernel_retain,
                                     kjit_kernel_release> {
public:
  using Handle::Handle;

  std::string_view name() const { return kjit_kernel_name(handle()); }
  std::string_view signature() const { return kjit_kernel_signature(handle()); }
  Type returnType() const { return Type(kjit_kernel_return_type(handle())); }

  std::vector<Param> params() const {
    std::vector<Param> result;
    while (const kjit_param *p = kjit_kernel_param(handle(), result.size()))
      result.emplace_back(p);
    return result;
  }

  /// Checks the arguments, as toArg() describes them, and runs the kernel.
  template <class... Args> Result operator()(Args &&...args) const;

  /// The same for a caller who knows that the kernel returns an \p R. With
  /// `void`, any return value is dropped.
  template <class R = void, class... Args> R call(Args &&...args) const {
    const std::array<kjit_arg, sizeof...(Args)> list = {toArg(args)...};
    auto run = [&](const kjit_dtype *type, void *result) {
      return kjit_kernel_call(handle(), list.data(), list.size(), nullptr, type,
                              result);
    };
    if constexpr (std::is_void_v<R>)
      check(run(nullptr, nullptr));
    else
      return detail::receive<R>(run);
  }

  /// Checks the arguments and runs a GPU kernel.
  template <class... Args>
  void launch(const Launch &how, Args &&...args) const {
    const std::array<kjit_arg, sizeof...(Args)> list = {toArg(args)...};
    check(kjit_kernel_call(handle(), list.data(), list.size(), how.handle(),
                           nullptr, nullptr));
  }

  /// Calls with arguments that are only known at run time.
  Result apply(const kjit_arg *args, size_t count,
               const Launch *how = nullptr) const;

  /// Checks that a CPU kernel is an \p F, and returns it as a plain pointer,
  /// which is valid while the kernel or its module is held.
  template <class F> F *as() const {
    static_assert(std::is_function_v<F>, "as<>() takes a function type");
    static_assert(detail::vectorsFitRegisters<F>(),
                  "a vector this wide needs -mavx or -mavx512f to pass by "
                  "value; a checked call does not");
    static constexpr kjit_dtype type = dtypeOf<F>();
    void *address = nullptr;
    check(kjit_kernel_address(handle(), &type, &address));
    return reinterpret_cast<F *>(address);
  }

  /// A CPU kernel's address, unchecked.
  void *address() const {
    void *result = nullptr;
    check(kjit_kernel_address(handle(), nullptr, &result));
    return result;
  }
};

/// What a kernel returned: `double s = dot(n, x, y);`.
class Result {
public:
  /// Converts the value as kjit_convert() does, or throws.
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

  explicit Result(const Kernel &kernel) : type_(kernel.returnType().dtype()) {
    if (type_.num_parts != 0)
      ownerOfParts_ = kernel;
    if (type_.size > sizeof small_)
      large_.resize(type_.size);
  }

  kjit_dtype type_;
  Kernel ownerOfParts_;
  std::vector<unsigned char> large_;
  alignas(16) unsigned char small_[32];
};

inline Result Kernel::apply(const kjit_arg *args, size_t count,
                            const Launch *how) const {
  Result result(*this);
  check(kjit_kernel_call(handle(), args, count, how ? how->handle() : nullptr,
                         &result.type_, const_cast<void *>(result.data())));
  return result;
}

template <class... Args> Result Kernel::operator()(Args &&...args) const {
  const std::array<kjit_arg, sizeof...(Args)> list = {toArg(args)...};
  return apply(list.data(), list.size());
}

} // namespace kjit

#endif // KJIT_CPP_KERNEL_HPP
