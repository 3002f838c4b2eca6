//===- Hazards.h - What a preamble cannot carry -----------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_PREAMBLE_HAZARDS_H
#define KJIT_LIB_FRONTEND_PREAMBLE_HAZARDS_H

#include "clang/Lex/PPCallbacks.h"
#include "llvm/ADT/StringMap.h"

namespace clang {
class Preprocessor;
class Sema;
} // namespace clang

namespace kjit {

/// Watches headers for what Clang does not save, or for what would be different
/// under another source.
class Hazards : public clang::PPCallbacks {
public:
  explicit Hazards(const clang::Preprocessor &PP) : PP(PP) {}

  /// Call it for every token.
  void sawToken(const clang::Token &Tok);

  bool found() const { return Found; }
  /// At the end: whether the headers have left behind what would be lost.
  bool leftState(clang::Sema &S) const;

private:
  void PragmaDirective(clang::SourceLocation Loc,
                       clang::PragmaIntroducerKind) override;
  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &,
                    clang::SourceRange, const clang::MacroArgs *) override;
  void judgePragma();

  const clang::Preprocessor &PP;
  bool Found = false;
  bool IsInPragma = false;
  /// Its first few tokens.
  llvm::SmallVector<llvm::StringRef, 4> Pragma;
  /// Pushes less pops of each macro, by its quoted name.
  llvm::StringMap<int> Pushed;
  unsigned TokensInStatement = 0;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_PREAMBLE_HAZARDS_H
