//===- Invoker.h - Checked calls of one kernel ------------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_INVOKER_H
#define KJIT_LIB_INVOKE_INVOKER_H

#include "Backend/Backend.h"
#include "Invoke/QuickCheck.h"
#include "kjit/c/call.h"

namespace kjit {

/// Where a return value goes. Both may be null.
struct ResultSlot {
  const kjit_dtype *Ty;
  void *Address;
};

/// Binds arguments and starts a kernel, on any device. It is immutable, so
/// threads may share it.
class Invoker {
public:
  /// \p Entry is empty for a module that is not loaded. \p Memory is that of
  /// the device, or null on the CPU.
  Invoker(const Signature &Sig, EntryPoint Entry, DeviceContext *Memory);

  const Signature &signature() const { return Sig; }

  /// Makes a CPU call if nothing in it needs converting, and returns whether
  /// it did.
  bool tryQuickCall(const kjit_arg *Args, size_t NumArgs,
                    ResultSlot Result) const {
    if (NumArgs != QuickArity)
      return false;
    void *Slots[MaxQuickArity];
    for (size_t I = 0; I != NumArgs; ++I) {
      if (!Checks[I].accepts(Args[I]))
        return false;
      Slots[I] = const_cast<void *>(static_cast<const void *>(&Args[I].value));
    }
    alignas(32) char Dropped[32];
    if (!Result.Ty && !Result.Address)
      Result.Address = Dropped;
    else if (!Result.Ty || headOf(*Result.Ty) != ResultHead ||
             !Result.Address ||
             (reinterpret_cast<uintptr_t>(Result.Address) & ResultAlignMask))
      return false;
    Entry.Thunk(Entry.Address, Slots, Result.Address);
    return true;
  }

  /// See kjit_kernel_call().
  llvm::Error call(llvm::ArrayRef<kjit_arg> Args, const kjit_launch &Launch,
                   ResultSlot Result) const;

  /// See kjit_kernel_address().
  llvm::Expected<void *> address(const kjit_dtype *As) const;

  /// See kjit_kernel_refuse().
  llvm::Error refuse(size_t Index, const llvm::Twine &Reason) const;

private:
  struct Frame;

  llvm::Error refuse(size_t Index, llvm::Error Reason) const;
  llvm::Error checkCallable() const;
  llvm::Error checkCount(size_t NumArgs) const;
  llvm::Error bind(size_t Index, const kjit_arg &Arg, Frame &F) const;
  llvm::Error runOnHost(Frame &F, const kjit_launch &Launch,
                        ResultSlot Result) const;
  llvm::Error runOnDevice(Frame &F, const kjit_launch &Launch) const;
  llvm::Error runStaged(Frame &F, const Geometry &G, bool Guarded) const;

  static constexpr size_t MaxQuickArity = 64;

  const Signature &Sig;
  EntryPoint Entry;
  DeviceContext *Memory;
  std::vector<QuickCheck> Checks;
  /// The number of parameters, or SIZE_MAX if there are no quick calls.
  size_t QuickArity = SIZE_MAX;
  uint64_t ResultHead;
  uint64_t ResultAlignMask;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_INVOKER_H
