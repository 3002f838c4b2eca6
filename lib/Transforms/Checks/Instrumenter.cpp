//===- Instrumenter.cpp - Marking what may go wrong -----------------------===//

#include "Transforms/Calls.h"
#include "Transforms/Checks/Captures.h"
#include "Transforms/Checks/Checks.h"
#include "Transforms/Checks/Origins.h"
#include "Transforms/Checks/Regions.h"
#include "Transforms/Divisions.h"
#include "Transforms/Emitter.h"
#include "Transforms/Exports.h"
#include "Transforms/Grid/Primitives.h"
#include "Transforms/LocalVariables.h"
#include "Transforms/PassRunner.h"
#include "Transforms/SourceLines.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/Scalar/SROA.h"

using namespace kjit;
using namespace kjit::checks;
using namespace llvm;

namespace {

struct Touch {
  Value *Address, *Bytes;
  bool Writes;
};

class Instrumenter {
public:
  Instrumenter(Module &M, const Interface &API,
               const StringMap<ArgumentMap> &Maps);

  void run(Form Later);

private:
  /// Those that are to have checks.
  auto functions() {
    return make_filter_range(M, [this](const Function &F) {
      return !F.isDeclaration() && !Thunks.contains(F.getName());
    });
  }
  void fail(IRBuilderBase &B, Value *If, const Twine &Message);
  void checkAssertion(Instruction &I);
  void checkDivision(Instruction &I);
  void checkTouch(Instruction &I, const Touch &T, Origins &Pointers);
  void passExtent(StoreInst &Store, Origins &Pointers);
  void checkMemory(bool OnlyOfVariables);
  void noteOpaqueCall(const CallBase &Call);
  void noteUnchecked(const Instruction &At, const Twine &What);

  Module &M;
  StringSet<> Thunks, Noted;
  DenseMap<const Function *, const ArgumentMap *> Kernels;
  Texts Names;
};

} // namespace

static Touch touchOf(Value *Address, llvm::Type *T, bool Writes,
                     const Instruction &By) {
  uint64_t Bytes = By.getDataLayout().getTypeStoreSize(T);
  return {Address, ConstantInt::get(By.getContext(), APInt(64, Bytes)), Writes};
}

/// Of the functions of the C library that are known.
static SmallVector<Touch, 2> touchesOfLibrary(CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Call.arg_size() < 2)
    return {};
  // The same functions in CUDA's library, and with _FORTIFY_SOURCE.
  StringRef Name = Callee->getName();
  for (StringRef Prefix : {"__nv_", "fast_", "__"})
    Name.consume_front(Prefix);
  Name.consume_back("_chk");

  SmallVector<Touch, 2> All;
  Value *First = Call.getArgOperand(0), *Second = Call.getArgOperand(1);
  if (is_contained({"memcpy", "memmove", "memset"}, Name) &&
      First->getType()->isPointerTy() && Call.arg_size() > 2 &&
      Call.getArgOperand(2)->getType()->isIntegerTy(64)) {
    if (Second->getType()->isPointerTy())
      All.push_back({Second, Call.getArgOperand(2), false});
    All.push_back({First, Call.getArgOperand(2), true});
  }
  llvm::Type *Result = StringSwitch<llvm::Type *>(Name)
                           .Cases({"sincos", "sincosf", "sincospi", "sincospif",
                                   "modf", "modff"},
                                  First->getType())
                           .Cases({"frexp", "frexpf", "remquo", "remquof"},
                                  llvm::Type::getInt32Ty(Call.getContext()))
                           .Default(nullptr);
  if (Result && First->getType()->isFloatingPointTy())
    for (Value *Arg : Call.args())
      if (Arg->getType()->isPointerTy())
        All.push_back(touchOf(Arg, Result, true, Call));
  return All;
}

static SmallVector<Touch, 2> touchesOf(Instruction &I) {
  if (Value *Address = getLoadStorePointerOperand(&I))
    return {touchOf(Address, getLoadStoreType(&I), isa<StoreInst>(I), I)};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return {touchOf(I.getOperand(0), I.getOperand(1)->getType(), true, I)};
  SmallVector<Touch, 2> All;
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    All.push_back({Copy->getRawSource(), Copy->getLength(), false});
  if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
    All.push_back({Fill->getRawDest(), Fill->getLength(), true});
  else if (auto *Call = dyn_cast<CallInst>(&I))
    return touchesOfLibrary(*Call);
  return All;
}

Instrumenter::Instrumenter(Module &M, const Interface &API,
                           const StringMap<ArgumentMap> &Maps)
    : M(M) {
  for (const Signature &Kernel : API.Kernels) {
    Thunks.insert(Kernel.ThunkSymbol);
    if (auto Map = Maps.find(Kernel.Symbol); Map != Maps.end())
      Kernels[findFunction(M, Kernel.Symbol)] = &Map->second;
  }
}

void Instrumenter::fail(IRBuilderBase &B, Value *If, const Twine &Message) {
  if (If != B.getFalse())
    require(B, B.CreateZExt(B.CreateNot(If), B.getInt64Ty()),
            Names.add(lineOf(*B.GetInsertPoint()) + ": " + Message),
            boundsOf(B, {0, 0, 0, 0}));
}

void Instrumenter::checkAssertion(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !is_contained({"__assert_fail", "__assertfail"},
                             Call->getCalledOperand()->getName()))
    return;
  StringRef Text;
  getConstantStringInfo(Call->getArgOperand(0), Text);
  IRBuilder<> B(&I);
  fail(B, B.getTrue(), "assertion '" + Text + "' failed");
  replace(I, nullptr);
}

void Instrumenter::checkDivision(Instruction &I) {
  if (!mayTrapInDivision(I))
    return;
  IRBuilder<> B(&I);
  auto Any = [&](Value *V) {
    return V->getType()->isVectorTy() ? B.CreateOrReduce(V) : V;
  };
  fail(B, Any(B.CreateIsNull(I.getOperand(1))), "integer division by zero");
  fail(B, Any(overflows(B, I)),
       "the division of the lowest integer by -1 overflows");
}

void Instrumenter::noteUnchecked(const Instruction &At, const Twine &What) {
  if (Noted.insert((lineOf(At) + What).str()).second)
    warn(At, "not checked: " + What);
}

void Instrumenter::noteOpaqueCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  StringRef Called = Callee ? Callee->getName() : "";
  // These only manage memory, or belong to a run time.
  auto IsHarmless = [&](StringRef Prefix) {
    return Called.starts_with(Prefix);
  };
  static constexpr StringLiteral Harmless[] = {
      "__kmpc_",  "__kjit_",    "__cxa_",        "__nv_",
      "_Zd",      "free",       "realloc",       "vprintf",
      "llvm.va_", "llvm.stack", "llvm.prefetch", "llvm.threadlocal"};
  auto IsArray = [](const Value *V) {
    const auto *Variable = dyn_cast<GlobalVariable>(getUnderlyingObject(V));
    return V->getType()->isPointerTy() && !isa<ConstantData, Function>(V) &&
           !(Variable && Variable->isConstant());
  };
  if (!(Callee ? Callee->isDeclaration() : Call.isInlineAsm()) ||
      isAssumeLikeIntrinsic(&Call) || Call.doesNotAccessMemory() ||
      any_of(Harmless, IsHarmless) || none_of(Call.args(), IsArray))
    return;
  noteUnchecked(Call, "what " +
                          (Callee ? "'" + demangle(Called) + "'"
                                  : "this inline assembly") +
                          " does with its pointers");
}

static SmallVector<const Value *> rootsOf(const Value &Pointer) {
  SmallVector<const Value *> Roots;
  getUnderlyingObjects(&Pointer, Roots, /*LI=*/nullptr, /*MaxLookup=*/0);
  return Roots;
}

void Instrumenter::checkTouch(Instruction &I, const Touch &T,
                              Origins &Pointers) {
  SmallVector<const Value *> Roots = rootsOf(*T.Address);
  const auto *Global = dyn_cast<GlobalVariable>(Roots.front());
  const auto *Fixed = dyn_cast<ConstantInt>(T.Bytes);
  // A reference parameter promises its bytes, but not that they may be written.
  if (Fixed && !(T.Writes && Global && Global->isConstant()) &&
      none_of(Roots,
              [&](const Value *V) { return Pointers.isParameter(*V); }) &&
      isDereferenceableAndAlignedPointer(
          T.Address, Align(1),
          Fixed->getValue().zextOrTrunc(
              M.getDataLayout().getIndexTypeSizeInBits(T.Address->getType())),
          M.getDataLayout()))
    return;
  if (!all_of(Roots, [&](const Value *V) { return Pointers.isKnown(*V); }))
    noteUnchecked(I, "an access through a pointer of unknown origin");

  Bounds At = Pointers.of(*T.Address);
  if (!T.Writes)
    At[Writable] = At[Size];
  IRBuilder<> B(&I);
  Value *Bytes = B.CreateZExt(T.Bytes, B.getInt64Ty());
  Value *Limit = B.CreateBinaryIntrinsic(Intrinsic::usub_sat, At[Writable],
                                         B.CreateSub(Bytes, B.getInt64(1)));
  if (!Fixed || Fixed->isZero()) {
    // No bytes may be taken from anywhere.
    Value *IsIdle = B.CreateIsNull(Bytes);
    At[Offset] = B.CreateSelect(IsIdle, B.getInt64(0), At[Offset]);
    Limit = B.CreateSelect(IsIdle, B.getInt64(1), Limit);
  }
  require(B, Limit, Names.add(lineOf(I) + (T.Writes ? ": write" : ": read")),
          At);
}

void Instrumenter::passExtent(StoreInst &Store, Origins &Pointers) {
  Value &Pointer = *Store.getValueOperand();
  if (!all_of(rootsOf(Pointer),
              [&](const Value *V) { return Pointers.isKnown(*V); }))
    noteUnchecked(Store, "a pointer of unknown origin that this region uses");
  Bounds Own = Pointers.of(Pointer);
  IRBuilder<> B(&Store);
  for (auto [Index, Word] : enumerate(Own))
    B.CreateStore(Word, besidePointer(B, Store, Index));
}

/// The passes between the rounds would drop an access beyond a variable.
void Instrumenter::checkMemory(bool OnlyOfVariables) {
  unsigned Done = M.getMDKindID("kjit.checked");
  auto IsOfVariable = [](const Touch &T) {
    const Value *Root = getUnderlyingObject(T.Address, /*MaxLookup=*/0);
    return Origins::isVariable(*Root) || isa<ConstantPointerNull>(Root);
  };
  for (Function &F : functions()) {
    if (!OnlyOfVariables && combinesPrivates(F))
      continue;
    Origins Pointers(F, F.use_empty() ? Kernels.lookup(&F) : nullptr, Names);
    for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
      if (I->hasMetadata(WithExtent)) {
        if (auto *Store = dyn_cast<StoreInst>(I))
          passExtent(*Store, Pointers);
        continue;
      }
      SmallVector<Touch, 2> Touches = touchesOf(*I);
      if (auto *Call = dyn_cast<CallBase>(I);
          Call && Touches.empty() && !OnlyOfVariables)
        noteOpaqueCall(*Call);
      if (Touches.empty() || I->hasMetadata(Done))
        continue;
      for (const Touch &T : Touches)
        if (!OnlyOfVariables || IsOfVariable(T))
          checkTouch(*I, T, Pointers);
      if (OnlyOfVariables && all_of(Touches, IsOfVariable))
        I->setMetadata(Done, MDNode::get(M.getContext(), {}));
    }
  }
}

/// Drops what would keep \p F from being inlined, or would not hold with
/// checks. `restrict` would let accesses move across a barrier that kjit makes.
static void dropPromises(Function &F, Form Later) {
  AttributeMask Promises;
  for (Attribute::AttrKind Kind :
       {Attribute::OptimizeNone, Attribute::NoInline, Attribute::Memory,
        Attribute::WillReturn, Attribute::NoReturn})
    Promises.addAttribute(Kind);
  AttributeMask OfResult = AttributeFuncs::getUBImplyingAttributes();
  F.removeFnAttrs(Promises);
  F.removeRetAttrs(OfResult);
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U);
        Call && Call->getCalledFunction() == &F) {
      Call->removeFnAttrs(Promises);
      Call->removeRetAttrs(OfResult);
    }
  if (Later != Form::Native)
    for (Argument &Param : F.args())
      Param.removeAttr(Attribute::NoAlias);
}

static void nameThreads(Function &Kernel) {
  for (Instruction &I : make_filter_range(instructions(Kernel), isCheck)) {
    IRBuilder<> B(&I);
    for (unsigned Axis = 0; Axis != 3; ++Axis)
      I.setOperand(ThreadOperand + Axis,
                   grid::ask(B, grid::Query::GlobalIndex, Axis));
  }
}

static void inlineCalls(Module &M) {
  ModulePassManager Passes;
  Passes.addPass(
      ModuleInlinerWrapperPass(getInlineParams(/*Threshold=*/10000)));
  Passes.addPass(GlobalDCEPass());
  PassRunner().run(Passes, M);
}

/// Arrays of numbers stay whole: of an access beyond one, through a pointer in
/// a struct, nothing would be left to check.
static void takeStructsApart(Module &M) {
  SmallVector<WeakVH> Pins;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      auto *Local = dyn_cast<AllocaInst>(&I);
      if (!Local || !Local->getAllocatedType()->isArrayTy())
        continue;
      if (llvm::Type *Element = Origins::elementOf(Local->getAllocatedType());
          Element && !Element->isPointerTy() && !Element->isStructTy())
        Pins.emplace_back(
            new PtrToIntInst(Local, llvm::Type::getInt64Ty(M.getContext()), "",
                             std::next(Local->getIterator())));
    }
  ModulePassManager Passes;
  Passes.addPass(
      createModuleToFunctionPassAdaptor(SROAPass(SROAOptions::PreserveCFG)));
  PassRunner().run(Passes, M);
  for (Value *Pin : Pins)
    if (Pin)
      cast<Instruction>(Pin)->eraseFromParent();
}

/// Inlining, and taking structs apart, lead a pointer back to its array.
void Instrumenter::run(Form Later) {
  // A GPU's threads have their own way to leave a region.
  const bool UsesRunTime = Later != Form::Offloaded;
  if (UsesRunTime)
    loosenRegions(M);
  callAliaseesDirectly(M);
  for (Function &F : functions()) {
    if (F.hasFnAttribute(Attribute::Naked))
      continue;
    dropPromises(F, Later);
    for (Instruction &I : instructions(F))
      checkDivision(I);
    promoteVariables(F);
  }
  checkMemory(/*OnlyOfVariables=*/true);
  inlineCalls(M);
  if (UsesRunTime)
    narrowRegions(M);
  checkMemory(/*OnlyOfVariables=*/true);
  takeStructsApart(M);
  passCaptures(M);
  // The variables that were captured are now free, as are their copies.
  takeStructsApart(M);
  for (Function &F : functions())
    for (Instruction &I : make_early_inc_range(instructions(F)))
      checkAssertion(I);
  checkMemory(/*OnlyOfVariables=*/false);

  for (Function &F : functions())
    if (Later == Form::Grid && Kernels.contains(&F))
      nameThreads(F);
  Names.keepIn(M);
}

void checks::addChecks(Module &M, const Interface &API,
                       const StringMap<ArgumentMap> &Maps, Form Later) {
  Instrumenter(M, API, Maps).run(Later);
}
