//===- DisjointArrays.cpp - A version for arrays that are apart -----------===//

#include "Transforms/DisjointArrays.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace kjit;
using namespace llvm;

namespace {
/// The bytes that may be touched through a pointer.
struct Footprint {
  int64_t Begin = INT64_MAX, End = INT64_MIN;
  bool IsWritten = false;
};
using Footprints = MapVector<Argument *, Footprint>;
} // namespace

/// Wider bounds are mostly those of an index's type, and would never be apart.
static constexpr unsigned MaxOffsetBits = 25;
/// The checks grow with the square of this.
static constexpr unsigned MaxArrays = 8;

/// Empty if \p F may touch other memory than these, its stack and constants.
static Footprints footprintsOf(Function &F, ScalarEvolution &SE) {
  Footprints Found;
  for (Instruction &I : instructions(F)) {
    if (!I.mayReadOrWriteMemory() || isAssumeLikeIntrinsic(&I))
      continue;
    Value *Pointer = getLoadStorePointerOperand(&I);
    if (!Pointer || I.isVolatile() || I.isAtomic())
      return {};
    const SCEV *Address = SE.getSCEV(Pointer);
    const auto *Known = dyn_cast<SCEVUnknown>(SE.getPointerBase(Address));
    if (!Known)
      return {};
    Value *Base = Known->getValue();
    const auto *Global = dyn_cast<GlobalVariable>(Base);
    if (isa<AllocaInst>(Base) || (Global && Global->isConstant()))
      continue;

    ConstantRange Offsets = SE.getSignedRange(SE.removePointerBase(Address));
    if (!isa<Argument>(Base) || Base->getType()->getPointerAddressSpace() ||
        Offsets.isEmptySet() || Offsets.getMinSignedBits() > MaxOffsetBits)
      return {};
    int64_t Size = F.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
    Footprint &Of = Found[cast<Argument>(Base)];
    Of.Begin = std::min(Of.Begin, Offsets.getSignedMin().getSExtValue());
    Of.End = std::max(Of.End, Offsets.getSignedMax().getSExtValue() + Size);
    Of.IsWritten |= isa<StoreInst>(I);
  }
  return Found;
}

static void addVersion(Function &F, const Footprints &Arrays) {
  using Entry = Footprints::value_type;
  SmallVector<std::pair<Entry, Entry>> Pairs;
  for (auto [I, A] : enumerate(Arrays))
    for (const Entry &B : drop_begin(Arrays, I + 1))
      if ((A.second.IsWritten || B.second.IsWritten) &&
          !A.first->hasNoAliasAttr() && !B.first->hasNoAliasAttr())
        Pairs.emplace_back(A, B);
  if (Pairs.empty())
    return;

  ValueToValueMapTy Copies;
  Function *Version = CloneFunction(&F, Copies);
  Version->setLinkage(GlobalValue::InternalLinkage);
  Version->removeFnAttr(Attribute::AlwaysInline);
  Version->addFnAttr(Attribute::NoInline);
  for (Argument *Pointer : make_first_range(Arrays))
    Version->addParamAttr(Pointer->getArgNo(), Attribute::NoAlias);

  IRBuilder<> Builder(&F.getEntryBlock(),
                      F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto EndsBefore = [&](const Entry &A, const Entry &B) {
    Value *End = Builder.CreatePtrAdd(
        A.first, Builder.getInt64(A.second.End - B.second.Begin));
    return Builder.CreateICmpSLE(End, B.first);
  };
  Value *AreApart = Builder.getTrue();
  for (const auto &[A, B] : Pairs) {
    Value *IsBelow = EndsBefore(A, B);
    AreApart = Builder.CreateAnd(AreApart,
                                 Builder.CreateOr(IsBelow, EndsBefore(B, A)));
  }

  Instruction *Placeholder = SplitBlockAndInsertIfThen(
      AreApart, Builder.GetInsertPoint(), /*Unreachable=*/true);
  Builder.SetInsertPoint(Placeholder);
  if (DISubprogram *Scope = F.getSubprogram())
    Builder.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), 0, 0, Scope));
  CallInst *Call = Builder.CreateCall(
      Version, SmallVector<Value *>(make_pointer_range(F.args())));
  Call->setAttributes(F.getAttributes().removeFnAttributes(F.getContext()));
  Builder.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  Placeholder->eraseFromParent();
}

PreservedAnalyses VersionForDisjointArraysPass::run(Module &M,
                                                    ModuleAnalysisManager &AM) {
  auto F = find_if(M, [](const Function &F) { return F.hasFnAttribute(Mark); });
  if (F == M.end() || F->hasOptNone() || F->hasOptSize() || F->isVarArg())
    return PreservedAnalyses::all();

  // Only in this form do loops show their exact bounds.
  LoopPassManager Loops;
  Loops.addPass(LoopRotatePass());
  Loops.addPass(IndVarSimplifyPass());
  FunctionPassManager Prepare;
  Prepare.addPass(InstCombinePass());
  Prepare.addPass(SimplifyCFGPass());
  Prepare.addPass(createFunctionToLoopPassAdaptor(std::move(Loops)));
  Prepare.addPass(SimplifyCFGPass());
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  Prepare.run(*F, FAM);

  Footprints Arrays =
      footprintsOf(*F, FAM.getResult<ScalarEvolutionAnalysis>(*F));
  if (Arrays.size() <= MaxArrays)
    addVersion(*F, Arrays);
  return PreservedAnalyses::none();
}
