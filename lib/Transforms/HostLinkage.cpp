//===- HostLinkage.cpp - Preparing CPU code to join a process -------------===//

#include "Transforms/HostLinkage.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

/// Defines the handle under which the module's exit handlers are registered,
/// so that unloading it can run them.
static Constant *defineDSOHandle(Module &M) {
  Type *Byte = Type::getInt8Ty(M.getContext());
  GlobalVariable *Handle = M.getOrInsertGlobal("__dso_handle", Byte);
  if (Handle->isDeclaration()) {
    Handle->setInitializer(Constant::getNullValue(Handle->getValueType()));
    Handle->setLinkage(GlobalValue::ExternalLinkage);
    Handle->setVisibility(GlobalValue::HiddenVisibility);
  }
  return Handle;
}

namespace {
/// A function that glibc links into each library, from libc_nonshared.a, to
/// pass that library's handle on.
struct HandleForwarder {
  const char *Name;
  const char *Callee;
  unsigned NumParams;
  bool PassesNull;
};
} // namespace

static constexpr HandleForwarder Forwarders[] = {
    {"atexit", "__cxa_atexit", 1, true},
    {"at_quick_exit", "__cxa_at_quick_exit", 1, false},
    {"pthread_atfork", "__register_atfork", 3, false}};

static void define(Module &M, const HandleForwarder &Forwarder) {
  IRBuilder<> Builder(M.getContext());
  auto TypeWith = [&](size_t NumParams) {
    return FunctionType::get(Builder.getInt32Ty(),
                             SmallVector<Type *>(NumParams, Builder.getPtrTy()),
                             /*isVarArg=*/false);
  };
  Function *Definition = Function::Create(TypeWith(Forwarder.NumParams),
                                          GlobalValue::ExternalLinkage, "", M);
  if (GlobalValue *Declaration = M.getNamedValue(Forwarder.Name)) {
    Declaration->replaceAllUsesWith(Definition);
    Declaration->eraseFromParent();
  }
  Definition->setName(Forwarder.Name);
  Definition->setVisibility(GlobalValue::HiddenVisibility);
  Definition->setDoesNotThrow();

  SmallVector<Value *> Args(make_pointer_range(Definition->args()));
  if (Forwarder.PassesNull)
    Args.push_back(ConstantPointerNull::get(Builder.getPtrTy()));
  Args.push_back(defineDSOHandle(M));
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Definition));
  Builder.CreateRet(Builder.CreateCall(
      M.getOrInsertFunction(Forwarder.Callee, TypeWith(Args.size())), Args));
}

/// JITLink has no ifuncs, which `target_clones` makes. This turns one into a
/// function that jumps through a pointer, which a constructor sets.
static void replaceWithDispatcher(GlobalIFunc &IFunc) {
  Module &M = *IFunc.getParent();
  LLVMContext &Context = M.getContext();
  IRBuilder<> Builder(Context);
  auto *Chosen = new GlobalVariable(
      M, Builder.getPtrTy(), /*isConstant=*/false, GlobalValue::InternalLinkage,
      ConstantPointerNull::get(Builder.getPtrTy()));

  Function *Choose =
      Function::Create(FunctionType::get(Builder.getVoidTy(), false),
                       GlobalValue::InternalLinkage, "", M);
  Builder.SetInsertPoint(BasicBlock::Create(Context, "", Choose));
  Builder.CreateStore(Builder.CreateCall(IFunc.getResolverFunction()), Chosen);
  Builder.CreateRetVoid();
  appendToGlobalCtors(M, Choose, /*Priority=*/0);

  // A variadic thunk forwards every register, whatever the real signature.
  auto *AnyCall = FunctionType::get(Builder.getVoidTy(), /*isVarArg=*/true);
  Function *Dispatcher = Function::Create(AnyCall, IFunc.getLinkage(), "", M);
  Dispatcher->addFnAttr("thunk");
  Dispatcher->addFnAttr(Attribute::NoInline);
  Dispatcher->addFnAttr(Attribute::OptimizeNone);
  Builder.SetInsertPoint(BasicBlock::Create(Context, "", Dispatcher));
  // Volatile, or the inliner would take the thunk's type at its word.
  Value *Callee =
      Builder.CreateLoad(Builder.getPtrTy(), Chosen, /*isVolatile=*/true);
  Builder.CreateCall(AnyCall, Callee)->setTailCallKind(CallInst::TCK_MustTail);
  Builder.CreateRetVoid();

  Dispatcher->takeName(&IFunc);
  IFunc.replaceAllUsesWith(Dispatcher);
  IFunc.eraseFromParent();
}

/// GlobalOpt runs a constructor at compile time although an earlier one is
/// left, and so reads an inline variable as zero in `int c = b;`. Seen in
/// LLVM 22.
static void hideInlineInitializers(Module &M) {
  const GlobalVariable *List = M.getNamedGlobal("llvm.global_ctors");
  if (!List || !List->hasInitializer())
    return;
  for (const Value *Entry : List->getInitializer()->operand_values())
    if (auto *Var = dyn_cast_or_null<GlobalVariable>(
            cast<llvm::Constant>(Entry)->getAggregateElement(2u)))
      Var->setExternallyInitialized(true);
}

void kjit::prepareForHost(Module &M, bool LinksObjects) {
  hideInlineInitializers(M);
  for (const HandleForwarder &Forwarder : Forwarders) {
    const GlobalValue *Existing = M.getNamedValue(Forwarder.Name);
    if (Existing ? Existing->isDeclaration() : LinksObjects)
      define(M, Forwarder);
  }
  if (M.getNamedValue("__dso_handle"))
    defineDSOHandle(M);

  for (GlobalIFunc &IFunc : make_early_inc_range(M.ifuncs()))
    replaceWithDispatcher(IFunc);

  // What the module does not define may be mapped any distance away.
  for (GlobalValue &Value : M.global_values())
    if (Value.isDeclaration()) {
      Value.setVisibility(GlobalValue::DefaultVisibility);
      Value.setDSOLocal(false);
    }
}
