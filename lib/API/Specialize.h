//===- Specialize.h - Kernels with some values fixed ------------*- C++ -*-===//
#ifndef KJIT_LIB_API_SPECIALIZE_H
#define KJIT_LIB_API_SPECIALIZE_H

#include "API/Module.h"

namespace kjit {

/// If the code of \p M runs on the variables of another module, compiles it as
/// one that has variables and constructors of its own.
llvm::Expected<std::optional<Artifact>> compileAsWhole(const kjit_module &M);

} // namespace kjit

#endif // KJIT_LIB_API_SPECIALIZE_H
