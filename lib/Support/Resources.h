//===- Resources.h - The files that ship with the library -------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_RESOURCES_H
#define KJIT_LIB_SUPPORT_RESOURCES_H

#include "llvm/ADT/Twine.h"

#include <string>

namespace kjit {

/// The path of \p Name in the folder `kjit` beside the library, which holds
/// Clang's headers, the CUDA prelude, libomp and compiler-rt's builtins.
std::string resourcePath(const llvm::Twine &Name = "");

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_RESOURCES_H
