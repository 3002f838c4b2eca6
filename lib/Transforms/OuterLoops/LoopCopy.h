//===- LoopCopy.h - A copy that does several rounds at once -----*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_OUTERLOOPS_LOOPCOPY_H
#define KJIT_LIB_TRANSFORMS_OUTERLOOPS_LOOPCOPY_H

#include "Transforms/OuterLoops/Plan.h"

namespace kjit::outer {

/// Puts a copy before a loop, which stays for the rounds that are left over and
/// for arrays that overlap.
///
/// \code
///   Start ---> Test ------> copy -------> Middle
///     |         |                          |  |
///     +---------+--> Rest <----------------+  |
///                     +---> loop ---> Exit <--+
/// \endcode
///
/// Its maps are by the original loop's values.
class LoopCopy {
public:
  explicit LoopCopy(const Plan &P)
      : P(P), B(P.Outer.getHeader()->getContext()) {}
  virtual ~LoopCopy() = default;

  void run(llvm::LoopInfo &Loops, llvm::DominatorTree &Dominators,
           llvm::ScalarEvolution &SE);

protected:
  /// The copy starts as the first lane's code. \p Order has the original
  /// blocks, in reverse post-order.
  virtual void addLanes(llvm::ArrayRef<llvm::BasicBlock *> Order) = 0;

  template <typename T> T *copyOf(T *Original) const {
    llvm::Value *Copy = Copies.lookup(Original);
    return Copy ? llvm::cast<T>(Copy) : Original;
  }
  /// The value of the copy's \p Counter, so many \p Rounds later.
  llvm::Value *advance(llvm::PHINode &Counter, unsigned Rounds);

  const Plan &P;
  llvm::IRBuilder<> B;
  /// Of each counter and each wide access, from one lane to the next.
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Steps;

private:
  void count(llvm::Value *Rounds, llvm::BasicBlock &Test,
             llvm::BasicBlock &Middle, llvm::BasicBlock &Rest);

  llvm::ValueToValueMapTy Copies;
};

} // namespace kjit::outer

#endif // KJIT_LIB_TRANSFORMS_OUTERLOOPS_LOOPCOPY_H
