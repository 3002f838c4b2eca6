//===- Lazy.h - A shared value that is made on first use --------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_LAZY_H
#define KJIT_LIB_SUPPORT_LAZY_H

#include "llvm/Support/Error.h"

#include <atomic>
#include <memory>

namespace kjit {

/// Unlike std::call_once it holds no lock while the value is made, so that an
/// abandoned compile blocks no later one. Threads that race each make a value,
/// and all get the first.
template <typename T> class Lazy {
public:
  Lazy() = default;
  Lazy(const Lazy &) = delete;
  ~Lazy() { delete Value.load(); }

  /// \p Make returns a std::unique_ptr<T>, or an Expected of one.
  template <typename Fn> llvm::Expected<const T &> get(Fn Make) {
    T *Existing = Value;
    if (Existing)
      return *Existing;
    llvm::Expected<std::unique_ptr<T>> Made = Make();
    if (!Made)
      return Made.takeError();
    if (Value.compare_exchange_strong(Existing, Made->get()))
      return *Made->release();
    return *Existing;
  }

private:
  std::atomic<T *> Value = nullptr;
};

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_LAZY_H
