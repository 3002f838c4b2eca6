//===- BoundArguments.h - What a kernel remembers for its calls -*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_BOUNDARGUMENTS_H
#define KJIT_LIB_INVOKE_BOUNDARGUMENTS_H

#include "Invoke/Call.h"

namespace kjit {

/// Copies of arguments that have been checked, and of a launch.
class BoundArguments {
public:
  /// Of a call whose arguments have been bound.
  explicit BoundArguments(const Call &C);
  BoundArguments(const BoundArguments &) = delete;

  /// Gives a new call of the same callee these arguments.
  void supply(Call &C) const;
  /// Lists them, to be bound again under another contract.
  std::vector<kjit_arg> asList() const;

  /// For each parameter and new name, if no part of a parameter is bound.
  std::optional<llvm::ArrayRef<Supplied>> wholeArguments() const {
    return Parts.empty() ? std::optional(llvm::ArrayRef(Args)) : std::nullopt;
  }

  const kjit_launch &launch() const { return Launch; }
  /// The bound launch, with what \p Own gives in its place.
  kjit_launch launchWith(const kjit_launch &Own) const;

private:
  const kjit_arg *keep(kjit_arg Arg, llvm::StringRef Name);
  void own(kjit_arg &Arg);

  /// For each parameter and new name.
  std::vector<Supplied> Args;
  size_t NumParams;
  std::vector<std::pair<Path, Supplied>> Parts;
  kjit_launch Launch;

  llvm::BumpPtrAllocator Storage;
  std::vector<OwnedDType> Types;
  std::vector<Ref<Array>> Arrays;
  Ref<Queue> BoundQueue;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_BOUNDARGUMENTS_H
