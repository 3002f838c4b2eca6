//===- IdlePasses.h - Skipping passes that would find nothing ---*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_IDLEPASSES_H
#define KJIT_LIB_TRANSFORMS_IDLEPASSES_H

#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/PassManager.h"

namespace kjit {

/// Some passes analyse every copy of a vectorised loop before they find that
/// there is nothing to do. This has them skipped where a glance shows that.
void skipIdlePasses(llvm::PassInstrumentationCallbacks &Callbacks,
                    llvm::FunctionAnalysisManager &Analyses);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_IDLEPASSES_H
