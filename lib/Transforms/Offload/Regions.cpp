//===- Regions.cpp - A function for each parallel region ------------------===//

#include "Transforms/Offload/Regions.h"
#include "Support/LoopMarkers.h"
#include "Transforms/Calls.h"
#include "Transforms/Emitter.h"
#include "Transforms/Exports.h"
#include "Transforms/Forks.h"
#include "Transforms/LocalVariables.h"
#include "Transforms/Offload/Directives.h"
#include "Transforms/Offload/Launches.h"
#include "Transforms/Offload/Primitives.h"
#include "Transforms/Offload/Sides.h"
#include "Transforms/Reach.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace kjit;
using namespace kjit::offload;
using namespace kjit::openmp;
using namespace llvm;

using CallTest = function_ref<bool(const CallBase &)>;

static SmallVector<CallBase *> callsIn(Function &F, CallTest Holds) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && Holds(*Call))
      Calls.push_back(Call);
  return Calls;
}

static bool anyCall(ArrayRef<Function *> Functions, CallTest Holds) {
  return any_of(Functions,
                [&](Function *F) { return !callsIn(*F, Holds).empty(); });
}

static bool isOutlined(const Function &F) {
  return any_of(make_pointee_range(F.users()), isFork);
}

static bool beginsLoop(const CallBase &Call) {
  return Call.getCalledOperand()->getName() == marker::Begin;
}

/// Whether it is the body of `omp target`.
static bool isTarget(const Function &F) {
  return F.getName().starts_with("__omp_offloading");
}

bool offload::reachesRegion(Function &F) {
  return anyCall(reachedFrom(F), isFork);
}

/// Has \p Fork call \p Callee, which takes the thread numbers if it is the
/// outlined function, and else only the captures.
static void callInstead(CallBase &Fork, Function &Callee) {
  CallInst *Plain = &asPlainCall(Fork);
  Emitter B(Plain);
  SmallVector<Value *> Args;
  if (&Callee == &outlinedOf(*Plain))
    Args.assign({B.variable(B.getInt32(0)), B.variable(B.getInt32(0))});
  append_range(Args, drop_begin(Plain->args(), FirstCapture));
  B.CreateCall(&Callee, Args);
  Plain->eraseFromParent();
}

/// "saxpy_line12", after the function of the source that has \p Fork.
static std::string nameFor(const CallBase &Fork) {
  const Function *F = Fork.getFunction();
  while ((isOutlined(*F) || isTarget(*F)) && isa<Instruction>(F->user_back()))
    F = cast<Instruction>(F->user_back())->getFunction();
  ItaniumPartialDemangler Mangled;
  std::string Name =
      F->getName().take_until([](char C) { return C == '$'; }).str();
  if (!Mangled.partialDemangle(Name.c_str()))
    if (char *Base = Mangled.getFunctionBaseName(nullptr, nullptr)) {
      Name = Base;
      std::free(Base);
    }
  erase_if(Name, [](char C) { return !isAlnum(C) && C != '_'; });
  return Name + "_line" + utostr(positionOf(Fork).Line);
}

namespace {

class RegionMaker {
public:
  explicit RegionMaker(Module &M);

  /// Gives a copy of the outlined function, without its thread numbers.
  Function &make(CallBase &Fork);

private:
  void inlineDirectives(Function &Region);

  /// The functions that have directives or large or variable-length arrays, or
  /// that call such functions. A region must see all of those.
  SmallPtrSet<const Function *, 16> Needed;
};

} // namespace

RegionMaker::RegionMaker(Module &M) {
  SmallVector<Function *> Direct;
  for (Function &F : M)
    if (anyCall(&F, isDirective) || any_of(instructions(F), needsThreadMemory))
      Direct.push_back(&F);
  Needed.insert_range(withCallers(Direct));
}

static bool isRecursive(Function &F) {
  std::vector<Function *> Reached = reachedFrom(F);
  return any_of(F.users(), [&](User *U) {
    return isa<Instruction>(U) &&
           is_contained(Reached, cast<Instruction>(U)->getFunction());
  });
}

void RegionMaker::inlineDirectives(Function &Region) {
  SmallVector<CallBase *> Calls = callsIn(Region, [](auto &) { return true; });
  while (!Calls.empty()) {
    CallBase &Call = *Calls.pop_back_val();
    Function *Callee = Call.getCalledFunction();
    if (!Needed.contains(Callee))
      continue;
    // `restrict` would let accesses move across a barrier.
    for (Argument &Param : Callee->args())
      if (anyCall(Callee, isDirective))
        Param.removeAttr(Attribute::NoAlias);
    InlineFunctionInfo Inlined;
    if (isRecursive(*Callee) || !InlineFunction(Call, Inlined).isSuccess())
      refuse(
          Call,
          "a parallel region cannot call '" + demangle(Callee->getName()) +
              "': it has directives or a large or variable-length array, and "
              "is recursive or cannot be inlined");
    append_range(Calls, Inlined.InlinedCallSites);
  }
}

Function &RegionMaker::make(CallBase &Fork) {
  Function &Outlined = outlinedOf(Fork);
  auto *Zero = new AllocaInst(llvm::Type::getInt32Ty(Fork.getContext()), 0,
                              nullptr, Align(4));
  ValueToValueMapTy Copies;
  Copies[Outlined.getArg(0)] = Copies[Outlined.getArg(1)] = Zero;
  Function &Region = *CloneFunction(&Outlined, Copies);
  Zero->insertBefore(Region.getEntryBlock().begin());
  Region.setName(nameFor(Fork));
  Region.setComdat(nullptr);
  Region.setAttributes(AttributeList::get(
      Region.getContext(), Region.getAttributes().getFnAttrs(), {}, {}));
  Region.removeFnAttr(Attribute::AlwaysInline);
  Region.addFnAttr(Attribute::NoInline);
  Region.addFnAttr(RegionAttribute);
  Region.setDoesNotThrow();

  inlineDirectives(Region);
  promoteVariables(Region);
  lowerDirectives(Region, Runner::Team);
  if (callsOf(Region, Primitive::Share).empty())
    refuse(Fork, "this parallel region has no 'omp for' or 'omp distribute' "
                 "loop for a GPU's threads to share");
  // A nested region has one thread, as it has on the CPU by default.
  for (SmallVector<CallBase *> Nested;
       !(Nested = callsIn(Region, isFork)).empty();) {
    for (CallBase *Inner : Nested)
      callInstead(*Inner, outlinedOf(*Inner));
    inlineDirectives(Region);
    lowerDirectives(Region, Runner::Thread);
  }
  return Region;
}

/// Whether \p Fork starts teams that leave their loops to parallel regions.
static bool staysOnHost(const CallBase &Fork) {
  Function &Teams = outlinedOf(Fork);
  auto IsInner = [&](const Function &F) {
    return &F != &Teams && isOutlined(F);
  };
  return startsTeams(Fork) && reachesRegion(Teams) &&
         !anyCall(reachedFrom(Teams, IsInner), beginsLoop);
}

/// Those that the host may come to without calling one that \p IsOpaque.
static SetVector<Function *>
hostFunctions(Module &M, function_ref<bool(const Function &)> IsOpaque) {
  SetVector<Function *> OnHost;
  for (Function &F : M)
    if (!F.hasLocalLinkage() || (F.hasAddressTaken() && !isOutlined(F)))
      if (!OnHost.contains(&F))
        OnHost.insert_range(reachedFrom(F, IsOpaque));
  return OnHost;
}

/// Of loops that have a directive, but no threads to share them.
static void warnOfSerialLoops(Module &M) {
  for (Function *F : hostFunctions(M, isOutlined)) {
    for (CallBase *Loop : callsIn(*F, beginsLoop))
      warn(*Loop, "this loop is outside any parallel region, so it runs on the "
                  "host; use 'omp parallel for'");
    if (!isTarget(*F) || reachesRegion(*F))
      continue;
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Loops;
    FindFunctionBackedges(*F, Loops);
    if (!Loops.empty())
      warn(*Loops.front().first->getTerminator(),
           "this 'omp target' has no parallel loop, so it runs on the host; "
           "add 'teams distribute parallel for'");
  }
}

/// They are refused in a region, but need not be if their results go unused.
static void allowDroppingQueries(Module &M) {
  for (StringRef Name : {"omp_get_thread_num", "omp_get_num_threads",
                         "omp_get_team_num", "omp_get_num_teams"})
    if (Function *F = M.getFunction(Name); F && F->isDeclaration()) {
      F->setMemoryEffects(MemoryEffects::inaccessibleMemOnly(ModRefInfo::Ref));
      F->setDoesNotThrow();
      F->setWillReturn();
    }
}

/// The forks that the host may come to, which are not those that only regions
/// reach.
static SmallVector<CallBase *> outermostForks(Module &M) {
  auto IsOnDevice = [](const Function &F) {
    return isOutlined(F) && all_of(F.users(), [](const User *U) {
             const auto &Call = *cast<CallBase>(U);
             return isFork(Call) && !staysOnHost(Call);
           });
  };
  SmallVector<CallBase *> Forks;
  for (Function *F : hostFunctions(M, IsOnDevice))
    append_range(Forks, callsIn(*F, isFork));
  return Forks;
}

void offload::formRegions(Module &M) {
  warnOfSerialLoops(M);
  allowDroppingQueries(M);
  RegionMaker Maker(M);
  // A function may be called both inside a region and outside, so the forks
  // stay until all the regions are made.
  SmallVector<std::pair<CallBase *, Function *>> Callees;
  for (CallBase *Fork : outermostForks(M))
    Callees.emplace_back(Fork, staysOnHost(*Fork) ? &outlinedOf(*Fork)
                                                  : &Maker.make(*Fork));
  for (auto [Fork, Callee] : Callees)
    callInstead(*Fork, *Callee);

  dropUnreached(M);
  for (Function &F : M)
    if (!isRegion(F) && anyCall(&F, isDirective))
      lowerDirectives(F, Runner::Host);
}
