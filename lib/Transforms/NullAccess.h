//===- NullAccess.h - Making a null access fault ----------------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_NULLACCESS_H
#define KJIT_LIB_TRANSFORMS_NULLACCESS_H

#include "llvm/IR/PassManager.h"

namespace kjit {

/// Makes loads and stores through a constant null pointer volatile. LLVM would
/// delete them, and the kernel would return a made-up value where gcc's faults.
struct KeepNullAccessPass : llvm::PassInfoMixin<KeepNullAccessPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &);
};

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_NULLACCESS_H
