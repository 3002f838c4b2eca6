//===- ParallelRegions.cpp - Constants for OpenMP's regions ---------------===//

#include "Transforms/ParallelRegions.h"
#include "Transforms/LocalVariables.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

// The call is `__kmpc_fork_call(where, count, region, captures...)`, and the
// region takes two thread numbers and the captures.
static constexpr unsigned RegionOperand = 2;

static Function *regionOf(const User &U) {
  const auto *Call = dyn_cast<CallInst>(&U);
  if (!Call || Call->getCalledOperand()->getName() != "__kmpc_fork_call" ||
      Call->arg_size() <= RegionOperand)
    return nullptr;
  auto *Region = dyn_cast<Function>(Call->getArgOperand(RegionOperand));
  return Region && !Region->isDeclaration() &&
                 Region->arg_size() == Call->arg_size() - 1
             ? Region
             : nullptr;
}

/// The region's argument that \p U is the capture for, or null.
static Argument *capturedAs(const Use &U) {
  Function *Region = regionOf(*U.getUser());
  return Region && U.getOperandNo() > RegionOperand &&
                 U.getOperandNo() <= Region->arg_size()
             ? Region->getArg(U.getOperandNo() - 1)
             : nullptr;
}

/// Follows \p Address into regions. False if it has a use of another kind.
static bool findAccesses(Value &Address, SmallVectorImpl<LoadInst *> &Loads,
                         SmallVectorImpl<StoreInst *> &Stores) {
  return all_of(Address.uses(), [&](Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    if (I->isVolatile())
      return false;
    if (auto *Load = dyn_cast<LoadInst>(I))
      Loads.push_back(Load);
    else if (isa<StoreInst>(I) && U.get() != I->getOperand(0))
      Stores.push_back(cast<StoreInst>(I));
    else if (Argument *Inner = capturedAs(U))
      return findAccesses(*Inner, Loads, Stores);
    else
      return I->isLifetimeStartOrEnd();
    return true;
  });
}

/// Replaces the loads of a variable that is only ever set to one constant.
static void foldVariable(AllocaInst &Variable) {
  SmallVector<LoadInst *> Loads;
  SmallVector<StoreInst *> Stores;
  if (!findAccesses(Variable, Loads, Stores) || Stores.size() != 1)
    return;
  auto *Known = dyn_cast<Constant>(Stores.front()->getValueOperand());
  for (LoadInst *Load : Loads)
    if (Known && Load->getType() == Known->getType())
      Load->replaceAllUsesWith(Known);
}

void kjit::foldIntoParallelRegions(Function &F) {
  SmallVector<Instruction *> Forks;
  for (Instruction &I : instructions(F))
    if (Function *Region = regionOf(I)) {
      ValueToValueMapTy Copies;
      Function *Copy = CloneFunction(Region, Copies);
      promoteVariables(*Copy);
      I.setOperand(RegionOperand, Copy);
      Forks.push_back(&I);
    }
  if (Forks.empty())
    return;

  promoteVariables(F);
  // In order, since a variable may be computed from earlier ones.
  for (AllocaInst *Variable : variablesOf(F)) {
    foldVariable(*Variable);
    for (Instruction &I : instructions(F))
      if (Value *Simpler = simplifyInstruction(&I, F.getDataLayout());
          isa_and_present<Constant>(Simpler))
        I.replaceAllUsesWith(Simpler);
  }
  // The extents of arrays and `firstprivate` numbers are captured by value.
  for (Instruction *Fork : Forks)
    for (Use &Capture : Fork->operands())
      if (Argument *Inner = capturedAs(Capture);
          Inner && isa<ConstantInt>(Capture) &&
          Inner->getType() == Capture->getType())
        Inner->replaceAllUsesWith(Capture);
}
