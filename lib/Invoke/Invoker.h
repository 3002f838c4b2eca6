//===- Invoker.h - Checked calls of one kernel ------------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_INVOKER_H
#define KJIT_LIB_INVOKE_INVOKER_H

#include "Invoke/BoundArguments.h"
#include "Invoke/Explanation.h"
#include "Invoke/FixedValues.h"
#include "Invoke/Outputs.h"
#include "Invoke/QuickCall.h"

namespace kjit {

class ResidentCall;

/// Takes a call through its steps, on any device. It is immutable, so threads
/// may share it. kjit/c/call.h documents the methods; a launch may be null.
class Invoker {
public:
  explicit Invoker(Ref<const Callee> Of) : Quick(*Of), K(std::move(Of)) {}

  const Callee &callee() const { return *K; }

  /// Worth trying before call(), if there is no launch.
  LLVM_ATTRIBUTE_ALWAYS_INLINE bool
  tryPlain(const kjit_arg *Args, size_t NumArgs, ResultSlot Value) const {
    return !Bound && Quick.tryPlain(Args, NumArgs, Value);
  }

  llvm::Error call(llvm::ArrayRef<kjit_arg> Args, const kjit_launch *Launch,
                   ResultSlot Value) const;
  /// The same, but never through QuickCall.
  llvm::Error callInSteps(llvm::ArrayRef<kjit_arg> Args, const kjit_launch &How,
                          ResultSlot Value) const;
  llvm::Expected<Ref<CallResult>> run(llvm::ArrayRef<kjit_arg> Args,
                                      const kjit_launch *Launch) const;
  llvm::Expected<Ref<Explanation>> explain(llvm::ArrayRef<kjit_arg> Args,
                                           const kjit_launch *Launch) const;
  /// Works a call out as run() does, and hands it to \p Use, to be run any
  /// number of times. The caller's arrays have their first values again on
  /// return, whatever the outcome. Calls that are nested may share arrays, if
  /// none has run before the last is made.
  llvm::Error
  withResident(llvm::ArrayRef<kjit_arg> Args, const kjit_launch *Launch,
               llvm::function_ref<llvm::Error(ResidentCall &)> Use) const;
  llvm::Expected<Invoker> bind(llvm::ArrayRef<kjit_arg> Args,
                               const kjit_launch *Launch) const;
  llvm::Expected<Invoker> withContract(llvm::StringRef Text) const;

  /// The values that a kernel has fixed, once it is specialised for \p Args.
  llvm::Expected<FixedValues> fix(llvm::ArrayRef<kjit_arg> Args) const;
  /// Takes the contract and what is bound to a specialisation of its kernel.
  llvm::Expected<Invoker> moveTo(const Callee &Specialized) const;

private:
  /// Gives \p Own, the bound launch, or both together in \p Storage.
  const kjit_launch &launchFor(const kjit_launch *Own,
                               kjit_launch &Storage) const;
  void supply(Call &C) const;
  llvm::Error assign(Call &C, llvm::ArrayRef<kjit_arg> Args) const;
  template <typename Fn>
  llvm::Error workOut(Call &C, llvm::ArrayRef<kjit_arg> Args, Fn Then) const;

  QuickCall Quick;
  Ref<const Callee> K;
  std::shared_ptr<const BoundArguments> Bound;
  /// The call without arguments, if all that it needs is bound.
  std::shared_ptr<QuickCall::Prepared> Ready;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_INVOKER_H
