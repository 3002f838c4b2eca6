//===- Splicer.h - A source and its headers as one text ---------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_OPENCL_SPLICER_H
#define KJIT_LIB_FRONTEND_OPENCL_SPLICER_H

#include "Frontend/OpenCL/Directives.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SetVector.h"

#include <map>

namespace kjit {

/// Makes a text that reads no file, and that means what the source does. It
/// leaves macros and conditionals to the device, whose built-in ones differ
/// from Clang's.
class Splicer {
public:
  /// Watches \p PP, which has not yet entered the main file. It includes by
  /// force \p Builtins, unless a preamble has that, and then the flags' macros.
  /// The former stands for the device's own, and is left out.
  Splicer(clang::Preprocessor &PP, llvm::StringRef Builtins);

  // The others are for after the parse.

  /// Whether the file location \p Loc is in what stands for the device's own.
  bool isBuiltin(clang::SourceLocation Loc) const;

  /// Whether a conditional depends on a macro for which \p IsOpen holds.
  bool tests(llvm::function_ref<bool(llvm::StringRef)> IsOpen);

  /// The text from \p Begin up to \p End, if it lies in one file and means the
  /// same when it is repeated right after itself.
  std::optional<llvm::StringRef> repeatable(clang::SourceLocation Begin,
                                            clang::SourceLocation End);

  /// A `#line` that gives the next line the position of \p Loc.
  std::string lineMarker(clang::SourceLocation Loc) const;

  /// Adds whole lines at the file location \p Loc.
  void insertBefore(clang::SourceLocation Loc, llvm::StringRef Lines) {
    Insertions[Loc] += Lines;
  }
  /// Adds whole lines after the token at \p Loc, or after the use of the macro
  /// that made it.
  void insertAfter(clang::SourceLocation Loc, llvm::StringRef Lines);

  /// Wraps whole \p Lines, so that the device reads them only if it has taken
  /// the same branches as Clang until then.
  std::string onlyIfInStep(const std::string &Lines);

  /// With \p OtherBranches, the device may take some that Clang has skipped,
  /// and so needs their headers too.
  std::string splice(bool OtherBranches);

private:
  class Watcher;

  const std::vector<Directive> &directivesOf(clang::FileID File);
  llvm::SmallVector<clang::FileID> usersFiles() const;
  bool isSkipped(const Directive &Branch, const Directive &Next) const;
  void markOtherBranches(clang::FileID File);
  bool isOnce(clang::FileID File);
  std::string guardOf(clang::FileID File);
  std::string spliceFile(clang::FileID File);
  std::string spliceSkipped(const Directive &Include);
  std::optional<std::string> replacement(const Directive &D);

  clang::Preprocessor &PP;

  // What the Watcher finds.
  /// Without the built-ins, so the flags' macros come first.
  std::vector<clang::FileID> Forced;
  /// By the `#` of each include that Clang has obeyed. The file is invalid
  /// where a guard has spared Clang from entering it.
  llvm::DenseMap<clang::SourceLocation, clang::FileID> Included;
  /// The conditions that use `__has_include`, by the name of their directive.
  std::map<clang::SourceLocation, bool> Decided;
  /// From the `#` at which Clang starts to skip, to where it reads again.
  std::map<clang::SourceLocation, clang::SourceLocation> Skipped;
  bool HasPragmaOperators = false;

  std::map<clang::FileID, std::vector<Directive>> Scanned;
  std::map<clang::SourceLocation, std::string> Insertions;
  /// Clang's own numbers for files depend on whether there is a preamble.
  llvm::DenseMap<const clang::FileEntry *, unsigned> GuardNumbers;
  /// The files that are being spliced, from the outermost.
  llvm::SmallVector<clang::FileID> Open;
  bool TakesOtherBranches = false, MarksOtherBranches = false;
  /// How many more bytes of headers that Clang has skipped may be spliced.
  /// Without their guards to stop it, that could double with each level.
  int64_t Allowance = 4 << 20;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_OPENCL_SPLICER_H
