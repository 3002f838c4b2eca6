//===- ProcessSymbols.h - What a module finds in the process ----*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CPU_PROCESSSYMBOLS_H
#define KJIT_LIB_BACKEND_CPU_PROCESSSYMBOLS_H

#include "Support/SharedLibrary.h"
#include "llvm/ADT/ArrayRef.h"

#include <forward_list>

namespace kjit {

/// Resolves one module's symbols in shared libraries. It must live as long as
/// the module.
class ProcessSymbols {
public:
  /// A function that \p Library itself defines, or null. These come before the
  /// process's, as they would in a program linked against it.
  static void *findOwnFunction(SharedLibrary Library, const std::string &Name);

  /// Adds a library that find() searches after the process.
  void addLibrary(SharedLibrary Library) { Libraries.push_back(Library); }

  /// Looks in the process, the added libraries, and the C, C++ and OpenMP
  /// run-time libraries, loading those on first need. Null if not found.
  void *find(const std::string &Name);

  /// Whether the module registers destructors of thread-local objects, which
  /// may run at any later time.
  bool hasThreadDestructors() const { return HasThreadDestructors; }

private:
  /// Stands in for the control block of an emulated thread-local variable, for
  /// a real one in a shared library.
  struct ForeignThreadLocal {
    size_t Marker;
    SharedLibrary Library;
    std::string Name;
  };

  static void *threadLocalAddress(void *Control);
  std::optional<SharedLibrary> ownerOf(const std::string &Name) const;

  std::vector<SharedLibrary> Libraries;
  std::forward_list<ForeignThreadLocal> ThreadLocals;
  bool HasThreadDestructors = false;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CPU_PROCESSSYMBOLS_H
