//===- Widening.cpp - The vector copy of an outer loop --------------------===//
//
// The first lane's code is all that addresses and the values common to all
// lanes need. The vectors are put beside it.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Emitter.h"
#include "Transforms/OuterLoops/LoopCopy.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace kjit;
using namespace kjit::outer;
using namespace llvm;

namespace {

class Widener final : public LoopCopy {
public:
  using LoopCopy::LoopCopy;

private:
  Type *vectorOf(Type *T) const { return FixedVectorType::get(T, P.Width); }
  Value *lanesOf(Value *V);
  Value *addressIn(unsigned Lane, Instruction &Access);
  void dropPromisesBehind(Value &Address);

  Value *load(LoadInst &Load);
  void store(StoreInst &Store);
  void branch(BranchInst &Branch);
  Value *widen(Instruction &I);
  void join(PHINode &Phi);
  void addLanes(ArrayRef<BasicBlock *> Order) override;

  DenseMap<const Value *, Value *> Vectors;
  /// The lanes that would run each guarded block.
  DenseMap<const BasicBlock *, Value *> Masks;
};

} // namespace

Value *Widener::lanesOf(Value *V) {
  return P.Varying.contains(V) ? Vectors.at(V)
                               : B.CreateVectorSplat(P.Width, copyOf(V));
}

Value *Widener::addressIn(unsigned Lane, Instruction &Access) {
  Value *First = copyOf(getLoadStorePointerOperand(&Access));
  Value *Step = Steps.at(&Access);
  return Lane ? B.CreatePtrAdd(
                    First,
                    B.CreateMul(Step, ConstantInt::get(Step->getType(), Lane)))
              : First;
}

/// The first lane may be one that skips an access, as of `x[i - 1]`.
void Widener::dropPromisesBehind(Value &Address) {
  SmallSetVector<Value *, 8> Parts;
  Parts.insert(&Address);
  for (size_t I = 0; I != Parts.size(); ++I)
    if (auto *Part = dyn_cast<Instruction>(Parts[I]);
        Part && P.Outer.contains(Part)) {
      Instruction *Copy = copyOf(Part);
      // Without its promise, such an `or` is no longer a sum.
      if (auto *Or = dyn_cast<PossiblyDisjointInst>(Copy);
          Or && Or->isDisjoint())
        ReplaceInstWithInst(Or, BinaryOperator::CreateAdd(Or->getOperand(0),
                                                          Or->getOperand(1)));
      else
        Copy->dropPoisonGeneratingAnnotations();
      Parts.insert_range(Part->operand_values());
    }
}

Value *Widener::load(LoadInst &Load) {
  Type *T = vectorOf(Load.getType());
  auto Like = [&](Instruction *New) {
    New->setAAMetadata(copyOf(&Load)->getAAMetadata());
    return New;
  };
  if (Value *Mask = Masks.lookup(Load.getParent())) {
    dropPromisesBehind(*Load.getPointerOperand());
    return Like(B.CreateMaskedLoad(T, addressIn(0, Load), Load.getAlign(), Mask,
                                   llvm::Constant::getNullValue(T)));
  }
  if (P.Memory.walkOf(Load)->isConsecutive())
    return Like(B.CreateAlignedLoad(T, addressIn(0, Load), Load.getAlign()));
  Value *All = PoisonValue::get(T);
  for (unsigned Lane : seq(P.Width))
    All = B.CreateInsertElement(
        All,
        Like(B.CreateAlignedLoad(Load.getType(), addressIn(Lane, Load),
                                 Load.getAlign())),
        Lane);
  return All;
}

void Widener::store(StoreInst &Store) {
  auto Put = [&](Value *V, unsigned Lane) {
    B.CreateAlignedStore(V, addressIn(Lane, Store), Store.getAlign())
        ->setAAMetadata(copyOf(&Store)->getAAMetadata());
  };
  Value *All = lanesOf(Store.getValueOperand());
  if (P.Memory.walkOf(Store)->isConsecutive())
    return Put(All, 0);
  for (unsigned Lane : seq(P.Width))
    Put(B.CreateExtractElement(All, Lane), Lane);
}

void Widener::branch(BranchInst &Branch) {
  bool IsInverted = P.Guarded.contains(Branch.getSuccessor(1));
  Value *Mask = lanesOf(Branch.getCondition());
  BranchInst &Copy = *copyOf(&Branch);
  if (IsInverted) {
    Mask = B.CreateNot(Mask);
    Copy.swapSuccessors();
  }
  Masks[Branch.getSuccessor(IsInverted)] = Mask;
  Copy.setCondition(B.CreateOrReduce(Mask));
}

Value *Widener::widen(Instruction &I) {
  Type *T = vectorOf(I.getType());
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return load(*Load);
  if (isa<PHINode>(I) && I.getParent() != P.Outer.getHeader())
    return B.CreatePHI(T, I.getNumOperands());
  if (isa<PHINode>(I)) {
    B.SetInsertPoint(copyOf(I.getParent())->getFirstInsertionPt());
    Value *First = B.CreateVectorSplat(P.Width, copyOf(&I));
    Value *Step = B.CreateVectorSplat(P.Width, Steps.at(&I));
    return B.CreateAdd(First, B.CreateMul(Step, B.CreateStepVector(T)));
  }
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return B.CreateIntrinsic(
        T, Call->getIntrinsicID(),
        map_to_vector(Call->args(), [&](Value *V) { return lanesOf(V); }),
        isa<FPMathOperator>(Call) ? Call : nullptr);
  Instruction *New = I.clone();
  New->mutateType(T);
  New->dropUnknownNonDebugMetadata();
  for (Use &Operand : New->operands())
    Operand = lanesOf(Operand);
  return B.Insert(New);
}

void Widener::join(PHINode &Phi) {
  for (auto [Given, From] : zip(Phi.incoming_values(), Phi.blocks())) {
    B.SetInsertPoint(copyOf(From)->getTerminator());
    Value *Lanes = lanesOf(Given);
    if (Value *Mask = Masks.lookup(From))
      Lanes = B.CreateSelect(
          Mask, Lanes,
          lanesOf(Phi.getIncomingValueForBlock(From->getSinglePredecessor())));
    cast<PHINode>(Vectors.at(&Phi))->addIncoming(Lanes, copyOf(From));
  }
}

void Widener::addLanes(ArrayRef<BasicBlock *> Order) {
  for (BasicBlock *Block : Order)
    for (Instruction &I : *Block) {
      if (!P.Wide.contains(&I))
        continue;
      B.SetInsertPoint(copyOf(&I));
      if (auto *Store = dyn_cast<StoreInst>(&I))
        store(*Store);
      else if (auto *Branch = dyn_cast<BranchInst>(&I))
        branch(*Branch);
      else
        Vectors[&I] = widen(I);
    }
  for (Instruction *I : P.Wide)
    if (isa<PHINode>(I) && I->getParent() != P.Outer.getHeader())
      join(*cast<PHINode>(I));
  for (Instruction *I :
       make_filter_range(P.Wide, IsaPred<LoadInst, StoreInst>)) {
    B.SetInsertPoint(copyOf(I));
    replace(*copyOf(I), isa<LoadInst>(I)
                            ? B.CreateExtractElement(Vectors.at(I), uint64_t(0))
                            : nullptr);
  }
}

void outer::widen(const Plan &P, LoopInfo &Loops, DominatorTree &Dominators,
                  ScalarEvolution &SE) {
  Widener(P).run(Loops, Dominators, SE);
}
