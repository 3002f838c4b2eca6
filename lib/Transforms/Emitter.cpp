//===- Emitter.cpp - Building IR with branches and loops ------------------===//

#include "Transforms/Emitter.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace kjit;
using namespace llvm;

void Emitter::when(Value *Condition, Code Then, Code Else) {
  Instruction *After = &*GetInsertPoint();
  Instruction *ThenEnd = nullptr, *ElseEnd = nullptr;
  SplitBlockAndInsertIfThenElse(Condition, After->getIterator(), &ThenEnd,
                                &ElseEnd);
  moveTo(ThenEnd);
  Then();
  moveTo(ElseEnd);
  if (Else)
    Else();
  moveTo(After);
}

void Emitter::repeat(function_ref<Value *()> Condition, Code Body) {
  Instruction *After = &*GetInsertPoint();
  BasicBlock *Head = After->getParent()->splitBasicBlock(After);
  moveTo(After);
  Value *GoesOn = Condition();
  auto *Back = cast<BranchInst>(SplitBlockAndInsertIfThen(
      GoesOn, After->getIterator(), /*Unreachable=*/false));
  Back->setSuccessor(0, Head);
  MDNode *Hint =
      MDNode::get(Context, MDString::get(Context, "llvm.loop.unroll.disable"));
  Back->setMetadata(LLVMContext::MD_loop,
                    makePostTransformationMetadata(Context, nullptr, {}, Hint));
  moveTo(Back);
  Body();
  moveTo(After);
}

void Emitter::count(Value *From, Value *To, function_ref<void(Value *)> Body) {
  AllocaInst *Index = variable(From);
  auto Step = [&] {
    Value *Current = get(Index);
    Body(Current);
    Value *Next = CreateNUWAdd(Current, ConstantInt::get(To->getType(), 1));
    set(Index, Next);
    return CreateICmpULT(Next, To);
  };
  repeat(Step, [] {});
}

AllocaInst *Emitter::variable(Type *T) {
  return IRBuilder<>(&function().getEntryBlock(),
                     function().getEntryBlock().begin())
      .CreateAlloca(T);
}
