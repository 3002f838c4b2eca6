//===- Lowering.cpp - From marks to branches ------------------------------===//

#include "Transforms/Checks/Checks.h"
#include "Transforms/Checks/LoopVersions.h"
#include "Transforms/Checks/Marks.h"
#include "Transforms/Checks/Regions.h"
#include "Transforms/Emitter.h"
#include "Transforms/Forks.h"
#include "Transforms/Optimizer.h"
#include "Transforms/PassRunner.h"
#include "Transforms/Reach.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace kjit;
using namespace kjit::checks;
using namespace llvm;

static void versionLoops(Module &M, TargetMachine &Machine,
                         ArrayRef<Function *> Spared) {
  LoopPassManager Hoisting;
  Hoisting.addPass(LoopRotatePass());
  Hoisting.addPass(LICMPass(LICMOptions()));
  FunctionPassManager Steps;
  Steps.addPass(SROAPass(SROAOptions::ModifyCFG));
  Steps.addPass(EarlyCSEPass());
  Steps.addPass(InstCombinePass());
  Steps.addPass(SimplifyCFGPass());
  Steps.addPass(createFunctionToLoopPassAdaptor(std::move(Hoisting),
                                                /*UseMemorySSA=*/true));
  Steps.addPass(createFunctionToLoopPassAdaptor(IndVarSimplifyPass()));
  Steps.addPass(LoopSimplifyPass());
  Steps.addPass(LCSSAPass());
  Steps.addPass(VersionLoopsPass());
  ModulePassManager Passes;
  Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Steps)));
  PassInstrumentationCallbacks Callbacks;
  Callbacks.registerShouldRunOptionalPassCallback(
      [&](StringRef, const Any &Unit) {
        if (const auto *L = any_cast<const Loop *>(&Unit))
          return !is_contained(Spared, (*L)->getHeader()->getParent());
        const auto *F = any_cast<const Function *>(&Unit);
        return !F || !is_contained(Spared, *F);
      });
  PassRunner(&Callbacks, &Machine).run(Passes, M);
}

namespace {

/// A thread that fails a check notes that and ends. On a GPU it exits, and on
/// the CPU it returns from one function after another.
class Lowering {
public:
  Lowering(Module &M, size_t NumParams, StringRef Symbol);

  void defineByIndex();
  void defineByAddress();
  void defineAnyFailed();
  void expandChecks();

private:
  Value *member(IRBuilderBase &B, size_t At) const {
    return B.CreateInBoundsPtrAdd(Variable, B.getInt64(At));
  }
  Value *threadAlong(IRBuilderBase &B, unsigned Axis) const;
  void defineReport(Function &F);
  void leaveIf(Value *Condition, Instruction &Before, CallInst *Report);
  void leaveAfterFault(Instruction &Before);
  void unwindFrom(Function &Report);

  Module &M;
  bool IsGPU;
  GlobalVariable *Variable;
};

} // namespace

Lowering::Lowering(Module &M, size_t NumParams, StringRef Symbol)
    : M(M), IsGPU(M.getTargetTriple().isNVPTX()) {
  // Code that is run without a Checker, as to count its operations, passes.
  SmallVector<uint64_t> Words(offsetof(State, Shared) / sizeof(uint64_t));
  for (size_t I = 0; I <= NumParams; ++I)
    append_range(Words, llvm::bit_cast<std::array<uint64_t, 4>>(Extent()));
  llvm::Constant *Idle = ConstantDataArray::get(M.getContext(), Words);
  Variable = new GlobalVariable(M, Idle->getType(), /*isConstant=*/false,
                                GlobalValue::ExternalLinkage, Idle, Symbol,
                                nullptr, GlobalValue::NotThreadLocal,
                                /*AddressSpace=*/IsGPU);
  Variable->setAlignment(Align(16));
  appendToCompilerUsed(M, Variable);
}

/// Gives its `ret`.
static Instruction *startBody(Function &F) {
  F.setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  llvm::Type *Result = F.getReturnType();
  return Result->isVoidTy() ? B.CreateRetVoid()
                            : B.CreateRet(llvm::Constant::getNullValue(Result));
}

/// Word by word, of what does not change while a kernel runs.
static Value *loadExtent(IRBuilderBase &B, llvm::Type *T, Value *Address) {
  Value *All = PoisonValue::get(T);
  for (unsigned Index : seq<unsigned>(T->getArrayNumElements())) {
    LoadInst *Word = B.CreateLoad(
        B.getInt64Ty(),
        B.CreateConstInBoundsGEP1_64(B.getInt64Ty(), Address, Index));
    Word->setMetadata(LLVMContext::MD_invariant_load,
                      MDNode::get(B.getContext(), {}));
    All = B.CreateInsertValue(All, Word, Index);
  }
  return All;
}

void Lowering::defineByIndex() {
  Function *F = M.getFunction(ByIndex);
  if (!F)
    return;
  for (User *U : make_early_inc_range(F->users())) {
    auto &Call = *cast<CallInst>(U);
    IRBuilder<> B(&Call);
    llvm::Type *T = Call.getType();
    Value *Own = B.CreateInBoundsGEP(T, member(B, offsetof(State, Shared)),
                                     Call.getArgOperand(0));
    replace(Call, loadExtent(B, T, Own));
  }
}

/// A binary search. It stays a call, which the optimiser takes out of loops.
void Lowering::defineByAddress() {
  Function *F = M.getFunction(ByAddress);
  if (!F)
    return;
  F->addFnAttr(Attribute::NoInline);
  Instruction *Return = startBody(*F);
  Emitter B(Return);
  llvm::Type *Word = B.getInt64Ty(), *T = F->getReturnType();
  Value *Vast = PoisonValue::get(T);
  for (auto [Index, Part] : enumerate(boundsOf(B, {})))
    Vast = B.CreateInsertValue(Vast, Part, Index);
  Value *Table = B.CreateLoad(B.getPtrTy(), member(B, offsetof(State, Known)));
  AllocaInst *Result = B.variable(Vast), *Low = B.variable(B.getInt64(0));
  AllocaInst *High =
      B.variable(B.CreateLoad(Word, member(B, offsetof(State, NumKnown))));
  B.repeat([&] { return B.CreateICmpULT(B.get(Low), B.get(High)); },
           [&] {
             Value *Middle =
                 B.CreateLShr(B.CreateAdd(B.get(Low), B.get(High)), 1);
             Value *Entry = B.CreatePtrAdd(
                 Table, B.CreateMul(Middle, B.getInt64(sizeof(KnownPointer))));
             Value *Address = B.CreateLoad(Word, Entry);
             B.when(B.CreateICmpEQ(Address, F->getArg(0)), [&] {
               Value *Reach = B.CreatePtrAdd(
                   Entry, B.getInt64(offsetof(KnownPointer, Reach)));
               B.set(Result, loadExtent(B, T, Reach));
             });
             B.when(
                 B.CreateICmpULT(Address, F->getArg(0)),
                 [&] { B.set(Low, B.CreateAdd(Middle, B.getInt64(1))); },
                 [&] { B.set(High, Middle); });
           });
  Return->setOperand(0, B.get(Result));
}

void Lowering::defineAnyFailed() {
  Function *F = M.getFunction(AnyFailed);
  if (!F)
    return;
  for (User *U : make_early_inc_range(F->users())) {
    auto &Call = *cast<CallInst>(U);
    IRBuilder<> B(&Call);
    replace(Call, B.CreateIsNotNull(B.CreateLoad(B.getInt64Ty(), Variable,
                                                 /*isVolatile=*/true)));
  }
}

/// Null if only the check knows.
Value *Lowering::threadAlong(IRBuilderBase &B, unsigned Axis) const {
  using namespace Intrinsic;
  static constexpr ID Registers[][3] = {
      {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ntid_x,
       nvvm_read_ptx_sreg_tid_x},
      {nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_ntid_y,
       nvvm_read_ptx_sreg_tid_y},
      {nvvm_read_ptx_sreg_ctaid_z, nvvm_read_ptx_sreg_ntid_z,
       nvvm_read_ptx_sreg_tid_z}};
  auto Wide = [&](Value *V) { return B.CreateZExt(V, B.getInt64Ty()); };
  if (IsGPU) {
    std::array<Value *, 3> Read = {};
    for (auto [Word, Register] : zip(Read, Registers[Axis]))
      Word = Wide(B.CreateIntrinsic(Register, {}));
    return B.CreateAdd(B.CreateMul(Read[0], Read[1]), Read[2]);
  }
  if (!Axis && M.getFunction(openmp::Fork))
    return Wide(B.CreateCall(
        M.getOrInsertFunction("omp_get_thread_num", B.getInt32Ty())));
  return nullptr;
}

/// \p F takes the operands of a check.
void Lowering::defineReport(Function &F) {
  F.setAttributes({});
  for (Attribute::AttrKind Kind :
       {Attribute::NoUnwind, Attribute::Cold, Attribute::NoInline})
    F.addFnAttr(Kind);
  Emitter B(startBody(F));
  Value *Swap = B.CreateAtomicCmpXchg(
      Variable, B.getInt64(0), F.getArg(SiteOperand), Align(8),
      AtomicOrdering::Monotonic, AtomicOrdering::Monotonic);
  B.when(B.CreateExtractValue(Swap, 1), [&] {
    for (unsigned I : seq<unsigned>(OffsetOperand, F.arg_size())) {
      Value *Own =
          I >= ThreadOperand ? threadAlong(B, I - ThreadOperand) : nullptr;
      B.CreateStore(Own ? Own : F.getArg(I),
                    member(B, (I - SiteOperand) * sizeof(int64_t)));
    }
  });
}

void Lowering::leaveIf(Value *Condition, Instruction &Before,
                       CallInst *Report) {
  Instruction *End = SplitBlockAndInsertIfThen(
      Condition, &Before, /*Unreachable=*/true,
      MDBuilder(M.getContext()).createUnlikelyBranchWeights());
  if (Report)
    Report->moveBefore(End->getIterator());
  IRBuilder<> B(End);
  llvm::Type *Result = B.getCurrentFunctionReturnType();
  if (IsGPU)
    B.CreateIntrinsic(Intrinsic::nvvm_exit, {});
  else
    ReplaceInstWithInst(
        End, ReturnInst::Create(M.getContext(),
                                Result->isVoidTy()
                                    ? nullptr
                                    : llvm::Constant::getNullValue(Result)));
}

void Lowering::leaveAfterFault(Instruction &Before) {
  IRBuilder<> B(&Before);
  LoadInst *Site = B.CreateLoad(B.getInt64Ty(), Variable);
  Site->setAtomic(AtomicOrdering::Monotonic);
  leaveIf(B.CreateIsNotNull(Site), Before, nullptr);
}

/// Those that may come back after a fault: they reach \p Report or one of
/// \p Exiting, or call through a pointer.
static SmallVector<CallBase *> callsThatMayFail(Function &Report,
                                                ArrayRef<Function *> Exiting) {
  auto IsIndirect = [](const Instruction &I) {
    return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
  };
  SmallVector<Function *> Causes(Exiting);
  Causes.push_back(&Report);
  for (Function &F : *Report.getParent())
    if (any_of(instructions(F), IsIndirect))
      Causes.push_back(&F);
  const SetVector<Function *> Failing(from_range, withCallers(Causes));
  auto MayFail = [&](Value *Operand) {
    auto *Named = dyn_cast<Function>(Operand->stripPointerCastsAndAliases());
    return Named != &Report && Failing.contains(Named);
  };

  SmallVector<CallBase *> Calls;
  for (Function *F : Failing)
    for (Instruction &I :
         make_filter_range(instructions(*F), IsaPred<CallBase>))
      // A thunk, or the dispatcher of `target_clones`, returns anyway.
      if ((IsIndirect(I) && !F->hasOptNone()) ||
          any_of(I.operand_values(), MayFail))
        Calls.push_back(cast<CallBase>(&I));
  return Calls;
}

/// Looks for a fault after each call that may have reached \p Report. It also
/// looks before the process ends, for a fault of another thread.
void Lowering::unwindFrom(Function &Report) {
  SmallVector<Function *> Exiting;
  for (StringRef Name : {"exit", "_exit", "_Exit", "quick_exit"})
    if (Function *Exit = M.getFunction(Name))
      for (User *U : Exit->users())
        if (auto *Call = dyn_cast<CallBase>(U)) {
          leaveAfterFault(*Call);
          Exiting.push_back(Call->getFunction());
        }

  for (CallBase *Call : callsThatMayFail(Report, Exiting)) {
    auto *Invoke = dyn_cast<InvokeInst>(Call);
    if (!Invoke)
      cast<CallInst>(Call)->setTailCallKind(CallInst::TCK_None);
    Instruction &Next =
        Invoke ? *SplitEdge(Call->getParent(), Invoke->getNormalDest())
                      ->getFirstInsertionPt()
               : *Call->getNextNode();
    leaveAfterFault(Next);
  }
}

/// A thread that leaves while it initialises a static variable gives up the
/// guard, as after an exception. Otherwise the next would wait for ever.
static void abortGuards(Module &M) {
  Function *Acquire = M.getFunction("__cxa_guard_acquire");
  if (!Acquire)
    return;
  for (User *U : Acquire->users()) {
    auto *Start = dyn_cast<CallInst>(U);
    if (!Start || !isa<llvm::Constant>(Start->getArgOperand(0)))
      continue;
    Value *Guard = Start->getArgOperand(0);
    Function &F = *Start->getFunction();
    Emitter First(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value *Zero = llvm::Constant::getNullValue(Start->getType());
    AllocaInst *Held = First.variable(Zero);
    Emitter(Start->getNextNode()).set(Held, Start);
    for (User *Other : Guard->users())
      if (auto *End = dyn_cast<CallInst>(Other);
          End && End->getFunction() == &F && End->getType()->isVoidTy())
        Emitter(End).set(Held, Zero);
    for (BasicBlock *Block : to_vector(make_pointer_range(F))) {
      if (!isa<ReturnInst>(Block->getTerminator()) ||
          Block->getTerminatingMustTailCall())
        continue;
      Emitter B(Block->getTerminator());
      B.when(B.CreateIsNotNull(B.get(Held)), [&] {
        B.CreateCall(M.getOrInsertFunction("__cxa_guard_abort", B.getVoidTy(),
                                           Guard->getType()),
                     Guard);
      });
    }
  }
}

void Lowering::expandChecks() {
  Function *Report = M.getFunction(Require);
  if (!Report)
    return;
  // From the last, each split moves only a few instructions.
  for (Function &F : M)
    for (SmallVector<Instruction *> Checks(
             make_pointer_range(make_filter_range(instructions(F), isCheck)));
         Instruction *Check : reverse(Checks)) {
      Value *Fails = IRBuilder<>(Check).CreateICmpUGE(
          Check->getOperand(OffsetOperand), Check->getOperand(LimitOperand));
      leaveIf(Fails, *Check, cast<CallInst>(Check));
    }
  defineReport(*Report);
  // It writes a variable, unlike the mark that passes have reasoned about.
  for (Function *Caller : withCallers(Report))
    Caller->removeFnAttr(Attribute::Memory);
  if (IsGPU)
    return;
  unwindFrom(*Report);
  abortGuards(M);
  leaveRegionsTogether(M, *Variable);
}

std::string checks::lowerChecks(Module &M, const Interface &API,
                                TargetMachine &Machine, StringRef Symbol) {
  StringRef All = Texts::keptIn(M);
  if (All.empty())
    return {};
  // The optimiser's time grows with the square of a function's checks.
  constexpr ptrdiff_t MaxChecks = 2000;
  SmallVector<Function *> Crowded;
  if (!M.getTargetTriple().isNVPTX())
    for (Function &F : M)
      if (count_if(instructions(F), isCheck) > MaxChecks)
        Crowded.push_back(&F);
  if (Machine.getOptLevel() != CodeGenOptLevel::None)
    versionLoops(M, Machine, Crowded);
  size_t NumParams = 0;
  for (const Signature &Kernel : API.Kernels)
    NumParams = std::max(NumParams, Kernel.Params.size());
  Lowering Steps(M, NumParams, Symbol);
  Steps.defineByIndex();
  Steps.defineByAddress();
  Steps.defineAnyFailed();
  Steps.expandChecks();
  for (Function *F : Crowded)
    markAsFinished(*F);
  return All.str();
}
