//===- Builder.cpp - From a function's instructions to flow ---------------===//

#include "Transforms/Access/Builder.h"
#include "Transforms/Access/Callees.h"
#include "Transforms/Access/Library.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstVisitor.h"
#include "llvm/IR/PatternMatch.h"

using namespace kjit::flow;
using namespace llvm;

/// A copy of up to this many bytes keeps each word apart from the others.
static constexpr uint64_t MaxCopyByWords = 512;
static constexpr uint64_t WordSize = 8;
/// A remainder by up to this much says how an address is aligned, and no more.
static constexpr uint64_t MaxAlignment = 4096;
/// The same where the address may have been shifted, to take it byte by byte.
static constexpr uint64_t MaxShiftedAlignment = 128;

namespace {

/// Each visit gives the instruction's value.
class Builder : public InstVisitor<Builder, Ref> {
public:
  Builder(Graph &G, const Function &F, const Ports &Ends, CallAdder AddCall)
      : G(G), F(F), Layout(F.getDataLayout()), Ends(Ends), AddCall(AddCall) {}

  void run();

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
  Ref visitAllocaInst(AllocaInst &) { return G.create(); }
  Ref visitLoadInst(LoadInst &I);
  Ref visitStoreInst(StoreInst &I);
  Ref visitAtomicRMWInst(AtomicRMWInst &I) { return update(I); }
  Ref visitAtomicCmpXchgInst(AtomicCmpXchgInst &I) { return update(I); }
  Ref visitGetElementPtrInst(GetElementPtrInst &I);
  Ref visitExtractValueInst(ExtractValueInst &I);
  Ref visitInsertValueInst(InsertValueInst &I);

  Ref visitPHINode(PHINode &I) { return anyOf(I.operands()); }
  Ref visitSelectInst(SelectInst &I) { return anyOf(drop_begin(I.operands())); }
  Ref visitCastInst(CastInst &I);
  Ref visitBinaryOperator(BinaryOperator &I);
  Ref visitUnaryOperator(UnaryOperator &I) { return compute(I); }
  Ref visitExtractElementInst(ExtractElementInst &I) { return compute(I); }
  Ref visitInsertElementInst(InsertElementInst &I) { return compute(I); }
  Ref visitShuffleVectorInst(ShuffleVectorInst &I) { return compute(I); }

  Ref visitCmpInst(CmpInst &) { return {}; }
  Ref visitBranchInst(BranchInst &) { return {}; }
  Ref visitSwitchInst(SwitchInst &) { return {}; }
  Ref visitReturnInst(ReturnInst &I);
  Ref visitCallBase(CallBase &Call);
  Ref visitInstruction(Instruction &I);
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
  uint64_t sizeOf(Type *T) const {
    return Layout.getTypeStoreSize(T).getKnownMinValue();
  }
  uint64_t offsetOf(Type *Aggregate, ArrayRef<unsigned> Indices) const;

  Ref get(const Value *V);
  Ref anyOf(User::op_range Choices);
  Ref compute(Instruction &I);
  Ref load(Ref Address, Type *T);
  void store(Ref Value, Ref Address, Type *T);
  void copy(Ref To, Ref From, uint64_t Size);
  Ref update(Instruction &Atomic);
  Ref spread(Ref Value, Type *T);

  Ref argument(const CallBase &Call, unsigned I);
  Ref call(const Value &Callee, ArrayRef<Ref> Args, Type *Result);
  Ref copyMemory(CallBase &Call);
  Ref fillMemory(CallBase &Call);
  Ref access(CallBase &Call, ArrayRef<Uses> Pointers);
  Ref printOnDevice(CallBase &Call);

  Graph &G;
  const Function &F;
  const DataLayout &Layout;
  const Ports &Ends;
  CallAdder AddCall;
  DenseMap<const Value *, Ref> Values;
};

} // namespace

void Builder::run() {
  Values.reserve(F.getInstructionCount());
  for (const Instruction &I : instructions(F)) {
    Ref Result = visit(const_cast<Instruction &>(I));
    if (I.use_empty())
      continue;
    // A phi may have asked for it already.
    if (auto [It, IsNew] = Values.try_emplace(&I, Result); !IsNew)
      G.flow(Result, It->second);
  }
}

Ref Builder::get(const Value *V) {
  if (isa<Instruction>(V)) {
    auto [It, IsNew] = Values.try_emplace(V);
    if (IsNew)
      It->second = G.create();
    return It->second;
  }
  if (const auto *Arg = dyn_cast<Argument>(V))
    return Ends.Args[Arg->getArgNo()];
  if (!isa<Constant>(V) || isa<ConstantData>(V))
    return {};
  // A string or a local's initialiser: it holds no address, and never will.
  if (const auto *Global = dyn_cast<GlobalVariable>(V);
      Global && Global->isConstant() && Global->hasDefinitiveInitializer() &&
      Global->hasPrivateLinkage() &&
      (isa<ConstantData>(Global->getInitializer()) ||
       (Global->hasOneUse() && !Global->getInitializer()->needsRelocation())))
    return G.create();
  return G.unknown();
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Ref Builder::visitInstruction(Instruction &I) {
  for (const Value *Operand : I.operands())
    G.use(get(Operand), Uses::Escape);
  return I.use_empty() ? Ref() : G.unknown();
}

Ref Builder::anyOf(User::op_range Choices) {
  Ref Result = G.create();
  for (const Value *Choice : Choices)
    G.flow(get(Choice), Result);
  return Result;
}

Ref Builder::compute(Instruction &I) {
  Ref Result = G.unknown();
  for (const Value *Operand : I.operands())
    G.flow(get(Operand), Result,
           isa<PtrToIntInst, PtrToAddrInst>(I) ? Link::Exposed
                                               : Link::Computed);
  return Result;
}

Ref Builder::visitCastInst(CastInst &I) {
  if (isa<BitCastInst, AddrSpaceCastInst>(I))
    return get(I.getOperand(0));
  return compute(I);
}

Ref Builder::visitBinaryOperator(BinaryOperator &I) {
  using namespace PatternMatch;
  Value *A, *B;
  if (match(&I, m_Sub(m_PtrToIntOrAddr(m_Value(A)),
                      m_PtrToIntOrAddr(m_Value(B))))) {
    G.subtract(get(A), get(B));
    return {};
  }
  uint64_t Bound;
  if (match(&I, m_CombineOr(m_c_And(m_Value(A), m_ConstantInt(Bound)),
                            m_IRem(m_Value(A), m_ConstantInt(Bound)))) &&
      Bound <= (isa<PtrToIntInst>(A) ? MaxAlignment : MaxShiftedAlignment))
    return {};
  return compute(I);
}

Ref Builder::visitReturnInst(ReturnInst &I) {
  if (const Value *Result = I.getReturnValue())
    G.flow(get(Result), Ends.Result);
  return {};
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Ref Builder::visitGetElementPtrInst(GetElementPtrInst &I) {
  Ref Address = get(I.getPointerOperand());
  if (!Address)
    return visitInstruction(I);
  // The array that the index at hand selects from, if it has bounds to keep.
  ArrayType *Within = nullptr;
  for (auto It = gep_type_begin(I), End = gep_type_end(I); It != End; ++It) {
    const auto *Fixed = dyn_cast<ConstantInt>(It.getOperand());
    if (StructType *Struct = It.getStructTypeOrNull()) {
      Address = Address + offsetOf(Struct, cast<Constant>(It.getOperand())
                                               ->getUniqueInteger()
                                               .getZExtValue());
    } else {
      uint64_t Stride = It.getSequentialElementStride(Layout).getFixedValue();
      // An address within such an array counts as that of its start, which is
      // why a step back cannot be taken at its word.
      if (Fixed && Fixed->getValue().isIntN(24) && isUInt<24>(Stride))
        Address = Address + Fixed->getZExtValue() * Stride;
      else if (!Fixed && Within && Within->getNumElements() > 1 &&
               !isa<AllocaInst>(I.getPointerOperand()))
        G.field(Address, sizeOf(Within));
      else
        G.step(Address, Stride);
      G.use(get(It.getOperand()), Uses::Index);
    }
    Within = dyn_cast<ArrayType>(It.getIndexedType());
  }
  return Address;
}

void Builder::copy(Ref To, Ref From, uint64_t Size) {
  uint64_t Piece = Size <= MaxCopyByWords ? WordSize : Size;
  for (uint64_t Done = 0; Done < Size; Done += Piece) {
    uint64_t Bytes = std::min(Piece, Size - Done);
    Ref Value = G.field(From + Done, Bytes);
    G.flow(Value, G.field(To + Done, Bytes));
  }
}

Ref Builder::load(Ref Address, Type *T) {
  if (!T->isAggregateType())
    return G.field(Address, sizeOf(T));
  Ref Copy = G.create();
  copy(Copy, Address, sizeOf(T));
  return Copy;
}

void Builder::store(Ref Value, Ref Address, Type *T) {
  if (Value && T->isAggregateType())
    copy(Address, Value, sizeOf(T));
  else if (Value)
    G.flow(Value, G.field(Address, sizeOf(T)));
}

Ref Builder::visitLoadInst(LoadInst &I) {
  Ref Address = get(I.getPointerOperand());
  G.use(Address, Uses::Read);
  return load(Address, I.getType());
}

Ref Builder::visitStoreInst(StoreInst &I) {
  Ref Address = get(I.getPointerOperand());
  G.use(Address, Uses::Write);
  store(get(I.getValueOperand()), Address, I.getValueOperand()->getType());
  return {};
}

/// A value of type \p T, any part of which may be \p Value.
Ref Builder::spread(Ref Value, Type *T) {
  if (!T->isAggregateType())
    return Value;
  Ref Copy = G.create();
  G.flow(Value, G.field(Copy, sizeOf(T)));
  return Copy;
}

Ref Builder::update(Instruction &Atomic) {
  Ref Address = get(Atomic.getOperand(0));
  G.use(Address, Uses::Read | Uses::Write);
  const Value *Given = Atomic.getOperand(Atomic.getNumOperands() - 1);
  Ref Held = G.field(Address, sizeOf(Given->getType()));
  Ref New = G.unknown();
  G.flow(Held, New, Link::Computed);
  G.flow(get(Given), New, Link::Computed);
  G.flow(New, Held);
  return spread(Held, Atomic.getType());
}

uint64_t Builder::offsetOf(Type *Aggregate, ArrayRef<unsigned> Indices) const {
  uint64_t Offset = 0;
  for (unsigned I : Indices) {
    Type *Member = ExtractValueInst::getIndexedType(Aggregate, I);
    auto *Struct = dyn_cast<StructType>(Aggregate);
    Offset += Struct ? Layout.getStructLayout(Struct)->getElementOffset(I)
                     : Layout.getTypeAllocSize(Member) * I;
    Aggregate = Member;
  }
  return Offset;
}

Ref Builder::visitExtractValueInst(ExtractValueInst &I) {
  const Value *Whole = I.getAggregateOperand();
  return load(get(Whole) + offsetOf(Whole->getType(), I.getIndices()),
              I.getType());
}

Ref Builder::visitInsertValueInst(InsertValueInst &I) {
  Ref Whole = get(I.getAggregateOperand());
  if (!Whole)
    Whole = G.create();
  const Value *Part = I.getInsertedValueOperand();
  store(get(Part), Whole + offsetOf(I.getType(), I.getIndices()),
        Part->getType());
  return Whole;
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

Ref Builder::argument(const CallBase &Call, unsigned I) {
  Ref Given = get(Call.getArgOperand(I));
  if (!Call.isByValArgument(I))
    return Given;
  G.use(Given, Uses::Read);
  Ref Copy = G.create();
  copy(Copy, Given, sizeOf(Call.getParamByValType(I)));
  return Copy;
}

Ref Builder::call(const Value &Callee, ArrayRef<Ref> Args, Type *Result) {
  Bodies Targets = bodiesOf(Callee);
  if (Targets.empty() || any_of(Targets, [&](const Function *Target) {
        return Target->arg_size() > Args.size() ||
               Target->getReturnType() != Result;
      })) {
    for (Ref Arg : Args)
      G.use(Arg, Uses::Escape);
    return G.unknown();
  }
  Ref Returned = G.create();
  for (const Function *Target : Targets) {
    G.flow(AddCall(*Target, Args.take_front(Target->arg_size())), Returned);
    for (Ref Variadic : Args.drop_front(Target->arg_size()))
      G.use(Variadic, Uses::Escape);
  }
  return Returned;
}

Ref Builder::copyMemory(CallBase &Call) {
  Ref To = get(Call.getArgOperand(0)), From = get(Call.getArgOperand(1));
  G.use(To, Uses::Write);
  G.use(From, Uses::Read);
  const auto *Size = dyn_cast<ConstantInt>(Call.getArgOperand(2));
  copy(To, From, Size ? Size->getLimitedValue() : UINT64_MAX);
  return To;
}

/// Unlike access(), it keeps apart the fields of a struct that is zeroed.
Ref Builder::fillMemory(CallBase &Call) {
  Ref To = get(Call.getArgOperand(0));
  G.use(To, Uses::Write);
  G.use(get(Call.getArgOperand(1)), Uses::Escape);
  return To;
}

Ref Builder::access(CallBase &Call, ArrayRef<Uses> Pointers) {
  Ref Computed = G.unknown(), First;
  bool Accesses = !Pointers.empty();
  for (const Value *Arg : Call.args()) {
    Ref Given = get(Arg);
    if (!Arg->getType()->isPtrOrPtrVectorTy()) {
      G.flow(Given, Computed, Link::Computed);
      if (Accesses)
        G.use(Given, Uses::Index);
      continue;
    }
    Uses How = Pointers.consume_front();
    G.use(Given, How);
    if (any(How & Uses::Read))
      G.flow(G.contents(Given), Computed, Link::Computed);
    if (any(How & Uses::Write))
      G.flow(Computed, G.contents(Given));
    if (Arg == Call.getArgOperand(0))
      First = Given;
  }
  if (!Call.getType()->isPointerTy() || !First)
    return spread(Computed, Call.getType());
  G.step(First, 1);
  return First;
}

/// The device's printf has no `%n`.
Ref Builder::printOnDevice(CallBase &Call) {
  G.use(get(Call.getArgOperand(0)), Uses::Read);
  Ref Packed = get(Call.getArgOperand(1));
  const auto *Slot = dyn_cast<AllocaInst>(Call.getArgOperand(1));
  auto *Struct = dyn_cast_if_present<StructType>(Slot ? Slot->getAllocatedType()
                                                      : nullptr);
  if (!Struct) {
    G.use(Packed, Uses::Escape);
    return {};
  }
  for (auto [I, Member] : enumerate(Struct->elements()))
    if (Member->isPointerTy())
      G.use(load(Packed + offsetOf(Struct, I), Member), Uses::Read);
  return {};
}

/// Whether a call may pass what \p Call's callee takes in some other place, as
/// through a cast or an old-style declaration.
static bool mayMismatch(const CallBase &Call) {
  return any_of(bodiesOf(*Call.getCalledOperand()), [&](const Function *F) {
    return F->getCallingConv() != Call.getCallingConv() ||
           any_of(zip(F->args(), Call.args()), [&](auto Pair) {
             const auto &[Formal, Actual] = Pair;
             return Formal.getType() != Actual->getType() ||
                    Formal.hasByValAttr() !=
                        Call.isByValArgument(Formal.getArgNo());
           });
  });
}

Ref Builder::visitCallBase(CallBase &Call) {
  Behavior Known = behaviorOf(Call);
  SmallVector<Ref> Args;
  switch (Known.Is) {
  case Behavior::Inert:
    return {};
  case Behavior::Identity:
    return get(Call.getArgOperand(0));
  case Behavior::Copy:
    return copyMemory(Call);
  case Behavior::Fill:
    return fillMemory(Call);
  case Behavior::Accessor:
    return access(Call, Known.Pointers);
  case Behavior::DevicePrint:
    return printOnDevice(Call);
  case Behavior::Fork:
    Args = {G.unknown(), G.unknown()};
    for (const Value *Captured : drop_begin(Call.args(), 3))
      Args.push_back(get(Captured));
    return call(*Call.getArgOperand(2), Args, Call.getType());
  case Behavior::NewTask:
    Args = {Ref(), G.create()};
    call(*Call.getArgOperand(5), Args, Type::getInt32Ty(Call.getContext()));
    return Args.back();
  case Behavior::Unknown:
    break;
  }
  if (mayMismatch(Call))
    return visitInstruction(Call);
  for (unsigned I : seq(Call.arg_size()))
    Args.push_back(argument(Call, I));
  return call(*Call.getCalledOperand(), Args, Call.getType());
}

void kjit::flow::addBody(Graph &G, const Function &F, const Ports &Ends,
                         CallAdder AddCall) {
  Builder(G, F, Ends, AddCall).run();
}

SmallVector<const Function *> kjit::flow::calleesOf(const Function &F) {
  SmallVector<const Function *> Callees;
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<CallBase>(&I))
      for (const Value *Operand : Call->operands())
        append_range(Callees, bodiesOf(*Operand));
  return Callees;
}
