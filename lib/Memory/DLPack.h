//===- DLPack.h - Arrays shared with other libraries ------------*- C++ -*-===//
#ifndef KJIT_LIB_MEMORY_DLPACK_H
#define KJIT_LIB_MEMORY_DLPACK_H

#include "Memory/Array.h"
#include "Memory/DLPackABI.h"

namespace kjit {

/// Opens a device by its name.
using DeviceOpener =
    llvm::function_ref<llvm::Expected<Ref<DeviceContext>>(const std::string &)>;

/// See kjit_array_from_dlpack().
llvm::Expected<Ref<Array>> fromDLPack(DLManagedTensorVersioned &Managed,
                                      DeviceOpener Open);
llvm::Expected<Ref<Array>> fromDLPack(DLManagedTensor &Managed,
                                      DeviceOpener Open);

/// See kjit_array_to_dlpack(). \p Consumer may be null.
llvm::Expected<DLManagedTensorVersioned *> toDLPack(Array &A, Queue *Consumer);
llvm::Expected<DLManagedTensor *> toLegacyDLPack(Array &A, Queue *Consumer);

} // namespace kjit

#endif // KJIT_LIB_MEMORY_DLPACK_H
