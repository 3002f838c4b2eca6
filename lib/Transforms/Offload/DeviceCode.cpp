//===- DeviceCode.cpp - The functions that run on the GPU -----------------===//

#include "Transforms/Offload/DeviceCode.h"
#include "Transforms/Checks/Marks.h"
#include "Transforms/Emitter.h"
#include "Transforms/Exports.h"
#include "Transforms/Libdevice.h"
#include "Transforms/Offload/Library.h"
#include "Transforms/Offload/Primitives.h"
#include "Transforms/Offload/Sides.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace kjit;
using namespace kjit::offload;
using namespace llvm;

/// An exception that leaves a region ends the program, so none is caught.
static void dropHandlers(Function &F) {
  for (BasicBlock &Block : F)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
      changeToCall(Invoke);
  removeUnreachableBlocks(F);
  F.setPersonalityFn(nullptr);
}

/// Variable-length arrays will not be on the stack.
static void dropStackMarks(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                             Call->getIntrinsicID()))
      replace(I, nullptr);
}

static bool isWiderThanDouble(const Value *V) {
  const llvm::Type *T = V->getType()->getScalarType();
  return T->isX86_FP80Ty() || T->isFP128Ty();
}

/// Whether it may be one of <math.h>, which is linked later.
static bool mayBeMath(const Function &F) {
  return !F.isVarArg() && !F.getName().starts_with("_Z") &&
         any_of(F.getFunctionType()->params(),
                std::mem_fn(&llvm::Type::isFloatingPointTy));
}

static std::string complaintAboutLibrary(const Function &F) {
  StringRef Name = F.getName();
  std::string Spelled = demangle(Name);
  if (Name.starts_with("omp_") && Name.ends_with("_lock"))
    return "a GPU has no OpenMP locks; use 'omp atomic' or 'omp critical'";
  if (Name == "omp_get_wtime")
    return "a parallel region cannot call 'omp_get_wtime' on a GPU; read the "
           "clock before and after it";
  if (Name.starts_with("omp_"))
    return "a parallel region cannot call '" + Spelled +
           "' on a GPU, where kjit chooses the threads";
  if (Name.starts_with("__cxa_guard"))
    return "a GPU cannot initialise a static variable when it is first reached";
  if (Name.starts_with("__cxa_") || Name.contains("__throw_"))
    return "a GPU cannot throw an exception";
  if (Name.starts_with("__atomic_"))
    return "a GPU has no atomic operations on complex numbers, on misaligned "
           "data or on more than 8 bytes";
  if (Name.contains("alloc") || Name == "free" || Name == "posix_memalign" ||
      StringRef(Spelled).starts_with("operator new") ||
      StringRef(Spelled).starts_with("operator delete"))
    return "a parallel region cannot call '" + Spelled +
           "' on a GPU, unless the block stays with one thread and one "
           "iteration; allocate before the region, or declare an array in it";
  return "a parallel region cannot call '" + Spelled +
         "' on a GPU: the sources do not define it, and CUDA has no such "
         "function";
}

static std::string complaintAboutCall(const CallBase &Call) {
  if (Call.isInlineAsm())
    return "a GPU cannot run the host's inline assembly";
  const Function *Callee = Call.getCalledFunction();
  if (!Callee && isa<Function>(Call.getCalledOperand()))
    return "this call of '" + demangle(Call.getCalledOperand()->getName()) +
           "' does not match its definition";
  if (!Callee)
    return "a parallel region cannot call through a function pointer, or a "
           "virtual function, on a GPU";
  if (Callee->getName().starts_with("llvm.x86."))
    return "a GPU cannot run the x86 intrinsic '" +
           Callee->getName().drop_front(9).str() + "'";
  if (Callee->getIntrinsicID() == Intrinsic::threadlocal_address)
    return "a GPU has no thread-local or 'threadprivate' variable such as '" +
           demangle(Call.getArgOperand(0)->getName()) + "'";
  if (isa<VAStartInst>(Call))
    return "a parallel region cannot call a variadic function of its own on a "
           "GPU";
  if (!Callee->isDeclaration() || Callee->isIntrinsic() ||
      isPrimitive(*Callee) || checks::isMark(Call) || mayBeMath(*Callee) ||
      is_contained({"printf", "__printf_chk", "abort", "__assert_fail"},
                   Callee->getName()))
    return "";
  return complaintAboutLibrary(*Callee);
}

static std::string complaintAbout(const Instruction &I) {
  if (isWiderThanDouble(&I) || any_of(I.operand_values(), isWiderThanDouble))
    return "a GPU has no 'long double' or '__float128'";
  if (isa<SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(I) &&
      std::max(I.getType()->getScalarSizeInBits(),
               I.getOperand(0)->getType()->getScalarSizeInBits()) > 64)
    return "a GPU cannot convert between '__int128' and floating point";
  if (isa<ConstrainedFPIntrinsic>(I))
    return "a GPU has no floating-point environment, which -frounding-math, "
           "-ftrapping-math and FENV_ACCESS ask for";
  if (isa<IndirectBrInst>(I))
    return "a GPU has no computed 'goto'";
  if (I.isAtomic() && !isa<FenceInst>(I)) {
    const Value *Operand =
        isa<LoadInst>(I) ? &I : I.getOperand(!isa<StoreInst>(I));
    if (Operand->getType()->getPrimitiveSizeInBits() > 64)
      return "a GPU has no atomic operations on more than 8 bytes";
  }
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call ? complaintAboutCall(*Call) : "";
}

void offload::separateDeviceCode(Module &M) {
  SmallVector<Function *> Device(
      make_pointer_range(make_filter_range(M, isRegion)));
  DenseMap<Function *, Function *> Copies;
  for (size_t I = 0; I != Device.size(); ++I) {
    Function &F = *Device[I];
    F.addFnAttr(DeviceAttribute);
    replaceLibraryCalls(F);
    dropHandlers(F);
    dropStackMarks(F);
    if (isRegion(F))
      makeBlocksPrivate(F);
    StringSet<> Said;
    for (Instruction &Step : instructions(F)) {
      if (std::string Why = complaintAbout(Step);
          !Why.empty() && Said.insert(Why).second)
        refuse(Step, Why);
      for (Use &Operand : Step.operands()) {
        auto *Shared =
            dyn_cast<Function>(Operand->stripPointerCastsAndAliases());
        if (!Shared || Shared->isDeclaration())
          continue;
        Function *&Copy = Copies[Shared];
        if (!Copy) {
          ValueToValueMapTy Values;
          Device.push_back(Copy = CloneFunction(Shared, Values));
          Copy->setLinkage(GlobalValue::InternalLinkage);
          Copy->setComdat(nullptr);
        }
        Operand = Copy;
      }
    }
  }
  dropUnreached(M);
}

void offload::checkDeviceCalls(Module &Device) {
  for (Function &F : Device)
    if (F.isDeclaration() && !F.isIntrinsic() &&
        F.getName() != "__nvvm_reflect" && !isProvidedByDriver(F.getName()))
      for (User *U : F.users())
        if (auto *Call = dyn_cast<Instruction>(U))
          refuse(*Call, complaintAboutLibrary(F));
}
