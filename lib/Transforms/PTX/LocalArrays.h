//===- LocalArrays.h - Arrays that could be in registers --------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_PTX_LOCALARRAYS_H
#define KJIT_LIB_TRANSFORMS_PTX_LOCALARRAYS_H

#include "llvm/ADT/SmallPtrSet.h"

namespace llvm {
class Function;
class ScalarEvolution;
class Value;
} // namespace llvm

namespace kjit::ptx {

/// The small local arrays of \p F whose indices would all be constants, if the
/// loops over them were unrolled.
llvm::SmallPtrSet<const llvm::Value *, 4>
findCountedArrays(llvm::Function &F, llvm::ScalarEvolution &SE);

} // namespace kjit::ptx

#endif // KJIT_LIB_TRANSFORMS_PTX_LOCALARRAYS_H
