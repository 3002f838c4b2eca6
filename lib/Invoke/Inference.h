//===- Inference.h - Integers and shapes, from the arrays -------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_INFERENCE_H
#define KJIT_LIB_INVOKE_INFERENCE_H

#include "Invoke/Call.h"

namespace kjit {

/// Once the arguments are bound: solves the integers that are left out, lays
/// out the arrays that are, and checks every equation of the contract.
llvm::Error inferAndCheck(Call &C);

/// Refuses the call, asking for \p Unknown operands and all that is missing.
llvm::Error askFor(const Call &C, llvm::ArrayRef<unsigned> Unknown);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_INFERENCE_H
