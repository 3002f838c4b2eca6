//===- Launches.cpp - How the host starts each region ---------------------===//

#include "Transforms/Offload/Launches.h"
#include "Transforms/LocalVariables.h"
#include "Transforms/Offload/Collectives.h"
#include "Transforms/Offload/Directives.h"
#include "Transforms/Offload/Hoister.h"
#include "Transforms/Offload/Primitives.h"
#include "Transforms/Offload/Sides.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace kjit;
using namespace kjit::offload;
using namespace llvm;

/// The driver reserves a stack for every thread that could be resident.
static constexpr uint64_t MaxBytesOnStack = 16384;
static constexpr uint64_t VariableAlignment = 64;

/// What is left of the most that a kernel's parameters may take, after its
/// frame.
static constexpr uint64_t MaxParameterBytes = 32764 - sizeof(runtime::Frame);

bool offload::needsThreadMemory(const Instruction &Variable) {
  const auto *Local = dyn_cast<AllocaInst>(&Variable);
  return Local &&
         (!Local->isStaticAlloca() ||
          *Local->getAllocationSize(Local->getDataLayout()) > MaxBytesOnStack);
}

static SmallVector<AllocaInst *> largeVariablesOf(Function &F) {
  SmallVector<AllocaInst *> Large;
  for (Instruction &I : instructions(F))
    if (needsThreadMemory(I))
      Large.push_back(cast<AllocaInst>(&I));
  return Large;
}

/// Moves the large variables of \p F to the threads' memory. Gives the bytes
/// that each thread then needs, as a uniform value.
static Value *moveLargeVariables(Function &F) {
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  SmallVector<AllocaInst *> Large = largeVariablesOf(F);
  SmallVector<CallInst *> Places;
  Value *Bytes = B.getInt64(0);
  UniformValues Uniform;
  // The sizes are computed at the start, where all are known.
  Hoister Early(B);
  for (AllocaInst *Variable : Large) {
    if (!Uniform.contains(Variable->getArraySize())) {
      refuse(*Variable,
             "on a GPU, the length of an array in a parallel region must be "
             "the same in all iterations, and known before the region; put it "
             "in a variable there");
      return Bytes;
    }
    Value *Size =
        B.CreateMul(B.CreateZExtOrTrunc(Early.hoist(Variable->getArraySize()),
                                        B.getInt64Ty()),
                    B.getInt64(F.getDataLayout().getTypeAllocSize(
                        Variable->getAllocatedType())));
    Places.push_back(B.CreateCall(
        F.getParent()->getOrInsertFunction(ThreadMemoryFunction, B.getPtrTy(),
                                           B.getInt64Ty(), B.getInt64Ty()),
        {Bytes, Bytes}));
    Bytes = B.CreateAnd(B.CreateAdd(B.CreateAdd(Bytes, Size),
                                    B.getInt64(VariableAlignment - 1)),
                        -VariableAlignment);
  }
  for (CallInst *Place : Places) {
    Place->moveBefore(B.GetInsertPoint());
    Place->setArgOperand(1, Bytes);
  }
  for (auto [Variable, Place] : zip_equal(Large, Places)) {
    dropLifetimeMarkers(*Variable);
    replace(*Variable, Place);
  }
  return Bytes;
}

namespace {

/// A loop whose counts the host can compute.
struct CountedLoop {
  CallInst *Shared;
  /// Conditions, each with the value that it has if the loop is reached. Where
  /// a loop is empty, its counts are not to be trusted.
  SmallVector<std::pair<Value *, bool>> Guards;

  /// They are zero if it is not reached.
  SmallVector<Value *, 3> countsAt(IRBuilderBase &B, Hoister &Host) const;
};

} // namespace

SmallVector<Value *, 3> CountedLoop::countsAt(IRBuilderBase &B,
                                              Hoister &Host) const {
  Value *IsReached = B.getTrue();
  for (auto [Condition, Holds] : Guards)
    IsReached = B.CreateLogicalAnd(
        IsReached, B.CreateICmpEQ(Host.hoist(Condition), B.getInt1(Holds)));
  return map_to_vector<3>(Shared->args(), [&](Value *Count) {
    Value *Wide = B.CreateZExt(Host.hoist(Count), B.getInt64Ty());
    return B.CreateFreeze(B.CreateSelect(IsReached, Wide, B.getInt64(0)));
  });
}

/// Empty unless all the loops of \p F are such.
static SmallVector<CountedLoop> countedLoopsOf(Function &F) {
  DominatorTree Dominators(F);
  UniformValues Uniform;
  SmallVector<CountedLoop> Loops;
  for (CallInst *Shared : callsOf(F, Primitive::Share)) {
    if (!all_of(Shared->args(), [&](Value *V) { return Uniform.contains(V); }))
      return {};
    CountedLoop &Loop = Loops.emplace_back(CountedLoop{Shared, {}});
    BasicBlock *Block = Shared->getParent();
    for (DomTreeNode *Above = Dominators[Block]; Above;
         Above = Above->getIDom())
      if (auto *Test = dyn_cast<BranchInst>(Above->getBlock()->getTerminator());
          Test && Test->isConditional() &&
          Uniform.contains(Test->getCondition()))
        for (bool Holds : {true, false})
          if (Dominators.dominates(
                  {Test->getParent(), Test->getSuccessor(!Holds)}, Block))
            Loop.Guards.emplace_back(Test->getCondition(), Holds);
    std::reverse(Loop.Guards.begin(), Loop.Guards.end());
  }
  return Loops;
}

static Region describe(Function &F, size_t CountedLoops, bool UsesMemory) {
  auto Has = [&](Primitive Which) { return !callsOf(F, Which).empty(); };
  Region Plan{F.getName().str(), positionOf(*launchesOf(F).back())};
  Plan.IsCounted = CountedLoops;
  Plan.Synchronizes =
      Has(Primitive::Barrier) || Has(Primitive::Lock) || Has(Primitive::Reduce);
  Plan.PrefersFewThreads =
      F.getFnAttribute(TeamAttribute).getValueAsString() == "few";
  if (Has(Primitive::Barrier))
    Plan.Shape = Region::Cooperative;
  else if (CountedLoops == 1 && !Plan.Synchronizes && !UsesMemory &&
           !Has(Primitive::IsFirst) && !F.hasFnAttribute(TeamAttribute))
    Plan.Shape = Region::Grid;
  return Plan;
}

/// Gives a runtime::Demand.
static Value *demandAt(Emitter &B, CallBase &Launch, const Region &Plan,
                       ArrayRef<CountedLoop> Loops, Value *ThreadBytes) {
  Hoister Host(B, &Launch);
  SmallVector<Value *> Members(3, B.getInt64(1));
  if (Plan.Shape == Region::Grid)
    Members = Loops.front().countsAt(B, Host);
  else
    for (const CountedLoop &Loop : Loops) {
      SmallVector<Value *, 3> Counts = Loop.countsAt(B, Host);
      Members[0] = B.CreateBinaryIntrinsic(
          Intrinsic::umax, Members[0],
          B.CreateMul(B.CreateMul(Counts[0], Counts[1]), Counts[2]));
    }
  Members.push_back(B.CreateFreeze(Host.hoist(ThreadBytes)));

  static_assert(sizeof(runtime::Demand) == 4 * sizeof(uint64_t));
  AllocaInst *Demand = B.variable(ArrayType::get(B.getInt64Ty(), 4));
  for (auto [I, Member] : enumerate(Members))
    B.CreateStore(Member, B.CreateConstGEP1_32(B.getInt64Ty(), Demand, I));
  return Demand;
}

/// Gives the array of pointers to them, whose first is left for the frame.
static Value *argumentsAt(Emitter &B, CallBase &Launch) {
  AllocaInst *Args =
      B.variable(ArrayType::get(B.getPtrTy(), Launch.arg_size() + 1));
  for (auto [I, Arg] : enumerate(Launch.args()))
    B.CreateStore(Launch.isByValArgument(I) ? Arg.get() : B.variable(Arg.get()),
                  B.CreateConstGEP1_32(B.getPtrTy(), Args, I + 1));
  return Args;
}

/// PTX has no dot in a name, which LLVM adds to tell copies apart.
static void nameForPTX(Function &F) {
  std::string Name = F.getName().split('.').first.str();
  for (unsigned Copy = 2; F.getName().contains('.'); ++Copy)
    F.setName(Name + "_" + utostr(Copy));
}

std::vector<Region> offload::planLaunches(Module &M) {
  std::vector<Region> Plans;
  for (Function &F : M) {
    if (!isRegion(F))
      continue;
    if (parameterBytesOf(F) > MaxParameterBytes)
      refuse(*launchesOf(F).front(),
             "this parallel region uses more variables than a GPU's kernel can "
             "take; gather them in an array");
    nameForPTX(F);
    separateReductions(F);
    Value *ThreadBytes = moveLargeVariables(F);
    SmallVector<CountedLoop> Loops = countedLoopsOf(F);
    auto *Fixed = dyn_cast<ConstantInt>(ThreadBytes);
    Region Plan = describe(F, Loops.size(), !Fixed || !Fixed->isZero());
    for (CallBase *Launch : launchesOf(F)) {
      Emitter B(Launch);
      B.CreateCall(declare(M, RuntimeFunction::launch),
                   {B.getInt32(Plans.size()),
                    demandAt(B, *Launch, Plan, Loops, ThreadBytes),
                    argumentsAt(B, *Launch)});
      Launch->eraseFromParent();
    }
    Plans.push_back(std::move(Plan));
  }
  return Plans;
}

bool offload::onlyLaunches(Module &Host) {
  SmallPtrSet<const BasicBlock *, 8> Launching;
  for (User *U : declare(Host, RuntimeFunction::launch).getCallee()->users())
    Launching.insert(cast<Instruction>(U)->getParent());
  return all_of(Host, [&](Function &F) {
    if (F.isDeclaration())
      return true;
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    return all_of(Loops.getLoopsInPreorder(), [&](const Loop *L) {
      return any_of(L->blocks(), [&](const BasicBlock *Block) {
        return Launching.contains(Block);
      });
    });
  });
}
