//===- Regions.cpp - OpenMP's regions in checked code ---------------------===//

#include "Transforms/Checks/Regions.h"
#include "Transforms/Calls.h"
#include "Transforms/Emitter.h"
#include "Transforms/Forks.h"
#include "Transforms/NamedCalls.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace kjit;
using namespace kjit::openmp;
using namespace llvm;

static constexpr StringLiteral Barrier = "__kmpc_barrier";
static constexpr StringLiteral Reductions[] = {"__kmpc_reduce",
                                               "__kmpc_reduce_nowait"};

static SmallVector<CallInst *> callsOf(Module &M,
                                       ArrayRef<StringLiteral> Names) {
  SmallVector<CallInst *> Calls;
  for (StringRef Name : Names)
    if (Function *F = M.getFunction(Name))
      append_range(Calls, directCallsOf(*F));
  return Calls;
}

static bool mayWaitIn(StringRef Callee) {
  static constexpr StringLiteral Prompt[] = {
      "for_static", "global_thread_num", "fork_",  "push_",      "flush",
      "master",     "end_master",        "masked", "end_masked", "single",
      "end_single"};
  if (!Callee.consume_front("__kmpc_"))
    return Callee.starts_with("omp_") && Callee.contains("lock");
  return none_of(Prompt,
                 [&](StringRef Start) { return Callee.starts_with(Start); });
}

/// Whether a thread of \p Region may depend on another, other than at the
/// barriers of that function itself.
static bool mayWait(Function &Region) {
  SmallSetVector<Function *, 8> Reached;
  Reached.insert(&Region);
  for (size_t I = 0; I != Reached.size(); ++I) {
    if (mayWaitIn(Reached[I]->getName()))
      return true;
    for (Instruction &Step : instructions(*Reached[I]))
      if (auto *Call = dyn_cast<CallBase>(&Step);
          Call && !Call->isInlineAsm()) {
        if (!Call->getCalledFunction())
          return true;
        if (!I && Call->getCalledFunction()->getName() == Barrier)
          continue;
        for (Value *Operand : Call->operands())
          if (auto *Named = dyn_cast<Function>(Operand))
            Reached.insert(Named);
      }
  }
  return false;
}

/// Has the fork \p Call start only one thread, or one team.
static void keepAlone(CallInst &Call) {
  IRBuilder<> B(&Call);
  Value *Where = Call.getArgOperand(0), *One = B.getInt32(1);
  Value *Self =
      callByName(B, "__kmpc_global_thread_num", B.getInt32Ty(), Where);
  if (!startsTeams(Call))
    callByName(B, "__kmpc_push_num_threads", B.getVoidTy(), {Where, Self, One});
  else
    callByName(B, "__kmpc_push_num_teams", B.getVoidTy(),
               {Where, Self, One, One});
}

/// With a false `if`, Clang calls the region itself, between two calls of the
/// run time. A thread that left there would stay inside for good.
static void forkSerialRegions(Module &M) {
  for (CallInst *End : callsOf(M, {"__kmpc_end_serialized_parallel"})) {
    auto &Direct = *cast<CallInst>(End->getPrevNode());
    IRBuilder<> B(&Direct);
    SmallVector<Value *> Args = {End->getArgOperand(0),
                                 B.getInt32(Direct.arg_size() - FirstParam),
                                 Direct.getCalledOperand()};
    append_range(Args, drop_begin(Direct.args(), FirstParam));
    auto *T = FunctionType::get(B.getVoidTy(),
                                {B.getPtrTy(), B.getInt32Ty(), B.getPtrTy()},
                                /*isVarArg=*/true);
    keepAlone(*B.CreateCall(M.getOrInsertFunction(Fork, T), Args));
    Direct.eraseFromParent();
    End->eraseFromParent();
  }
  for (CallInst *Start : callsOf(M, {"__kmpc_serialized_parallel"}))
    Start->eraseFromParent();
}

void checks::loosenRegions(Module &M) {
  forkSerialRegions(M);
  // The run time may say that each thread is to add its part atomically.
  constexpr unsigned Atomically = 2;
  for (CallInst *Call : callsOf(M, Reductions)) {
    Function &Region = *Call->getFunction();
    replace(*Call, ConstantInt::get(Call->getType(), Atomically));
    removeUnreachableBlocks(Region);
  }
  // A construct's barrier is a call of its own.
  for (CallInst *Call : callsOf(M, {"__kmpc_end_reduce"}))
    Call->eraseFromParent();
}

void checks::narrowRegions(Module &M) {
  for (CallInst *Call : forksOf(M))
    if (mayWait(outlinedOf(*Call)))
      keepAlone(*Call);
  // One thread needs no lock.
  for (CallInst *Call :
       callsOf(M, {"__kmpc_critical", "__kmpc_critical_with_hint",
                   "__kmpc_end_critical"}))
    Call->eraseFromParent();
}

/// Each barrier becomes two, and so does the end. Between them no thread runs
/// a check, so all read the same.
static void leaveTogether(Function &Region, ArrayRef<CallInst *> Barriers,
                          Value &Site) {
  auto Meet = [&](IRBuilderBase &B) {
    CallInst &Model = *Barriers.front();
    B.CreateCall(Model.getCalledFunction(),
                 {Model.getArgOperand(0),
                  B.CreateLoad(B.getInt32Ty(), Region.getArg(0))});
  };
  for (BasicBlock &Block : Region)
    if (auto *End = dyn_cast<ReturnInst>(Block.getTerminator())) {
      IRBuilder<> B(End);
      Meet(B);
      Meet(B);
    }
  for (CallInst *First : Barriers) {
    Instruction *Next = First->getNextNode();
    IRBuilder<> B(Next);
    Value *HasFailed = B.CreateIsNotNull(B.CreateLoad(B.getInt64Ty(), &Site));
    Meet(B);
    ReplaceInstWithInst(
        SplitBlockAndInsertIfThen(HasFailed, Next, /*Unreachable=*/true),
        ReturnInst::Create(Region.getContext()));
  }
}

void checks::leaveRegionsTogether(Module &M, Value &Site) {
  MapVector<Function *, SmallVector<CallInst *>> Barriers;
  for (CallInst *Call : forksOf(M))
    if (!startsTeams(*Call))
      Barriers.try_emplace(&outlinedOf(*Call));
  for (CallInst *Call : callsOf(M, Barrier))
    if (auto *Own = Barriers.find(Call->getFunction()); Own != Barriers.end())
      Own->second.push_back(Call);
  for (auto &[Region, Own] : Barriers)
    if (!Own.empty())
      leaveTogether(*Region, Own, Site);
}

bool checks::combinesPrivates(const Function &F) {
  return any_of(F.users(), [](const User *U) {
    const auto *Call = dyn_cast<CallBase>(U);
    return Call &&
           is_contained(Reductions, Call->getCalledOperand()->getName());
  });
}
