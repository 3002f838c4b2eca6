//===- ContractLexer.h - The tokens of a contract ---------------*- C++ -*-===//
#ifndef KJIT_LIB_SIGNATURE_CONTRACTLEXER_H
#define KJIT_LIB_SIGNATURE_CONTRACTLEXER_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace kjit {

/// Where a token is. Only its maker knows what this means: an offset into a
/// text, or a location of Clang's.
using ContractPlace = uint64_t;

struct ContractToken {
  enum TokenKind {
    Name,
    /// Whatever starts with a digit.
    Number,
    /// What the source's language has found to be an integer.
    Constant,
    /// `->`, or any other character.
    Sign,
    End
  };

  TokenKind Kind;
  std::string Text;
  ContractPlace Where;
  /// Of a Constant.
  int64_t Value = 0;

  bool is(llvm::StringRef Spelling) const { return Text == Spelling; }
};

/// The last is an End. One before it parts two pragmas.
using ContractTokens = std::vector<ContractToken>;

/// The places are offsets into \p Text.
ContractTokens lexContract(llvm::StringRef Text);

/// What is wrong with a contract, and where.
class ContractMistake : public llvm::ErrorInfo<ContractMistake> {
public:
  static char ID;

  ContractMistake(ContractPlace Where, std::string Message)
      : Where(Where), Message(std::move(Message)) {}

  /// Consumes \p E, which must be one.
  static ContractMistake take(llvm::Error E);

  void log(llvm::raw_ostream &OS) const override;
  std::error_code convertToErrorCode() const override;

  ContractPlace Where;
  std::string Message;
};

template <typename... Ts>
llvm::Error mistakeAt(ContractPlace Where, const char *Format, Ts &&...Values) {
  return llvm::make_error<ContractMistake>(
      Where, llvm::formatv(Format, std::forward<Ts>(Values)...).str());
}

/// "; did you mean 'size'?", or nothing if none of \p Known is like \p Word.
std::string suggestFor(llvm::StringRef Word, llvm::ArrayRef<std::string> Known);

} // namespace kjit

#endif // KJIT_LIB_SIGNATURE_CONTRACTLEXER_H
