//===- OnChipMemory.h - OpenCL's local and constant pointers ----*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_ONCHIPMEMORY_H
#define KJIT_LIB_INVOKE_ONCHIPMEMORY_H

#include "Invoke/Call.h"

namespace kjit {

/// Of \p Count elements for the local pointer \p O. OpenCL refuses a size of 0,
/// so there is always room for one.
size_t localBytes(const Operand &O, uint64_t Count);

/// Binds the local pointer \p Index to \p Arg, or with null leaves it for
/// later.
llvm::Error bindLocal(Call &C, unsigned Index, const kjit_arg *Arg);

/// Once the geometry is chosen: sizes the local pointers that are left out, and
/// holds local and constant memory against the device's limits.
llvm::Error fitOnChipMemory(Call &C);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_ONCHIPMEMORY_H
