//===- Driver.h - From a compiler's flags to Clang's options ----*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_DRIVER_H
#define KJIT_LIB_FRONTEND_DRIVER_H

#include "Frontend/Flags.h"
#include "Frontend/Language.h"
#include "Support/Diagnostic.h"
#include "Support/Digest.h"
#include "llvm/ADT/StringMap.h"

#include <memory>
#include <mutex>

namespace clang {
class CompilerInvocation;
} // namespace clang

namespace kjit {

class BuiltinNames;
class Dependencies;

/// Everything about a compile that does not depend on its source.
struct Invocation {
  std::shared_ptr<const clang::CompilerInvocation> Options;
  std::shared_ptr<BuiltinNames> Builtins;
  CodeGenSettings Settings;
  /// About the flags.
  DiagnosticList Warnings;
  /// What the driver learnt from the disk, such as where GCC's headers are.
  std::shared_ptr<const Dependencies> Inputs;
  /// Of the options, but for the working directory.
  Digest Identity;
};

/// Asks Clang's driver, which finds the system's headers, and remembers its
/// answers while they hold: it takes a tenth of a small compile. Thread-safe.
class Driver {
public:
  /// \p Defaults go before \p F, which can so override them. The result has
  /// neither F's macros nor an input.
  llvm::Expected<Invocation>
  plan(Language Lang, llvm::ArrayRef<std::string> Defaults, const Flags &F);

private:
  std::mutex Mutex;
  llvm::StringMap<Invocation> Known;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_DRIVER_H
