//===- Operand.cpp - What a call can name, with its rules -----------------===//

#include "Invoke/Operand.h"
#include "llvm/ADT/STLExtras.h"

#include <deque>

using namespace kjit;
using namespace llvm;

Usage Usage::of(const Type &Element, Access Found) {
  if (Element.stripArrays().isConst())
    return {KJIT_DIRECTION_IN, /*IsStated=*/true};
  if (!Found.MayRead)
    return {KJIT_DIRECTION_OUT};
  return {Found.MayWrite ? KJIT_DIRECTION_INOUT : KJIT_DIRECTION_IN};
}

unsigned kjit::rowDepth(const Type &Pointer) {
  return Pointer.Element->isDataPointer() ? 1 + rowDepth(*Pointer.Element) : 0;
}

const Type &kjit::lastPointer(const Type &Pointer) {
  const Type *Last = &Pointer;
  while (Last->Element->isDataPointer())
    Last = Last->Element;
  return *Last;
}

std::optional<size_t> Operand::assembledCount() const {
  if (!Ty->isDataPointer() || IsFilled || rowDepth(*Ty))
    return std::nullopt;
  if (HasShape && Counts.front().names().empty())
    if (Evaluation Count = Counts.front().evaluate({}); Count.isKnown())
      return Count.Value;
  if (Ty->isReference() || Ty->Element->Kind == KJIT_TYPE_STRUCT ||
      Ty->Element->Kind == KJIT_TYPE_UNION)
    return 1;
  return std::nullopt;
}

bool Operand::canBeMade() const {
  if (!(HasShape || (Ty && Ty->isReference())) ||
      any_of(Extents, std::mem_fn(&Term::isAny)))
    return false;
  const Type &Element = innermost(*Ty);
  unsigned Depth = rowDepth(*Ty);
  return Element.DType.size && Element.Kind != KJIT_TYPE_OPAQUE &&
         (!Depth || Extents.size() > Depth);
}

std::optional<unsigned> Rules::find(StringRef Name) const {
  auto Found = Numbers.find(Path::keyOf(Name));
  return Found == Numbers.end() ? std::nullopt : std::optional(Found->second);
}

static Formula product(ArrayRef<Formula> Factors) {
  if (any_of(Factors,
             [](const Formula &F) { return F.Kind == Formula::Op::Any; }))
    return {};
  if (Factors.empty())
    return {Formula::Op::Constant, 1, "", {}};
  if (Factors.size() == 1)
    return Factors.front();
  return {
      Formula::Op::Mul, 0, "", {product(Factors.drop_back()), Factors.back()}};
}

namespace {

class RulesBuilder {
public:
  RulesBuilder(const Signature &Sig, StringMap<unsigned> &Numbers)
      : Sig(Sig), Numbers(Numbers) {
    for (auto [I, P] : enumerate(Sig.Params))
      add(Sig.paramName(I), P.Ty, P, /*IsPart=*/false).IsUnnamed =
          P.Name.empty();
  }

  void apply(const ArrayClauses &Clauses);

  Term bind(const Formula &F, bool IsEquation) {
    return Term(F, [&](const std::string &Name) {
      unsigned Index = number(Name);
      Operands[Index].IsVariable = true;
      Operands[Index].IsSolvable |= IsEquation;
      return Index;
    });
  }

  std::vector<Term> bindAll(ArrayRef<Formula> List, bool IsEquation) {
    std::vector<Term> Terms;
    for (const Formula &F : List)
      Terms.push_back(bind(F, IsEquation));
    return Terms;
  }

  /// It grows while references into it are held.
  std::deque<Operand> Operands;

private:
  Operand &add(const std::string &Name, const Type *Ty, const Param &Of,
               bool IsPart);
  unsigned number(const std::string &Name);
  void setShape(Operand &O, ArrayRef<Formula> Extents);

  const Signature &Sig;
  StringMap<unsigned> &Numbers;
};

} // namespace

Operand &RulesBuilder::add(const std::string &Name, const Type *Ty,
                           const Param &Of, bool IsPart) {
  Numbers.try_emplace(Path::keyOf(Name), Operands.size());
  Operand &O = Operands.emplace_back();
  O.Name = Name;
  O.Ty = Ty;
  O.IsFixed = !IsPart && !Of.Fixed.empty();
  O.IsLocal = Ty && !IsPart && Ty->isLocalPointer();
  if (Ty && Ty->isDataPointer() && !O.IsLocal)
    O.Use = Usage::of(innermost(*Ty),
                      IsPart || rowDepth(*Ty) ? Of.Inner : Of.Direct);
  return O;
}

unsigned RulesBuilder::number(const std::string &Name) {
  if (auto Known = Numbers.find(Path::keyOf(Name)); Known != Numbers.end())
    return Known->second;
  if (std::optional<Path> P = expectedToOptional(Path::resolve(Sig, Name)))
    add(Name, P->Ty, Sig.Params[P->Param], /*IsPart=*/true).Where = P;
  else
    add(Name, nullptr, {}, /*IsPart=*/false);
  return Operands.size() - 1;
}

void RulesBuilder::setShape(Operand &O, ArrayRef<Formula> Extents) {
  O.HasShape = true;
  O.Extents = bindAll(Extents, /*IsEquation=*/true);
  for (size_t Axis = 0;
       Axis <= std::min<size_t>(rowDepth(*O.Ty), Extents.size()); ++Axis)
    O.Counts.push_back(bind(product(Extents.drop_front(Axis)), true));
}

void RulesBuilder::apply(const ArrayClauses &Clauses) {
  Operand &O = Operands[number(Clauses.Path)];
  if (O.IsLocal) {
    // The other extents of a declarator are those of the pointee.
    Formula Count = Clauses.Local   ? *Clauses.Local
                    : Clauses.Shape ? Clauses.Shape->front()
                                    : Formula();
    if (Count.Kind != Formula::Op::Any)
      O.LocalCount = bind(Count, /*IsEquation=*/false);
    return;
  }
  if (Clauses.Direction != KJIT_DIRECTION_NONE)
    O.Use = {Clauses.Direction, /*IsStated=*/true};
  else if (Clauses.Alloc && !O.Use.isWritten())
    O.Use.Direction = KJIT_DIRECTION_INOUT;
  O.IsScratch = Clauses.Alloc;
  O.IsOptional = Clauses.Optional;
  if (Clauses.Shape) {
    setShape(O, *Clauses.Shape);
    O.IsMinimum = Clauses.IsMinimum;
  }
  if (Clauses.Strides)
    O.Strides = bindAll(*Clauses.Strides, /*IsEquation=*/true);
  if (Clauses.Offset)
    O.Offset = bind(*Clauses.Offset, /*IsEquation=*/true);
  for (auto [Target, Name] : {std::tie(O.ShapeOf, Clauses.ShapeOf),
                              std::tie(O.StridesOf, Clauses.StridesOf)})
    if (!Name.empty()) {
      Target = number(Name);
      Operands[*Target].IsFilled = true;
    }
}

Rules::Rules(const Signature &Sig) {
  RulesBuilder Builder(Sig, Numbers);
  const Contract &C = Sig.Terms;
  for (const ArrayClauses &Clauses : C.Arrays)
    Builder.apply(Clauses);
  Size = Builder.bindAll(C.Size, /*IsEquation=*/false);
  Grid = Builder.bindAll(C.Grid, /*IsEquation=*/false);
  Block = Builder.bindAll(C.Block, /*IsEquation=*/false);
  if (C.Shared)
    Shared = Builder.bind(*C.Shared, /*IsEquation=*/false);
  for (const Operand &O : Builder.Operands)
    for (auto [Terms, Mark] : {std::pair(&O.Extents, &Operand::IsInShape),
                               std::pair(&O.Strides, &Operand::IsInStride)})
      for (const Term &T : *Terms)
        for (unsigned Name : T.names())
          Builder.Operands[Name].*Mark = true;
  Operands.reserve(Builder.Operands.size());
  for (Operand &O : Builder.Operands) {
    O.IsAllocatable = O.canBeMade() && !O.IsFilled &&
                      (O.IsScratch || (!O.Use.isRead() && !O.IsOptional));
    Operands.push_back(std::move(O));
  }
}
