//===- GivenContracts.h - Contracts given with a compile --------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_GIVENCONTRACTS_H
#define KJIT_LIB_FRONTEND_GIVENCONTRACTS_H

#include "Frontend/Request.h"
#include "Signature/ContractLexer.h"

namespace kjit {

struct Interface;

/// One of Request::Contracts, as a kernel that it may be meant for sees it.
struct BoundContract {
  size_t Index;
  /// The kernel's, which stays the same when sources are merged.
  std::string Symbol;
  /// Empty if the text misuses a macro.
  ContractTokens Tokens;
};

/// Applies each of \p Given in turn to the kernels of the whole module that it
/// names best, or that it fits if it names none.
llvm::Error applyGivenContracts(llvm::ArrayRef<GivenContract> Given,
                                llvm::ArrayRef<BoundContract> Bound,
                                Interface &Module);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_GIVENCONTRACTS_H
