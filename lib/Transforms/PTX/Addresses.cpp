//===- Addresses.cpp - Where a GPU's accesses go --------------------------===//

#include "Transforms/PTX/Addresses.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace kjit;
using namespace llvm;
using namespace llvm::NVPTXAS;
using namespace llvm::PatternMatch;

static unsigned spaceOfObject(const Value *Object) {
  if (isa<AllocaInst>(Object))
    return ADDRESS_SPACE_LOCAL;
  if (const auto *Param = dyn_cast<Argument>(Object);
      Param && Param->getParent()->getCallingConv() == CallingConv::PTX_Kernel)
    return Param->hasByValAttr() ? ADDRESS_SPACE_PARAM : ADDRESS_SPACE_GLOBAL;
  return Object->getType()->getPointerAddressSpace();
}

unsigned ptx::spaceOf(const Value *Pointer) {
  constexpr unsigned MostSteps = 32;
  SmallVector<const Value *, 4> Objects;
  getUnderlyingObjects(Pointer, Objects, /*LI=*/nullptr, MostSteps);
  auto Spaces = map_range(Objects, spaceOfObject);
  if (Objects.empty() || !all_equal(Spaces))
    return ADDRESS_SPACE_GENERIC;
  return *Spaces.begin();
}

bool ptx::mayBeGlobal(const Value *Pointer) {
  const unsigned Space = spaceOf(Pointer);
  return Space == ADDRESS_SPACE_GLOBAL || Space == ADDRESS_SPACE_GENERIC;
}

/// \p Index in 64 bits, with its sign. Where an operation of \p L cannot
/// overflow, the extension goes to its operands. ScalarEvolution does not do
/// that for a product, so it sees no steps in `a[j * n + i]`.
static const SCEV *widen(Value *Index, const Loop &L, ScalarEvolution &SE,
                         unsigned Depth = 8) {
  Type *Wide = Type::getInt64Ty(Index->getContext());
  if (Depth && !L.isLoopInvariant(Index)) {
    auto Widen = [&](Value *Operand) {
      return widen(Operand, L, SE, Depth - 1);
    };
    const auto *Op = dyn_cast<OverflowingBinaryOperator>(Index);
    const bool IsExact = Op && (Op->getType() == Wide || Op->hasNoSignedWrap());
    Value *A = nullptr, *B = nullptr;
    uint64_t Shift = 0;
    if (match(Index, m_SExtLike(m_Value(A))))
      return Widen(A);
    if (match(Index, m_DisjointOr(m_Value(A), m_Value(B))) ||
        (IsExact && match(Index, m_Add(m_Value(A), m_Value(B)))))
      return SE.getAddExpr(Widen(A), Widen(B));
    if (IsExact && match(Index, m_Sub(m_Value(A), m_Value(B))))
      return SE.getMinusSCEV(Widen(A), Widen(B));
    if (IsExact && match(Index, m_Mul(m_Value(A), m_Value(B))))
      return SE.getMulExpr(Widen(A), Widen(B));
    if (IsExact && match(Index, m_Shl(m_Value(A), m_ConstantInt(Shift))) &&
        Shift < 64)
      return SE.getMulExpr(Widen(A),
                           SE.getConstant(Wide, uint64_t(1) << Shift));
  }
  return SE.getTruncateOrSignExtend(SE.getSCEV(Index), Wide);
}

static const SCEV *addressOf(Value *Pointer, const Loop &L,
                             ScalarEvolution &SE) {
  const auto *GEP = dyn_cast<GetElementPtrInst>(Pointer);
  SmallMapVector<Value *, APInt, 4> Terms;
  APInt Offset(64, 0);
  if (!GEP || !L.contains(GEP) ||
      !GEP->collectOffset(GEP->getDataLayout(), 64, Terms, Offset))
    return SE.getSCEV(Pointer);
  SmallVector<const SCEV *> Sum = {addressOf(GEP->getOperand(0), L, SE),
                                   SE.getConstant(Offset)};
  for (const auto &[Index, Scale] : Terms)
    Sum.push_back(SE.getMulExpr(widen(Index, L, SE), SE.getConstant(Scale)));
  return SE.getAddExpr(Sum);
}

namespace {
/// Addresses that step evenly, at constant distances from each other.
struct Walk {
  const SCEVAddRecExpr *First;
  SmallVector<std::pair<Use *, APInt>> Offsets;
};
} // namespace

static void addToWalks(Use &Pointer, const SCEVAddRecExpr *Address,
                       SmallVectorImpl<Walk> &Walks, ScalarEvolution &SE) {
  for (Walk &W : Walks)
    if (std::optional<APInt> Offset =
            SE.computeConstantDifference(Address, W.First)) {
      W.Offsets.emplace_back(&Pointer, *Offset);
      return;
    }
  Walks.push_back({Address, {{&Pointer, APInt(64, 0)}}});
}

static SmallVector<Walk> findWalks(const Loop &L, ScalarEvolution &SE) {
  SmallVector<Walk> Walks;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (!isa<LoadInst, StoreInst>(I))
        continue;
      Use &Pointer = I.getOperandUse(isa<StoreInst>(I)
                                         ? StoreInst::getPointerOperandIndex()
                                         : LoadInst::getPointerOperandIndex());
      if (!ptx::mayBeGlobal(Pointer))
        continue;
      const auto *Address = dyn_cast<SCEVAddRecExpr>(addressOf(Pointer, L, SE));
      if (Address && Address->getLoop() == &L && Address->isAffine())
        addToWalks(Pointer, Address, Walks, SE);
    }
  return Walks;
}

void ptx::stepPointers(Loop &L, ScalarEvolution &SE) {
  constexpr size_t MostPointers = 4;
  const SmallVector<Walk> Walks = findWalks(L, SE);
  if (Walks.size() > MostPointers)
    return;
  SCEVExpander Expander(SE, "step");
  Instruction *Entry = L.getLoopPreheader()->getTerminator();
  for (const Walk &W : Walks) {
    const SCEV *Start = W.First->getStart(),
               *Step = W.First->getStepRecurrence(SE);
    if (!Expander.isSafeToExpandAt(Start, Entry) ||
        !Expander.isSafeToExpandAt(Step, Entry))
      continue;
    Value *From = Expander.expandCodeFor(Start, Start->getType(), Entry);
    Value *By = Expander.expandCodeFor(Step, Step->getType(), Entry);
    IRBuilder<> Builder(L.getHeader(), L.getHeader()->begin());
    PHINode *Pointer = Builder.CreatePHI(From->getType(), 2);
    Builder.SetInsertPoint(L.getLoopLatch()->getTerminator());
    Pointer->addIncoming(From, Entry->getParent());
    Pointer->addIncoming(Builder.CreatePtrAdd(Pointer, By), L.getLoopLatch());
    for (const auto &[Address, Offset] : W.Offsets) {
      Builder.SetInsertPoint(cast<Instruction>(Address->getUser()));
      Address->set(Builder.CreatePtrAdd(Pointer, Builder.getInt(Offset)));
    }
  }
  SE.forgetLoop(&L);
}
