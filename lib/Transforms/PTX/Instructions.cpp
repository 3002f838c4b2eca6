//===- Instructions.cpp - Telling LLVM more about PTX's instructions ------===//

#include "Transforms/PTX/Addresses.h"
#include "Transforms/PTX/Tuning.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace kjit;
using namespace llvm;

/// Sources often leave out `volatile` where nvcc happens not to move the code.
static bool onlyComputes(const CallInst &Call) {
  static constexpr StringLiteral SignsOfMore[] = {
      // Other threads.
      "sync", "aligned", "activemask", "vote", "shfl", "bar", "call",
      // Memory, special registers, and predicates or carries from elsewhere.
      "[", "%", "@", ".cc", "addc", "subc", "madc"};
  const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  return Asm && !Asm->hasSideEffects() && Call.doesNotAccessMemory() &&
         none_of(SignsOfMore, [&](StringRef Sign) {
           return StringRef(Asm->getAsmString()).contains(Sign);
         });
}

PreservedAnalyses ptx::RelaxAssemblyPass::run(Function &F,
                                              FunctionAnalysisManager &) {
  PreservedAnalyses Kept = PreservedAnalyses::all();
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && onlyComputes(*Call)) {
      Call->setNotConvergent();
      Call->addFnAttr(Attribute::WillReturn);
      Kept = PreservedAnalyses::allInSet<CFGAnalyses>();
    }
  return Kept;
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
