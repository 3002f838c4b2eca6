//===- FileSystem.h - Texts in memory, laid over the disk -------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_FILESYSTEM_H
#define KJIT_LIB_FRONTEND_FILESYSTEM_H

#include "Frontend/Request.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace kjit {

/// The folder, first on the include path, where headers from memory appear.
inline constexpr llvm::StringLiteral MemoryHeaderDir = "/<memory>";

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> diskFileSystem();

/// \p Disk, with \p Main and \p Headers in place of any files of their names.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
overlayFileSystem(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk,
                  const SourceFile &Main, llvm::ArrayRef<SourceFile> Headers);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_FILESYSTEM_H
