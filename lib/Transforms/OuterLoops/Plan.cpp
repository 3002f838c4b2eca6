//===- Plan.cpp - How the rounds of an outer loop become lanes ------------===//

#include "Transforms/OuterLoops/Plan.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace kjit::outer;
using namespace llvm;

/// A larger body has other work to do while it waits for its sum.
static constexpr size_t MaxInstructions = 400;
/// In a larger one, the loads and stores that a jam saves hardly count.
static constexpr size_t MaxJammedInstructions = 64;
/// With more lanes, too many rounds are left over for the scalar loop.
static constexpr unsigned MaxWidth = 8;
/// Lanes that are loaded one by one gain nothing beyond this, and their rows
/// would crowd a set of the cache.
static constexpr unsigned MaxGatheredWidth = 4;

static SmallVector<Instruction *> bodyOf(const Loop &L) {
  SmallVector<Instruction *> Body;
  for (BasicBlock *Block : L.blocks())
    append_range(Body, make_pointer_range(*Block));
  return Body;
}

/// Whether nothing but its accesses ties \p I to its round of \p L. The
/// declaration of a `restrict` scope does, as that holds for one round only.
static bool isPlain(const Instruction &I, const Loop &L) {
  if (any_of(I.users(),
             [&](const User *U) { return !L.contains(cast<Instruction>(U)); }))
    return false;
  if (const auto *Branch = dyn_cast<BranchInst>(&I))
    return Branch->isUnconditional() ||
           Branch->getSuccessor(0) != Branch->getSuccessor(1);
  if (isa<LoadInst, StoreInst>(I))
    return !I.isAtomic() && !I.isVolatile();
  return !I.isTerminator() && !isa<AllocaInst>(I) &&
         !I.mayReadOrWriteMemory() && !I.mayHaveSideEffects();
}

/// Whether its rounds are known at its start, and it carries only counters.
static bool isCounted(Loop &L, ScalarEvolution &SE) {
  if (!L.isLoopSimplifyForm() || !L.isSafeToClone() ||
      L.getExitingBlock() != L.getLoopLatch())
    return false;
  return isKnownBefore(L, SE.getBackedgeTakenCount(&L), SE) &&
         all_of(L.getHeader()->phis(), [&](PHINode &Phi) {
           const auto *Counter =
               SE.isSCEVable(Phi.getType())
                   ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(&Phi))
                   : nullptr;
           return Counter && Counter->getLoop() == &L &&
                  isKnownBefore(L, Counter->getStepRecurrence(SE), SE);
         });
}

/// The block that \p Branch may skip, if it is an `if` without `else`.
static BasicBlock *guardedBy(const BranchInst &Branch, const LoopInfo &Loops) {
  const Loop *Own = Loops.getLoopFor(Branch.getParent());
  for (unsigned Side : {0, 1})
    if (BasicBlock *Then = Branch.getSuccessor(Side);
        Then->getSinglePredecessor() && Loops.getLoopFor(Then) == Own &&
        Then->getSingleSuccessor() == Branch.getSuccessor(!Side))
      return Then;
  return nullptr;
}

/// Gives false if lanes would part in any other way.
static bool findVarying(Plan &P, const LoopInfo &Loops) {
  SmallVector<Instruction *> Work;
  auto Add = [&](Instruction *I) {
    if (P.Varying.insert(I).second)
      Work.push_back(I);
  };
  for (PHINode &Counter : P.Outer.getHeader()->phis())
    Add(&Counter);
  for (Instruction *Row : P.Rows)
    for (User *Access : Row->users())
      if (getLoadStorePointerOperand(Access) == Row)
        Add(cast<Instruction>(Access));
  while (!Work.empty()) {
    Instruction *I = Work.pop_back_val();
    for (User *U : I->users())
      if (U != P.Outer.getLoopLatch()->getTerminator())
        Add(cast<Instruction>(U));
    if (const auto *Branch = dyn_cast<BranchInst>(I)) {
      BasicBlock *Then = guardedBy(*Branch, Loops);
      if (!Then)
        return false;
      P.Guarded.insert(Then);
      for (PHINode &Joined : Then->getSingleSuccessor()->phis())
        Add(&Joined);
    }
  }
  return true;
}

static bool isLane(const Value *V) {
  const Type *T = V->getType();
  return T->isFloatTy() || T->isDoubleTy() ||
         (T->isIntegerTy() && T->getIntegerBitWidth() <= 64 &&
          isPowerOf2_32(T->getIntegerBitWidth()));
}

/// Those of \p I that are vectors if it is one.
static SmallVector<Value *, 3> lanesInto(Instruction &I, const Loop &Outer) {
  if (isa<LoadInst>(I) ||
      (isa<PHINode>(I) && I.getParent() == Outer.getHeader()))
    return {};
  if (isa<StoreInst, BranchInst>(I))
    return {I.getOperand(0)};
  if (auto *Call = dyn_cast<CallBase>(&I))
    return SmallVector<Value *, 3>(Call->args());
  return SmallVector<Value *, 3>(I.operand_values());
}

/// Whether the processor has it for vectors.
static bool hasVectorForm(const Instruction &I) {
  static constexpr Intrinsic::ID Quick[] = {
      Intrinsic::sqrt,   Intrinsic::fabs,    Intrinsic::copysign,
      Intrinsic::fma,    Intrinsic::fmuladd, Intrinsic::minnum,
      Intrinsic::maxnum, Intrinsic::floor,   Intrinsic::ceil,
      Intrinsic::trunc,  Intrinsic::rint,    Intrinsic::round};
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return isa<MinMaxIntrinsic>(Call) ||
           is_contained(Quick, Call->getIntrinsicID());
  if (isa<LoadInst, StoreInst>(I))
    return !getLoadStoreType(&I)->isIntegerTy(1);
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst, PHINode, BranchInst>(I) &&
         !I.isIntDivRem() && I.getOpcode() != Instruction::FRem;
}

static bool findWide(Plan &P, ArrayRef<Instruction *> Body) {
  for (Instruction *I : Body)
    if (P.Varying.contains(I) && isa<LoadInst, StoreInst, BranchInst>(I))
      P.Wide.insert(I);
  for (size_t Next = 0; Next != P.Wide.size(); ++Next) {
    Instruction &I = *P.Wide[Next];
    if (!hasVectorForm(I) || !(I.getType()->isVoidTy() || isLane(&I)) ||
        (isa<LoadInst>(I) && !P.Memory.walkOf(I)))
      return false;
    for (Value *Operand : lanesInto(I, P.Outer)) {
      if (!isLane(Operand))
        return false;
      if (P.Varying.contains(Operand))
        P.Wide.insert(cast<Instruction>(Operand));
    }
  }
  return true;
}

/// Whether \p I may also be done for lanes that would skip it. Masked gathers
/// and stores are slow on many processors.
static bool mayBeMasked(const Instruction &I, const Plan &P) {
  if (!P.Varying.contains(&I))
    return true;
  return isa<LoadInst>(I) ? P.Memory.walkOf(I)->isConsecutive()
                          : isSafeToSpeculativelyExecute(&I);
}

static unsigned chooseWidth(const Plan &P, const LoopInfo &Loops,
                            const TargetTransformInfo &Machine) {
  unsigned Bits = 0, Gathered = 0, Arithmetic = 0;
  for (const Instruction *I : P.Wide) {
    if (I->getType()->isFloatingPointTy())
      Bits = std::max(Bits, I->getType()->getScalarSizeInBits());
    if (Loops.getLoopFor(I->getParent()) == &P.Outer)
      continue;
    if (const Walk *W = P.Memory.walkOf(*I))
      Gathered += W->MovesWithinRound && !W->isConsecutive();
    else
      Arithmetic += I->getType()->isFloatingPointTy() && !isa<PHINode>(I);
  }
  if (!Arithmetic || Gathered > Arithmetic)
    return 0;
  unsigned Register =
      Machine.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector);
  return std::min(Register / Bits, Gathered ? MaxGatheredWidth : MaxWidth);
}

/// What both kinds of plan need, and have in common.
static std::optional<Plan> findLanes(Loop &Outer, ArrayRef<Instruction *> Body,
                                     ArrayRef<Instruction *> Rows,
                                     const LoopInfo &Loops, ScalarEvolution &SE,
                                     AAResults &AA) {
  if (!all_of(Body, [&](Instruction *I) { return isPlain(*I, Outer); }) ||
      !isCounted(Outer, SE))
    return std::nullopt;
  std::optional<Accesses> Memory = Accesses::of(Outer, SE, AA, Rows);
  if (!Memory)
    return std::nullopt;
  Plan P{Outer, std::move(*Memory)};
  P.Rows.assign(Rows);
  return findVarying(P, Loops) ? std::optional(std::move(P)) : std::nullopt;
}

static std::optional<Plan> withWidth(Plan P, unsigned Width,
                                     ScalarEvolution &SE) {
  unsigned Most = SE.getSmallConstantMaxTripCount(&P.Outer);
  P.Width = Most ? std::min(Width, llvm::bit_floor(Most)) : Width;
  return P.Width > 1 ? std::optional(std::move(P)) : std::nullopt;
}

std::optional<Plan>
kjit::outer::planVectors(Loop &Outer, const LoopInfo &Loops,
                         ScalarEvolution &SE, AAResults &AA,
                         const TargetTransformInfo &Machine) {
  SmallVector<Instruction *> Body = bodyOf(Outer);
  if (Body.size() > MaxInstructions)
    return std::nullopt;
  std::optional<Plan> P = findLanes(Outer, Body, /*Rows=*/{}, Loops, SE, AA);
  if (!P || !findWide(*P, Body) || any_of(Body, [&](Instruction *I) {
        return P->Guarded.contains(I->getParent()) && !mayBeMasked(*I, *P);
      }))
    return std::nullopt;
  unsigned Width = chooseWidth(*P, Loops, Machine);
  return withWidth(std::move(*P), Width, SE);
}

/// Each lane takes registers for its own addresses and factors. The inner loop
/// must be one that the vectoriser can take, and so have no slow calls.
static unsigned chooseJamWidth(const Plan &P, const Loop &Inner) {
  unsigned OwnLoads = 0;
  for (const Instruction &I : *Inner.getHeader()) {
    if (!isa<GetElementPtrInst>(I) && !hasVectorForm(I))
      return 0;
    const auto *Load = dyn_cast<LoadInst>(&I);
    OwnLoads += Load && P.Varying.contains(Load->getPointerOperand()) &&
                !Inner.isLoopInvariant(Load->getPointerOperand());
  }
  return OwnLoads <= 1 ? 4 : OwnLoads <= 3 ? 2 : 0;
}

std::optional<Plan> kjit::outer::planJam(Loop &Outer, const LoopInfo &Loops,
                                         ScalarEvolution &SE, AAResults &AA) {
  SmallVector<Instruction *> Body = bodyOf(Outer);
  // Simplifying a loop with two back edges may have moved the inner one away.
  if (Body.size() > MaxJammedInstructions ||
      !hasSingleElement(Outer.getSubLoops()))
    return std::nullopt;
  const Loop &Inner = *Outer.getSubLoops().front();
  std::optional<Plan> P =
      findLanes(Outer, Body, findRows(Inner, SE), Loops, SE, AA);
  if (!P || !P->Guarded.empty())
    return std::nullopt;
  unsigned Width = chooseJamWidth(*P, Inner);
  return withWidth(std::move(*P), Width, SE);
}
