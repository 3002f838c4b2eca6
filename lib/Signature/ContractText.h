//===- ContractText.h - Contracts that are given as text --------*- C++ -*-===//
#ifndef KJIT_LIB_SIGNATURE_CONTRACTTEXT_H
#define KJIT_LIB_SIGNATURE_CONTRACTTEXT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace kjit {

class ContractMistake;
struct Signature;

/// Overrides Sig.Terms with \p Text, clause by clause. On a mistake it leaves
/// \p Sig alone, and gives KJIT_ERROR_USAGE. docs/contracts.md has the
/// language.
llvm::Error applyContract(Signature &Sig, llvm::StringRef Text);

/// The message for a mistake whose place is an offset into \p Text. It ends in
/// that line, with a caret under it.
std::string describeMistake(const Signature &Sig, llvm::StringRef Text,
                            const ContractMistake &Mistake);

} // namespace kjit

#endif // KJIT_LIB_SIGNATURE_CONTRACTTEXT_H
