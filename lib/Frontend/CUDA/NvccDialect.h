//===- NvccDialect.h - What nvcc takes and Clang does not -------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_CUDA_NVCCDIALECT_H
#define KJIT_LIB_FRONTEND_CUDA_NVCCDIALECT_H

#include "llvm/ADT/StringMap.h"
#include <set>
#include <string>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace kjit {

/// nvcc accepts a few constructs that are errors to Clang, which has no option
/// for them. This watches a parse for those errors and rewrites their causes,
/// in memory and on the same lines, for the next parse of the same source.
class NvccDialect {
public:
  /// Has \p CI read the files as rewritten so far. Call it before parsing.
  void attach(clang::CompilerInstance &CI);

  /// Rewrites what the last parse stumbled on. Returns whether there was any.
  bool rewrite();

  /// Whether it has rewritten any file but \p Source.
  bool changesHeaders(llvm::StringRef Source) const {
    return Files.size() > Files.count(Source);
  }
  /// Whether it knows a way around the error that Clang gives this number.
  static bool canRewrite(unsigned ErrorID);

private:
  class Watcher;

  struct Edit {
    size_t Offset;
    size_t Length;
    std::string Replacement;
    auto operator<=>(const Edit &) const = default;
  };
  struct File {
    std::string Text;
    /// Each instance of a template asks for the same edit.
    std::set<Edit> Pending;
  };

  llvm::StringMap<File> Files;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_CUDA_NVCCDIALECT_H
