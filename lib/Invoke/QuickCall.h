//===- QuickCall.h - A CPU call that needs nothing worked out ---*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_QUICKCALL_H
#define KJIT_LIB_INVOKE_QUICKCALL_H

#include "Invoke/Callee.h"

namespace kjit {

/// Where a return value goes. Both may be null.
struct ResultSlot {
  const kjit_dtype *Ty;
  void *Address;
};

/// For a kernel whose contract has no shapes, and arguments by position that
/// need no converting.
class QuickCall {
public:
  /// One that never applies.
  QuickCall() = default;
  explicit QuickCall(const Callee &K);

  /// Makes the call if it applies, and returns whether it did.
  bool operator()(const kjit_arg *Args, size_t NumArgs,
                  ResultSlot Result) const {
    if (NumArgs != Arity)
      return false;
    void *Slots[MaxArity];
    for (size_t I = 0; I != NumArgs; ++I) {
      if (Args[I].name || !Checks[I].accepts(Args[I]))
        return false;
      Slots[I] = const_cast<void *>(static_cast<const void *>(&Args[I].value));
    }
    for (auto [A, B] : MustBeApart)
      if (startsBeforeEndOf(Args[A], Args[B]) &&
          startsBeforeEndOf(Args[B], Args[A]))
        return false;
    alignas(32) char Dropped[32];
    if (!Result.Ty && !Result.Address)
      Result.Address = Dropped;
    else if (!Result.Ty || headOf(*Result.Ty) != ResultHead ||
             !Result.Address ||
             (reinterpret_cast<uintptr_t>(Result.Address) & ResultAlignMask))
      return false;
    Thunk(Address, Slots, Result.Address);
    return true;
  }

private:
  static bool startsBeforeEndOf(const kjit_arg &A, const kjit_arg &B) {
    return A.value.u64 < B.value.u64 + B.count * B.type.size;
  }

  static constexpr size_t MaxArity = 64;

  size_t Arity = SIZE_MAX;
  const QuickCheck *Checks = nullptr;
  /// The parameters that `restrict` keeps from sharing elements.
  std::vector<std::pair<uint8_t, uint8_t>> MustBeApart;
  EntryPoint::ThunkFn *Thunk = nullptr;
  void *Address = nullptr;
  uint64_t ResultHead = 0;
  uint64_t ResultAlignMask = 0;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_QUICKCALL_H
