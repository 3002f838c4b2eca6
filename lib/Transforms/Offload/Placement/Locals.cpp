//===- Locals.cpp - Local variables, on the device ------------------------===//

#include "Transforms/LocalVariables.h"
#include "Transforms/Offload/Placement/Rewrites.h"
#include "llvm/IR/InstIterator.h"

using namespace kjit;
using namespace kjit::offload;
using namespace llvm;

namespace {

/// The part of a function's frame that is on the device.
class DeviceFrame {
public:
  explicit DeviceFrame(Function &F);

  void move(Argument &Param);
  void move(AllocaInst &Variable);

private:
  Value *allocate(IRBuilderBase &B, Value *Bytes, Align Alignment);
  void releaseAtExits(Value *Block);
  void push(IRBuilderBase &B, Value *Block);
  void startChain();

  Function &F;
  const DataLayout &Layout;
  SmallVector<Instruction *> Exits;
  /// The address of the latest link; see push().
  AllocaInst *Chain = nullptr;
};

} // namespace

DeviceFrame::DeviceFrame(Function &F) : F(F), Layout(F.getDataLayout()) {
  for (Instruction &I : instructions(F)) {
    if (isa<ReturnInst, ResumeInst>(I))
      Exits.push_back(&I);
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isMustTailCall())
      Call->setTailCall(false);
  }
}

Value *DeviceFrame::allocate(IRBuilderBase &B, Value *Bytes, Align Alignment) {
  return callRuntime(B, RuntimeFunction::allocate,
                     {Bytes, B.getInt64(Alignment.value()),
                      B.getInt32(uint32_t(runtime::Lifetime::Local))});
}

void DeviceFrame::releaseAtExits(Value *Block) {
  for (Instruction *Exit : Exits) {
    IRBuilder<> B(Exit);
    callRuntime(B, RuntimeFunction::release, Block);
  }
}

void DeviceFrame::move(Argument &Param) {
  Type *Held = Param.getPointeeInMemoryValueType();
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  Value *Bytes = B.getInt64(Layout.getTypeAllocSize(Held));
  Value *Block = allocate(
      B, Bytes, Param.getParamAlign().value_or(Layout.getABITypeAlign(Held)));
  Param.replaceAllUsesWith(Block);
  if (Param.hasByValAttr())
    callRuntime(B, RuntimeFunction::copy, {Block, &Param, Bytes});
  else
    for (Instruction *Exit : Exits) {
      B.SetInsertPoint(Exit);
      callRuntime(B, RuntimeFunction::copy, {&Param, Block, Bytes});
    }
  releaseAtExits(Block);
}

void DeviceFrame::move(AllocaInst &Variable) {
  dropLifetimeMarkers(Variable);
  IRBuilder<> B(&Variable);
  Value *Bytes = B.CreateMul(
      B.CreateZExtOrTrunc(Variable.getArraySize(), B.getInt64Ty()),
      B.getInt64(Layout.getTypeAllocSize(Variable.getAllocatedType())));
  Value *Block = allocate(B, Bytes, Variable.getAlign());
  if (Variable.isStaticAlloca())
    releaseAtExits(Block);
  else
    push(B, Block);
  Block->takeName(&Variable);
  Variable.replaceAllUsesWith(Block);
  Variable.eraseFromParent();
}

/// `void (Link **Chain, void *Top)`, which releases the blocks whose links are
/// below Top on the stack.
static Function *unwinderOf(Module &M) {
  constexpr StringLiteral Name = "kjit.release.below";
  if (Function *Known = M.getFunction(Name))
    return Known;
  IRBuilder<> B(M.getContext());
  Type *Ptr = B.getPtrTy();
  auto *F =
      Function::Create(FunctionType::get(B.getVoidTy(), {Ptr, Ptr}, false),
                       GlobalValue::InternalLinkage, Name, M);
  auto Block = [&] { return BasicBlock::Create(M.getContext(), "", F); };
  BasicBlock *Entry = Block(), *Test = Block(), *Pop = Block(), *End = Block();
  B.SetInsertPoint(Entry);
  B.CreateBr(Test);
  B.SetInsertPoint(Test);
  Value *Link = B.CreateLoad(Ptr, F->getArg(0));
  B.CreateCondBr(
      B.CreateAnd(B.CreateIsNotNull(Link), B.CreateICmpULT(Link, F->getArg(1))),
      Pop, End);
  B.SetInsertPoint(Pop);
  callRuntime(B, RuntimeFunction::release,
              B.CreateLoad(Ptr, B.CreateConstGEP1_32(Ptr, Link, 1)));
  B.CreateStore(B.CreateLoad(Ptr, Link), F->getArg(0));
  B.CreateBr(Test);
  B.SetInsertPoint(End);
  B.CreateRetVoid();
  return F;
}

void DeviceFrame::startChain() {
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  Chain = B.CreateAlloca(B.getPtrTy());
  B.CreateStore(ConstantPointerNull::get(B.getPtrTy()), Chain);
  Value *Everything = B.CreateIntToPtr(B.getInt64(UINT64_MAX), B.getPtrTy());
  auto ReleaseBelow = [&](Instruction &Before, Value *Top) {
    B.SetInsertPoint(&Before);
    B.CreateCall(unwinderOf(*F.getParent()), {Chain, Top});
  };
  for (Instruction *Exit : Exits)
    ReleaseBelow(*Exit, Everything);
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getIntrinsicID() == Intrinsic::stackrestore)
      ReleaseBelow(I, Call->getArgOperand(0));
}

/// A block whose size or number varies leaves a link on the host's stack, where
/// the variable would have been. So it ends when the stack is cut back.
void DeviceFrame::push(IRBuilderBase &B, Value *Block) {
  if (!Chain)
    startChain();
  Type *Ptr = B.getPtrTy();
  Value *Link = B.CreateAlloca(Ptr, B.getInt32(2));
  B.CreateStore(B.CreateLoad(Ptr, Chain), Link);
  B.CreateStore(Block, B.CreateConstGEP1_32(Ptr, Link, 1));
  B.CreateStore(Link, Chain);
}

void offload::moveLocals(ArrayRef<Value *> Locals) {
  DenseMap<Function *, std::unique_ptr<DeviceFrame>> Frames;
  for (Value *Local : Locals) {
    auto *Param = dyn_cast<Argument>(Local);
    Function *F =
        Param ? Param->getParent() : cast<AllocaInst>(Local)->getFunction();
    if (isDeviceCode(*F))
      continue;
    std::unique_ptr<DeviceFrame> &Frame = Frames[F];
    if (!Frame)
      Frame = std::make_unique<DeviceFrame>(*F);
    if (Param)
      Frame->move(*Param);
    else
      Frame->move(*cast<AllocaInst>(Local));
  }
}
