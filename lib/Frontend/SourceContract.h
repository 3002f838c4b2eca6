//===- SourceContract.h - A contract with a source's macros -----*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_SOURCECONTRACT_H
#define KJIT_LIB_FRONTEND_SOURCECONTRACT_H

#include "Signature/ContractLexer.h"
#include "clang/Lex/Token.h"
#include "llvm/ADT/APSInt.h"

namespace clang {
class Parser;
class Preprocessor;
} // namespace clang

namespace kjit {

class ContractScope;

/// The tokens of a pragma, or of text given with the compile, on their way to
/// the parser of contracts.
class SourceContract {
public:
  /// Expands the macros of \p Written as they stand now. Its last token is the
  /// end of a directive or file. The places will be Clang's locations.
  SourceContract(clang::Preprocessor &PP, llvm::ArrayRef<clang::Token> Written);

  /// The same for \p Text, at the end of the file that \p P has just parsed.
  /// The places will be offsets. Gives nothing if a macro is misused.
  static std::optional<SourceContract> read(clang::Parser &P,
                                            llvm::StringRef Text);

  /// Has \p P, which is at the end of the file, evaluate the constants that
  /// only the source's language can: `sizeof(float)`, `(1 << 10)`, `ns::N`.
  void evaluateConstants(clang::Parser &P);

  /// With the names of the signature, and values for the constants.
  ContractTokens bind(const ContractScope &Scope) const;

private:
  /// A macro's name, and where it was used.
  using Expansion = std::pair<llvm::StringRef, clang::SourceLocation>;

  struct Word {
    clang::tok::TokenKind Kind;
    std::string Text;
    ContractPlace Where;
    /// The object-like macros that it came through.
    std::vector<Expansion> Macros;
    /// If a constant starts here, how many words it has.
    size_t ConstantLength = 0;
    llvm::APSInt Value;

    /// A macro that is defined only before or after a function does not hide
    /// its parameter. This finds one that would.
    const Expansion *hiddenParam(const ContractScope &Scope) const;
  };

  static size_t foreignLength(llvm::ArrayRef<Word> Rest, bool FollowsName);
  static size_t bindConstant(llvm::ArrayRef<Word> Rest,
                             const ContractScope &Scope, ContractTokens &Out);

  /// The last stands for the end.
  std::vector<Word> Words;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_SOURCECONTRACT_H
