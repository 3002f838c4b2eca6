//===- LoopTuning.cpp - Where kjit departs from -O3 on the CPU ------------===//

#include "Transforms/LoopTuning.h"
#include "Transforms/DisjointArrays.h"
#include "Transforms/InLoop.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionPatternMatch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/LoopStrengthReduce.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace kjit;
using namespace llvm;

static constexpr StringLiteral NoRuntimeUnroll =
    "llvm.loop.unroll.runtime.disable";

static constexpr char InterleaveCount[] = "llvm.loop.interleave.count";

/// Interleaving hides the loop's own overhead if its body is tiny, and the
/// latency of a floating-point sum.
static bool gainsFromInterleaving(const Loop &L) {
  constexpr size_t TinyAccesses = 3;
  size_t Accesses = 0;
  for (const BasicBlock *Block : L.blocks())
    Accesses += count_if(*Block, [&](const Instruction &I) {
      // What stays at one address leaves the loop once that is vectorised.
      const Value *Address = getLoadStorePointerOperand(&I);
      return Address && !L.isLoopInvariant(Address);
    });
  return Accesses <= TinyAccesses ||
         any_of(L.getHeader()->phis(), [](const PHINode &Phi) {
           return Phi.getType()->isFloatingPointTy();
         });
}

PreservedAnalyses LimitUnrollingPass::run(Function &F,
                                          FunctionAnalysisManager &AM) {
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (hasUnrollTransformation(L) != TM_Unspecified)
      continue;
    addHint(*L, NoRuntimeUnroll);
    if (!gainsFromInterleaving(*L) && !findOptionMDForLoop(L, InterleaveCount))
      addStringMetadataToLoop(L, InterleaveCount, 1);
  }
  return PreservedAnalyses::all();
}

/// Whether each round of \p L stores a row, and the rows are too few or too
/// far apart for the vectoriser to interleave them.
static bool storesRows(const Loop &L, ScalarEvolution &SE) {
  constexpr unsigned MinRow = 4, MaxInterleave = 8, FewRows = 16;
  unsigned NumRows = SE.getSmallConstantTripCount(&L);
  unsigned MaxStride = NumRows && NumRows <= FewRows ? 1 : MaxInterleave;
  auto SkipsRow = [&](const Instruction &I) {
    const auto *Store = dyn_cast<StoreInst>(&I);
    const auto *Address =
        Store ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Store->getOperand(1)))
              : nullptr;
    const auto *Step =
        Address && Address->getLoop() == &L
            ? dyn_cast<SCEVConstant>(Address->getStepRecurrence(SE))
            : nullptr;
    return Step && Step->getAPInt().abs().ugt(
                       MaxStride * I.getDataLayout().getTypeStoreSize(
                                       getLoadStoreType(Store)));
  };
  return L.isInnermost() && any_of(L.blocks(), [&](const BasicBlock *Block) {
           return count_if(*Block, SkipsRow) >= MinRow;
         });
}

/// About how many instructions the processor runs in an iteration of \p L.
static size_t workOf(const Loop &L) {
  size_t Work = 0;
  for (const BasicBlock *Block : L.blocks())
    Work += count_if(*Block, [](const Instruction &I) {
      return !isa<PHINode, GetElementPtrInst, CastInst>(I);
    });
  return Work;
}

/// Whether \p L is one block of a few quick instructions.
static bool isTiny(const Loop &L) {
  constexpr size_t MaxWork = 10;
  return L.getNumBlocks() == 1 && workOf(L) <= MaxWork &&
         none_of(*L.getHeader(), [](const Instruction &I) {
           return I.isIntDivRem() || I.getOpcode() == Instruction::FDiv ||
                  (isa<CallBase>(I) && !isa<MinMaxIntrinsic>(I) &&
                   !match(&I, PatternMatch::m_FAbs(PatternMatch::m_Value())));
         });
}

/// Whether \p L does little but store down a column: the loop around it goes on
/// to the next element, so that its own step is a row.
static bool storesColumn(const Loop &L, FunctionAnalysisManager &AM) {
  if (L.isOutermost() || !isTiny(L))
    return false;
  auto &SE = AM.getResult<ScalarEvolutionAnalysis>(*L.getHeader()->getParent());
  return any_of(*L.getHeader(), [&](Instruction &I) {
    using namespace SCEVPatternMatch;
    const SCEV *Step;
    return isa<StoreInst>(I) &&
           match(SE.getSCEV(getLoadStorePointerOperand(&I)),
                 m_scev_AffineAddRec(
                     m_scev_AffineAddRec(
                         m_SCEV(),
                         m_scev_SpecificInt(I.getDataLayout().getTypeStoreSize(
                             getLoadStoreType(&I)))),
                     m_SCEV(Step), m_SpecificLoop(&L))) &&
           !isa<SCEVConstant>(Step);
  });
}

PreservedAnalyses AvoidScattersPass::run(Function &F,
                                         FunctionAnalysisManager &AM) {
  bool IsFixed = F.hasFnAttribute(VersionForDisjointArraysPass::Mark);
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (hasVectorizeTransformation(L) == TM_Unspecified &&
        (storesColumn(*L, AM) ||
         (IsFixed && storesRows(*L, AM.getResult<ScalarEvolutionAnalysis>(F)))))
      addStringMetadataToLoop(L, "llvm.loop.vectorize.enable", 0);
  return PreservedAnalyses::all();
}

PreservedAnalyses GuardSimdVariablesPass::run(Function &F,
                                              FunctionAnalysisManager &AM) {
  PreservedAnalyses Kept = PreservedAnalyses::all();
  for (Instruction &I : instructions(F)) {
    if (!isa<StoreInst>(I) || !I.hasMetadata(LLVMContext::MD_access_group))
      continue;
    const Loop *L = AM.getResult<LoopAnalysis>(F).getLoopFor(I.getParent());
    // The loops over a GPU kernel's threads have such marks too, rightly.
    if (!L || hasVectorizeTransformation(L) != TM_ForcedByUser)
      continue;
    Value *Address = getLoadStorePointerOperand(&I);
    ScalarEvolution &SE = AM.getResult<ScalarEvolutionAnalysis>(F);
    const SCEV *Walk = SE.getSCEV(Address);
    if (SE.isLoopInvariant(Walk, L) ||
        (isa<AllocaInst>(getUnderlyingObject(Address)) &&
         !isa<SCEVAddRecExpr>(Walk))) {
      I.setMetadata(LLVMContext::MD_access_group, nullptr);
      Kept.abandon<LoopAccessAnalysis>();
    }
  }
  return Kept;
}

/// The adds through which \p Sum goes round \p L, if that is all it does.
static SmallVector<Instruction *> chainOf(PHINode &Sum, const Loop &L) {
  SmallVector<Instruction *> Chain;
  Value *Last = Sum.getIncomingValueForBlock(L.getLoopLatch());
  for (Instruction *At = &Sum; At != Last; Chain.push_back(At)) {
    auto Next = find_if(At->users(), [&](User *U) {
      auto *I = cast<Instruction>(U);
      return L.contains(I) && (I->getOpcode() == Instruction::FAdd ||
                               I->getOpcode() == Instruction::FSub);
    });
    if (Next == At->user_end())
      return {};
    At = cast<Instruction>(*Next);
  }
  return Chain;
}

/// The adds of the sums that \p L waits for, if it has little else to do.
static SmallVector<Instruction *> criticalAdds(const Loop &L) {
  SmallVector<Instruction *> Adds;
  size_t Longest = 0;
  for (PHINode &Sum : L.getHeader()->phis()) {
    if (!Sum.getType()->isFPOrFPVectorTy())
      continue;
    SmallVector<Instruction *> Chain = chainOf(Sum, L);
    Longest = std::max(Longest, Chain.size());
    append_range(Adds, Chain);
  }

  // While one fused operation completes, a core can issue about 16 others. With
  // more work than that, or more sums, the extra multiplies cost time instead.
  constexpr size_t IssuedPerFusedOp = 16, MaxSums = 3;
  if (workOf(L) > IssuedPerFusedOp * Longest || Adds.size() > MaxSums * Longest)
    Adds.clear();
  return Adds;
}

size_t kjit::unfuseCriticalAdds(const Loop &L) {
  SmallVector<Instruction *> Adds = criticalAdds(L);
  for (Instruction *Add : Adds)
    Add->setHasAllowContract(false);
  return Adds.size();
}

/// Whether an address in \p L follows from data, as in a histogram or a search.
static bool indexesByData(const Loop &L, ScalarEvolution &SE) {
  return any_of(*L.getHeader(), [&](Instruction &I) {
    Value *Address = getLoadStorePointerOperand(&I);
    return Address && SE.getLoopDisposition(SE.getSCEV(Address), &L) ==
                          ScalarEvolution::LoopVariant;
  });
}

/// The select in `if (x[i] > x[best]) best = i`, if \p Best is such an index.
static SelectInst *findRecord(PHINode &Best, const Loop &L,
                              ScalarEvolution &SE) {
  auto *Next =
      dyn_cast<SelectInst>(Best.getIncomingValueForBlock(L.getLoopLatch()));
  const auto *Test = Next ? dyn_cast<CmpInst>(Next->getCondition()) : nullptr;
  if (!Test || Test->isEquality() || !Best.getType()->isIntOrPtrTy() ||
      !is_contained(Next->operand_values(), &Best))
    return nullptr;
  Value *Other = Next->getOperand(Next->getTrueValue() == &Best ? 2 : 1);
  return isa<SCEVAddRecExpr>(SE.getSCEV(Other)) ? Next : nullptr;
}

/// Gives whether \p L is tiny, indexes by data, and has iterations that need
/// not wait for each other. For that, a search gets a branch in place of its
/// select: new records are rare, and the next load would wait for the select.
static bool prepareIndirectLoop(const Loop &L, FunctionAnalysisManager &AM) {
  if (!isTiny(L))
    return false;
  auto &SE = AM.getResult<ScalarEvolutionAnalysis>(*L.getHeader()->getParent());
  if (!indexesByData(L, SE) || !SE.hasLoopInvariantBackedgeTakenCount(&L))
    return false;
  auto Carried = make_filter_range(L.getHeader()->phis(), [&](PHINode &Phi) {
    return !SE.isSCEVable(Phi.getType()) ||
           !isa<SCEVAddRecExpr>(SE.getSCEV(&Phi));
  });
  if (!hasSingleElement(Carried))
    return Carried.empty();
  PHINode &Best = *Carried.begin();
  SelectInst *Record = findRecord(Best, L, SE);
  if (!Record || Best.hasOneUse())
    return false;
  MDBuilder Nodes(Best.getContext());
  if (!Record->hasMetadata(LLVMContext::MD_prof))
    Record->setMetadata(LLVMContext::MD_prof,
                        Record->getTrueValue() == &Best
                            ? Nodes.createLikelyBranchWeights()
                            : Nodes.createUnlikelyBranchWeights());
  return true;
}

PreservedAnalyses TuneScalarLoopsPass::run(Function &F,
                                           FunctionAnalysisManager &AM) {
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!L->isInnermost() || !L->getLoopLatch())
      continue;
    bool IsInnerSum = unfuseCriticalAdds(*L) == 1 && !L->isOutermost();
    if (MayUnroll && hasUnrollTransformation(L) == TM_Unspecified &&
        !getBooleanLoopAttribute(L, "llvm.loop.isvectorized") &&
        (IsInnerSum || storesColumn(*L, AM) || prepareIndirectLoop(*L, AM))) {
      L->setLoopID(makePostTransformationMetadata(
          F.getContext(), L->getLoopID(), NoRuntimeUnroll, {}));
      addStringMetadataToLoop(L, "llvm.loop.unroll.count", 4);
    }
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

PreservedAnalyses AlignLoopsPass::run(Loop &L, LoopAnalysisManager &,
                                      LoopStandardAnalysisResults &,
                                      LPMUpdater &) {
  static constexpr char Alignment[] = "llvm.loop.align";
  if (isTiny(L) && !findOptionMDForLoop(&L, Alignment))
    addStringMetadataToLoop(&L, Alignment, 32);
  return PreservedAnalyses::all();
}

bool kjit::isKeptScalar(const Loop &L) {
  // Clang gives `vectorize(disable)` as a width of 1.
  return getOptionalIntLoopAttribute(&L, "llvm.loop.vectorize.width") == 1 ||
         getOptionalBoolLoopAttribute(&L, "llvm.loop.vectorize.enable") ==
             false;
}

static constexpr char VectorTail[] = "kjit.loop.tail";

void kjit::markAsVectorTail(Loop &L) {
  addStringMetadataToLoop(&L, VectorTail, 1);
  // With so few iterations it would be unrolled in full, for little gain.
  L.setLoopAlreadyUnrolled();
}

bool kjit::isVectorTail(const Loop &L) {
  if (getBooleanLoopAttribute(&L, VectorTail))
    return true;
  // The main loop counts from a constant; a tail resumes where that stopped.
  return getBooleanLoopAttribute(&L, "llvm.loop.isvectorized") &&
         none_of(L.getHeader()->phis(), [](const PHINode &Phi) {
           return Phi.getType()->isIntegerTy() &&
                  any_of(Phi.incoming_values(), IsaPred<ConstantInt>);
         });
}

/// Whether \p Address is only loaded and stored, at constant offsets.
static bool isOnlyAccessed(const Value &Address) {
  return all_of(Address.users(), [&](const User *U) {
    if (const auto *GEP = dyn_cast<GetElementPtrInst>(U))
      return GEP->hasAllConstantIndices() && isOnlyAccessed(*GEP);
    return getLoadStorePointerOperand(U) == &Address;
  });
}

/// Whether two of \p Arrays are a constant apart, and so need only one
/// register.
static bool anyRelated(ArrayRef<Value *> Arrays, ScalarEvolution &SE) {
  for (auto [Index, A] : enumerate(Arrays))
    for (Value *B : Arrays.take_front(Index))
      if (SE.computeConstantDifference(SE.getSCEV(A), SE.getSCEV(B)))
        return true;
  return false;
}

/// Whether \p L has one counter, which does nothing but end it and index arrays
/// as `[base + scale * counter + offset]`, with no registers to be saved.
static bool hasFreeAddresses(const Loop &L, ScalarEvolution &SE) {
  auto Phis = make_filter_range(L.getHeader()->phis(), [](const PHINode &Phi) {
    return Phi.getType()->isIntOrPtrTy();
  });
  ICmpInst *Exit = L.getLatchCmpInst();
  if (L.getNumBlocks() != 1 || !hasSingleElement(Phis) || !Exit ||
      !L.isLoopInvariant(Exit->getOperand(1)))
    return false;
  PHINode &Counter = *Phis.begin();
  Value *Next = Exit->getOperand(0);
  using namespace PatternMatch;
  if (!Counter.getType()->isIntegerTy(64) ||
      !is_contained(Counter.incoming_values(), Next) ||
      !match(Next, m_Add(m_Specific(&Counter), m_ConstantInt())))
    return false;

  const DataLayout &Layout = L.getHeader()->getDataLayout();
  SmallSetVector<Value *, 8> Arrays;
  auto IsFreeAddress = [&](User *U) {
    auto *GEP = dyn_cast<GetElementPtrInst>(U);
    if (!GEP || GEP->getNumIndices() != 1 ||
        !L.isLoopInvariant(GEP->getPointerOperand()))
      return false;
    Arrays.insert(GEP->getPointerOperand());
    uint64_t Scale = Layout.getTypeAllocSize(GEP->getSourceElementType());
    return Scale <= 8 && isPowerOf2_64(Scale) && isOnlyAccessed(*GEP);
  };
  auto IsFree = [&](User *U) {
    if (!match(U, m_AddLike(m_Specific(&Counter), m_ConstantInt())))
      return IsFreeAddress(U);
    return all_of(U->users(), [&](User *Of) {
      return Of == &Counter || Of == Exit || IsFreeAddress(Of);
    });
  };
  // With more, related ones may have to share a register.
  constexpr unsigned FewArrays = 6;
  return all_of(Counter.users(), IsFree) &&
         (Arrays.size() <= FewArrays || !anyRelated(Arrays.getArrayRef(), SE));
}

PreservedAnalyses ReduceStrengthPass::run(Loop &L, LoopAnalysisManager &AM,
                                          LoopStandardAnalysisResults &Results,
                                          LPMUpdater &Updater) {
  if (!L.isInnermost() || isVectorTail(L) || hasFreeAddresses(L, Results.SE))
    return PreservedAnalyses::all();
  return LoopStrengthReducePass().run(L, AM, Results, Updater);
}
