//===- Builder.h - From a function's instructions to flow -------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_ACCESS_BUILDER_H
#define KJIT_LIB_TRANSFORMS_ACCESS_BUILDER_H

#include "Transforms/Access/Summary.h"
#include "llvm/IR/Function.h"

namespace kjit::flow {

/// Adds a call of a function that has a trusted body, and gives the result.
using CallAdder =
    llvm::function_ref<Ref(const llvm::Function &, llvm::ArrayRef<Ref>)>;

/// Adds the body of \p F to \p G, between \p Ends. An argument, result or other
/// value of a struct or array type is represented by the address of a copy.
void addBody(Graph &G, const llvm::Function &F, const Ports &Ends,
             CallAdder AddCall);

/// The functions that addBody() may ask its CallAdder for.
llvm::SmallVector<const llvm::Function *> calleesOf(const llvm::Function &F);

} // namespace kjit::flow

#endif // KJIT_LIB_TRANSFORMS_ACCESS_BUILDER_H
