//===- LongBlocks.cpp - Keeping generated formulas affordable -------------===//

#include "Transforms/LongBlocks.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PassInstrumentation.h"

using namespace llvm;

/// Past the first, a function is spared passes that gain it little. Past the
/// second it is huge.
static constexpr ptrdiff_t ManyBranches = 1'000, MaxBranches = 3'000;

static ptrdiff_t countBranches(const Function &F) {
  return count_if(F, [](const BasicBlock &B) {
    return B.getTerminator()->getNumSuccessors() > 1;
  });
}

static bool hasHugeBlock(const Function &F) {
  return any_of(F, [](const BasicBlock &B) { return B.size() > 40'000; });
}

bool kjit::isHuge(const Function &F) {
  return hasHugeBlock(F) || countBranches(F) > MaxBranches;
}

void kjit::spareHugeBlocks(PassInstrumentationCallbacks &Callbacks) {
  Callbacks.registerShouldRunOptionalPassCallback(
      [](StringRef Pass, const Any &Unit) {
        const auto *F = any_cast<const Function *>(&Unit);
        if (!F)
          return true;
        if (Pass == "SLPVectorizerPass" || Pass == "ReassociatePass")
          return !hasHugeBlock(**F);
        // These hold each condition against those before it.
        if (Pass == "ConstraintEliminationPass" || Pass == "JumpThreadingPass")
          return countBranches(**F) <= ManyBranches;
        return Pass != "InstCombinePass" || countBranches(**F) <= MaxBranches;
      });
}

/// Where \p I goes, if it is a plain jump; one that ends a loop has its
/// pragmas.
static BasicBlock *targetOfJump(const Instruction &I) {
  const auto *Jump = dyn_cast<BranchInst>(&I);
  return Jump && Jump->isUnconditional() && !I.hasMetadata(LLVMContext::MD_loop)
             ? Jump->getSuccessor(0)
             : nullptr;
}

void kjit::bypassEmptyBlocks(Function &F) {
  if (countBranches(F) <= ManyBranches)
    return;
  // From the end, so that one step leads past all of a chain.
  for (BasicBlock &Block : reverse(F))
    if (BasicBlock *Next = targetOfJump(Block.back()))
      if (BasicBlock *Beyond = targetOfJump(Next->front());
          Beyond && Beyond->phis().empty())
        Block.back().setSuccessor(0, Beyond);
}

/// A function's pool of constants is searched from its start for each of them.
/// As integers they are in the instructions instead.
static void avoidConstantPool(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (!isa<BinaryOperator, IntrinsicInst>(I))
      continue;
    for (Use &Operand : I.operands()) {
      const auto *Number = dyn_cast<ConstantFP>(Operand);
      Type *T = Operand->getType();
      if (Number && (T->isFloatTy() || T->isDoubleTy()))
        Operand = new BitCastInst(
            ConstantInt::get(F.getContext(),
                             Number->getValueAPF().bitcastToAPInt()),
            T, "", I.getIterator());
    }
  }
}

void kjit::shortenBlocks(Function &F) {
  bool IsHuge = isHuge(F);
  constexpr size_t MaxLength = 1000;
  SmallVector<Instruction *> Starts;
  for (BasicBlock &Block : F) {
    size_t Length = 0;
    for (Instruction &I : Block)
      // Other instructions may have to be first or last in their block.
      if (++Length > MaxLength &&
          isa<BinaryOperator, StoreInst, IntrinsicInst>(I)) {
        Starts.push_back(&I);
        Length = 0;
      }
  }
  for (Instruction *Start : reverse(Starts))
    Start->getParent()->splitBasicBlock(Start);
  if (IsHuge)
    avoidConstantPool(F);
}
