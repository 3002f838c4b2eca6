//===- GenericPointers.cpp - to_global, to_local and to_private -----------===//

#include "Transforms/Grid/OpenCL/GenericPointers.h"
#include "Transforms/Calls.h"
#include "Transforms/Emitter.h"
#include "Transforms/LocalVariables.h"
#include "Transforms/SourceLines.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace kjit;
using namespace kjit::grid;
using namespace llvm;

static constexpr unsigned GenericSpace = 4;

/// Brings the calls of \p Cast into the kernels that reach them.
static void inlineCallers(Function &Cast) {
  SetVector<Function *> Pending;
  for (CallInst *Call : directCallsOf(Cast))
    Pending.insert(Call->getFunction());
  while (!Pending.empty()) {
    Function &F = *Pending.pop_back_val();
    promoteVariables(F);
    SmallVector<CallInst *> Calls = directCallsOf(F);
    if (any_of(Calls, [&](CallInst *C) { return C->getFunction() == &F; }))
      continue;
    for (CallInst *Call : Calls) {
      Function *Caller = Call->getFunction();
      InlineFunctionInfo Unused;
      if (InlineFunction(*Call, Unused).isSuccess())
        Pending.insert(Caller);
    }
    if (F.use_empty() && F.hasLocalLinkage())
      F.eraseFromParent();
  }
}

namespace {
/// Computes whether pointers are in one space, beside the pointers themselves.
struct SpaceTest {
  Value *holdsFor(Value *Pointer);

  unsigned Space;
  bool IsLost = false;
  DenseMap<Value *, Value *> Merged{};
};
} // namespace

Value *SpaceTest::holdsFor(Value *Pointer) {
  LLVMContext &Context = Pointer->getContext();
  if (unsigned Own = Pointer->getType()->getPointerAddressSpace();
      Own != GenericSpace)
    return ConstantInt::getBool(Context, Own == Space);
  if (isa<GEPOperator, AddrSpaceCastOperator>(Pointer))
    return holdsFor(cast<User>(Pointer)->getOperand(0));
  if (Value *Known = Merged.lookup(Pointer))
    return Known;
  if (auto *Choice = dyn_cast<SelectInst>(Pointer)) {
    Value *IfTrue = holdsFor(Choice->getTrueValue());
    Value *IfFalse = holdsFor(Choice->getFalseValue());
    return Merged[Pointer] = IRBuilder<>(Choice).CreateSelect(
               Choice->getCondition(), IfTrue, IfFalse);
  }
  if (auto *Phi = dyn_cast<PHINode>(Pointer)) {
    PHINode *Holds = IRBuilder<>(Phi).CreatePHI(Type::getInt1Ty(Context), 2);
    Merged[Pointer] = Holds;
    for (auto [Incoming, From] : zip(Phi->incoming_values(), Phi->blocks()))
      Holds->addIncoming(holdsFor(Incoming), From);
    return Holds;
  }
  IsLost |= !isa<ConstantData>(Pointer);
  return ConstantInt::getFalse(Context);
}

static void lowerCast(CallInst &Call, StringRef Name) {
  Value *Pointer = Call.getArgOperand(0);
  Type *To = Call.getType();
  SpaceTest Test{To->getPointerAddressSpace()};
  Value *Holds = Test.holdsFor(Pointer);
  if (Test.IsLost)
    refuse(Call, "on the CPU, '" + Name +
                     "' cannot tell the space of a pointer that was "
                     "kept in memory, returned or made of an integer");
  IRBuilder<> B(&Call);
  replace(Call, B.CreateSelect(Holds, B.CreateAddrSpaceCast(Pointer, To),
                               Constant::getNullValue(To)));
}

void opencl::lowerSpaceCasts(Module &M) {
  for (StringRef Name : {"to_global", "to_local", "to_private"})
    if (Function *Cast = M.getFunction(("__" + Name).str())) {
      inlineCallers(*Cast);
      for (CallInst *Call : directCallsOf(*Cast))
        lowerCast(*Call, Name);
    }
}
