//===- Parts.h - Arguments for the fields of arguments ----------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_PARTS_H
#define KJIT_LIB_INVOKE_PARTS_H

#include "Invoke/Call.h"

namespace kjit {

/// Whether parameter \p Index, which is left out, is put together from parts.
bool hasParts(const Call &C, unsigned Index);

/// Once the parameters are bound: sets the parts that the call names, and finds
/// those that the contract does. The caller's structs are not changed; fields
/// are set in a copy.
llvm::Error bindParts(Call &C);

/// Stores \p Value in the integer operand \p Index, a bit-field too.
llvm::Error storeInteger(const Call &C, unsigned Index, int64_t Value);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_PARTS_H
