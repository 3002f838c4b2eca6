//===- Accesses.h - What the rounds of an outer loop touch ------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_OUTERLOOPS_ACCESSES_H
#define KJIT_LIB_TRANSFORMS_OUTERLOOPS_ACCESSES_H

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace kjit::outer {

/// Whether \p S can be computed before \p L, in 64 bits.
bool isKnownBefore(const llvm::Loop &L, const llvm::SCEV *S,
                   llvm::ScalarEvolution &SE);

/// A load or store whose address steps evenly in each loop of a nest.
struct Walk {
  /// The address in the first round of them all.
  const llvm::SCEV *First;
  /// In bytes, from one round of the outer loop to the next.
  const llvm::SCEV *Stride;
  /// From First to the lowest byte that it may touch, and to beyond the
  /// highest.
  const llvm::SCEV *Low, *High;
  int64_t Size;
  bool MovesWithinRound = false;

  bool isConsecutive() const {
    const auto *Fixed = llvm::dyn_cast<llvm::SCEVConstant>(Stride);
    return Fixed && Fixed->getAPInt() == Size;
  }
};

/// The addresses by which \p Inner, a loop of one block, updates the same row
/// in every round of the loop around it, and each element in one iteration.
llvm::SmallVector<llvm::Instruction *, 2> findRows(const llvm::Loop &Inner,
                                                   llvm::ScalarEvolution &SE);

/// Tells when no round of a loop touches what another writes.
class Accesses {
public:
  /// Nothing if that is not so, or would take too much to find out. The rounds
  /// may share \p Rows, but only through those addresses.
  static std::optional<Accesses>
  of(llvm::Loop &Outer, llvm::ScalarEvolution &SE, llvm::AAResults &AA,
     llvm::ArrayRef<llvm::Instruction *> Rows = {});

  /// Null if the address of \p I does not step evenly.
  const Walk *walkOf(const llvm::Instruction &I) const;

  bool needsTest() const { return !Disjoint.empty() || !LeastStrides.empty(); }
  /// Gives whether it is so, in code that runs before the loop.
  llvm::Value *emitTest(llvm::IRBuilderBase &B, llvm::ScalarEvolution &SE,
                        llvm::SCEVExpander &Expander) const;
  /// Tells later passes what the test has shown, for a copy of the loop that
  /// runs only then. That holds for one run of the copy, which is enough, since
  /// the loop itself stays beside it without such notes.
  void annotate(llvm::ValueToValueMapTy &Copies) const;

private:
  /// The pointer that an address is computed from.
  using Array = const llvm::SCEV *;

  bool keepApart(llvm::Instruction &Store, llvm::Instruction &Other,
                 llvm::ScalarEvolution &SE);
  bool keepInRound(const Walk &A, const Walk &B, llvm::ScalarEvolution &SE);

  llvm::DenseMap<const llvm::Instruction *, Walk> Walks;

  // What the test must show.

  llvm::MapVector<Array, llvm::SmallSetVector<llvm::Instruction *, 4>> Arrays;
  llvm::SmallSetVector<std::pair<Array, Array>, 8> Disjoint;
  /// Each of these strides is at least so long.
  llvm::MapVector<const llvm::SCEV *, int64_t> LeastStrides;
};

} // namespace kjit::outer

#endif // KJIT_LIB_TRANSFORMS_OUTERLOOPS_ACCESSES_H
