//===- LastVector.cpp - Ending a loop with an overlapping vector ----------===//

#include "Transforms/LastVector.h"
#include "Transforms/LoopTuning.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Vectorize/LoopVectorize.h"

using namespace kjit;
using namespace llvm;

/// The copy of a longer body costs more to compile than its tail to run.
static constexpr size_t MaxInstructions = 200;
/// Of an array that is read and one that is written. Each takes a comparison.
static constexpr size_t MaxPairs = 32;

namespace {

/// A vector loop that carries nothing but its index:
///
/// \code
///   do Body(Index); while ((Index += Step) != Count - Count % Step);
///   Middle: if (Count % Step) Tail;
///   Exit:
/// \endcode
struct VectorLoop {
  PHINode *Index;
  Value *Count, *Step;
  BasicBlock *Middle, *Exit;
  Loop *Tail;

  BasicBlock &body() const { return *Index->getParent(); }
};

} // namespace

static std::optional<VectorLoop> matchVectorLoop(const Loop &L,
                                                 const LoopInfo &Loops) {
  using namespace PatternMatch;
  BasicBlock *Body = L.getHeader(), *Rest;
  if (!getBooleanLoopAttribute(&L, "llvm.loop.isvectorized") ||
      L.getNumBlocks() != 1 || !hasSingleElement(Body->phis()))
    return std::nullopt;
  VectorLoop V;
  V.Index = &*Body->phis().begin();
  Value *Next = V.Index->getIncomingValueForBlock(Body), *Whole;
  auto Equal = [](auto A, auto B) {
    return m_SpecificICmp(CmpInst::ICMP_EQ, A, B);
  };
  if (!match(Next, m_Add(m_Specific(V.Index), m_Value(V.Step))) ||
      !match(Body->getTerminator(),
             m_Br(Equal(m_Specific(Next), m_Value(Whole)),
                  m_BasicBlock(V.Middle), m_SpecificBB(Body))) ||
      !match(Whole, m_Sub(m_Value(V.Count),
                          m_URem(m_Deferred(V.Count), m_Specific(V.Step)))) ||
      !match(V.Middle->getTerminator(),
             m_Br(Equal(m_Specific(V.Count), m_Specific(Whole)),
                  m_BasicBlock(V.Exit), m_BasicBlock(Rest))))
    return std::nullopt;

  // Results would come through the middle or the exit. A vectorised epilogue
  // would start with a test.
  BasicBlock *Header = Rest->getSingleSuccessor();
  if (V.Middle->size() != 2 || !V.Exit->phis().empty() || !Header ||
      !Loops.isLoopHeader(Header))
    return std::nullopt;
  V.Tail = Loops.getLoopFor(Header);
  return V;
}

/// The vectoriser loads `x[i / 8]` once for eight lanes, since it starts them
/// at a multiple of eight. Addresses that step evenly need no such start.
static bool mayStartAnywhere(const VectorLoop &V) {
  SmallSetVector<const Instruction *, 32> Derived;
  Derived.insert(V.Index);
  for (size_t Next = 0; Next != Derived.size(); ++Next)
    for (const User *U : Derived[Next]->users())
      switch (const auto *I = cast<Instruction>(U); I->getOpcode()) {
      case Instruction::Or:
        if (!cast<PossiblyDisjointInst>(I)->isDisjoint())
          return false;
        [[fallthrough]];
      case Instruction::Add:
      case Instruction::Sub:
      case Instruction::Mul:
      case Instruction::Shl:
      case Instruction::SExt:
      case Instruction::ZExt:
      case Instruction::Trunc:
      case Instruction::GetElementPtr:
        Derived.insert(I);
        break;
      default:
        if (!isa<LoadInst, StoreInst, PHINode>(I) &&
            I != V.body().getTerminator()->getOperand(0))
          return false;
      }
  return true;
}

/// Whether an iteration of \p Body stores the same whenever it runs.
static bool mayRepeat(const BasicBlock &Body, AAResults &AA) {
  auto ReachOf = [](const Instruction &I) {
    // Types tell nothing here: C lets a loop convert an array in place.
    AAMDNodes Facts = I.getAAMetadata();
    Facts.TBAA = Facts.TBAAStruct = nullptr;
    return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(&I),
                                            Facts);
  };
  BatchAAResults Aliases(AA);
  Aliases.enableCrossIterationMode();
  return all_of(Body, [&](const Instruction &I) {
    // The declaration of a `restrict` scope, for one, holds for one iteration.
    if (!isa<LoadInst, StoreInst>(I))
      return !I.mayReadOrWriteMemory() && !I.mayHaveSideEffects();
    return !I.isVolatile() && !I.isAtomic() &&
           (isa<LoadInst>(I) ||
            all_of(make_filter_range(Body, IsaPred<LoadInst>),
                   [&](const Instruction &Load) {
                     return Aliases.isNoAlias(ReachOf(I), ReachOf(Load));
                   }));
  });
}

/// The arrays that the \p Access instructions of \p Body go to.
template <class Access>
static SmallSetVector<Value *, 8> arraysOf(BasicBlock &Body) {
  SmallSetVector<Value *, 8> Arrays;
  for (Instruction &I : make_filter_range(Body, IsaPred<Access>))
    Arrays.insert(getUnderlyingObject(getLoadStorePointerOperand(&I)));
  return Arrays;
}

/// Whether \p Body takes about as long as one scalar iteration. It does not if
/// it stores or computes lane by lane.
static bool isWorthRepeating(BasicBlock &Body,
                             const TargetTransformInfo &Machine) {
  constexpr int MaxCost = 30; // Of a division, but not of a call for each lane.
  return Body.size() <= MaxInstructions &&
         arraysOf<LoadInst>(Body).size() * arraysOf<StoreInst>(Body).size() <=
             MaxPairs &&
         none_of(Body, [&](const Instruction &I) {
           return isa<StoreInst>(I)
                      ? !getLoadStoreType(&I)->isVectorTy()
                      : isa<CallBase, BinaryOperator>(I) &&
                            Machine.getInstructionCost(
                                &I, TargetTransformInfo::TCK_RecipThroughput) >
                                MaxCost;
         });
}

/// Whether \p Body stores to an array that it loads from. Programs call a
/// function with `restrict` so, though C forbids it, and other compilers let
/// them.
static Value *emitIsInPlace(BasicBlock &Body, IRBuilderBase &B) {
  Value *IsInPlace = B.getFalse();
  for (Value *To : arraysOf<StoreInst>(Body))
    for (Value *From : arraysOf<LoadInst>(Body))
      if (To->getType() == From->getType())
        IsInPlace = B.CreateOr(B.CreateICmpEQ(To, From), IsInPlace);
  return IsInPlace;
}

/// The scalar loop stays, for fewer iterations than one vector and for arrays
/// that overlap.
static void addLastVector(const VectorLoop &V) {
  BasicBlock &Body = V.body();
  Instruction *Branch = V.Middle->getTerminator();
  BasicBlock *Rest = Branch->getSuccessor(1);
  auto *Choice =
      BasicBlock::Create(Body.getContext(), "", Body.getParent(), Rest);
  Branch->setSuccessor(1, Choice);
  Rest->replacePhiUsesWith(V.Middle, Choice);
  markAsVectorTail(*V.Tail);

  ValueToValueMapTy Copies;
  BasicBlock *Last = CloneBasicBlock(&Body, Copies, "", Body.getParent());
  Last->moveAfter(Choice);
  Last->getTerminator()->eraseFromParent();
  Last->front().eraseFromParent();

  IRBuilder<> B(Branch);
  B.SetInsertPoint(Choice);
  Copies[V.Index] = B.CreateNUWSub(V.Count, V.Step);
  B.CreateCondBr(emitIsInPlace(Body, B), Rest, Last);
  B.SetInsertPoint(Last);
  B.CreateBr(V.Exit);
  remapInstructionsInBlocks(Last, Copies);
}

static void overlap(Function &F, FunctionAnalysisManager &AM) {
  const LoopInfo &Loops = AM.getResult<LoopAnalysis>(F);
  SmallVector<VectorLoop> Chosen;
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (std::optional<VectorLoop> V = matchVectorLoop(*L, Loops);
        V && mayStartAnywhere(*V) &&
        isWorthRepeating(V->body(), AM.getResult<TargetIRAnalysis>(F)) &&
        mayRepeat(V->body(), AM.getResult<AAManager>(F)))
      Chosen.push_back(*V);
  for_each(Chosen, addLastVector);
  if (!Chosen.empty())
    AM.invalidate(F, PreservedAnalyses::none());
}

void kjit::overlapLastVectors(PassInstrumentationCallbacks &Callbacks,
                              FunctionAnalysisManager &Analyses) {
  Callbacks.registerAfterPassCallback(
      [&](StringRef Pass, const Any &Unit, const PreservedAnalyses &Kept) {
        if (Pass == LoopVectorizePass::name() && !Kept.areAllPreserved())
          overlap(const_cast<Function &>(*any_cast<const Function *>(Unit)),
                  Analyses);
      });
}
