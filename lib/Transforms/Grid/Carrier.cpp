//===- Carrier.cpp - Values that outlive a thread's turn ------------------===//

#include "Transforms/Grid/Carrier.h"
#include "Transforms/Emitter.h"
#include "Transforms/LocalVariables.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace kjit;
using namespace kjit::grid;
using namespace llvm;

static constexpr unsigned MaxCost = 48;
static constexpr StringLiteral KeepsValuesAttribute = "kjit-keeps-values";

/// A struct that is passed by value, or a constant table.
static bool isSteady(const Value *Address) {
  const Value *Object = getUnderlyingObject(Address);
  if (const auto *Param = dyn_cast<Argument>(Object))
    return Param->hasAttribute(ByAddressAttribute);
  const auto *Variable = dyn_cast<GlobalVariable>(Object);
  return Variable && Variable->isConstant();
}

bool grid::isPure(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return Load->isSimple() && isSteady(Load->getPointerOperand());
  return !isa<PHINode, AllocaInst>(I) && !I.mayReadOrWriteMemory() &&
         !I.mayHaveSideEffects() && !I.isTerminator();
}

unsigned Carrier::costOf(Value &V, unsigned Depth) {
  auto *I = dyn_cast<Instruction>(&V);
  if (!I || asQuestion(V) || IsAtHand(V))
    return 0;
  if (!Depth || !isPure(*I) || !I->getType()->isIntOrPtrTy() ||
      isa<LoadInst>(I) ||
      (I->isIntDivRem() && !isa<ConstantInt>(I->getOperand(1))))
    return MaxCost;
  if (auto Found = Costs.find(I); Found != Costs.end())
    return Found->second;
  unsigned Cost = 1;
  for (Value *Operand : I->operand_values())
    Cost = std::min(Cost + costOf(*Operand, Depth - 1), MaxCost);
  return Costs[I] = Cost;
}

bool Carrier::isIndexMath(Value &V) { return costOf(V, MaxCost) < MaxCost; }

Value *Carrier::copy(IRBuilderBase &B, Instruction &I,
                     function_ref<Value *(Value &)> Operand) {
  Instruction *Copy = I.clone();
  for (Use &Part : Copy->operands())
    Part = Operand(*Part);
  Copy->insertBefore(B.GetInsertPoint());
  return Copy;
}

AllocaInst *Carrier::arrayOf(Type *Element, Align AtLeast) {
  // Arrays whose distance is a power of two would compete for the cache.
  constexpr unsigned Padding = 16, CacheLine = 64;
  T.Code.addFnAttr(KeepsValuesAttribute);
  AllocaInst *Array =
      Emitter(T.Code.getEntryBlock().getTerminator())
          .variable(ArrayType::get(Element, T.Capacity + Padding));
  Array->setAlignment(std::max(AtLeast, Align(CacheLine)));
  return Array;
}

bool grid::keepsValues(const Function &F) {
  return F.hasFnAttribute(KeepsValuesAttribute);
}

/// The vectoriser takes no array of bits.
static Type *inMemory(Type *T) {
  return T->isIntegerTy(1) ? Type::getInt8Ty(T->getContext()) : T;
}

Value *Carrier::element(IRBuilderBase &B, Value &Of, Value *Place) {
  Type *Element = inMemory(Of.getType());
  AllocaInst *&Array = Arrays[&Of];
  if (!Array)
    Array = arrayOf(Element, T.Code.getDataLayout().getABITypeAlign(Element));
  return B.CreateInBoundsGEP(Element, Array,
                             Place ? Place : ask(B, Query::Place));
}

Value *Carrier::load(IRBuilderBase &B, Value &Of, Value *Place) {
  Value *Kept = B.CreateLoad(inMemory(Of.getType()), element(B, Of, Place));
  return B.CreateTrunc(Kept, Of.getType());
}

StoreInst *Carrier::store(IRBuilderBase &B, Value &Of, Value *Given) {
  Value *Address = element(B, Of, nullptr);
  return B.CreateStore(B.CreateZExt(Given, inMemory(Of.getType())), Address);
}

StoreInst *Carrier::keep(Instruction &I) {
  IRBuilder<> B(&**I.getInsertionPointAfterDef());
  return store(B, I, &I);
}

void Carrier::widen(AllocaInst &Variable, BasicBlock &Start) {
  dropLifetimeMarkers(Variable);
  IRBuilder<> B(&Start.front());
  Type *Each = ArrayType::get(
      B.getInt8Ty(), alignTo(*Variable.getAllocationSize(Start.getDataLayout()),
                             Variable.getAlign()));
  replace(Variable,
          B.CreateInBoundsGEP(Each, arrayOf(Each, Variable.getAlign()),
                              ask(B, Query::Place)));
}

BasicBlock &grid::isolateEnds(Function &F) {
  BasicBlock &Entry = F.getEntryBlock();
  SmallVector<Instruction *> Variables;
  for (Instruction &I : Entry)
    if (isa<AllocaInst>(I) && cast<AllocaInst>(I).isStaticAlloca())
      Variables.push_back(&I);
  Entry.splitBasicBlock(Entry.begin());
  for (Instruction *Variable : Variables)
    Variable->moveBefore(Entry.getTerminator()->getIterator());

  BasicBlock *Last = BasicBlock::Create(F.getContext(), "", &F);
  for (BasicBlock &Block : F)
    if (&Block != Last && succ_empty(&Block)) {
      Block.getTerminator()->eraseFromParent();
      BranchInst::Create(Last, &Block);
    }
  return *Last->splitBasicBlock(ReturnInst::Create(F.getContext(), Last));
}
