//===- Declarators.cpp - The shapes that array parameters state -----------===//

#include "Frontend/Declarators.h"
#include "Signature/ContractNames.h"
#include "Signature/Interface.h"
#include "kjit/c/argument.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace kjit;
using Op = Formula::Op;

static Formula constant(int64_t Value) { return {Op::Constant, Value, {}, {}}; }

/// `_` spreads to the whole.
static Formula combine(Op Kind, Formula L, Formula R) {
  bool IsDivision = Kind == Op::Div || Kind == Op::Rem;
  if (L.Kind == Op::Any || R.Kind == Op::Any ||
      (IsDivision && R.Kind == Op::Constant && R.Value == 0))
    return {};
  Formula F{Kind, 0, {}, {}};
  F.Operands.push_back(std::move(L));
  F.Operands.push_back(std::move(R));
  return F;
}

/// Whether an extent has an effect, as in `a[n++]`, after which a parameter is
/// no longer what the caller passed.
static bool hasExtentWithEffect(const FunctionDecl &Function) {
  const ASTContext &Ctx = Function.getASTContext();
  for (const ParmVarDecl *Param : Function.parameters()) {
    QualType T = Param->getOriginalType();
    while (!T.isNull() && T->isVariablyModifiedType()) {
      const ArrayType *Array = Ctx.getAsArrayType(T);
      if (const auto *Variable = dyn_cast_if_present<VariableArrayType>(Array);
          Variable && Variable->getSizeExpr() &&
          Variable->getSizeExpr()->HasSideEffects(
              Ctx, /*IncludePossibleEffects=*/false))
        return true;
      T = Array ? Array->getElementType() : T->getPointeeType();
    }
  }
  return false;
}

namespace {

/// Translates the extents of one declaration. What a Formula cannot say is `_`.
class ExtentReader {
public:
  ExtentReader(const FunctionDecl &Function, const Signature &Sig)
      : Ctx(Function.getASTContext()), Function(Function), Sig(Sig),
        TrustsParams(!hasExtentWithEffect(Function)) {}

  std::optional<ArrayClauses> readParam(size_t Index);

private:
  Formula translate(const Expr &E);
  Formula translateBinary(const BinaryOperator &E);
  Formula translateChoice(const ConditionalOperator &E);
  Formula translateOperand(const Expr &E) const;
  std::optional<int64_t> evaluate(const Expr &E) const;
  bool keepsValue(const CastExpr &Cast) const;
  std::string pathOf(const Expr &E, unsigned Steps = 0) const;

  const ASTContext &Ctx;
  const FunctionDecl &Function;
  const Signature &Sig;
  bool TrustsParams;
  unsigned Depth = 0;
};

} // namespace

std::optional<int64_t> ExtentReader::evaluate(const Expr &E) const {
  Expr::EvalResult Result;
  if (!E.EvaluateAsInt(Result, Ctx))
    return std::nullopt;
  // To add ~0u is to subtract 1, by a wrap that a Formula does not have.
  const llvm::APSInt &Value = Result.Val.getInt();
  if (Value.isUnsigned() && Value.getBitWidth() >= 32 && Value.isSignBitSet())
    return std::nullopt;
  return Value.tryExtValue();
}

/// That of `(size_t)n * m` counts: no extent is made from a negative n that
/// way.
bool ExtentReader::keepsValue(const CastExpr &Cast) const {
  QualType From = Cast.getSubExpr()->getType(), To = Cast.getType();
  if (Cast.getCastKind() == CK_LValueToRValue || Cast.getCastKind() == CK_NoOp)
    return true;
  if (Cast.getCastKind() != CK_IntegralCast)
    return false;
  bool GainsSign = From->isUnsignedIntegerOrEnumerationType() &&
                   To->isSignedIntegerOrEnumerationType();
  return Ctx.getIntWidth(To) >= Ctx.getIntWidth(From) + GainsSign;
}

/// Empty unless \p E is a parameter or a fixed part of one.
std::string ExtentReader::pathOf(const Expr &E, unsigned Steps) const {
  if (Steps > Formula::MaxDepth)
    return "";
  auto Extend = [&](const Expr *Base, const Twine &Step) {
    std::string Path = pathOf(*Base, Steps + 1);
    return Path.empty() ? "" : (Path + Step).str();
  };
  const Expr *Bare = E.IgnoreParenImpCasts();
  if (const auto *Ref = dyn_cast<DeclRefExpr>(Bare)) {
    size_t Index = llvm::find(Function.parameters(), Ref->getDecl()) -
                   Function.param_begin();
    if (Index == Function.param_size() ||
        Sig.findParam(Sig.paramName(Index)) != Index)
      return "";
    return Sig.paramName(Index);
  }
  if (const auto *Member = dyn_cast<MemberExpr>(Bare)) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    // `m.Base::n` may be hidden by another `n`.
    if (!Field || Member->hasQualifier())
      return "";
    const Expr *Base = Member->getBase()->IgnoreParens();
    if (const auto *Star = dyn_cast<UnaryOperator>(Base);
        Star && Star->getOpcode() == UO_Deref && !Member->isArrow())
      Base = Star->getSubExpr();
    return Field->isAnonymousStructOrUnion()
               ? Extend(Base, "")
               : Extend(Base, "." + Field->getName());
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Bare))
    if (std::optional<int64_t> Index = evaluate(*Element->getIdx()))
      return Extend(Element->getBase(), "[" + Twine(*Index) + "]");
  if (const auto *Star = dyn_cast<UnaryOperator>(Bare);
      Star && Star->getOpcode() == UO_Deref)
    return Extend(Star->getSubExpr(), "[0]");
  return "";
}

Formula ExtentReader::translateOperand(const Expr &E) const {
  std::optional<Path> P = expectedToOptional(Path::resolve(Sig, pathOf(E)));
  if (P && P->Ty->isReference())
    P = expectedToOptional(Path::resolve(Sig, P->Name + "[0]"));
  if (!P || !isFormulaOperand(*P->Ty) || !TrustsParams)
    return {};
  return {Op::Name, 0, P->Name, {}};
}

Formula ExtentReader::translateBinary(const BinaryOperator &E) {
  auto With = [&](Op Kind) {
    return combine(Kind, translate(*E.getLHS()), translate(*E.getRHS()));
  };
  auto WithPowerOfTwo = [&](Op Kind) {
    int64_t Bits = evaluate(*E.getRHS()).value_or(-1);
    if (Bits < 0 || Bits > 62)
      return Formula();
    return combine(Kind, translate(*E.getLHS()), constant(int64_t(1) << Bits));
  };
  switch (E.getOpcode()) {
  case BO_Add:
    return With(Op::Add);
  case BO_Sub:
    return With(Op::Sub);
  case BO_Mul:
    return With(Op::Mul);
  case BO_Div:
    return With(Op::Div);
  case BO_Rem:
    return With(Op::Rem);
  case BO_Shl:
    return WithPowerOfTwo(Op::Mul);
  case BO_Shr:
    // It rounds a negative number otherwise than `/`; a whole extent is none.
    if (Depth == 1 || E.getType()->isUnsignedIntegerType())
      return WithPowerOfTwo(Op::Div);
    return {};
  default:
    return {};
  }
}

/// `n < m ? n : m` and its kin, as the usual MIN and MAX macros give.
Formula ExtentReader::translateChoice(const ConditionalOperator &E) {
  const auto *Test =
      dyn_cast<BinaryOperator>(E.getCond()->IgnoreParenImpCasts());
  if (!Test || !Test->isRelationalOp())
    return {};
  Formula Less = translate(*Test->getLHS()), More = translate(*Test->getRHS());
  if (Test->getOpcode() == BO_GT || Test->getOpcode() == BO_GE)
    std::swap(Less, More);
  std::pair Results(translate(*E.getTrueExpr()).str(),
                    translate(*E.getFalseExpr()).str());
  if (Results == std::pair(Less.str(), More.str()))
    return combine(Op::Min, Less, More);
  if (Results == std::pair(More.str(), Less.str()))
    return combine(Op::Max, More, Less);
  return {};
}

Formula ExtentReader::translate(const Expr &E) {
  const Expr *Bare = E.IgnoreParens();
  if (Depth == Formula::MaxDepth ||
      !Bare->getType()->isIntegralOrEnumerationType())
    return {};
  if (std::optional<int64_t> Value = evaluate(*Bare))
    return constant(*Value);
  if (const auto *Cast = dyn_cast<CastExpr>(Bare))
    return keepsValue(*Cast) ? translate(*Cast->getSubExpr()) : Formula();

  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Bare))
    return translateBinary(*Binary);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Bare))
    return translateChoice(*Choice);
  if (const auto *Unary = dyn_cast<UnaryOperator>(Bare)) {
    if (Unary->getOpcode() == UO_Plus)
      return translate(*Unary->getSubExpr());
    if (Unary->getOpcode() == UO_Minus && E.getType()->isSignedIntegerType())
      return combine(Op::Sub, constant(0), translate(*Unary->getSubExpr()));
  }
  return translateOperand(*Bare);
}

std::optional<ArrayClauses> ExtentReader::readParam(size_t Index) {
  QualType T = Function.getParamDecl(Index)->getOriginalType();
  if (const auto *Decayed = T->getAs<DecayedType>())
    T = Decayed->getOriginalType();
  const ArrayType *Outer = Ctx.getAsArrayType(T);
  FormulaList Shape;
  if (T->isPointerType())
    Shape.emplace_back();
  if (T->isPointerType() || T->isReferenceType())
    T = T->getPointeeType();

  bool SaysAnything = false;
  for (const ArrayType *Array = Ctx.getAsArrayType(T); Array;
       Array = Ctx.getAsArrayType(Array->getElementType())) {
    SaysAnything = !Shape.empty() || !isa<IncompleteArrayType>(Array);
    Formula &Extent = Shape.emplace_back();
    if (const auto *Fixed = dyn_cast<ConstantArrayType>(Array))
      Extent = constant(Fixed->getSExtSize());
    else if (const auto *Variable = dyn_cast<VariableArrayType>(Array);
             Variable && Variable->getSizeExpr())
      Extent = translate(*Variable->getSizeExpr());
    if (Extent.Kind == Op::Constant && Extent.Value < 0)
      Extent = {};
  }
  if (!SaysAnything || Shape.size() > KJIT_MAX_RANK)
    return std::nullopt;

  ArrayClauses Clauses;
  Clauses.Path = Sig.paramName(Index);
  Clauses.Shape = std::move(Shape);
  Clauses.IsDeclared = true;
  Clauses.IsMinimum =
      Outer && Outer->getSizeModifier() == ArraySizeModifier::Static;
  return Clauses;
}

void kjit::readDeclarators(const FunctionDecl &Function, Signature &Sig) {
  SmallVector<ExtentReader, 2> Readers;
  // This starts with Function itself.
  for (const FunctionDecl *Declaration : Function.redecls())
    if (Declaration->param_size() == Sig.Params.size())
      Readers.emplace_back(*Declaration, Sig);

  for (size_t I = 0; I != Sig.Params.size(); ++I) {
    if (!Sig.Params[I].Ty->isDataPointer())
      continue;
    for (ExtentReader &Reader : Readers)
      if (std::optional<ArrayClauses> Clauses = Reader.readParam(I)) {
        // The parameters of a pack share a name, which finds only the first.
        if (Sig.findParam(Clauses->Path) == I)
          Sig.Terms.Arrays.push_back(std::move(*Clauses));
        break;
      }
  }
}
