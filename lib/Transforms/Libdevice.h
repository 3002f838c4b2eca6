//===- Libdevice.h - Linking CUDA's math library ----------------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_LIBDEVICE_H
#define KJIT_LIB_TRANSFORMS_LIBDEVICE_H

#include "Support/Target.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace kjit {

/// Links in the functions of libdevice that \p M calls, by their own names or
/// as the C library's. \p Load is called only if there are any.
llvm::Error
linkLibdevice(llvm::Module &M, const CodeGenSettings &Settings,
              llvm::function_ref<llvm::Expected<llvm::MemoryBufferRef>()> Load);

/// Fails if \p M uses a symbol that neither it nor the CUDA driver defines.
llvm::Error checkDeviceSymbols(const llvm::Module &M);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_LIBDEVICE_H
