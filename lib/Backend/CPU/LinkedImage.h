//===- LinkedImage.h - An object file, linked by ORC ------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CPU_LINKEDIMAGE_H
#define KJIT_LIB_BACKEND_CPU_LINKEDIMAGE_H

#include "Backend/Backend.h"
#include "Backend/CPU/PageArena.h"

namespace kjit {

/// Links \p A's object into this process, and runs its constructors.
///
/// A symbol that it does not define is looked for in \p From, then in the
/// objects, archives and libraries of its flags, the process, the run-time
/// libraries, and compiler-rt's builtins.
llvm::Expected<std::shared_ptr<LoadedImage>>
linkIntoProcess(const Artifact &A, Imports From,
                std::shared_ptr<PageArena> Arena);

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CPU_LINKEDIMAGE_H
