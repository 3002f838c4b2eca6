//===- Summary.h - A function's flow, as its callers see it -----*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_ACCESS_SUMMARY_H
#define KJIT_LIB_TRANSFORMS_ACCESS_SUMMARY_H

#include "Transforms/Access/FlowGraph.h"

#include <optional>

namespace kjit::flow {

/// Where a function's values come in and go out.
struct Ports {
  llvm::SmallVector<Ref, 4> Args;
  Ref Result;

  /// Passes \p Given in, and gives the result.
  Ref call(Graph &G, llvm::ArrayRef<Ref> Given) const;
};

/// The part of a function's graph that its ports reach. Each call gets a copy,
/// so two calls do not mix their arguments.
struct Summary {
  Graph Flow;
  Ports Ends;

  Ref call(Graph &Caller, llvm::ArrayRef<Ref> Given) const;
};

/// Summarises each of \p Functions, which share \p G. A summary's size is
/// bounded, so that a call takes bounded time; there is none if it cannot be.
llvm::SmallVector<std::optional<Summary>, 1>
summarize(Graph &G, llvm::ArrayRef<Ports> Functions);

} // namespace kjit::flow

#endif // KJIT_LIB_TRANSFORMS_ACCESS_SUMMARY_H
