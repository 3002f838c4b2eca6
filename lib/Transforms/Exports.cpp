//===- Exports.cpp - Dropping what no caller can reach --------------------===//

#include "Transforms/Exports.h"
#include "Support/Assembly.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace kjit;
using namespace llvm;

GlobalValue *kjit::findSymbol(Module &M, StringRef Symbol) {
  GlobalValue *Value = M.getNamedValue(Symbol);
  // An `asm` label marks its name with a leading \1.
  return Value ? Value : M.getNamedValue('\1' + Symbol.str());
}

Function *kjit::findFunction(Module &M, StringRef Symbol) {
  GlobalValue *Named = findSymbol(M, Symbol);
  auto *F =
      Named ? dyn_cast_or_null<Function>(Named->getAliaseeObject()) : nullptr;
  return F && !F->isDeclaration() ? F : nullptr;
}

void kjit::dropUnreached(Module &M) {
  ModuleAnalysisManager Unused;
  GlobalDCEPass().run(M, Unused);
}

void kjit::keepOnly(Module &M, ArrayRef<Signature> Kernels,
                    function_ref<bool(const GlobalValue &)> IsRoot) {
  SmallPtrSet<const GlobalValue *, 16> Called;
  for (const Signature &Kernel : Kernels)
    Called.insert_range(std::array{findSymbol(M, Kernel.Symbol),
                                   findSymbol(M, Kernel.ThunkSymbol)});
  internalizeModule(M, [&](const GlobalValue &Value) {
    return Called.contains(&Value) || (IsRoot && IsRoot(Value));
  });
  dropUnreached(M);
}

void kjit::keepOnlyInterface(Module &M, Interface &API,
                             ArrayRef<StringRef> Named) {
  SmallPtrSet<const GlobalValue *, 16> Roots;
  for (const kjit::Constant &C : API.Constants)
    Roots.insert(findSymbol(M, C.PointerSymbol));
  for (const Variable &V : API.Variables) {
    auto *Global = dyn_cast_if_present<GlobalVariable>(findSymbol(M, V.Symbol));
    if (Global && Global->hasInitializer() &&
        (!Global->getInitializer()->needsRelocation() ||
         any_of(Named, [&](StringRef Name) { return V.Name.rank(Name); })))
      Roots.insert(Global);
  }

  AssemblyWords Words(M);
  keepOnly(M, API.Kernels, [&](const GlobalValue &Value) {
    return Roots.contains(&Value) || Words.name(Value);
  });

  erase_if(API.Variables, [&](const Variable &V) {
    GlobalValue *Survivor = findSymbol(M, V.Symbol);
    if (Survivor && Survivor->hasLocalLinkage())
      Survivor->setLinkage(GlobalValue::ExternalLinkage);
    return !Survivor && !V.Symbol.empty();
  });
}
