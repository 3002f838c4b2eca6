//===- Thunk.cpp - Calls that Clang lowers for kjit -----------------------===//

#include "Frontend/Thunk.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Expr.h"

using namespace clang;
using kjit::ThunkBuilder;

/// All pointers and references are passed alike. Making them `void *` also
/// drops array extents that name the kernel's own parameters.
static QualType erasePointer(const ASTContext &Ctx, QualType T) {
  if (T->isPointerType() || T->isReferenceType())
    return Ctx.VoidPtrTy;
  return T.getCanonicalType().getUnqualifiedType();
}

/// The kernel's type, with its parameters as they are declared, or with
/// \p AsPassed as an old-style definition has them promoted.
static QualType erasedType(const ASTContext &Ctx, const FunctionDecl &Kernel,
                           bool AsPassed) {
  const auto *Prototype = Kernel.getType()->getAs<FunctionProtoType>();
  SmallVector<QualType> Params;
  for (const ParmVarDecl *Param : Kernel.parameters())
    Params.push_back(
        erasePointer(Ctx, AsPassed && Param->isKNRPromoted()
                              ? Prototype->getParamType(Params.size())
                              : Param->getType()));
  FunctionProtoType::ExtProtoInfo Info(
      Kernel.getType()->castAs<FunctionType>()->getCallConv());
  Info.Variadic = Kernel.isVariadic();
  return Ctx.getFunctionType(erasePointer(Ctx, Kernel.getReturnType()), Params,
                             Info);
}

std::pair<FunctionDecl *, bool>
ThunkBuilder::thunkFor(const FunctionDecl &Kernel) {
  // The instruction set decides which registers take a vector.
  const auto *Target = Kernel.getAttr<TargetAttr>();
  if (Kernel.isMultiVersion())
    Target = nullptr;
  QualType Declared = erasedType(Ctx, Kernel, /*AsPassed=*/false);
  QualType Callee = erasedType(Ctx, Kernel, /*AsPassed=*/true);
  auto [It, IsNew] = Built.try_emplace(
      {Declared, Callee, Target ? Target->getFeaturesStr() : ""});
  if (IsNew) {
    It->second = build(Declared, Callee, Kernel.getLocation());
    if (Target)
      It->second->addAttr(Target->clone(Ctx));
  }
  return {It->second, IsNew};
}

// The nodes are made without Sema, which would refuse to assign a struct with
// a const member, and would call a class's own assignment operator.
FunctionDecl *ThunkBuilder::build(QualType Declared, QualType Callee,
                                  SourceLocation Loc) {
  const FPOptionsOverride NoOverride;
  auto Cast = [&](CastKind Kind, Expr *E, QualType T) {
    return ImplicitCastExpr::Create(Ctx, T, Kind, E, /*BasePath=*/nullptr,
                                    VK_PRValue, NoOverride);
  };
  auto Load = [&](Expr *E) { return Cast(CK_LValueToRValue, E, E->getType()); };
  auto ObjectAt = [&](Expr *Address, QualType T) {
    return UnaryOperator::Create(
        Ctx, Cast(CK_BitCast, Address, Ctx.getPointerType(T)), UO_Deref, T,
        VK_LValue, OK_Ordinary, Loc, /*CanOverflow=*/false, NoOverride);
  };

  const QualType ParamTypes[] = {
      Ctx.VoidPtrTy, Ctx.getPointerType(Ctx.VoidPtrTy), Ctx.VoidPtrTy};
  FunctionDecl *Thunk = FunctionDecl::Create(
      Ctx, Ctx.getTranslationUnitDecl(), Loc, Loc,
      &Ctx.Idents.get(Prefix + std::to_string(Built.size())),
      Ctx.getFunctionType(Ctx.VoidTy, ParamTypes, {}), /*TInfo=*/nullptr,
      SC_None);
  SmallVector<ParmVarDecl *, 3> Params;
  for (QualType T : ParamTypes)
    Params.push_back(ParmVarDecl::Create(Ctx, Thunk, Loc, Loc, /*Id=*/nullptr,
                                         T,
                                         /*TInfo=*/nullptr, SC_None,
                                         /*DefArg=*/nullptr));
  Thunk->setParams(Params);
  auto Param = [&](unsigned I) {
    Params[I]->setIsUsed();
    return Load(new (Ctx) DeclRefExpr(
        Ctx, Params[I], /*RefersToEnclosingVariableOrCapture=*/false,
        ParamTypes[I], VK_LValue, Loc));
  };

  const auto *Prototype = Callee->castAs<FunctionProtoType>();
  SmallVector<Expr *> Args;
  for (QualType T : Declared->castAs<FunctionProtoType>()->param_types()) {
    Expr *Index = IntegerLiteral::Create(
        Ctx, Ctx.MakeIntValue(Args.size(), Ctx.IntTy), Ctx.IntTy, Loc);
    Expr *Slot = new (Ctx) ArraySubscriptExpr(Param(1), Index, Ctx.VoidPtrTy,
                                              VK_LValue, OK_Ordinary, Loc);
    Expr *Arg = Load(ObjectAt(Load(Slot), T));
    if (QualType Passed = Prototype->getParamType(Args.size()); Passed != T)
      Arg = Cast(T->isIntegerType() ? CK_IntegralCast : CK_FloatingCast, Arg,
                 Passed);
    Args.push_back(Arg);
  }
  QualType Result = Prototype->getReturnType();
  Expr *Body = CallExpr::Create(
      Ctx, Cast(CK_BitCast, Param(0), Ctx.getPointerType(Callee)), Args, Result,
      VK_PRValue, Loc, NoOverride);
  if (!Result->isVoidType())
    Body = BinaryOperator::Create(Ctx, ObjectAt(Param(2), Result), Body,
                                  BO_Assign, Result, VK_PRValue, OK_Ordinary,
                                  Loc, NoOverride);
  Thunk->setBody(CompoundStmt::Create(Ctx, {Body}, NoOverride, Loc, Loc));
  Thunk->addAttr(NoDebugAttr::CreateImplicit(Ctx));
  Thunk->addAttr(NoInstrumentFunctionAttr::CreateImplicit(Ctx));
  return Thunk;
}
