//===- Optimizer.h - The optimisation pipeline ------------------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_OPTIMIZER_H
#define KJIT_LIB_TRANSFORMS_OPTIMIZER_H

#include "Support/Target.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace kjit {

/// \p Machine is null for a target that LLVM generates no code for.
void optimize(llvm::Module &M, llvm::TargetMachine *Machine,
              const CodeGenSettings &Settings);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_OPTIMIZER_H
