//===- LocalArrays.cpp - Arrays that could be in registers ----------------===//

#include "Transforms/PTX/LocalArrays.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace kjit;
using namespace llvm;

/// Whether \p S follows from the counters of loops whose lengths do so too.
static bool isCounted(const SCEV *S, ScalarEvolution &SE, unsigned Depth = 6) {
  auto IsCounted = [&](const SCEV *Part) {
    return isCounted(Part, SE, Depth - 1);
  };
  auto IsOpen = [&](const SCEV *Part) {
    if (const auto *Counter = dyn_cast<SCEVAddRecExpr>(Part)) {
      const Loop *L = Counter->getLoop();
      return (hasUnrollTransformation(L) & TM_Disable) ||
             !IsCounted(SE.getBackedgeTakenCount(L));
    }
    const auto *Unknown = dyn_cast<SCEVUnknown>(Part);
    if (!Unknown || isa<AllocaInst>(Unknown->getValue()))
      return false;
    // One value that two branches have each computed.
    if (auto *Phi = dyn_cast<PHINode>(Unknown->getValue())) {
      auto Ways = map_range(Phi->incoming_values(),
                            [&](Value *V) { return SE.getSCEV(V); });
      return !all_equal(Ways) || !IsCounted(*Ways.begin());
    }
    // Such as `i ^ 1`, for which there is no SCEV.
    auto *Op = dyn_cast<BinaryOperator>(Unknown->getValue());
    return !Op || !IsCounted(SE.getSCEV(Op->getOperand(0))) ||
           !IsCounted(SE.getSCEV(Op->getOperand(1)));
  };
  return Depth && !isa<SCEVCouldNotCompute>(S) && !SCEVExprContains(S, IsOpen);
}

static bool isOnlyAccess(const Use &Pointer) {
  const auto *I = cast<Instruction>(Pointer.getUser());
  if (const auto *Block = dyn_cast<MemIntrinsic>(I))
    return isa<Constant>(Block->getLength());
  if (isa<StoreInst>(I))
    return Pointer.getOperandNo() == StoreInst::getPointerOperandIndex();
  return isa<LoadInst, CmpInst>(I) || I->isLifetimeStartOrEnd();
}

static bool hasCountedIndices(AllocaInst &Array, ScalarEvolution &SE) {
  SetVector<Value *> Pointers;
  Pointers.insert(&Array);
  for (size_t I = 0; I != Pointers.size(); ++I) {
    Value *Pointer = Pointers[I];
    if (!isCounted(SE.getSCEV(Pointer), SE))
      return false;
    for (const Use &U : Pointer->uses())
      if (isa<GetElementPtrInst, PHINode>(U.getUser()))
        Pointers.insert(U.getUser());
      else if (!isOnlyAccess(U))
        return false;
  }
  return true;
}

SmallPtrSet<const Value *, 4> ptx::findCountedArrays(Function &F,
                                                     ScalarEvolution &SE) {
  constexpr uint64_t RegisterBytes = 1020;
  SmallPtrSet<const Value *, 4> Found;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Array = dyn_cast<AllocaInst>(&I))
      if (const std::optional<TypeSize> Bytes =
              Array->getAllocationSize(F.getDataLayout());
          Bytes && *Bytes <= RegisterBytes && hasCountedIndices(*Array, SE))
        Found.insert(Array);
  return Found;
}
