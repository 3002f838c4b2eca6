//===- Retarget.cpp - From a GPU's target to the CPU's --------------------===//

#include "Support/Libm.h"
#include "Transforms/Divisions.h"
#include "Transforms/Emitter.h"
#include "Transforms/Grid/Lowering.h"
#include "Transforms/Grid/Primitives.h"
#include "Transforms/Grid/SharedMemory.h"
#include "Transforms/SourceLines.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace kjit;
using namespace llvm;

/// A GPU gives some number where the CPU would raise a signal, and OpenCL
/// promises so. The divisor stays independent of the dividend.
static void keepFromTrapping(BinaryOperator &Division) {
  Emitter B(&Division);
  llvm::Type *T = Division.getType();
  Value *Divisor = B.CreateFreeze(Division.getOperand(1));
  Value *Traps = B.CreateIsNull(Divisor);
  Value *Dividend = Division.getOperand(0);
  if (is_contained({Instruction::SDiv, Instruction::SRem},
                   Division.getOpcode())) {
    Value *Negates = B.CreateICmpEQ(Divisor, ConstantInt::getAllOnesValue(T));
    Traps = B.CreateOr(Traps, Negates);
    Dividend = B.CreateSelect(Negates, B.CreateNeg(Dividend), Dividend);
  }
  Division.setOperand(0, Dividend);
  Division.setOperand(1,
                      B.CreateSelect(Traps, ConstantInt::get(T, 1), Divisor));
}

/// A GPU's copy of an array is aligned for any vector, but the host's own may
/// not be. The CPU is as fast without that promise.
static constexpr Align MaxAlignment = Align::Constant<8>();

static void limitAlignment(Instruction &I) {
  if (isa<LoadInst, StoreInst>(I) && !I.isAtomic())
    setLoadStoreAlignment(&I,
                          std::min(getLoadStoreAlignment(&I), MaxAlignment));
  if (auto *Call = dyn_cast<CallBase>(&I))
    for (unsigned Arg = 0; Arg != Call->arg_size(); ++Arg)
      if (!Call->isByValArgument(Arg))
        Call->removeParamAttr(Arg, Attribute::Alignment);
}

/// The host's libraries might define it, but no GPU would find it there.
static void refuseUndefined(const Instruction &I) {
  for (const Value *Operand : I.operand_values()) {
    const auto *Symbol = dyn_cast<GlobalValue>(getUnderlyingObject(Operand));
    if (!Symbol || !Symbol->isDeclaration() ||
        grid::namesSharedMemory(*Symbol) ||
        Symbol->getName().starts_with("__kjit_"))
      continue;
    const auto *F = dyn_cast<Function>(Symbol);
    if (!F || !(F->isIntrinsic() || F->hasFnAttribute(LibmAttribute)))
      refuse(I, "'" + demangle(Symbol->getName()) + "' is not defined");
  }
}

static void adapt(Instruction &I) {
  refuseUndefined(I);
  limitAlignment(I);
  if (mayTrapInDivision(I))
    keepFromTrapping(cast<BinaryOperator>(I));
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return;
  Call->setCallingConv(CallingConv::C);
  // Whatever leads to a meeting is inlined before it is optimised.
  Call->setNotConvergent();
  if (Function *Callee = Call->getCalledFunction();
      Callee && !grid::asMeeting(I))
    Callee->setNotConvergent();
}

void grid::retarget(Module &M, const CodeGenSettings &Settings) {
  noteSharedLimit(M);
  M.setTargetTriple(Triple(Settings.Triple));
  M.setDataLayout(M.getTargetTriple().computeDataLayout());
  AttributeMask OfGPU;
  for (const char *Name : {"target-cpu", "target-features", "frame-pointer"})
    OfGPU.addAttribute(Name);

  for (Function &F : M) {
    F.setCallingConv(CallingConv::C);
    F.removeFnAttrs(OfGPU);
    if (!F.isDeclaration())
      F.setNotConvergent();
    for (Argument &Param : F.args())
      if (!Param.hasByValAttr())
        Param.removeAttr(Attribute::Alignment);
    for (Instruction &I : instructions(F))
      adapt(I);
  }
}
