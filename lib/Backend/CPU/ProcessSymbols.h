//===- ProcessSymbols.h - What a module finds in the process ----*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CPU_PROCESSSYMBOLS_H
#define KJIT_LIB_BACKEND_CPU_PROCESSSYMBOLS_H

#include "Backend/CPU/ThreadLocals.h"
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

  /// Whether the process may still run the module's code although no caller
  /// holds it: a destructor of a thread-local object, at any time, or of an
  /// exception that this thread is handling.
  bool mayBeCalledBack() const;

  bool usesThreadLocals() const { return UsesThreadLocals; }

private:
  std::optional<SharedLibrary> ownerOf(const std::string &Name) const;

  std::vector<SharedLibrary> Libraries;
  std::forward_list<ForeignTLSControl> ThreadLocals;
  bool UsesThreadLocals = false;
  bool HasThreadDestructors = false;
  bool Throws = false;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CPU_PROCESSSYMBOLS_H
