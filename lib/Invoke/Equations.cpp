//===- Equations.cpp - The integers of one call ---------------------------===//

#include "Invoke/Equations.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace llvm;

std::string Fact::str() const {
  auto Counted = [&](const char *Noun) -> std::string {
    return formatv("'{0}' has {1} {2}{3}", Array, Value, Noun,
                   Value == 1 ? "" : "s");
  };
  std::string InAxis = Rank > 1 ? " in axis " + utostr(Axis) : "";
  switch (What) {
  case Given:
    return "it is given";
  case Bound:
    return "it is bound";
  case Fixed:
    return "it is fixed";
  case Count:
    return Counted("element");
  case Extent:
    if (Rank <= 2)
      return Counted(Rank == 1 ? "element" : Axis ? "column" : "row");
    return formatv("'{0}' has an extent of {1}{2}", Array, Value, InAxis);
  case Stride:
    return formatv("'{0}' has a stride of {1}{2}", Array, Value, InAxis);
  case ChosenStride:
    return formatv("'{0}' gets a stride of {1}{2}", Array, Value, InAxis);
  case Offset:
    return formatv("'{0}' has an offset of {1}", Array, Value);
  }
  llvm_unreachable("every kind has a case");
}

std::string Equations::explain(unsigned Name) const {
  const Fact &F = Origins[Name];
  std::string Value = formatv("{0} = {1}", Operands[Name].Name, *Values[Name]);
  if (F.What == Fact::Fixed)
    return Value + " is fixed";
  if (F.What == Fact::Given || F.What == Fact::Bound)
    return Value + (F.What == Fact::Given ? " is given" : " is bound");
  return F.str() + ", so " + Value;
}

std::string Equations::premises(const Term &T) const {
  SmallVector<std::string> Known;
  for (unsigned Name : T.names())
    if (Values[Name])
      Known.push_back(explain(Name));
  return Known.empty() ? "" : join(Known, ", and ") + ", but ";
}

Expected<std::optional<int64_t>> Equations::evaluate(const Term &T) const {
  Evaluation Result = T.evaluate(Values);
  if (Result.isKnown())
    return Result.Value;
  if (Result.State == Evaluation::Unknown)
    return std::nullopt;
  return fail(KJIT_ERROR_ARGUMENT, "{0}then {1} {2}", premises(T), T.str(),
              Result.State == Evaluation::Overflow ? "overflows 64 bits"
                                                   : "divides by zero");
}

Expected<bool> Equations::use(const Equation &E) {
  const Term &T = *E.Left;
  if (E.How == Relation::Suggests)
    return T.evaluate(Values).State != Evaluation::Unknown;
  Expected<std::optional<int64_t>> Value = evaluate(T);
  if (!Value)
    return Value.takeError();
  if (*Value) {
    bool IsMinimum = E.How == Relation::AtLeast;
    if (IsMinimum ? E.Right.Value >= **Value : E.Right.Value == **Value)
      return true;
    return fail(KJIT_ERROR_ARGUMENT, "{0}{1} instead of {2}{3}{4}", premises(T),
                E.Right.str(), IsMinimum ? "at least " : "",
                T.names().empty() || T.isName() ? "" : T.str() + " = ",
                **Value);
  }
  if (E.How == Relation::AtLeast)
    return false;

  Solution S = T.solve(Values, E.Right.Value);
  if (S.State == Solution::Never)
    return fail(KJIT_ERROR_ARGUMENT, "{0}{1}, which is not {2} for any {3}",
                premises(T), E.Right.str(), T.str(), Operands[S.Name].Name);
  if (S.State == Solution::Unique)
    set(S.Name, S.Value, E.Right);
  // One that always holds stays, since a value found later may overflow it.
  return S.State == Solution::Unique;
}

Error Equations::settlePending() {
  for (size_t Before = 0; Before != Pending.size();) {
    Before = Pending.size();
    size_t Kept = 0;
    for (const Equation &E : Pending) {
      Expected<bool> IsDone = use(E);
      if (!IsDone)
        return IsDone.takeError();
      if (!*IsDone)
        Pending[Kept++] = E;
    }
    Pending.truncate(Kept);
  }
  return Error::success();
}

bool Equations::assumeFromPending() {
  // Of several minima, only the least solution meets them all.
  const Equation *Best = nullptr;
  Solution Chosen{Solution::Open};
  for (const Equation &E : Pending) {
    if (E.How == Relation::Equal)
      continue;
    Solution S = E.Left->solve(Values, E.Right.Value);
    if (S.State == Solution::Never && E.How == Relation::Suggests)
      S = E.Left->solve(Values, 0);
    if (S.State != Solution::Unique)
      continue;
    if (!Best || E.How < Best->How ||
        (E.How == Relation::AtLeast && S.Name == Chosen.Name &&
         S.Value < Chosen.Value)) {
      Best = &E;
      Chosen = S;
    }
  }
  if (Best)
    set(Chosen.Name, Chosen.Value, Best->Right);
  return Best;
}

void Equations::findUnknown(const Term &T,
                            SmallVectorImpl<unsigned> &Names) const {
  for (unsigned Name : T.names())
    if (!Values[Name] && !is_contained(Names, Name))
      Names.push_back(Name);
}

void Equations::findUnknown(SmallVectorImpl<unsigned> &Names) const {
  for (const Equation &E : Pending)
    if (E.How != Relation::Suggests &&
        E.Left->solve(Values, E.Right.Value).State != Solution::Always)
      findUnknown(*E.Left, Names);
}

std::string Equations::explainUnsolved() const {
  std::string Notes;
  for (const Equation &E : Pending)
    if (E.How != Relation::Suggests)
      Notes += formatv("\nnote: {0}, but {1} = {2} does not have just one "
                       "solution that kjit can find",
                       E.Right.str(), E.Left->str(), E.Right.Value);
  return Notes;
}
