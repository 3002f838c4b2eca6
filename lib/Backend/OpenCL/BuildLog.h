//===- BuildLog.h - A device's log, in the user's terms ---------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_OPENCL_BUILDLOG_H
#define KJIT_LIB_BACKEND_OPENCL_BUILDLOG_H

#include "llvm/ADT/StringRef.h"

namespace kjit::opencl {

/// NVIDIA's compiler ignores `#line`, and counts the lines of \p Unit as those
/// of a file `<kernel>`. This names the user's files and lines in their place.
/// Seen with driver 580.
std::string restorePositions(llvm::StringRef Log, llvm::StringRef Unit);

} // namespace kjit::opencl

#endif // KJIT_LIB_BACKEND_OPENCL_BUILDLOG_H
