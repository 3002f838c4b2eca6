//===- kernel.hpp - Calling a kernel ----------------------------*- C++ -*-===//
#ifndef KJIT_CPP_KERNEL_HPP
#define KJIT_CPP_KERNEL_HPP

#include "kjit/cpp/argument.hpp"
#include "kjit/cpp/launch.hpp"
#include "kjit/cpp/result.hpp"
#include "kjit/cpp/type.hpp"

#include <forward_list>

namespace kjit {

class Module;

namespace detail {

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

template <class T> constexpr bool isSharedPointer = false;
template <class T>
inline constexpr bool isSharedPointer<std::shared_ptr<T>> = true;

/// What bind() passes for \p value: an Array, if there is memory to keep alive.
template <class T> decltype(auto) keepAlive(T &&value) {
  using Plain = std::remove_cv_t<std::remove_reference_t<T>>;
  constexpr bool isText = std::is_same_v<std::decay_t<T>, const char *>;
  if constexpr (isSharedPointer<Plain> ||
                (isContiguous<Plain> && !hasAsArg<Plain> && !isText)) {
    static_assert(
        isSharedPointer<Plain> || !std::is_lvalue_reference_v<T>,
        "bind keeps its arrays alive: pass a kjit::Array, a shared_ptr "
        "or a container that is moved; to lend one, use std::ref");
    if constexpr (std::is_same_v<Plain, std::string>)
      return Array::adopt(
          std::vector<char>(value.c_str(), value.c_str() + value.size() + 1));
    else
      return Array::adopt(Plain(std::forward<T>(value)));
  } else {
    return std::forward<T>(value);
  }
}

using Owners = std::vector<std::shared_ptr<const void>>;

/// What the arguments of bind() point to.
struct Kept {
  /// Until the C kernel has its own references and copies.
  std::vector<Array> arrays;
  std::forward_list<Loan> loans;
  /// For as long as the Kernel lives.
  Owners owners;
};

template <class T> kjit_arg toBoundArg(T &&value, Kept &kept) {
  if constexpr (isNamed<std::decay_t<T>>) {
    using Inner = decltype(value.value);
    return kjit_arg_named(value.name,
                          toBoundArg(static_cast<Inner>(value.value), kept));
  } else if constexpr (hasLender<T> && !std::is_pointer_v<std::decay_t<T>>) {
    static_assert(!std::is_lvalue_reference_v<T>,
                  "bind keeps an object that has a Lender alive: move it in; "
                  "to lend one, use std::ref");
    auto object = std::make_shared<T>(std::forward<T>(value));
    kept.owners.push_back(object);
    return toArg(*object, kept.loans.emplace_front());
  } else if constexpr (needsLoan<T>()) {
    return toArg(value, kept.loans.emplace_front());
  } else if constexpr (std::is_same_v<decltype(keepAlive(
                                          std::forward<T>(value))),
                                      Array>) {
    return kept.arrays.emplace_back(keepAlive(std::forward<T>(value))).asArg();
  } else {
    return toArg(value);
  }
}

template <class... Args> constexpr bool startsWithLaunch = false;
template <class First, class... Rest>
inline constexpr bool startsWithLaunch<First, Rest...> =
    std::is_same_v<std::decay_t<First>, Launch>;

template <class... Args>
using IfNoLaunch = std::enable_if_t<!startsWithLaunch<Args...>, int>;

} // namespace detail

/// A function of a module, which it keeps alive.
class Kernel : public detail::Handle<kjit_kernel, kjit_kernel_retain,
                                     kjit_kernel_release> {
public:
  using Handle::Handle;

  std::string_view name() const { return kjit_kernel_name(handle()); }
  std::string_view signature() const { return kjit_kernel_signature(handle()); }
  Type returnType() const { return Type(kjit_kernel_return_type(handle())); }
  bool isSolitary() const { return kjit_kernel_is_solitary(handle()); }

  inline Module module() const;

  std::vector<Param> params() const {
    std::vector<Param> result;
    while (const kjit_param *p = kjit_kernel_param(handle(), result.size()))
      result.emplace_back(p);
    return result;
  }

  /// Null if \p index is out of range.
  Param param(size_t index) const {
    return Param(kjit_kernel_param(handle(), index));
  }

  /// A parameter, or a part of one; null for a part that no contract names.
  Param param(const std::string &name) const {
    const kjit_param *found = nullptr;
    check(kjit_kernel_find_param(handle(), name.c_str(), &found));
    return Param(found);
  }

  /// Of a parameter, or of any part of one.
  Type typeOf(const std::string &name) const {
    const kjit_type *found = nullptr;
    check(kjit_kernel_find_type(handle(), name.c_str(), &found));
    return Type(found);
  }

  std::string_view contract() const { return kjit_kernel_contract(handle()); }

  /// The same kernel, with the clauses of \p text in place of those it has.
  Kernel withContract(const std::string &text) const {
    kjit_kernel *made = nullptr;
    check(kjit_kernel_with_contract(handle(), text.c_str(), &made));
    return derive(made);
  }

  /// Checks the arguments, as toArg() describes them, and runs the kernel.
  template <class... Args> Value operator()(Args &&...args) const {
    const detail::ArgList<Args...> list(args...);
    return callList(list.data(), list.size());
  }

  /// The same for a caller who knows that the kernel returns an \p R. With
  /// `void`, any return value is dropped.
  template <class R = void, class... Args> R call(Args &&...args) const {
    const detail::ArgList<Args...> list(args...);
    auto run = [&](const kjit_dtype *type, void *result) {
      return kjit_kernel_call(handle(), list.data(), list.size(), nullptr, type,
                              result);
    };
    if constexpr (std::is_void_v<R>)
      detail::checkCall(run(nullptr, nullptr));
    else
      return detail::receive<R>(run);
  }

  /// The same with a geometry, a queue or the like.
  template <class... Args>
  void launch(const Launch &how, Args &&...args) const {
    const detail::ArgList<Args...> list(args...);
    detail::checkCall(kjit_kernel_call(handle(), list.data(), list.size(),
                                       how.handle(), nullptr, nullptr));
  }

  /// Calls it, allocates the outputs that are left out, and gives them all.
  template <class... Args> Result run(const Launch &how, Args &&...args) const {
    const detail::ArgList<Args...> list(args...);
    return runList(list.data(), list.size(), how);
  }
  template <class... Args, detail::IfNoLaunch<Args...> = 0>
  Result run(Args &&...args) const {
    return run(Launch(), args...);
  }

  /// Works out what run() would do, and does none of it.
  template <class... Args>
  Plan explain(const Launch &how, Args &&...args) const {
    const detail::ArgList<Args...> list(args...);
    return explainList(list.data(), list.size(), how);
  }
  template <class... Args, detail::IfNoLaunch<Args...> = 0>
  Plan explain(Args &&...args) const {
    return explain(Launch(), args...);
  }

  /// A kernel that remembers these; see kjit_kernel_bind(). It keeps an Array,
  /// a shared_ptr to a container, and a container or an object with a Lender
  /// that is moved in, alive.
  template <class... Args>
  Kernel bind(const Launch &how, Args &&...args) const {
    detail::Kept kept;
    const std::array<kjit_arg, sizeof...(Args)> list = {
        detail::toBoundArg(std::forward<Args>(args), kept)...};
    return bindKeeping(list.data(), list.size(), how, std::move(kept.owners));
  }
  template <class... Args, detail::IfNoLaunch<Args...> = 0>
  Kernel bind(Args &&...args) const {
    return bind(Launch(), std::forward<Args>(args)...);
  }

  /// A kernel compiled for these values of some of its scalar parameters, as in
  /// `specialize("n"_a = 4)`. See kjit_kernel_specialize().
  template <class... Args> Kernel specialize(Args &&...args) const {
    const detail::ArgList<Args...> list(args...);
    return specializeList(list.data(), list.size());
  }

  // The same five, with arguments that are only known at run time.

  Value callList(const kjit_arg *args, size_t count) const {
    return callWith(args, count, nullptr);
  }
  Value callList(const kjit_arg *args, size_t count, const Launch &how) const {
    return callWith(args, count, how.handle());
  }

  Result runList(const kjit_arg *args, size_t count,
                 const Launch &how = {}) const {
    kjit_result *result = nullptr;
    detail::checkCall(
        kjit_kernel_run(handle(), args, count, how.handle(), &result));
    return Result(result, handle());
  }

  Plan explainList(const kjit_arg *args, size_t count,
                   const Launch &how = {}) const {
    kjit_plan *plan = nullptr;
    check(kjit_kernel_explain(handle(), args, count, how.handle(), &plan));
    return Plan(plan);
  }

  Kernel bindList(const kjit_arg *args, size_t count,
                  const Launch &how = {}) const {
    return bindKeeping(args, count, how, {});
  }

  Kernel specializeList(const kjit_arg *args, size_t count) const {
    kjit_kernel *made = nullptr;
    check(kjit_kernel_specialize(handle(), args, count, &made));
    return derive(made);
  }

  /// Checks that C or C++ on the CPU is an \p F, and returns it as a plain
  /// pointer, which is valid while the kernel or its module is held.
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

  /// Its address, unchecked.
  void *address() const {
    void *result = nullptr;
    check(kjit_kernel_address(handle(), nullptr, &result));
    return result;
  }

private:
  Value callWith(const kjit_arg *args, size_t count,
                 const kjit_launch *how) const {
    Value value(handle());
    detail::checkCall(kjit_kernel_call(handle(), args, count, how,
                                       &value.dtype(), value.bytes()));
    return value;
  }

  Kernel bindKeeping(const kjit_arg *args, size_t count, const Launch &how,
                     detail::Owners owners) const {
    kjit_kernel *made = nullptr;
    check(kjit_kernel_bind(handle(), args, count, how.handle(), &made));
    Kernel result = derive(made);
    if (how.allocator_)
      result.allocator_ = how.allocator_;
    if (!owners.empty()) {
      owners.push_back(lenders_);
      result.lenders_ = std::make_shared<detail::Owners>(std::move(owners));
    }
    return result;
  }

  Kernel derive(kjit_kernel *made) const {
    Kernel result(made);
    result.allocator_ = allocator_;
    result.lenders_ = lenders_;
    return result;
  }

  // What is bound, and the C object only points to.
  std::shared_ptr<Allocator> allocator_;
  std::shared_ptr<const detail::Owners> lenders_;
};

} // namespace kjit

#endif // KJIT_CPP_KERNEL_HPP
