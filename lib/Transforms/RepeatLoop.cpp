//===- RepeatLoop.cpp - A thunk that calls many times ---------------------===//

#include "Transforms/RepeatLoop.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// Whether \p Thunk is straight code that names nothing but intrinsics.
static bool standsAlone(const Function &Thunk) {
  return Thunk.size() == 1 && isa<ReturnInst>(Thunk.front().getTerminator()) &&
         all_of(Thunk.front(), [](const Instruction &I) {
           return isa<IntrinsicInst>(I) ||
                  none_of(I.operands(), IsaPred<GlobalValue, ConstantExpr>);
         });
}

/// Whether \p I gives the same in each run. A temporary does not, since the
/// kernel may change it.
static bool isInvariant(const Instruction &I) {
  if (I.mayHaveSideEffects() || isa<CallBase>(I) || I.isTerminator())
    return false;
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    if (isa<AllocaInst>(getUnderlyingObject(Load->getPointerOperand())))
      return false;
  return none_of(I.operands(), [&](const Value *Operand) {
    const auto *From = dyn_cast<Instruction>(Operand);
    return From && From->getParent() == I.getParent();
  });
}

static Function *declareLoop(const Function &Thunk, StringRef Name, Module &M) {
  SmallVector<Type *> Params(Thunk.getFunctionType()->params());
  Params.push_back(Type::getInt64Ty(M.getContext()));
  Function *Loop = Function::Create(
      FunctionType::get(Thunk.getReturnType(), Params, /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, Name, M);
  AttrBuilder Attributes(M.getContext(), Thunk.getAttributes().getFnAttrs());
  Loop->addFnAttrs(Attributes.removeAttribute(Attribute::OptimizeNone));
  return Loop;
}

/// A loop that straddles two lines of the cache takes a cycle longer.
static void alignToLine(Instruction &Latch) {
  constexpr unsigned LineBytes = 64;
  LLVMContext &Context = Latch.getContext();
  MDNode *Hint =
      MDNode::get(Context, {MDString::get(Context, "llvm.loop.align"),
                            ConstantAsMetadata::get(ConstantInt::get(
                                Type::getInt32Ty(Context), LineBytes))});
  Latch.setMetadata(LLVMContext::MD_loop,
                    makePostTransformationMetadata(Context, nullptr, {}, Hint));
}

Expected<std::unique_ptr<Module>> kjit::makeRepeatLoop(Function &Thunk,
                                                       StringRef Name) {
  if (!standsAlone(Thunk))
    return createStringError("the thunk does more than call the kernel");
  LLVMContext &Context = Thunk.getContext();
  auto M = std::make_unique<Module>(Name, Context);
  M->setTargetTriple(Thunk.getParent()->getTargetTriple());
  M->setDataLayout(Thunk.getDataLayout());

  Function *Loop = declareLoop(Thunk, Name, *M);
  BasicBlock *Entry = BasicBlock::Create(Context, "", Loop);
  BasicBlock *Body = &Thunk.front();
  Loop->splice(Loop->end(), &Thunk);
  BasicBlock *Exit = BasicBlock::Create(Context, "", Loop);
  Body->getTerminator()->moveBefore(*Exit, Exit->end());
  for (auto [Old, New] : zip(Thunk.args(), Loop->args()))
    Old.replaceAllUsesWith(&New);

  for (Instruction &I : make_early_inc_range(*Body)) {
    I.setDebugLoc({});
    if (auto *Builtin = dyn_cast<IntrinsicInst>(&I))
      Builtin->setCalledFunction(M->getOrInsertFunction(
          Builtin->getCalledFunction()->getName(), Builtin->getFunctionType()));
    else if (isInvariant(I))
      I.moveBefore(*Entry, Entry->end());
  }

  IRBuilder<> Builder(Entry);
  Value *Runs = Loop->getArg(Thunk.arg_size());
  Builder.CreateCondBr(Builder.CreateIsNull(Runs), Exit, Body);
  Builder.SetInsertPoint(Body, Body->begin());
  PHINode *Left = Builder.CreatePHI(Runs->getType(), 2);
  Builder.SetInsertPoint(Body);
  Value *Next = Builder.CreateSub(Left, Builder.getInt64(1));
  Left->addIncoming(Runs, Entry);
  Left->addIncoming(Next, Body);
  alignToLine(*Builder.CreateCondBr(Builder.CreateIsNull(Next), Exit, Body));
  return M;
}
