//===- Prefix.h - The directives that a source starts with ------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_PREAMBLE_PREFIX_H
#define KJIT_LIB_FRONTEND_PREAMBLE_PREFIX_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace clang {
class LangOptions;
} // namespace clang

namespace kjit {

/// Something that a preamble can do in a source's place: a -D or -U flag, one
/// directive, or a whole conditional that holds only directives.
struct LeadingDirective {
  enum Kind { DefineFlag, UndefineFlag, Macros, Includes };

  Kind Is = Macros;
  /// A part of the source, or the flag's value.
  llvm::StringRef Text;
  /// The macros that it sets or tests. While no header mentions any of them, it
  /// means the same after the headers as before them, and the source keeps it.
  /// Empty if it must always run in its turn.
  llvm::SmallVector<llvm::StringRef, 1> Names;
  /// It may find a header beside the source.
  bool LooksNearby = false;

  bool isFlag() const { return Is == DefineFlag || Is == UndefineFlag; }
};

/// The flags, then the directives up to the last #include that comes before any
/// code. Those that concern only the source itself, such as #line, are left
/// out. Gives nothing if a flag is too odd to be moved.
std::optional<std::vector<LeadingDirective>>
scanPrefix(llvm::ArrayRef<std::pair<std::string, bool>> MacroFlags,
           llvm::StringRef Source, const clang::LangOptions &Lang);

unsigned countIncludes(llvm::ArrayRef<LeadingDirective> Prefix);

/// \p Prefix as if the source had only its first \p Includes.
llvm::ArrayRef<LeadingDirective>
shorten(llvm::ArrayRef<LeadingDirective> Prefix, unsigned Includes);

/// The name in `N=4`, `F(x)=x` or `N 4`.
llvm::StringRef macroNameIn(llvm::StringRef Definition);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_PREAMBLE_PREFIX_H
