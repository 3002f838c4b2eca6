//===- CallGraph.h - Summaries, from the leaves up --------------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_ACCESS_CALLGRAPH_H
#define KJIT_LIB_TRANSFORMS_ACCESS_CALLGRAPH_H

#include "Transforms/Access/Summary.h"
#include "llvm/IR/Function.h"

namespace kjit::flow {

/// Summarises each function once, when it is first needed. Functions that call
/// each other in a cycle are taken together, and share their arguments.
class CallGraph {
public:
  /// Adds to \p G a call of \p Callee, which has a trusted body, and gives the
  /// result.
  Ref addCall(Graph &G, const llvm::Function &Callee, llvm::ArrayRef<Ref> Args);

private:
  unsigned visit(const llvm::Function &F);
  void summarizeCycle(llvm::ArrayRef<const llvm::Function *> Cycle);

  llvm::DenseMap<const llvm::Function *, std::optional<Summary>> Summaries;
  /// The functions that are reached but not summarised, and their positions.
  llvm::SmallVector<const llvm::Function *> Open;
  llvm::DenseMap<const llvm::Function *, unsigned> Positions;
};

} // namespace kjit::flow

#endif // KJIT_LIB_TRANSFORMS_ACCESS_CALLGRAPH_H
