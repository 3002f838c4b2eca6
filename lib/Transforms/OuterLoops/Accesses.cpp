//===- Accesses.cpp - What the rounds of an outer loop touch --------------===//

#include "Transforms/OuterLoops/Accesses.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionPatternMatch.h"
#include "llvm/IR/MDBuilder.h"

using namespace kjit::outer;
using namespace llvm;

/// Of arrays to compare before the loop. A force in three dimensions takes 15.
static constexpr size_t MaxPairs = 32;

bool kjit::outer::isKnownBefore(const Loop &L, const SCEV *S,
                                ScalarEvolution &SE) {
  return !isa<SCEVCouldNotCompute>(S) && SE.isLoopInvariant(S, &L) &&
         SE.getTypeSizeInBits(S->getType()) <= 64 &&
         SCEVExpander(SE, "").isSafeToExpandAt(
             S, L.getLoopPreheader()->getTerminator());
}

static std::optional<Walk> findWalk(Instruction &I, const Loop &Outer,
                                    ScalarEvolution &SE) {
  const SCEV *Address = SE.getSCEV(getLoadStorePointerOperand(&I));
  Type *Offset = SE.getEffectiveSCEVType(Address->getType());
  const SCEV *Zero = SE.getZero(Offset);
  int64_t Size = I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
  Walk W{Address, Zero, Zero, SE.getConstant(Offset, Size), Size};
  while (!SE.isLoopInvariant(W.First, &Outer)) {
    const auto *Steps = dyn_cast<SCEVAddRecExpr>(W.First);
    if (!Steps || !Outer.contains(Steps->getLoop()))
      return std::nullopt;
    const SCEV *Step = Steps->getStepRecurrence(SE);
    // A mere limit, such as SIZE_MAX before a `break`, would wrap the bounds.
    const SCEV *Last = SE.getBackedgeTakenCount(Steps->getLoop());
    if (!isKnownBefore(Outer, Step, SE) || !isKnownBefore(Outer, Last, SE))
      return std::nullopt;
    const SCEV *Way =
        SE.getMulExpr(Step, SE.getTruncateOrZeroExtend(Last, Offset));
    if (SE.isKnownNonNegative(Step)) {
      W.High = SE.getAddExpr(W.High, Way);
    } else {
      W.Low = SE.getAddExpr(W.Low, SE.getSMinExpr(Way, Zero));
      W.High = SE.getAddExpr(W.High, SE.getSMaxExpr(Way, Zero));
    }
    if (Steps->getLoop() == &Outer)
      W.Stride = Step;
    else
      W.MovesWithinRound = true;
    W.First = Steps->getStart();
  }
  return isKnownBefore(Outer, W.First, SE) ? std::optional(W) : std::nullopt;
}

SmallVector<Instruction *, 2> kjit::outer::findRows(const Loop &Inner,
                                                    ScalarEvolution &SE) {
  SmallVector<Instruction *, 2> Rows;
  BasicBlock *Block = Inner.getHeader();
  for (Instruction &I : make_filter_range(*Block, IsaPred<StoreInst>)) {
    auto *Address = dyn_cast<Instruction>(getLoadStorePointerOperand(&I));
    Type *Element = getLoadStoreType(&I);
    auto AccessesOtherwise = [&](const User *U) {
      return getLoadStorePointerOperand(U) == Address &&
             (getLoadStoreType(U) != Element ||
              cast<Instruction>(U)->getParent() != Block);
    };
    using namespace SCEVPatternMatch;
    const SCEV *First;
    const APInt *Step;
    if (Address && Address->getParent() == Block &&
        !is_contained(Rows, Address) &&
        none_of(Address->users(), AccessesOtherwise) &&
        any_of(Address->users(), IsaPred<LoadInst>) &&
        match(SE.getSCEV(Address),
              m_scev_AffineAddRec(m_SCEV(First), m_scev_APInt(Step),
                                  m_SpecificLoop(&Inner))) &&
        SE.isLoopInvariant(First, Inner.getParentLoop()) &&
        Step->abs().uge(I.getDataLayout().getTypeStoreSize(Element)))
      Rows.push_back(Address);
  }
  return Rows;
}

const Walk *Accesses::walkOf(const Instruction &I) const {
  auto Found = Walks.find(&I);
  return Found == Walks.end() ? nullptr : &Found->second;
}

/// For two accesses of one array, which must be to a place that each round has
/// to itself, as `y[i]`, or `f[3 * i]` and `f[3 * i + 1]`.
bool Accesses::keepInRound(const Walk &A, const Walk &B, ScalarEvolution &SE) {
  std::optional<APInt> Distance =
      SE.computeConstantDifference(B.First, A.First);
  if (A.MovesWithinRound || B.MovesWithinRound || A.Stride != B.Stride ||
      !Distance || !Distance->isSignedIntN(32))
    return false;
  int64_t Start = Distance->getSExtValue();
  int64_t Span = std::max(A.Size, Start + B.Size) - std::min<int64_t>(0, Start);
  if (const auto *Fixed = dyn_cast<SCEVConstant>(A.Stride))
    return Fixed->getAPInt().abs().uge(Span);
  int64_t &Least = LeastStrides[A.Stride];
  Least = std::max(Least, Span);
  return true;
}

bool Accesses::keepApart(Instruction &Store, Instruction &Other,
                         ScalarEvolution &SE) {
  const Walk *A = walkOf(Store), *B = walkOf(Other);
  if (!A || !B || A->First->getType() != B->First->getType())
    return false;
  Array OfA = SE.getPointerBase(A->First), OfB = SE.getPointerBase(B->First);
  if (OfA == OfB)
    return keepInRound(*A, *B, SE);
  Arrays[OfA].insert(&Store);
  Arrays[OfB].insert(&Other);
  if (!Disjoint.contains({OfB, OfA}))
    Disjoint.insert({OfA, OfB});
  return Disjoint.size() <= MaxPairs;
}

/// All that \p I may touch in any round.
static MemoryLocation reachOf(const Instruction &I) {
  return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(&I),
                                          I.getAAMetadata());
}

std::optional<Accesses> Accesses::of(Loop &Outer, ScalarEvolution &SE,
                                     AAResults &AA,
                                     ArrayRef<Instruction *> Rows) {
  Accesses Result;
  SmallVector<Instruction *> All;
  for (BasicBlock *Block : Outer.blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I)) {
        All.push_back(&I);
        if (std::optional<Walk> W = findWalk(I, Outer, SE))
          Result.Walks.try_emplace(&I, *W);
      }
  BatchAAResults Aliases(AA);
  Aliases.enableCrossIterationMode();
  auto AreOneRow = [&](const Instruction *A, const Instruction *B) {
    const Value *Address = getLoadStorePointerOperand(A);
    return Address == getLoadStorePointerOperand(B) &&
           is_contained(Rows, Address);
  };
  for (Instruction *Store : make_filter_range(All, IsaPred<StoreInst>))
    for (Instruction *Other : All)
      if (!AreOneRow(Store, Other) &&
          (Other == Store ||
           !Aliases.isNoAlias(reachOf(*Store), reachOf(*Other))) &&
          !Result.keepApart(*Store, *Other, SE))
        return std::nullopt;
  return Result;
}

Value *Accesses::emitTest(IRBuilderBase &B, ScalarEvolution &SE,
                          SCEVExpander &Expander) const {
  // The bounds of an access that is skipped may be poison, or below zero.
  auto Expand = [&](const SCEV *S) {
    return B.CreateFreeze(
        Expander.expandCodeFor(S, nullptr, B.GetInsertPoint()));
  };
  struct Bounds {
    Value *Begin = nullptr, *End = nullptr;
  };
  DenseMap<Array, Bounds> Whole;
  for (const auto &[Of, Uses] : Arrays) {
    SmallSetVector<std::pair<const SCEV *, const SCEV *>, 4> Parts;
    for (const Instruction *I : Uses) {
      const Walk &W = *walkOf(*I);
      Parts.insert(
          {SE.getAddExpr(W.First, W.Low), SE.getAddExpr(W.First, W.High)});
    }
    Bounds &Own = Whole[Of];
    for (auto [Low, High] : Parts) {
      Value *Begin = Expand(Low), *End = Expand(High);
      if (Own.Begin) {
        Begin =
            B.CreateSelect(B.CreateICmpSLT(Begin, Own.Begin), Begin, Own.Begin);
        End = B.CreateSelect(B.CreateICmpSGT(End, Own.End), End, Own.End);
      }
      Own = {Begin, End};
    }
  }

  Value *Holds = B.getTrue();
  for (auto [First, Second] : Disjoint) {
    Value *IsBelow = B.CreateICmpSLE(Whole[First].End, Whole[Second].Begin);
    Value *IsAbove = B.CreateICmpSLE(Whole[Second].End, Whole[First].Begin);
    Holds = B.CreateAnd(B.CreateOr(IsBelow, IsAbove), Holds);
  }
  for (auto [Stride, Least] : LeastStrides) {
    Value *Length =
        B.CreateBinaryIntrinsic(Intrinsic::abs, Expand(Stride), B.getFalse());
    Holds = B.CreateAnd(
        B.CreateICmpUGE(Length, ConstantInt::get(Length->getType(), Least)),
        Holds);
  }
  return Holds;
}

void Accesses::annotate(ValueToValueMapTy &Copies) const {
  if (Arrays.empty())
    return;
  LLVMContext &Context = Arrays.front().second.front()->getContext();
  MDBuilder Nodes(Context);
  MDNode *Domain = Nodes.createAnonymousAliasScopeDomain();
  DenseMap<Array, MDNode *> Scopes;
  auto Add = [&](Array To, unsigned Kind, Array Of) {
    for (Instruction *I : Arrays.find(To)->second) {
      auto &Copy = *cast<Instruction>(Copies[I]);
      Copy.setMetadata(Kind,
                       MDNode::concatenate(Copy.getMetadata(Kind), Scopes[Of]));
    }
  };
  for (Array Each : Arrays.keys()) {
    Scopes[Each] =
        MDNode::get(Context, Nodes.createAnonymousAliasScope(Domain));
    Add(Each, LLVMContext::MD_alias_scope, Each);
  }
  for (auto [First, Second] : Disjoint)
    Add(First, LLVMContext::MD_noalias, Second);
}
