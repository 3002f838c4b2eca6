//===- Introspector.cpp - Signatures, from the AST ------------------------===//

#include "Frontend/Introspector.h"
#include "Frontend/Arguments.h"
#include "Frontend/ContractScope.h"
#include "Frontend/Declarations.h"
#include "Frontend/Declarators.h"
#include "Frontend/DiagnosticCollector.h"
#include "Frontend/Query.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/Basic/SourceManager.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Sema/Sema.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace clang;
using namespace kjit;

Introspector::Introspector(Sema &S, CodeGenerator &CodeGen,
                           ContractPragmas &Pragmas, const UnitInput &Input,
                           Interface &Out)
    : S(S), Ctx(S.getASTContext()), CodeGen(CodeGen), Pragmas(Pragmas),
      Input(Input), Out(Out), Types(Ctx, Out.Types),
      Thunks(Ctx, llvm::formatv("__kjit_thunk_{0}_", Input.Index)) {}

//===----------------------------------------------------------------------===//
// Choosing
//===----------------------------------------------------------------------===//

SourceName Introspector::nameOf(const NamedDecl &D) const {
  SourceName Name = sourceNameOf(D);
  for (const auto &[Spelled, Resolved] : ParamSpellings)
    if (!Name.Overloads.empty() && Name.Overloads.front() == Resolved)
      Name.Overloads.push_back(Spelled);
  return Name;
}

bool Introspector::isNamedBy(const NamedDecl &D,
                             ArrayRef<StringRef> Queries) const {
  // Most declarations are ruled out without printing their names.
  return llvm::any_of(Queries, [&](StringRef Query) {
    return (!D.getIdentifier() || Query.contains(D.getName())) &&
           nameOf(D).rank(Query);
  });
}

bool Introspector::isInUserCode(const Decl &D) const {
  const SourceManager &SM = Ctx.getSourceManager();
  SourceLocation Loc = SM.getExpansionLoc(D.getLocation());
  return SM.isWrittenInMainFile(Loc) ||
         (isForDevice() && !SM.isInSystemHeader(Loc));
}

/// Whether it can be a kernel at all.
bool Introspector::isCallable(const FunctionDecl &Function) const {
  if (Ctx.getLangOpts().CUDA)
    return Function.hasAttr<CUDAGlobalAttr>();
  if (Ctx.getLangOpts().OpenCL)
    return Function.hasAttr<DeviceKernelAttr>();
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  // Of the versions for several instruction sets, the default stands for all.
  return (!Method || Method->isStatic()) && !Function.isConsteval() &&
         !Function.isDeleted() &&
         (!Function.isTargetMultiVersion() ||
          Function.isTargetMultiVersionDefault());
}

bool Introspector::isKernelByDefault(const FunctionDecl &Function) const {
  if (!isInUserCode(Function))
    return false;
  if (isForDevice())
    return true;
  GVALinkage Linkage = Ctx.GetGVALinkageForFunction(&Function);
  return !isa<CXXMethodDecl>(Function) && !Function.isOverloadedOperator() &&
         (Linkage == GVA_StrongExternal || Linkage == GVA_StrongODR);
}

/// Has it instantiated, and spares it the warning about unused functions.
void Introspector::markUsed(FunctionDecl &Function) {
  S.MarkFunctionReferenced(Function.getLocation(), &Function);
}

/// As specialize(), but the name of a template may leave out its namespaces.
SmallVector<FunctionDecl *>
Introspector::findOrSpecialize(Parser &P, StringRef Name) const {
  SmallVector<FunctionDecl *> Found = specialize(P, Name);
  size_t ArgsStart = Name.find('<');
  if (!Found.empty() || ArgsStart == StringRef::npos)
    return Found;
  std::set<std::string> Templates;
  forEachDeclaration(*Ctx.getTranslationUnitDecl(), [&](NamedDecl &D) {
    if (isa<FunctionTemplateDecl>(D) &&
        isNamedBy(D, Name.take_front(ArgsStart)))
      Templates.insert(sourceNameOf(D).Qualified);
  });
  for (const std::string &Template : Templates)
    Found.append(specialize(P, Template + Name.substr(ArgsStart).str()));
  return Found;
}

void Introspector::resolveRequests(Parser &P, ArrayRef<std::string> Instances) {
  for (StringRef Query : Input.Wanted.Kernels)
    if (StringRef Params = SourceName::splitOverload(Query).second;
        !Params.empty())
      if (const Expr *Cast = parseQuery(P, "(void (*)" + Params.str() + ")0"))
        if (const auto *Type =
                Cast->getType()->getPointeeType()->getAs<FunctionProtoType>())
          ParamSpellings.emplace_back(
              Params, resolvedParams(Ctx, Type->getParamTypes()));

  auto Instantiate = [&](StringRef Query, bool IsRequest) {
    auto [Name, Params] = SourceName::splitOverload(Query);
    for (FunctionDecl *Function : findOrSpecialize(P, Name)) {
      SourceName Spelled = nameOf(*Function);
      Spelled.Aliases = {Name.str()};
      if (!isCallable(*Function) || !Spelled.rank(Query))
        continue;
      markUsed(*Function);
      if (IsRequest)
        Requested[Function->getCanonicalDecl()].push_back(Name.str());
    }
  };
  for (StringRef Query : Instances)
    Instantiate(Query, /*IsRequest=*/false);
  for (StringRef Query : Input.Wanted.Kernels)
    Instantiate(Query, /*IsRequest=*/true);

  if (!Input.Wanted.Kernels.empty() || !Input.Wanted.Globals.empty())
    forEachDeclaration(*Ctx.getTranslationUnitDecl(), [&](NamedDecl &D) {
      if (isa<VarDecl>(D) ? isNamedBy(D, Input.Wanted.Globals)
                          : isNamedBy(D, Input.Wanted.Kernels))
        if (const auto *F = dyn_cast<FunctionDecl>(&D);
            !F || !F->isTemplateInstantiation()) {
          D.setReferenced();
          D.setIsUsed();
        }
    });

  for (StringRef Name : Input.Wanted.Constants)
    if (Expr *Value = parseQuery(P, Name))
      addConstant(Name, *Value);

  Pragmas.finish(P);
  for (const GivenContract &Given : Input.Wanted.Contracts)
    GivenContracts.push_back(SourceContract::read(P, Given.Text));
}

void Introspector::describe() {
  llvm::SmallSetVector<VarDecl *, 8> Variables;
  forEachDeclaration(*Ctx.getTranslationUnitDecl(), [&](NamedDecl &D) {
    if (auto *Var = dyn_cast<VarDecl>(&D)) {
      VarDecl *Definition = Var->getDefinition();
      if (!Definition)
        Definition = Var->getActingDefinition();
      if (Definition)
        Variables.insert(Definition);
      return;
    }
    FunctionDecl &Function = *D.getAsFunction();
    if (!Function.isThisDeclarationADefinition() || !isCallable(Function))
      return;
    bool IsTemplate = isa<FunctionTemplateDecl>(D);
    if (!IsTemplate && (Input.Wanted.Kernels.empty()
                            ? isKernelByDefault(Function)
                            : isNamedBy(Function, Input.Wanted.Kernels)))
      Kernels.insert(&Function);
    else if (isInUserCode(D) && !Function.isTemplateInstantiation())
      Out.OtherFunctions.push_back(sourceNameOf(D));
  });
  for (FunctionDecl *Function : Requested.keys())
    if (FunctionDecl *Definition = Function->getDefinition())
      Kernels.insert(Definition);

  for (FunctionDecl *Function : Kernels)
    addKernel(*Function);
  checkOtherPragmas();
  for (VarDecl *Var : Variables)
    addVariable(*Var);
  for (FunctionDecl *Function : FunctionConstants.values())
    ConstantValues.emplace_back(emit(Function));
}

//===----------------------------------------------------------------------===//
// Describing
//===----------------------------------------------------------------------===//

/// A typedef's alignment holds for a pointee, but not for a copy in a call.
static const kjit::Type &mapPassed(TypeMapper &Types, QualType T) {
  return Types.map(T->getPointeeType().isNull() ? T.getCanonicalType() : T);
}

static void describeParams(const FunctionDecl &Function, TypeMapper &Types,
                           Signature &Sig) {
  for (const ParmVarDecl *Decl : Function.parameters())
    Sig.Params.push_back(
        {Decl->getNameAsString(), &mapPassed(Types, Decl->getType()), {}, {}});
  readDeclarators(Function, Sig);
}

/// A mistake does not wait for the compile that picks its function.
void Introspector::checkOtherPragmas() {
  TypeTable Scratch;
  TypeMapper ScratchTypes(Ctx, Scratch);
  for (const FunctionDecl *Function : Pragmas.unchecked()) {
    Signature Sig;
    Sig.Name = sourceNameOf(*Function);
    if (!Function->isTemplated())
      describeParams(*Function, ScratchTypes, Sig);
    Pragmas.apply(*Function, Sig);
  }
}

std::vector<BoundContract> Introspector::bindGivenContracts() const {
  std::vector<BoundContract> Bound;
  for (auto [Index, Given, Text] :
       llvm::enumerate(Input.Wanted.Contracts, GivenContracts))
    for (auto [Function, Sig] : llvm::zip_equal(Kernels, Out.Kernels))
      if (Given.Kernel.empty() || Sig.Name.rank(Given.Kernel))
        Bound.push_back({Index, Sig.Symbol,
                         Text ? Text->bind(ContractScope(*Function, Sig))
                              : ContractTokens()});
  return Bound;
}

void Introspector::addKernel(FunctionDecl &Function) {
  Signature &Sig = Out.Kernels.emplace_back();
  Sig.Name = nameOf(Function);
  Sig.Name.Aliases = Requested.lookup(Function.getCanonicalDecl());
  llvm::erase_if(Sig.Name.Aliases, [&](StringRef Alias) {
    return SourceName{Sig.Name.Qualified, {}, {}}.rank(Alias);
  });
  Sig.Text = declarationText(Function);
  Sig.Position = positionOf(Ctx.getSourceManager(), Function.getLocation());
  Sig.Result = &mapPassed(Types, Function.getReturnType());
  Sig.IsVariadic = Function.isVariadic();
  describeParams(Function, Types, Sig);
  Pragmas.apply(Function, Sig);
  bool IsPlain = Sig.Result->Kind != KJIT_TYPE_OPAQUE;
  bool HasHiddenParams = false;
  for (auto [Decl, Param] :
       llvm::zip_equal(Function.parameters(), Sig.Params)) {
    IsPlain &= Param.Ty->Kind != KJIT_TYPE_OPAQUE;
    HasHiddenParams |= Decl->hasAttr<PassObjectSizeAttr>();
  }
  Sig.HasDefaultConvention =
      !HasHiddenParams &&
      llvm::none_of(Function.parameters(),
                    std::mem_fn(&ParmVarDecl::isKNRPromoted)) &&
      llvm::is_contained(
          {CC_C, CC_X86_64SysV},
          Function.getType()->castAs<FunctionType>()->getCallConv());

  KernelValues.emplace_back(emit(&Function));
  mapArguments(CodeGen, Function, *KernelValues.back());
  if (isForDevice() || !IsPlain || HasHiddenParams)
    return;
  auto [Thunk, IsNew] = Thunks.thunkFor(Function);
  if (IsNew)
    CodeGen.HandleTopLevelDecl(DeclGroupRef(Thunk));
  Sig.ThunkSymbol = CodeGen.GetMangledName(Thunk);
}

void Introspector::addVariable(VarDecl &Var) {
  // OpenCL gives the host no way to a variable.
  if (Ctx.getLangOpts().OpenCL)
    return;
  kjit_address_space Space = KJIT_SPACE_GENERIC;
  if (Ctx.getLangOpts().CUDA) {
    const auto *Constant = Var.getAttr<CUDAConstantAttr>();
    if (Constant && !Constant->isImplicit())
      Space = KJIT_SPACE_CONSTANT;
    else if (Var.hasAttr<CUDADeviceAttr>() && !Var.hasAttr<CUDASharedAttr>())
      Space = KJIT_SPACE_GLOBAL;
    else
      return;
  }
  // Exporting a static variable hinders the optimiser, so only on request.
  bool IsExported = Ctx.GetGVALinkageForVariable(&Var) == GVA_StrongExternal &&
                    !Ctx.getSourceManager().isInSystemHeader(Var.getLocation());
  if (Var.getType()->isReferenceType() ||
      Var.getStorageClass() == SC_Register || !Var.getIdentifier() ||
      !(IsExported || isNamedBy(Var, Input.Wanted.Globals)))
    return;

  Out.Variables.push_back(
      {sourceNameOf(Var), &Types.map(Var.getType(), Space), ""});
  VariableValues.emplace_back(Var.getTLSKind() ? nullptr : emit(&Var));
}

void Introspector::addConstant(StringRef Name, Expr &Value) {
  if (auto *Ref = dyn_cast<DeclRefExpr>(&Value))
    if (auto *Function = dyn_cast<FunctionDecl>(Ref->getDecl())) {
      if (isForDevice() || !isCallable(*Function))
        return;
      markUsed(*Function);
      FunctionConstants[Out.Constants.size()] = Function;
      Out.Constants.push_back(
          {Name.str(), &Types.map(Function->getType()), {}, ""});
      return;
    }

  Expr::EvalResult Result;
  if (Value.hasPlaceholderType() || !Value.EvaluateAsRValue(Result, Ctx) ||
      Result.HasSideEffects)
    return;
  SmallVector<llvm::APInt, 2> Parts;
  if (Result.Val.isInt())
    Parts = {Result.Val.getInt().extOrTrunc(Ctx.getTypeSize(Value.getType()))};
  else if (Result.Val.isFloat())
    Parts = {Result.Val.getFloat().bitcastToAPInt()};
  else if (Result.Val.isComplexFloat())
    Parts = {Result.Val.getComplexFloatReal().bitcastToAPInt(),
             Result.Val.getComplexFloatImag().bitcastToAPInt()};
  else
    return;

  const kjit::Type &T = Types.map(Value.getType());
  std::vector<char> Bytes(T.Size);
  for (auto [I, Part] : llvm::enumerate(Parts))
    llvm::StoreIntToMemory(
        Part, reinterpret_cast<uint8_t *>(&Bytes[I * T.Size / Parts.size()]),
        Part.getBitWidth() / 8);
  Out.Constants.push_back({Name.str(), &T, std::move(Bytes), ""});
}

//===----------------------------------------------------------------------===//
// Exporting
//===----------------------------------------------------------------------===//

/// Has Clang generate \p D even if nothing uses it.
llvm::Constant *Introspector::emit(GlobalDecl D) {
  // C99's plain `inline` promises a definition elsewhere, and gives none.
  if (const auto *Function = dyn_cast<FunctionDecl>(D.getDecl());
      Function && !Ctx.getLangOpts().CPlusPlus && isInUserCode(*Function))
    for (FunctionDecl *Redeclaration : Function->redecls())
      Redeclaration->setInlineSpecified(false);
  return CodeGen.GetAddrOfGlobal(D, /*isForDefinition=*/false);
}

std::string Introspector::exportSymbol(llvm::Value *V) const {
  if (!V)
    return "";
  auto &Global = *cast<llvm::GlobalValue>(V->stripPointerCasts());
  if (Global.hasLocalLinkage() || Global.hasAvailableExternallyLinkage()) {
    // Under its own name it could clash with another source's, or be taken for
    // the C library's function of that name.
    std::string Name =
        llvm::GlobalValue::dropLLVMManglingEscape(Global.getName()).str();
    Global.setName(Name + "$" + std::to_string(Input.Index));
    Global.setLinkage(llvm::GlobalValue::ExternalLinkage);
  } else if (Global.hasLinkOnceLinkage()) {
    Global.setLinkage(llvm::GlobalValue::WeakODRLinkage);
  }
  return llvm::GlobalValue::dropLLVMManglingEscape(Global.getName()).str();
}

void Introspector::exportSymbols(llvm::Module &M) {
  for (auto [Sig, Value] : llvm::zip_equal(Out.Kernels, KernelValues))
    Sig.Symbol = exportSymbol(Value);
  for (auto [Var, Value] : llvm::zip_equal(Out.Variables, VariableValues))
    Var.Symbol = exportSymbol(Value);

  for (auto [Index, Value] :
       llvm::zip_equal(FunctionConstants.keys(), ConstantValues)) {
    auto &Function = *cast<llvm::GlobalValue>(Value);
    // A name that was only asked about must not fail the link.
    if (Function.isDeclaration() && Function.use_empty())
      Function.setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
    std::string &Symbol = Out.Constants[Index].PointerSymbol;
    Symbol = llvm::formatv("__kjit_pointer_{0}_{1}", Input.Index, Index);
    new llvm::GlobalVariable(M, Function.getType(), /*isConstant=*/true,
                             llvm::GlobalValue::ExternalLinkage, &Function,
                             Symbol);
  }
}
