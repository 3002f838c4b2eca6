//===- ArrayCopy.h - Checked and ordered copies of arrays -------*- C++ -*-===//
#ifndef KJIT_LIB_MEMORY_ARRAYCOPY_H
#define KJIT_LIB_MEMORY_ARRAYCOPY_H

#include "Memory/Array.h"

namespace kjit {

/// See kjit_array_copy(). \p On may be null.
llvm::Error copyArray(const kjit_arg &To, const kjit_arg &From, Queue *On);

/// See kjit_array_clone().
llvm::Expected<Ref<Array>> cloneArray(DeviceContext &On, const kjit_arg &From);

} // namespace kjit

#endif // KJIT_LIB_MEMORY_ARRAYCOPY_H
