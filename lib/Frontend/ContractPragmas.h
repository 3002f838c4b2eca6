//===- ContractPragmas.h - #pragma kjit -------------------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_CONTRACTPRAGMAS_H
#define KJIT_LIB_FRONTEND_CONTRACTPRAGMAS_H

#include "Frontend/SourceContract.h"
#include "llvm/ADT/MapVector.h"

#include <deque>
#include <set>

namespace clang {
class DeclContext;
class FunctionDecl;
} // namespace clang

namespace kjit {

struct Signature;

/// Collects the pragmas of a source, and finds the function of each: the first
/// whose start or name comes before the next `;` or brace. Clang's parser is
/// not involved, so this works in every language and wherever a function may be
/// declared. Mistakes are reported as Clang's diagnostics.
class ContractPragmas {
public:
  explicit ContractPragmas(clang::Preprocessor &PP);

  /// Call it for each token that the parser gets.
  void sawToken(const clang::Token &Tok) {
    if (FirstOpen != Pragmas.size())
      extendOpen(Tok);
  }

  /// When \p P has reached the end of the file.
  void finish(clang::Parser &P);

  /// Applies the pragmas of all declarations of \p Function, or else those of
  /// its template, to \p Sig, which describes it.
  void apply(const clang::FunctionDecl &Function, Signature &Sig);

  /// The functions whose pragmas apply() has not seen.
  std::vector<const clang::FunctionDecl *> unchecked() const;

private:
  class Handler;

  struct Pragma {
    SourceContract Text;
    clang::SourceLocation Loc;
    const clang::FunctionDecl *Before = nullptr;
    bool IsChecked = false;
  };

  void extendOpen(const clang::Token &Tok);
  void attach(const clang::DeclContext &Scope);
  void report(llvm::Error E, const clang::FunctionDecl &Function);

  clang::Preprocessor &PP;
  /// Evaluating a constant in one may add another, through a macro.
  std::deque<Pragma> Pragmas;
  /// The pragmas from this one on may still be followed by a function's name.
  size_t FirstOpen = 0;
  bool FollowsString = false;
  /// The range of pragmas that were open at each token.
  llvm::DenseMap<clang::SourceLocation, std::pair<size_t, size_t>> OpenAt;
  /// Indices of Pragmas, by canonical declaration.
  llvm::MapVector<const clang::FunctionDecl *, llvm::SmallVector<size_t, 1>>
      ByFunction;
  /// All instances of a template tend to have the same mistake.
  std::set<std::pair<ContractPlace, std::string>> Reported;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_CONTRACTPRAGMAS_H
