//===- ContractChecker.h - A contract against its kernel --------*- C++ -*-===//
#ifndef KJIT_LIB_SIGNATURE_CONTRACTCHECKER_H
#define KJIT_LIB_SIGNATURE_CONTRACTCHECKER_H

#include "Signature/ContractLexer.h"

namespace kjit {

struct Signature;

/// Lays one level of clauses over Sig.Terms, if the result is sound. Otherwise
/// it gives a ContractMistake and leaves \p Sig alone.
llvm::Error applyContractTokens(Signature &Sig,
                                llvm::ArrayRef<ContractToken> Tokens);

} // namespace kjit

#endif // KJIT_LIB_SIGNATURE_CONTRACTCHECKER_H
