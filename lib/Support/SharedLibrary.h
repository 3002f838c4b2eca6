//===- SharedLibrary.h - A dlopen handle ------------------------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_SHAREDLIBRARY_H
#define KJIT_LIB_SUPPORT_SHAREDLIBRARY_H

#include "llvm/Support/Error.h"

#include <optional>

namespace kjit {

/// A shared library whose symbols stay out of the process's global scope,
/// unlike those of an llvm::sys::DynamicLibrary.
///
/// It is never unloaded. Libraries leave threads, thread-local destructors and
/// callbacks behind, and a reload would reset their state between two modules.
class SharedLibrary {
public:
  /// Loads \p Name as dlopen does. The error is dlerror's text.
  static llvm::Expected<SharedLibrary> open(const std::string &Name);
  /// The library of this name or soname, if the process has it already.
  static std::optional<SharedLibrary> ifLoaded(const std::string &Name);
  /// The program, and the libraries in its global scope.
  static SharedLibrary process();

  /// Looks in the library and in those it depends on. Null if not found.
  void *find(const char *Symbol) const;
  /// Whether \p Address starts a function of this very library.
  bool definesFunction(const void *Address) const;

private:
  explicit SharedLibrary(void *Handle) : Handle(Handle) {}
  void *Handle;
};

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_SHAREDLIBRARY_H
