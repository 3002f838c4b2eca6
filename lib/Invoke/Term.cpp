//===- Term.cpp - A contract's formula, ready to evaluate -----------------===//

#include "Invoke/Term.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace kjit;
using namespace llvm;

using Op = Formula::Op;

Term::Term(const Formula &F, function_ref<unsigned(const std::string &)> Number)
    : Root(build(F, Number)), Text(F.str()) {}

Term::Node Term::build(const Formula &F,
                       function_ref<unsigned(const std::string &)> Number) {
  Node N{F.Kind, F.Value, {}};
  if (F.Kind == Op::Name) {
    N.Value = Number(F.Name);
    if (!is_contained(Names, N.Value))
      Names.push_back(N.Value);
  }
  for (const Formula &Operand : F.Operands)
    N.Operands.push_back(build(Operand, Number));
  return N;
}

static Evaluation apply(Op Kind, int64_t L, int64_t R) {
  int64_t Result = 0;
  auto Checked = [&](bool Overflows) {
    return Evaluation{Overflows ? Evaluation::Overflow : Evaluation::Known,
                      Result};
  };
  switch (Kind) {
  case Op::Add:
    return Checked(AddOverflow(L, R, Result));
  case Op::Sub:
    return Checked(SubOverflow(L, R, Result));
  case Op::Mul:
    return Checked(MulOverflow(L, R, Result));
  case Op::Min:
    return {Evaluation::Known, std::min(L, R)};
  case Op::Max:
    return {Evaluation::Known, std::max(L, R)};
  default:
    if (!R)
      return {Evaluation::DivisionByZero};
    if (divideSignedWouldOverflow(L, R))
      return {Evaluation::Overflow};
    return {Evaluation::Known, Kind == Op::Div   ? L / R
                               : Kind == Op::Rem ? L % R
                                                 : divideCeilSigned(L, R)};
  }
}

Evaluation Term::evaluate(const Node &N, Valuation Values,
                          std::optional<int64_t> Assumed) {
  if (N.Kind == Op::Any)
    return {Evaluation::Unknown};
  if (N.Kind == Op::Constant)
    return {Evaluation::Known, N.Value};
  if (N.Kind == Op::Name) {
    std::optional<int64_t> Value = Values[N.Value] ? Values[N.Value] : Assumed;
    return {Value ? Evaluation::Known : Evaluation::Unknown, Value.value_or(0)};
  }
  Evaluation L = evaluate(N.Operands[0], Values, Assumed);
  Evaluation R = evaluate(N.Operands[1], Values, Assumed);
  if (L.isKnown() && R.isKnown())
    return apply(N.Kind, L.Value, R.Value);
  return {std::max(L.State, R.State)};
}

/// Solves an equation in one unknown, x.
class Term::Solver {
public:
  Solver(const Node &Root, Valuation Values, int64_t Target)
      : Root(Root), Values(Values), Target(Target) {}

  Solution solve(unsigned Name) const {
    std::optional<Line> L = asLine(Root);
    Solution S = L ? solveLine(*L) : search();
    S.Name = Name;
    return S;
  }

private:
  /// Slope * x + Intercept
  struct Line {
    int64_t Slope, Intercept;
  };

  std::optional<Line> asLine(const Node &N) const;
  Solution solveLine(Line L) const;
  bool growsFrom(const Node &N, int64_t Start) const;
  Solution search() const;

  const Node &Root;
  Valuation Values;
  int64_t Target;
};

std::optional<Term::Solver::Line> Term::Solver::asLine(const Node &N) const {
  if (N.Operands.empty()) {
    Evaluation Leaf = evaluate(N, Values);
    return Leaf.isKnown() ? Line{0, Leaf.Value} : Line{1, 0};
  }
  std::optional<Line> L = asLine(N.Operands[0]), R = asLine(N.Operands[1]);
  if (!L || !R)
    return std::nullopt;
  Evaluation Slope{Evaluation::Known, 0};
  if (N.Kind == Op::Add || N.Kind == Op::Sub)
    Slope = apply(N.Kind, L->Slope, R->Slope);
  else if (N.Kind == Op::Mul && !L->Slope)
    Slope = apply(Op::Mul, L->Intercept, R->Slope);
  else if (N.Kind == Op::Mul && !R->Slope)
    Slope = apply(Op::Mul, L->Slope, R->Intercept);
  else if (L->Slope || R->Slope)
    return std::nullopt;
  Evaluation Intercept = apply(N.Kind, L->Intercept, R->Intercept);
  if (!Slope.isKnown() || !Intercept.isKnown())
    return std::nullopt;
  return Line{Slope.Value, Intercept.Value};
}

Solution Term::Solver::solveLine(Line L) const {
  if (!L.Slope)
    return {L.Intercept == Target ? Solution::Always : Solution::Never};
  Evaluation X = apply(Op::Sub, Target, L.Intercept);
  if (X.isKnown())
    X = apply(Op::Div, X.Value, L.Slope);
  // The check in full also finds a step on the way that overflows.
  Evaluation Check = X.isKnown() ? evaluate(Root, Values, X.Value) : X;
  if (!Check.isKnown() || Check.Value != Target)
    return {Solution::Never};
  return {Solution::Unique, 0, X.Value};
}

/// Whether \p N never falls as x rises from \p Start.
bool Term::Solver::growsFrom(const Node &N, int64_t Start) const {
  if (N.Operands.empty() || evaluate(N, Values).isKnown())
    return true;
  const Node &L = N.Operands[0], &R = N.Operands[1];
  auto IsFixed = [&](const Node &Side) {
    return evaluate(Side, Values).isKnown();
  };
  auto StartsAt = [&](const Node &Side, int64_t Least) {
    Evaluation First = evaluate(Side, Values, Start);
    return First.isKnown() && First.Value >= Least;
  };
  if (!growsFrom(L, Start) || !growsFrom(R, Start))
    return false;
  switch (N.Kind) {
  case Op::Sub:
    return IsFixed(R);
  case Op::Mul:
    return (StartsAt(L, 0) || IsFixed(R)) && (StartsAt(R, 0) || IsFixed(L));
  case Op::Div:
  case Op::CeilDiv:
    return IsFixed(R) && StartsAt(R, 1);
  default:
    return N.Kind != Op::Rem;
  }
}

/// Looks among the x that are not negative: one by one until the term grows,
/// as `(n - 2) * (n - 2)` does from 2, and by bisection from there.
Solution Term::Solver::search() const {
  constexpr int64_t MaxStart = 16;
  auto Solves = [&](int64_t X) {
    Evaluation At = evaluate(Root, Values, X);
    return At.isKnown() && At.Value == Target;
  };
  auto FallsShort = [&](int64_t X) {
    Evaluation At = evaluate(Root, Values, X);
    return At.isKnown() && At.Value < Target;
  };

  SmallVector<int64_t, MaxStart + 2> Found;
  int64_t Low = 0;
  for (; !growsFrom(Root, Low); ++Low) {
    if (Low == MaxStart)
      return {Solution::Open};
    if (Solves(Low))
      Found.push_back(Low);
  }
  int64_t High = Low;
  while (High < INT64_MAX / 2 && FallsShort(High))
    High = 2 * High + 1;
  while (Low != High) {
    int64_t Middle = Low + (High - Low) / 2;
    if (FallsShort(Middle))
      Low = Middle + 1;
    else
      High = Middle;
  }
  for (int64_t X : {Low, Low + 1})
    if (Solves(X))
      Found.push_back(X);
  if (Found.size() == 1)
    return {Solution::Unique, 0, Found.front()};
  return {Found.empty() ? Solution::Never : Solution::Open};
}

Solution Term::solve(Valuation Values, int64_t Target) const {
  auto Unknowns =
      make_filter_range(Names, [&](unsigned Name) { return !Values[Name]; });
  if (!hasSingleElement(Unknowns))
    return {Solution::Open};
  return Solver(Root, Values, Target).solve(*Unknowns.begin());
}
