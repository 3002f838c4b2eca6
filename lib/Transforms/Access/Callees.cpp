//===- Callees.cpp - Which code a call runs -------------------------------===//

#include "Transforms/Access/Callees.h"
#include "llvm/IR/GlobalAlias.h"
#include "llvm/IR/GlobalIFunc.h"
#include "llvm/IR/Instructions.h"

using namespace kjit::flow;
using namespace llvm;

static bool hasTrustedBody(const Function &F) {
  // Clang emits the other bodies of this linkage only when it optimises.
  if (F.hasAvailableExternallyLinkage() &&
      !F.hasFnAttribute(Attribute::AlwaysInline))
    return false;
  // The last two use their arguments in ways that the IR does not show.
  return !F.isDeclaration() && !F.isInterposable() &&
         !F.hasFnAttribute(Attribute::Naked) && !F.isPresplitCoroutine();
}

/// The versions among which the resolver of `target_clones` chooses.
static Bodies versionsOf(const GlobalIFunc &IFunc) {
  const Function *Resolver = IFunc.getResolverFunction();
  if (!Resolver || !hasTrustedBody(*Resolver))
    return {};
  Bodies Versions;
  for (const BasicBlock &Block : *Resolver)
    if (const auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
      const auto *F = dyn_cast_if_present<Function>(Return->getReturnValue());
      if (!F || !hasTrustedBody(*F))
        return {};
      Versions.push_back(F);
    }
  return Versions;
}

/// An OpenMP task finds its private variables by calling a parameter. This
/// gives the function that its only caller passes there, if \p Callee is that.
static const Value *privatesMapOf(const LoadInst &Callee) {
  const Function &Task = *Callee.getFunction();
  const auto *Slot = dyn_cast<AllocaInst>(Callee.getPointerOperand());
  if (!Slot || !Task.getName().starts_with(".omp_outlined.") ||
      !Task.hasOneUse() || !Slot->hasNUses(2))
    return nullptr;
  const auto *Call = dyn_cast<CallBase>(Task.user_back());
  if (!Call || Call->getCalledFunction() != &Task)
    return nullptr;
  for (const User *U : Slot->users())
    if (const auto *Spill = dyn_cast<StoreInst>(U))
      if (const auto *Param = dyn_cast<Argument>(Spill->getValueOperand()))
        return Call->getArgOperand(Param->getArgNo());
  return nullptr;
}

Bodies kjit::flow::bodiesOf(const Value &Callee) {
  const Value *V = &Callee;
  if (const auto *Load = dyn_cast<LoadInst>(V))
    V = privatesMapOf(*Load);
  const auto *Global = dyn_cast_if_present<GlobalValue>(V);
  if (!Global || Global->isInterposable())
    return {};
  if (const auto *Alias = dyn_cast<GlobalAlias>(Global))
    return bodiesOf(*Alias->getAliasee());
  if (const auto *IFunc = dyn_cast<GlobalIFunc>(Global))
    return versionsOf(*IFunc);
  if (const auto *F = dyn_cast<Function>(Global); F && hasTrustedBody(*F))
    return {F};
  return {};
}

StringRef kjit::flow::libraryNameOf(const CallBase &Call) {
  const auto *F = dyn_cast<Function>(Call.getCalledOperand());
  if (!F)
    return "";
  StringRef Name = GlobalValue::dropLLVMManglingEscape(F->getName());
  // CUDA's prelude defines this one, with a body that hides the size.
  if (Name == "_ZL6memcpyPvPKvm" && F->hasFnAttribute(Attribute::AlwaysInline))
    return "memcpy";
  // Clang gives this suffix to a header's inline wrapper of a builtin.
  if (!Name.consume_back(".inline") && !F->isDeclarationForLinker())
    return "";
  if (Name.starts_with("__") && Name.consume_back("_chk"))
    Name = Name.drop_front(2);
  Name.consume_front("__nv_");
  return Name;
}
