//===- Call.h - One call of a kernel ----------------------------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_CALL_H
#define KJIT_TOOLS_KJIT_RUN_CALL_H

#include "Argument.h"

namespace kjit::run {

/// A kernel with the arguments that a command line gives it.
class Call {
public:
  /// Reads `[NAME=]VALUE` words. Throws the library's refusal of a bad one.
  Call(const Module &Owner, Kernel Callee, llvm::ArrayRef<std::string> Values,
       uint64_t Seed);
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;

  /// The arrays among the arguments, in order, then any `return`.
  llvm::ArrayRef<NamedArray> arrays() const { return Arrays; }

  void run(Launch Geometry);

private:
  [[noreturn]] void refuse(size_t Index, const llvm::Twine &Reason) const;
  std::vector<llvm::StringRef>
  assignToParams(llvm::ArrayRef<std::string> Values) const;

  Kernel Callee;
  std::vector<Param> Params;
  std::vector<Argument> Arguments;
  std::optional<Array> Returned;
  std::vector<NamedArray> Arrays;
};

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_CALL_H
