//===- LastVector.h - Ending a loop with an overlapping vector --*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_LASTVECTOR_H
#define KJIT_LIB_TRANSFORMS_LASTVECTOR_H

#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/PassManager.h"

namespace kjit {

/// The vectoriser does a row of 30 floats in three vectors and six scalars,
/// which take twice as long as the vectors. If the loop reads nothing that it
/// writes, doing an iteration twice is harmless. This then has it end with one
/// more vector, of its last eight iterations.
///
/// It must see the loops just as the vectoriser leaves them, where the pipeline
/// has no extension point.
void overlapLastVectors(llvm::PassInstrumentationCallbacks &Callbacks,
                        llvm::FunctionAnalysisManager &Analyses);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_LASTVECTOR_H
