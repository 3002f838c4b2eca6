//===- Directives.cpp - OpenMP's run time, compiled away ------------------===//

#include "Transforms/Offload/Directives.h"
#include "Support/LoopMarkers.h"
#include "Transforms/Calls.h"
#include "Transforms/Emitter.h"
#include "Transforms/Forks.h"
#include "Transforms/Offload/Primitives.h"
#include "Transforms/Offload/Sides.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace kjit;
using namespace kjit::offload;
using namespace llvm;

static constexpr StringLiteral Prefix = "__kmpc_";

static StringRef calleeOf(const CallBase &Call) {
  return Call.getCalledOperand()->getName();
}

bool offload::isDirective(const CallBase &Call) {
  return calleeOf(Call).starts_with(Prefix) || calleeOf(Call) == marker::Begin;
}

static bool isForSections(const CallBase &Init) {
  const auto *Where = cast<GlobalVariable>(Init.getArgOperand(0));
  const auto *Flags =
      cast<ConstantInt>(Where->getInitializer()->getAggregateElement(1));
  constexpr uint64_t WorkSections = 0x400;
  return Flags->getZExtValue() & WorkSections;
}

/// The message for a function of the run time that has no counterpart.
static std::string complaintAbout(StringRef Name) {
  const char *Construct =
      StringSwitch<const char *>(Name)
          .StartsWith("omp_task", "tasks")
          .StartsWith("task", "tasks")
          .Cases({"omp_wait_deps", "end_taskgroup"}, "tasks")
          .StartsWith("dispatch", "an ordered loop")
          .StartsWith("doacross", "an ordered loop")
          .EndsWith("ordered", "an ordered loop")
          .StartsWith("cancel", "cancellation")
          .StartsWith("threadprivate", "'threadprivate'")
          .Case("masked", "a 'filter' other than 0")
          .Case("copyprivate", "'copyprivate'")
          .Cases({"alloc", "aligned_alloc", "free"}, "OpenMP's allocators")
          .Default("this OpenMP construct");
  return std::string("offloaded code cannot have ") + Construct;
}

namespace {

class Lowering {
public:
  explicit Lowering(Runner By) : By(By) {}

  /// Gives false if there is no counterpart.
  bool lower(CallInst &Call, StringRef Name);

private:
  void takeWholeRange(CallInst &Init);
  void lock(CallInst &Call, Primitive Which);
  void reduce(CallInst &Call);

  Runner By;
  /// Whether the last reduction has taken a lock.
  bool IsReducingInTurn = false;
};

} // namespace

/// A marked loop ignores these bounds. `distribute` passes them on.
void Lowering::takeWholeRange(CallInst &Init) {
  if (By == Runner::Team && isForSections(Init))
    refuse(Init, "'omp sections' cannot run on a GPU, where each would get "
                 "just one thread");
  Emitter B(&Init);
  auto Operand = [&](unsigned I) { return Init.getArgOperand(I); };
  Value *One = Operand(7);
  Value *Span = B.CreateSub(B.CreateLoad(One->getType(), Operand(5)),
                            B.CreateLoad(One->getType(), Operand(4)));
  B.CreateStore(B.CreateAdd(Span, One), Operand(6));
  B.CreateStore(B.getInt32(1), Operand(3));
}

/// The third operand of a critical section, and of a reduction's end, is the
/// variable of its lock. So is the seventh of a reduction.
void Lowering::lock(CallInst &Call, Primitive Which) {
  if (By == Runner::Host)
    return;
  const Value *Variable = Call.getArgOperand(Call.arg_size() == 7 ? 6 : 2);
  Emitter B(&Call);
  emit(B, Which, B.getInt32(xxh3_64bits(Variable->getName())));
  B.function().addFnAttr(TeamAttribute, "few");
}

void Lowering::reduce(CallInst &Call) {
  Function &F = *Call.getFunction();
  IsReducingInTurn = By == Runner::Team && !lowerReduction(Call);
  if (IsReducingInTurn) {
    warn(Call, "the GPU's threads add up this large reduction one at a time");
    lock(Call, Primitive::Lock);
  }
  if (By != Runner::Team || IsReducingInTurn)
    replace(Call, ConstantInt::get(Call.getType(), 1));
  // The cases that it does not take may have atomics and critical sections.
  removeUnreachableBlocks(F);
}

bool Lowering::lower(CallInst &Call, StringRef Name) {
  Emitter B(&Call);
  Value *Result = nullptr;
  if (Name.starts_with("reduce")) {
    reduce(Call);
    return true;
  }
  if (Name.starts_with("end_reduce")) {
    if (IsReducingInTurn)
      lock(Call, Primitive::Unlock);
  } else if (Name.starts_with("for_static_init")) {
    takeWholeRange(Call);
  } else if (Name == "global_thread_num") {
    Result = B.getInt32(0);
  } else if (Name == "barrier") {
    if (By == Runner::Team)
      emit(B, Primitive::Barrier);
  } else if (Name == "flush") {
    B.CreateFence(AtomicOrdering::SequentiallyConsistent);
  } else if (Name == "single" || Name == "master" ||
             (Name == "masked" && Call.getArgOperand(2) == B.getInt32(0))) {
    Result = By == Runner::Team
                 ? B.CreateZExt(emit(B, Primitive::IsFirst), Call.getType())
                 : B.getInt32(1);
  } else if (Name.starts_with("critical")) {
    if (By != Runner::Host)
      warn(Call, "the GPU's threads go through 'omp critical' one at a time; "
                 "'atomic' and 'reduction' are far faster");
    lock(Call, Primitive::Lock);
  } else if (Name == "end_critical") {
    lock(Call, Primitive::Unlock);
  } else if (By == Runner::Host && Name == "serialized_parallel") {
    warn(Call, "where its 'if' clause is false, this region runs on the host");
  } else if (By == Runner::Host && Name == "push_num_threads" &&
             Call.getArgOperand(2) == B.getInt32(1)) {
    warn(Call, "a GPU runs this region on many threads, in spite of "
               "'num_threads(1)'");
  } else if (!Name.starts_with("push_") &&
             !Name.ends_with("serialized_parallel") &&
             !is_contained({"for_static_fini", "end_single", "end_master",
                            "end_masked", "omp_taskwait", "set_thread_limit"},
                           Name)) {
    return false;
  }
  replace(Call, Result);
  return true;
}

static bool isAtomicUpdate(const Instruction &I) {
  return isa<AtomicRMWInst>(I) || (isa<LoadInst>(I) && I.isAtomic());
}

/// Looks at what a team does outside the loops that are shared out.
static void weighUnsharedCode(Function &F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallVector<const Loop *> SharedOut;
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<CallInst>(&I);
        Call && calleeOf(*Call) == marker::More)
      SharedOut.push_back(Loops.getLoopFor(I.getParent()));

  for (const Instruction &I : instructions(F)) {
    bool Forks = openmp::isFork(I);
    if (!(Forks || isAtomicUpdate(I)) ||
        any_of(SharedOut, [&](auto *L) { return L && L->contains(&I); }))
      continue;
    if (Forks)
      warn(I, "this region is inside another, so one thread of the GPU runs "
              "all of it");
    // Each thread may add what it has gathered to a total. Then there should
    // not be one for each iteration.
    else if (F.getFnAttribute(TeamAttribute).getValueAsString() != "few")
      F.addFnAttr(TeamAttribute,
                  Loops.getLoopFor(I.getParent()) ? "few" : "any");
  }
}

void offload::lowerDirectives(Function &F, Runner By) {
  if (By == Runner::Team)
    dropLastBarriers(F);
  SmallVector<WeakTrackingVH> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && calleeOf(*Call).starts_with(Prefix) && !openmp::isFork(*Call))
      Calls.emplace_back(Call);

  Lowering Steps(By);
  StringSet<> Said;
  for (Value *Left : Calls) {
    if (!Left)
      continue;
    CallInst &Call = asPlainCall(*cast<Instruction>(Left));
    StringRef Name = calleeOf(Call).drop_front(Prefix.size());
    if (Steps.lower(Call, Name))
      continue;
    if (std::string Why = complaintAbout(Name); Said.insert(Why).second)
      refuse(Call, Why);
    replace(Call, nullptr);
  }
  if (By == Runner::Team)
    weighUnsharedCode(F);
  lowerLoopMarkers(F, By);
}
