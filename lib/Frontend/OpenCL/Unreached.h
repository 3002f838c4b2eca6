//===- Unreached.h - What the wanted kernels do not need --------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_OPENCL_UNREACHED_H
#define KJIT_LIB_FRONTEND_OPENCL_UNREACHED_H

#include "llvm/ADT/ArrayRef.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace kjit {

class Splicer;

/// Hides from the device the bodies of the functions that \p Kernels do not
/// reach, which it would build and have to link. Those that a macro makes stay.
void omitUnreached(llvm::ArrayRef<clang::FunctionDecl *> Kernels,
                   Splicer &Text);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_OPENCL_UNREACHED_H
