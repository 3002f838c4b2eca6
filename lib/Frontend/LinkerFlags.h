//===- LinkerFlags.h - The words meant for a linker -------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_LINKERFLAGS_H
#define KJIT_LIB_FRONTEND_LINKERFLAGS_H

#include "Support/Target.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace kjit {

/// Reads \p Words as ld would get them, with any `-Wl,` taken off.
llvm::Expected<LinkOptions> parseLinkerFlags(llvm::ArrayRef<std::string> Words);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_LINKERFLAGS_H
