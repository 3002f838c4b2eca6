//===- Instructions.cpp - Telling LLVM more about PTX's instructions ------===//

#include "Transforms/PTX/Addresses.h"
#include "Transforms/PTX/Tuning.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace kjit;
using namespace llvm;

static StringRef textOf(const CallInst &Call) {
  return cast<InlineAsm>(Call.getCalledOperand())->getAsmString();
}

/// Whether another statement could use a register that this one declares.
static bool mayShareRegisters(const CallInst *Call) {
  const StringRef Text = textOf(*Call);
  int Depth = 0;
  for (auto [At, C] : enumerate(Text)) {
    Depth += (C == '{') - (C == '}');
    if (!Depth && Text.drop_front(At).starts_with(".reg"))
      return true;
  }
  return Depth;
}

/// Sources often leave out `volatile` where nvcc happens not to move the code.
static bool onlyComputes(const CallInst *Call) {
  static constexpr StringLiteral SignsOfMore[] = {
      // Other threads.
      "sync", "aligned", "activemask", "vote", "shfl", "bar", "call",
      // Memory, special registers and carries.
      "[", "%", ".cc", "addc", "subc", "madc"};
  return !cast<InlineAsm>(Call->getCalledOperand())->hasSideEffects() &&
         Call->doesNotAccessMemory() &&
         none_of(SignsOfMore,
                 [&](StringRef Sign) { return textOf(*Call).contains(Sign); });
}

PreservedAnalyses ptx::RelaxAssemblyPass::run(Module &M,
                                              ModuleAnalysisManager &) {
  SmallVector<CallInst *> Statements;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isInlineAsm())
        Statements.push_back(Call);
  if (Statements.empty() || any_of(Statements, mayShareRegisters))
    return PreservedAnalyses::all();
  for (CallInst *Call : make_filter_range(Statements, onlyComputes)) {
    Call->setNotConvergent();
    Call->addFnAttr(Attribute::WillReturn);
  }
  return PreservedAnalyses::none();
}

PreservedAnalyses ptx::PlaceMatricesPass::run(Function &F,
                                              FunctionAnalysisManager &) {
  PreservedAnalyses Kept = PreservedAnalyses::all();
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (!Call ||
        !Call->getCalledFunction()->getName().starts_with("llvm.nvvm.wmma."))
      continue;
    // Only the loads and stores start with a pointer.
    Value *Pointer = Call->getArgOperand(0);
    if (Pointer->getType() != PointerType::getUnqual(F.getContext()))
      continue;
    const unsigned Space = spaceOf(Pointer);
    if (Space != NVPTXAS::ADDRESS_SPACE_GLOBAL &&
        Space != NVPTXAS::ADDRESS_SPACE_SHARED)
      continue;
    Type *Placed = PointerType::get(F.getContext(), Space);
    Call->setCalledFunction(Intrinsic::getOrInsertDeclaration(
        F.getParent(), Call->getIntrinsicID(), Placed));
    Call->setArgOperand(0,
                        IRBuilder<>(Call).CreateAddrSpaceCast(Pointer, Placed));
    Kept = PreservedAnalyses::allInSet<CFGAnalyses>();
  }
  return Kept;
}
