//===- Solitary.cpp - Kernels that need no other thread -------------------===//

#include "Transforms/Solitary.h"
#include "Transforms/Exports.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace kjit;
using namespace llvm;

/// Whether it is a function of the C library on floating-point numbers alone.
static bool isMath(const Function &F) {
  ArrayRef<llvm::Type *> Params = F.getFunctionType()->params();
  LibFunc Known;
  return !Params.empty() && Params.front()->isFloatingPointTy() &&
         none_of(Params, std::mem_fn(&llvm::Type::isPointerTy)) &&
         TargetLibraryInfoImpl(F.getParent()->getTargetTriple())
             .getLibFunc(F, Known);
}

static bool isSolitaryIntrinsic(const Function &F) {
  switch (F.getIntrinsicID()) {
  case Intrinsic::memcpy:
  case Intrinsic::memcpy_inline:
  case Intrinsic::memmove:
  case Intrinsic::memset:
  case Intrinsic::memset_inline:
  case Intrinsic::trap:
    return true;
  case Intrinsic::threadlocal_address:
    // Emulated TLS takes a lock.
    return false;
  default:
    return F.hasNoSync();
  }
}

/// Apart from what the functions that it names do.
static bool isSolitary(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return !I.isVolatile() && !I.isAtomic() &&
         (!Call || Call->getCalledFunction());
}

/// Likewise.
static bool isSolitary(const Function &F) {
  if (F.isIntrinsic())
    return isSolitaryIntrinsic(F);
  if (F.isDeclarationForLinker())
    return isMath(F);
  // The code generator adds the calls that the attribute asks for.
  return !F.isInterposable() &&
         !F.hasFnAttribute("instrument-function-entry-inlined") &&
         all_of(instructions(F),
                [](const Instruction &I) { return isSolitary(I); });
}

void kjit::findSolitary(Module &M, MutableArrayRef<Signature> Kernels) {
  SetVector<const Function *> Others;
  for (const Function &F : M)
    if (!isSolitary(F))
      Others.insert(&F);
  for (size_t I = 0; I != Others.size(); ++I)
    for (const Use &U : Others[I]->uses())
      if (const auto *Call = dyn_cast<CallBase>(U.getUser());
          Call && Call->isCallee(&U))
        Others.insert(Call->getFunction());

  for (Signature &Kernel : Kernels) {
    const auto *F = dyn_cast_or_null<Function>(findSymbol(M, Kernel.Symbol));
    Kernel.IsSolitary = F && !Others.contains(F);
  }
}
