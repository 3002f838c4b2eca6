//===- Origins.cpp - The array that each pointer comes from ---------------===//

#include "Transforms/Checks/Origins.h"
#include "Transforms/Forks.h"
#include "Transforms/Grid/Primitives.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace kjit;
using namespace kjit::checks;
using namespace llvm;

static bool isDynamicShared(const GlobalVariable &Variable) {
  return Variable.isDeclaration() &&
         Variable.getAddressSpace() == grid::SharedSpace;
}

static bool isAllocation(const Value &V) {
  const auto *Call = dyn_cast<CallBase>(&V);
  return Call && Call->hasFnAttr(Attribute::AllocSize);
}

bool Origins::isVariable(const Value &Root) {
  if (const auto *Variable = dyn_cast<GlobalVariable>(&Root))
    return !Variable->isDeclaration() || isDynamicShared(*Variable);
  return isa<AllocaInst>(Root) ||
         (isa<Argument>(Root) && cast<Argument>(Root).hasByValAttr());
}

bool Origins::isParameter(const Value &Root) const {
  const auto *Param = dyn_cast<Argument>(&Root);
  if (!Param || !Entry)
    return false;
  auto [Index, Start] = Entry->Origins[Param->getArgNo()];
  return Index != ArgumentOrigin::Hidden && Start == 0;
}

/// What \p Root is read from, in any number of steps, or else itself.
static const Value *sourceOf(const Value *Root) {
  while (const auto *Load = dyn_cast<LoadInst>(Root))
    Root = getUnderlyingObject(Load->getPointerOperand(), /*MaxLookup=*/0);
  return Root;
}

static bool isReadWithoutExtent(const Value &Root) {
  return isa<LoadInst>(Root) && !cast<LoadInst>(Root).hasMetadata(WithExtent);
}

/// Whether \p Store may leave a pointer that the call has not passed, and that
/// its reader therefore cannot look up.
static bool losesExtent(const StoreInst &Store) {
  if (Store.hasMetadata(WithExtent) ||
      !Store.getValueOperand()->getType()->isPointerTy())
    return false;
  SmallVector<const Value *> Roots;
  getUnderlyingObjects(Store.getValueOperand(), Roots, /*LI=*/nullptr,
                       /*MaxLookup=*/0);
  return !all_of(Roots, [](const Value *Root) {
    return isa<Argument, ConstantData>(Root) ||
           (isReadWithoutExtent(*Root) && !isa<GlobalVariable>(sourceOf(Root)));
  });
}

/// Whether there is such a store to the memory that \p Capture leads to, in its
/// region or around it.
static bool leadsToLostExtent(const Argument &Capture) {
  SmallSetVector<const Value *, 16> Linked;
  auto Link = [&](const Value *V) {
    if (V->getType()->isPointerTy() && !isa<llvm::Constant>(V))
      Linked.insert(V);
  };
  constexpr auto IsStep =
      IsaPred<GetElementPtrInst, LoadInst, PHINode, SelectInst>;
  Link(&Capture);
  for (size_t I = 0; I != Linked.size(); ++I) {
    const Value *Pointer = Linked[I];
    if (IsStep(Pointer))
      for_each(cast<User>(Pointer)->operand_values(), Link);
    else if (const auto *Param = dyn_cast<Argument>(Pointer))
      for (const User *Fork : Param->getParent()->users())
        for (const Use &Given : Fork->operands())
          if (openmp::receiverOf(Given) == Param)
            Link(Given);

    for (const Use &U : Pointer->uses()) {
      const User *By = U.getUser();
      if (const auto *Store = dyn_cast<StoreInst>(By);
          Store && Store->getPointerOperand() == Pointer) {
        if (losesExtent(*Store))
          return true;
        Link(Store->getValueOperand());
      } else if (const auto *Copy = dyn_cast<MemTransferInst>(By)) {
        Link(Copy->getRawSource());
      } else if (const Argument *Inner = openmp::receiverOf(U)) {
        Link(Inner);
      } else if (IsStep(By)) {
        Link(By);
      }
    }
  }
  return false;
}

bool Origins::isKnown(const Value &Root) {
  // A field, a row, or what an OpenMP region has captured.
  const Value *From = sourceOf(&Root);
  if (isa<Argument>(From) && Entry)
    return true;
  if (isa<Argument>(From) && F.getName().contains(".omp_outlined")) {
    if (!isReadWithoutExtent(Root))
      return true;
    auto [Known, IsNew] = LeadsToPassed.try_emplace(From);
    if (IsNew)
      Known->second = !leadsToLostExtent(*cast<Argument>(From));
    return Known->second;
  }
  // `errno`, and the record of a task.
  if (const auto *Call = dyn_cast<CallBase>(From);
      Call && is_contained({"__errno_location", "__kmpc_omp_task_alloc"},
                           Call->getCalledOperand()->getName()))
    return true;
  return isVariable(Root) || isAllocation(Root) || isa<ConstantData>(Root);
}

static StringRef nameOf(Value &Variable) {
  SmallVector<DIGlobalVariableExpression *> Described;
  if (auto *Global = dyn_cast<GlobalVariable>(&Variable))
    Global->getDebugInfo(Described);
  else if (auto Records = findDVRDeclares(&Variable); !Records.empty())
    return Records.front()->getVariable()->getName();
  StringRef Known =
      Described.empty() ? "" : Described.front()->getVariable()->getName();
  // Of `extern __shared__ float s[]`, there is only the symbol.
  return Known.empty() && isa<GlobalVariable>(Variable) &&
                 !cast<GlobalVariable>(Variable).hasPrivateLinkage()
             ? Variable.getName()
             : Known;
}

llvm::Type *Origins::elementOf(llvm::Type *T) {
  // Clang splits an array whose initialiser ends in zeros.
  auto IsArray = [](llvm::Type *Part) {
    auto *Split = dyn_cast<StructType>(Part);
    return Split ? Split->isLiteral() && Split->isPacked() : Part->isArrayTy();
  };
  if (!T->isAggregateType())
    return T;
  if (!IsArray(T) && T->getNumContainedTypes() != 1)
    return nullptr;
  auto Parts = map_to_vector(T->subtypes(), [&](llvm::Type *Part) {
    return IsArray(Part) ? elementOf(Part) : Part;
  });
  return !Parts.empty() && all_equal(Parts) ? Parts.front() : nullptr;
}

Bounds Origins::ofObject(IRBuilderBase &B, Value *Bytes, llvm::Type *Element,
                         const Twine &Called) {
  std::string Text = Called.str();
  uint64_t Each = Element && !Text.empty()
                      ? F.getDataLayout().getTypeAllocSize(Element)
                      : 0;
  int64_t Both = Names.add(Twine(Each) + " " +
                           (Text.empty() ? "an unnamed object" : Text));
  return {B.getInt64(0), Bytes, Bytes, B.getInt64(Both)};
}

Bounds Origins::ofRoot(IRBuilderBase &B, Value &Root) {
  auto Wide = [&](Value *V) { return B.CreateZExtOrTrunc(V, B.getInt64Ty()); };
  auto SizeOf = [&](llvm::Type *T) {
    return B.getInt64(F.getDataLayout().getTypeAllocSize(T));
  };
  if (isa<ConstantPointerNull>(Root))
    return ofObject(B, B.getInt64(0), nullptr, "a null pointer");
  if (auto *Local = dyn_cast<AllocaInst>(&Root)) {
    llvm::Type *T = Local->getAllocatedType();
    return ofObject(
        B, B.CreateMul(SizeOf(T), Wide(Local->getArraySize())),
        Local->isArrayAllocation() && !T->isArrayTy() ? T : elementOf(T),
        nameOf(Root));
  }
  if (auto *Global = dyn_cast<GlobalVariable>(&Root);
      Global && isVariable(Root)) {
    llvm::Type *T = Global->getValueType();
    Value *Bytes = isDynamicShared(*Global)
                       ? lookUp(B, ByIndex, B.getInt64(0))[Size]
                       : SizeOf(T);
    Bounds Own = ofObject(B, Bytes, elementOf(T), nameOf(Root));
    if (Global->isConstant())
      Own[Writable] = B.getInt64(0);
    return Own;
  }
  if (isVariable(Root)) {
    llvm::Type *T = cast<Argument>(Root).getParamByValType();
    return ofObject(B, SizeOf(T), elementOf(T), nameOf(Root));
  }
  if (isParameter(Root))
    return lookUp(
        B, ByIndex,
        B.getInt64(1 + Entry->Origins[cast<Argument>(Root).getArgNo()].Param));
  if (isAllocation(Root)) {
    auto &Call = cast<CallBase>(Root);
    auto [Each, Count] =
        Call.getFnAttr(Attribute::AllocSize).getAllocSizeArgs();
    Value *Bytes = Wide(Call.getArgOperand(Each));
    if (Count)
      Bytes = B.CreateMul(Bytes, Wide(Call.getArgOperand(*Count)));
    Bytes = B.CreateSelect(B.CreateIsNull(&Call), B.getInt64(0), Bytes);
    return ofObject(B, Bytes, nullptr,
                    "the block allocated at " + lineOf(Call));
  }
  if (isa<llvm::Constant>(Root))
    return boundsOf(B, {});
  return lookUp(B, ByAddress, B.CreatePtrToInt(&Root, B.getInt64Ty()));
}

Bounds Origins::ofPhi(PHINode &Phi) {
  IRBuilder<> B(&Phi);
  Bounds Own;
  for (Value *&Word : Own)
    Word = B.CreatePHI(B.getInt64Ty(), Phi.getNumIncomingValues());
  Found[&Phi] = Own;
  for (Value *Incoming : Phi.incoming_values())
    of(*Incoming);
  // An `invoke` among them has by now got a block behind it.
  for (auto [Incoming, From] : zip(Phi.incoming_values(), Phi.blocks()))
    for (auto [Word, Given] : zip(Own, of(*Incoming)))
      cast<PHINode>(Word)->addIncoming(Given, From);
  return Own;
}

Bounds Origins::compute(Value &Pointer) {
  if (auto *Phi = dyn_cast<PHINode>(&Pointer))
    return ofPhi(*Phi);
  if (isa<AddrSpaceCastOperator, FreezeInst>(Pointer))
    return of(*cast<User>(Pointer).getOperand(0));
  if (auto *Call = dyn_cast<IntrinsicInst>(&Pointer);
      Call && Call->getIntrinsicID() == Intrinsic::threadlocal_address)
    return of(*Call->getArgOperand(0));

  auto *I = dyn_cast<Instruction>(&Pointer);
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  // Nothing can follow an `asm goto` in its block.
  if (isa<CallBrInst>(Pointer))
    return boundsOf(B, {});
  if (auto *Invoke = dyn_cast<InvokeInst>(&Pointer))
    B.SetInsertPoint(SplitEdge(Invoke->getParent(), Invoke->getNormalDest())
                         ->getFirstInsertionPt());
  else if (I)
    B.SetInsertPoint(I->getNextNode());

  if (I && I->hasMetadata(WithExtent)) {
    Bounds Own;
    for (auto [Index, Word] : enumerate(Own))
      Word = B.CreateLoad(B.getInt64Ty(), besidePointer(B, *I, Index));
    return Own;
  }
  if (auto *Step = dyn_cast<GEPOperator>(&Pointer)) {
    Bounds Own = of(*Step->getPointerOperand());
    Value *Distance =
        emitGEPOffset(&B, F.getDataLayout(), Step, /*NoAssumptions=*/true);
    Own[Offset] =
        B.CreateAdd(Own[Offset], B.CreateSExt(Distance, B.getInt64Ty()));
    return Own;
  }
  if (auto *Choice = dyn_cast<SelectInst>(&Pointer)) {
    Bounds Own = of(*Choice->getTrueValue());
    for (auto [Word, Other] : zip(Own, of(*Choice->getFalseValue())))
      Word = B.CreateSelect(Choice->getCondition(), Word, Other);
    return Own;
  }
  return ofRoot(B, Pointer);
}

Bounds Origins::of(Value &Pointer) {
  if (auto Known = Found.find(&Pointer); Known != Found.end())
    return Known->second;
  Bounds Own = compute(Pointer);
  return Found[&Pointer] = Own;
}
