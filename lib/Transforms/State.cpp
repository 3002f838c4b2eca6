//===- State.cpp - What a module remembers between calls ------------------===//

#include "Transforms/State.h"
#include "Support/Assembly.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

using namespace kjit;
using namespace llvm;

bool kjit::holdsState(const GlobalVariable &Var) {
  // A `__constant__` variable is a constant that is externally initialised.
  return !Var.isDeclarationForLinker() && !Var.hasAppendingLinkage() &&
         Var.getAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED &&
         (!Var.isConstant() || Var.isExternallyInitialized() ||
          Var.isThreadLocal());
}

/// Whether it has a directive other than those known to be harmless.
static bool mayDefineData(StringRef Assembly) {
  static constexpr StringLiteral Harmless[] = {
      "reg",  "pragma", "align", "balign",       "p2align",
      "byte", "rept",   "endr",  "intel_syntax", "att_syntax"};
  SmallVector<StringRef> Statements;
  SplitString(Assembly, Statements, "\n;:{}|");
  return any_of(Statements, [](StringRef Statement) {
    Statement = Statement.ltrim(" \t$(");
    return Statement.consume_front(".") && !Statement.starts_with("L") &&
           !is_contained(Harmless, getToken(Statement, " \t.").first);
  });
}

bool kjit::mayHideState(const Module &M) {
  return !M.getModuleInlineAsm().empty() ||
         any_of(assemblyOf(M), mayDefineData);
}

bool kjit::isStateless(const Module &M) {
  auto IsActive = [](const GlobalVariable &Var) {
    if (Var.getName() == "llvm.global_ctors" ||
        Var.getName() == "llvm.global_dtors")
      return Var.getValueType()->getArrayNumElements() != 0;
    // A section may be `.init_array`.
    return holdsState(Var) ||
           (Var.hasSection() && Var.getSection() != "llvm.metadata");
  };
  auto IsOpenMP = [](const Function &F) {
    return F.getName().starts_with("__kmpc_");
  };
  return M.ifunc_empty() && none_of(M.globals(), IsActive) &&
         none_of(M, IsOpenMP) && !mayHideState(M);
}

PrivateVariables::PrivateVariables(Module &M) {
  for (GlobalVariable &Var : M.globals()) {
    if (!Var.hasLocalLinkage() || !holdsState(Var))
      continue;
    // The others are counted too, so that names do not depend on the analysis.
    GlobalStatus Uses;
    bool MayBeWritten = GlobalStatus::analyzeGlobal(&Var, Uses) ||
                        Uses.StoredType != GlobalStatus::NotStored;
    Variables.emplace_back(MayBeWritten ? &Var : nullptr);
  }
}

static std::string symbolAt(size_t Index) {
  return "__kjit_static_" + utostr(Index);
}

std::string PrivateVariables::symbolOf(const GlobalVariable &Var) const {
  const auto *Found = find_if(Variables, [&](Value *V) { return V == &Var; });
  return Found == Variables.end() ? "" : symbolAt(Found - Variables.begin());
}

void PrivateVariables::pinScalars() {
  for (Value *V : Variables) {
    auto *Var = cast_or_null<GlobalVariable>(V);
    if (Var && Var->getValueType()->isSingleValueType() &&
        any_of(Var->users(), IsaPred<StoreInst>))
      Var->setExternallyInitialized(true);
  }
}

void PrivateVariables::exportSurvivors() {
  std::optional<AssemblyWords> Words;
  for (auto [Index, V] : enumerate(Variables)) {
    auto *Var = cast_or_null<GlobalVariable>(V);
    if (!Var)
      continue;
    if (!Words)
      Words.emplace(*Var->getParent());
    if (!Words->name(*Var)) {
      Var->setLinkage(GlobalValue::ExternalLinkage);
      Var->setName(symbolAt(Index));
    }
  }
}
