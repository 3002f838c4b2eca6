//===- loan.hpp - Memory that must be acquired and released -----*- C++ -*-===//
#ifndef KJIT_CPP_LOAN_HPP
#define KJIT_CPP_LOAN_HPP

#include "kjit/c/loan.h"
#include "kjit/cpp/device.hpp"
#include "kjit/cpp/dtype.hpp"

namespace kjit {

template <class T> kjit_arg toArg(T &&value);

namespace detail {
struct NoLender {};
} // namespace detail

/// Specialise it to pass a \p T that hands out its memory between two calls.
/// See kjit_loan for when they are made.
///
/// \code
///   template <> struct kjit::Lender<Grid> {
///     static View<double> acquire(Grid &, kjit_direction);
///     static void release(Grid &, kjit_direction, View<double> &);
///     static Queue queue(Grid &); // Optional; see kjit_lease::queue.
///   };
/// \endcode
///
/// `acquire` gives a View, an Array, a DeviceSpan or a span, which `release`
/// gets back. That may take a fourth `bool`, kjit_lease::was_used. If one
/// throws, the call throws an Error with its text.
///
/// \p T may be a pointer that serves as a handle, which a CPU kernel that takes
/// such a pointer gets as it is. A const object, or a pointer
/// to one, is only acquired for reading. The second parameter is for
/// `std::enable_if_t`.
template <class T, class = void> struct Lender : detail::NoLender {};

namespace detail {

/// For a value of type \p T: the object that lends, and its Lender's key.
template <class T> struct LenderTraits {
  using Object = T;
  using Key = std::remove_cv_t<T>;
};
template <class T> struct LenderTraits<T *> {
  using Object = T;
  using Key = std::remove_cv_t<T> *;
};
template <class T> struct LenderTraits<T *const> : LenderTraits<T *> {};

template <class T>
constexpr bool hasLender = !std::is_base_of_v<
    NoLender, Lender<typename LenderTraits<std::remove_reference_t<T>>::Key>>;

template <class T, class = void> constexpr bool lendsQueue = false;
template <class T>
inline constexpr bool
    lendsQueue<T, decltype(void(Lender<T>::queue(std::declval<T &>())))> = true;

/// Runs \p action, and gives the text of what it throws, or else null.
template <class Action> const char *failureOf(Action action) noexcept {
  try {
    action();
    return nullptr;
  } catch (const std::exception &thrown) {
    static thread_local std::string text;
    return text.assign(thrown.what()).c_str();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

/// The functions of a kjit_loan, in terms of a Lender.
template <class T> class LenderAdapter {
public:
  static const char *acquire(kjit_lease *lease) {
    return failureOf([&] {
      auto &&object = objectOf(*lease);
      // The memory comes last, so that nothing fails while it is acquired.
      auto *held = new Held{queueOf(object),
                            Lender<T>::acquire(object, lease->direction)};
      lease->state = held;
      lease->queue = held->queue.handle();
      lease->memory = toArg(held->memory);
    });
  }

  static const char *release(kjit_lease *lease) {
    return failureOf([&] {
      const std::unique_ptr<Held> held(static_cast<Held *>(lease->state));
      auto &&object = objectOf(*lease);
      giveBack<T>(object, *lease, held->memory, 0);
    });
  }

private:
  using Memory =
      decltype(Lender<T>::acquire(std::declval<T &>(), kjit_direction{}));
  static_assert(std::is_class_v<std::remove_reference_t<Memory>>,
                "acquire must give a View, an Array, a DeviceSpan or a span");

  struct Held {
    Queue queue;
    Memory memory;
  };

  static decltype(auto) objectOf(const kjit_lease &lease) {
    if constexpr (std::is_pointer_v<T>)
      return static_cast<T>(lease.object);
    else
      return *static_cast<T *>(lease.object);
  }

  static Queue queueOf([[maybe_unused]] T &object) {
    if constexpr (lendsQueue<T>)
      return Lender<T>::queue(object);
    else
      return {};
  }

  // The last parameter prefers the first of these, where both would compile.
  template <class U>
  static auto giveBack(U &object, const kjit_lease &lease, Memory &memory, int)
      -> decltype(void(Lender<U>::release(object, lease.direction, memory,
                                          lease.was_used))) {
    Lender<U>::release(object, lease.direction, memory, lease.was_used);
  }
  template <class U>
  static void giveBack(U &object, const kjit_lease &lease, Memory &memory,
                       long) {
    Lender<U>::release(object, lease.direction, memory);
  }
};

} // namespace detail

/// An object that has a Lender, as an argument. A call makes these itself; one
/// is needed only for a list of kjit_args. It refers to the object.
class Loan {
public:
  Loan() = default;

  template <class T, std::enable_if_t<detail::hasLender<T>, int> = 0>
  explicit Loan(T &&value) {
    using Traits = detail::LenderTraits<std::remove_reference_t<T>>;
    using Adapter = detail::LenderAdapter<typename Traits::Key>;
    using Object = typename Traits::Object;
    const void *object = nullptr;
    if constexpr (std::is_pointer_v<typename Traits::Key>) {
      object = value;
      type_ = dtypeOf<Object>();
    } else {
      static_assert(std::is_lvalue_reference_v<T>,
                    "a Loan does not own its object");
      object = std::addressof(value);
      // Its own type could be mistaken for that of elements of the same size.
      type_.flags = std::is_const_v<Object> ? KJIT_DTYPE_CONST : 0;
    }
    loan_ = {sizeof loan_, const_cast<void *>(object), Adapter::acquire,
             Adapter::release};
  }

  /// It points into this loan. A null handle is a null pointer.
  kjit_arg asArg() const noexcept {
    return loan_.object ? kjit_arg_of(KJIT_ARG_LOAN, type_, &loan_, 0)
                        : kjit_arg_null();
  }

private:
  kjit_dtype type_{};
  kjit_loan loan_{};
};

} // namespace kjit

#endif // KJIT_CPP_LOAN_HPP
