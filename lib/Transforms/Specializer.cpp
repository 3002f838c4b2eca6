//===- Specializer.cpp - Folding values into a kernel ---------------------===//

#include "Transforms/Specializer.h"
#include "Support/Assembly.h"
#include "Transforms/DisjointArrays.h"
#include "Transforms/Exports.h"
#include "Transforms/ParallelRegions.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace kjit;
using namespace llvm;

/// Saved artifacts depend on it.
static constexpr StringLiteral Suffix = "$fixed";

StringRef kjit::generalSymbolOf(const Signature &Kernel) {
  StringRef Symbol = Kernel.Symbol;
  Symbol.consume_back(Suffix);
  return Symbol;
}

static bool hasLabelAddresses(const Function &F) {
  return any_of(F, std::mem_fn(&BasicBlock::hasAddressTaken));
}

/// What \p Arg would be, had the caller passed the fixed value of \p P.
static Value *fixedValueOf(Argument &Arg, const Param &P, unsigned Offset,
                           IRBuilder<> &Builder) {
  Module &M = *Arg.getParent()->getParent();
  const DataLayout &Layout = M.getDataLayout();
  // A register may be wider than what it carries.
  std::string Bytes(P.Fixed.begin(), P.Fixed.end());
  Bytes.append(Layout.getTypeStoreSize(Arg.getType()), '\0');
  llvm::Constant *Data = ConstantDataArray::getString(M.getContext(), Bytes,
                                                      /*AddNull=*/false);
  bool IsIndirect = Offset == ArgumentOrigin::Indirect;
  if (!IsIndirect)
    if (Value *Folded = ConstantFoldLoadFromConst(Data, Arg.getType(),
                                                  APInt(64, Offset), Layout))
      return Folded;

  Align Aligned(P.Ty->Align);
  auto *Source = new GlobalVariable(M, Data->getType(), /*isConstant=*/true,
                                    GlobalValue::PrivateLinkage, Data, "fixed");
  Source->setAlignment(Aligned);
  Source->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  if (!IsIndirect)
    return Builder.CreateAlignedLoad(
        Arg.getType(),
        Builder.CreateConstGEP1_32(Builder.getInt8Ty(), Source, Offset),
        commonAlignment(Aligned, Offset));

  // The kernel may write to its copy.
  AllocaInst *Copy = Builder.CreateAlloca(Data->getType());
  Copy->setAlignment(std::max(Aligned, Arg.getParamAlign().valueOrOne()));
  Builder.CreateMemCpy(Copy, Aligned, Source, Aligned, P.Fixed.size());
  return Builder.CreateAddrSpaceCast(Copy, Arg.getType());
}

Error kjit::addSpecializedKernel(Module &M, Signature &Kernel,
                                 const StringMap<ArgumentMap> &Maps) {
  StringRef Symbol = generalSymbolOf(Kernel);
  Function *General = findFunction(M, Symbol);
  auto Map = Maps.find(Symbol);
  if (!General || General->hasFnAttribute("thunk"))
    return createStringError("it has a version for each processor");
  if (Map == Maps.end() || Map->second.Origins.size() != General->arg_size() ||
      General->hasFnAttribute(Attribute::Naked) ||
      (!Kernel.HasDefaultConvention && !M.getTargetTriple().isNVPTX()))
    return createStringError("it has a calling convention of its own");
  // A static table of them would lead from the copy into the original.
  if (hasLabelAddresses(*General))
    return createStringError("it takes the address of a label");

  ValueToValueMapTy Copies;
  Function *Copy = CloneFunction(General, Copies);
  Copy->setName(Symbol + Suffix);
  Copy->setComdat(nullptr);
  Copy->setLinkage(GlobalValue::ExternalLinkage);
  Copy->addFnAttr(VersionForDisjointArraysPass::Mark);
  Kernel.Symbol = Copy->getName();

  IRBuilder<> Builder(&Copy->getEntryBlock(), Copy->getEntryBlock().begin());
  for (auto [Arg, From] : zip_equal(Copy->args(), Map->second.Origins))
    if (From.Param < Kernel.Params.size() &&
        !Kernel.Params[From.Param].Fixed.empty())
      Arg.replaceAllUsesWith(
          fixedValueOf(Arg, Kernel.Params[From.Param], From.Offset, Builder));
  foldIntoParallelRegions(*Copy);
  return Error::success();
}

static bool isState(const GlobalValue &Value) {
  const auto *Var = dyn_cast<GlobalVariable>(&Value);
  return Var && holdsState(*Var);
}

void kjit::keepOwnState(Module &M, const Interface &API) {
  SmallPtrSet<const GlobalValue *, 16> Roots;
  for (const Variable &V : API.Variables)
    Roots.insert(findSymbol(M, V.Symbol));
  AssemblyWords Words(M);
  // This module may be specialised further, and then shares what it has.
  keepOnly(M, API.Kernels, [&](const GlobalValue &Value) {
    return Roots.contains(&Value) || isState(Value) || Words.name(Value);
  });
}

namespace {

/// Turns the definitions of a module into uses of the first module's.
class Sharer {
public:
  Sharer(Module &M, const PrivateVariables &Statics,
         const StringMap<void *> &First)
      : M(M), Statics(Statics), First(First),
        IsGPU(M.getTargetTriple().isNVPTX()) {}

  Expected<bool> run(const Signature &Kernel);

private:
  bool firstDefines(StringRef Symbol) const {
    return First.contains(Symbol) ||
           First.contains(("__emutls_v." + Symbol).str());
  }
  bool firstExports(const GlobalValue &Value) const {
    return !Value.hasLocalLinkage() && !Value.isDeclarationForLinker() &&
           firstDefines(GlobalValue::dropLLVMManglingEscape(Value.getName()));
  }
  Error adopt(GlobalVariable &Var, StringRef Symbol);
  Error checkCodeAddresses() const;

  Module &M;
  const PrivateVariables &Statics;
  const StringMap<void *> &First;
  bool IsGPU;
};

} // namespace

/// Has \p Object stand for another image's, which may be any distance away.
static void import(GlobalObject &Object, GlobalValue::LinkageTypes Linkage) {
  Object.setLinkage(Linkage);
  Object.setComdat(nullptr);
  Object.setVisibility(GlobalValue::DefaultVisibility);
  Object.setDSOLocal(false);
}

static std::string quoted(const GlobalValue &Value) {
  return "'" + demangle(Value.getName()) + "'";
}

/// Whether \p I could tell, or need, that an address is in constant memory.
static bool mindsConstantMemory(const Instruction &I) {
  if (const auto *Cast = dyn_cast<AddrSpaceCastInst>(&I))
    return Cast->getDestAddressSpace() == NVPTXAS::ADDRESS_SPACE_CONST;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return is_contained(
        {"llvm.nvvm.isspacep.const", "llvm.nvvm.isspacep.global"},
        Call->getCalledFunction()->getName());
  StringRef Assembly = assemblyOf(I);
  return Assembly.contains(".const") || Assembly.contains("isspacep");
}

static bool mindsConstantMemory(const Module &M) {
  return any_of(M, [](const Function &F) {
    return any_of(instructions(F),
                  [](const Instruction &I) { return mindsConstantMemory(I); });
  });
}

Error Sharer::adopt(GlobalVariable &Var, StringRef Symbol) {
  if (!firstDefines(Symbol))
    return createStringError(
        "it uses the static variable " + quoted(Var) +
        ", which the optimiser has left no way to share; make that const, or "
        "not static");
  if (!IsGPU) {
    Var.setName(Symbol);
    return Error::success();
  }

  // The driver links nothing between modules. It keeps `__constant__` variables
  // in global memory too, where another module can read them.
  LLVMContext &Context = M.getContext();
  llvm::Constant *Address = ConstantExpr::getIntToPtr(
      ConstantInt::get(llvm::Type::getInt64Ty(Context),
                       reinterpret_cast<uintptr_t>(First.lookup(Symbol))),
      PointerType::get(Context, NVPTXAS::ADDRESS_SPACE_GLOBAL));
  llvm::Constant *Used = &Var;
  bool IsConstant = Var.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_CONST;
  if (IsConstant)
    Used =
        ConstantExpr::getAddrSpaceCast(&Var, PointerType::getUnqual(Context));
  Used->replaceAllUsesWith(
      ConstantExpr::getPointerBitCastOrAddrSpaceCast(Address, Used->getType()));
  Var.removeDeadConstantUsers();
  if (!Var.use_empty() || (IsConstant && mindsConstantMemory(M)))
    return createStringError("it needs " + quoted(Var) + " in constant memory");
  Var.eraseFromParent();
  return Error::success();
}

/// A shared variable could bring such an address from the other module.
Error Sharer::checkCodeAddresses() const {
  auto CallsThroughPointer = [](const Instruction &I) {
    return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
  };
  for (const Function &F : M) {
    if (hasLabelAddresses(F))
      return createStringError(quoted(F) + " takes the address of a label");
    if (IsGPU &&
        (F.hasAddressTaken() || any_of(instructions(F), CallsThroughPointer)))
      return createStringError("it uses both variables and function pointers, "
                               "which a GPU's modules cannot share");
  }
  return Error::success();
}

static bool holdsPointer(llvm::Type *T) {
  return T->isPointerTy() || any_of(T->subtypes(), holdsPointer);
}

static bool comparesAddresses(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Test = dyn_cast<ICmpInst>(&I);
    return isa<PtrToIntInst>(I) ||
           (Test && Test->getOperand(0)->getType()->isPointerTy() &&
            none_of(Test->operands(), IsaPred<ConstantPointerNull>));
  });
}

/// For a module that shares a variable with pointers in it. Those lead to the
/// first module's constants and functions, and not to their copies here.
static Error checkCopiesAreNotCompared(const Module &M) {
  if (none_of(M, comparesAddresses))
    return Error::success();
  for (const GlobalObject &Copy : M.global_objects())
    if (!Copy.isDeclarationForLinker() && !Copy.hasGlobalUnnamedAddr() &&
        (!isa<Function>(Copy) || cast<Function>(Copy).hasAddressTaken()))
      return createStringError("it may compare a variable's pointer with the "
                               "address of the private " +
                               quoted(Copy));
  return Error::success();
}

/// The linker's bounds of a section would be those of this module's own.
static Error checkSectionBounds(const Module &M) {
  for (const GlobalVariable &Var : M.globals())
    if (Var.isDeclaration() && (Var.getName().starts_with("__start_") ||
                                Var.getName().starts_with("__stop_")))
      return createStringError("it uses the bound of a section, " +
                               quoted(Var));
  return Error::success();
}

/// The symbols that \p M defines and its assembly names.
static std::vector<std::string> symbolsInAssembly(const Module &M) {
  AssemblyWords Words(M);
  std::vector<std::string> Symbols;
  for (const GlobalValue &Value : M.global_values())
    if (!Value.isDeclaration() && Words.name(Value))
      Symbols.push_back(
          GlobalValue::dropLLVMManglingEscape(Value.getName()).str());
  return Symbols;
}

/// Assembly cannot be made to use another module's \p Symbols.
static Error checkAssembly(const Module &M, ArrayRef<std::string> Symbols) {
  AssemblyWords Words(M);
  for (const std::string &Symbol : Symbols)
    if (Words.has(Symbol))
      return createStringError("its assembly names '" + demangle(Symbol) + "'");
  return Error::success();
}

Expected<bool> Sharer::run(const Signature &Kernel) {
  std::vector<std::string> InAssembly = symbolsInAssembly(M);
  for (GlobalVariable &Var : make_early_inc_range(M.globals()))
    if (Var.hasAppendingLinkage())
      Var.eraseFromParent();
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases())) {
    Alias.replaceAllUsesWith(Alias.getAliasee());
    Alias.eraseFromParent();
  }

  // What only the initialisers of these refer to is not needed.
  SmallVector<std::pair<WeakVH, std::string>> Shared;
  for (GlobalVariable &Var : M.globals()) {
    std::string Symbol = Statics.symbolOf(Var);
    if (holdsState(Var) && firstExports(Var))
      Symbol = GlobalValue::dropLLVMManglingEscape(Var.getName());
    if (!Symbol.empty()) {
      Var.setInitializer(nullptr);
      import(Var, GlobalValue::ExternalLinkage);
      Shared.emplace_back(&Var, std::move(Symbol));
    }
  }
  // These may still be folded or inlined, but keep their one address.
  if (!IsGPU)
    for (GlobalObject &Object : M.global_objects())
      if (firstExports(Object) && !Object.hasGlobalUnnamedAddr() &&
          (!isa<Function>(Object) || cast<Function>(Object).hasAddressTaken()))
        import(Object, GlobalValue::AvailableExternallyLinkage);

  keepOnly(M, Kernel);
  erase_if(Shared, [](const auto &Entry) { return !Entry.first; });
  if (Error E = checkAssembly(M, InAssembly))
    return E;
  if (Error E = checkSectionBounds(M))
    return E;
  if (Shared.empty())
    return false;
  if (any_of(Shared, [](const auto &Entry) {
        return holdsPointer(cast<GlobalVariable>(Entry.first)->getValueType());
      }))
    if (Error E = checkCopiesAreNotCompared(M))
      return E;
  if (Error E = checkCodeAddresses())
    return E;
  for (const auto &[Var, Symbol] : Shared)
    if (Error E = adopt(*cast<GlobalVariable>(Var), Symbol))
      return E;
  return true;
}

Expected<bool> kjit::shareState(Module &M, const Signature &Kernel,
                                const PrivateVariables &Statics,
                                const StringMap<void *> &First) {
  return Sharer(M, Statics, First).run(Kernel);
}
