//===- Plan.h - How the rounds of an outer loop become lanes ----*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_OUTERLOOPS_PLAN_H
#define KJIT_LIB_TRANSFORMS_OUTERLOOPS_PLAN_H

#include "Transforms/OuterLoops/Accesses.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"

namespace kjit::outer {

/// All lanes take the same way through the loop's body, but at an `if` without
/// `else`, whose one block runs for all if any needs it.
struct Plan {
  llvm::Loop &Outer;
  Accesses Memory;
  /// What may differ between lanes.
  llvm::SmallPtrSet<const llvm::Value *, 32> Varying = {};
  /// Those of them that become vectors. The rest only lead to addresses, which
  /// follow from the first lane's.
  llvm::SmallSetVector<llvm::Instruction *, 32> Wide = {};
  /// The blocks of such `if`s.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 2> Guarded = {};
  /// For a jam, what findRows() has given.
  llvm::SmallVector<llvm::Instruction *, 2> Rows = {};
  unsigned Width = 0;
};

/// Nothing unless it is right, and gains. \p Outer is in simplified form.
std::optional<Plan> planVectors(llvm::Loop &Outer, const llvm::LoopInfo &Loops,
                                llvm::ScalarEvolution &SE, llvm::AAResults &AA,
                                const llvm::TargetTransformInfo &Machine);
/// The same for lanes that stay scalar, and share the one inner loop.
std::optional<Plan> planJam(llvm::Loop &Outer, const llvm::LoopInfo &Loops,
                            llvm::ScalarEvolution &SE, llvm::AAResults &AA);

/// These carry out the two kinds of plan. They leave dead code, and no analysis
/// holds afterwards.
void widen(const Plan &P, llvm::LoopInfo &Loops,
           llvm::DominatorTree &Dominators, llvm::ScalarEvolution &SE);
void jam(const Plan &P, llvm::LoopInfo &Loops, llvm::DominatorTree &Dominators,
         llvm::ScalarEvolution &SE);

} // namespace kjit::outer

#endif // KJIT_LIB_TRANSFORMS_OUTERLOOPS_PLAN_H
