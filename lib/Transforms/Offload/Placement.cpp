//===- Placement.cpp - What lives on the GPU ------------------------------===//

#include "Transforms/Offload/Placement.h"
#include "Transforms/Calls.h"
#include "Transforms/Offload/Placement/Externals.h"
#include "Transforms/Offload/Placement/Rewrites.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"

using namespace kjit;
using namespace kjit::offload;
using namespace llvm;

/// All that have a body, but for the thunks.
static SmallVector<Function *> functionsOf(Module &M,
                                           ArrayRef<Function *> Entries) {
  SmallVector<Function *> Functions;
  for (Function &F : M) {
    // The library's own copy could not reach the device's memory.
    if (F.hasAvailableExternallyLinkage())
      F.setLinkage(GlobalValue::InternalLinkage);
    bool IsThunk = F.hasOptNone() && !F.hasLocalLinkage() && !isDeviceCode(F) &&
                   !is_contained(Entries, &F);
    if (!F.isDeclaration() && !IsThunk)
      Functions.push_back(&F);
  }
  return Functions;
}

/// Takes from a host function, or from a call of one, the promises that calls
/// of the runtime and addresses of the device break.
static AttributeList withoutPromises(AttributeList List, unsigned NumArgs,
                                     LLVMContext &Context) {
  AttributeMask OfCode, OfPointer;
  for (auto Kind : {Attribute::Memory, Attribute::NoFree, Attribute::NoSync,
                    Attribute::WillReturn, Attribute::Speculatable,
                    Attribute::AllocKind, Attribute::AllocSize})
    OfCode.addAttribute(Kind);
  for (auto Kind :
       {Attribute::Dereferenceable, Attribute::DereferenceableOrNull,
        Attribute::Captures, Attribute::NoFree, Attribute::ReadNone,
        Attribute::ReadOnly, Attribute::WriteOnly, Attribute::Writable,
        Attribute::Initializes})
    OfPointer.addAttribute(Kind);
  List = List.removeFnAttributes(Context, OfCode)
             .removeRetAttributes(Context, OfPointer);
  for (unsigned I : seq(NumArgs))
    List = List.removeParamAttributes(Context, I, OfPointer);
  return List;
}

static void dropPromises(Function &F) {
  F.setAttributes(
      withoutPromises(F.getAttributes(), F.arg_size(), F.getContext()));
  for (Instruction &I : instructions(F)) {
    I.setMetadata(LLVMContext::MD_dereferenceable, nullptr);
    I.setMetadata(LLVMContext::MD_dereferenceable_or_null, nullptr);
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || Call->isInlineAsm())
      continue;
    if (auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
        !Callee || (!Callee->isDeclaration() && !isDeviceCode(*Callee)))
      Call->setAttributes(withoutPromises(Call->getAttributes(),
                                          Call->arg_size(), F.getContext()));
  }
}

/// The calls among \p Code that allocate or free what may be on the device.
static SmallVector<CallBase *> allocationsToMove(ArrayRef<Instruction *> Code,
                                                 Residence &Where) {
  SmallSetVector<Value *, 8> Blocks = Where.moved(Object::Heap);
  SmallVector<CallBase *> Calls;
  for (Instruction *I : Code) {
    auto *Call = dyn_cast<CallBase>(I);
    std::optional<Allocator> A = Call ? allocatorOf(*Call) : std::nullopt;
    if (!A)
      continue;
    if (Blocks.contains(Call) ||
        (A->Is == Allocator::Freeing &&
         Where.mayBeOnDevice(Call->getArgOperandUse(0))))
      Calls.push_back(Call);
    else if (A->Is == Allocator::Storing)
      lendArguments(*Call, Where);
  }
  return Calls;
}

SmallVector<GlobalVariable *>
offload::placeMemory(Module &M, ArrayRef<Function *> Entries) {
  wrapAllocators(M);
  passMembers(functionsOf(M, Entries), Entries);
  SmallVector<Function *> Functions = functionsOf(M, Entries);
  Residence Where(Functions, Entries);

  erase_if(Functions, [](Function *F) { return isDeviceCode(*F); });
  SmallVector<Instruction *> Code;
  for (Function *F : Functions)
    append_range(Code, make_pointer_range(instructions(*F)));
  checkThreads(Code, Where);
  SmallVector<CallBase *> Allocations = allocationsToMove(Code, Where);

  for (Instruction *I : redirectAccesses(Code, Where)) {
    CallInst &Call = asPlainCall(*I);
    if (!Call.use_empty())
      Call.replaceAllUsesWith(Call.getArgOperand(0));
    Call.eraseFromParent();
  }
  for (CallBase *Allocation : Allocations)
    moveToDevice(*Allocation);
  moveLocals(Where.moved(Object::Local).getArrayRef());
  initializeFromHost(Where.initializedByHost());
  for (Function *F : Functions)
    dropPromises(*F);

  return map_to_vector<6>(Where.moved(Object::Variable),
                          [](Value *V) { return cast<GlobalVariable>(V); });
}
