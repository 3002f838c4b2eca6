//===- InputWatcher.h - What one parse depends on ---------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_INPUTWATCHER_H
#define KJIT_LIB_FRONTEND_INPUTWATCHER_H

#include "Cache/Dependencies.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace kjit {

/// Learns what decides the result of a parse, besides its source and options.
/// It must outlive the CompilerInstance.
class InputWatcher {
public:
  /// The file system to parse on.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk();
  void attach(clang::Preprocessor &PP);
  /// Inline assembly can read files too.
  void inspect(const llvm::Module &IR);
  /// The parse started from a preamble with these inputs, which outlive this.
  void include(const Dependencies &Inputs) { OfPreamble = &Inputs; }

  /// Adds to \p Inputs what it has seen, and what the driver had. Clang probes
  /// every folder of the include path as it starts, but that decides nothing
  /// for a source that looks for no file.
  void addTo(Dependencies &Inputs, const Dependencies &OfDriver) const;

private:
  class Callbacks;

  Dependencies Seen;
  const Dependencies *OfPreamble = nullptr;
  bool HasSearched = false;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_INPUTWATCHER_H
