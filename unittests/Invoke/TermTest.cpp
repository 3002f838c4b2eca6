//===- TermTest.cpp - The solver against a search by brute force ----------===//

#include "Invoke/Term.h"
#include "llvm/ADT/STLExtras.h"

#include "gtest/gtest.h"

#include <random>

using namespace kjit;

using Op = Formula::Op;

static Formula randomFormula(std::mt19937 &Random, unsigned Depth) {
  if (!Depth || Random() % 4 == 0) {
    if (Random() % 2)
      return {Op::Name, 0, "n", {}};
    return {Op::Constant, int64_t(Random() % 9) - 2, "", {}};
  }
  constexpr Op Operators[] = {Op::Add, Op::Add, Op::Sub, Op::Mul, Op::Mul,
                              Op::Div, Op::Rem, Op::Min, Op::Max, Op::CeilDiv};
  Formula F{Operators[Random() % std::size(Operators)], 0, "", {}};
  for (int Side = 0; Side != 2; ++Side)
    F.Operands.push_back(randomFormula(Random, Depth - 1));
  return F;
}

static Term termOf(const Formula &F) {
  return Term(F, [](const std::string &) { return 0u; });
}

static bool solves(const Term &T, int64_t X, int64_t Target) {
  Evaluation Value = T.evaluate(std::optional(X));
  return Value.isKnown() && Value.Value == Target;
}

TEST(TermTest, WhatItSaysOfAnEquationIsTrue) {
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  const std::optional<int64_t> Unknown;
  unsigned NumUnique = 0;
  for (int Round = 0; Round != 4000; ++Round) {
    const Term T = termOf(randomFormula(Random, 3));
    const int64_t Target = Random() % 40;
    const Solution S = T.solve(Unknown, Target);
    SCOPED_TRACE(T.str() + " = " + std::to_string(Target));
    if (S.State == Solution::Open)
      continue;
    NumUnique += S.State == Solution::Unique;
    ASSERT_TRUE(S.State != Solution::Unique || solves(T, S.Value, Target));
    for (int64_t X = 0; X != 100; ++X)
      ASSERT_EQ(solves(T, X, Target),
                S.State == Solution::Always ||
                    (S.State == Solution::Unique && X == S.Value))
          << "n = " << X;
  }
  EXPECT_GT(NumUnique, 500u);
}

TEST(TermTest, SolvesAtTheEndsOfTheRange) {
  const Formula N{Op::Name, 0, "n", {}}, One{Op::Constant, 1, "", {}};
  const std::optional<int64_t> Unknown;
  const Term Square = termOf({Op::Mul, 0, "", {N, N}});
  EXPECT_EQ(Square.solve(Unknown, 3037000499L * 3037000499L).Value,
            3037000499L);
  EXPECT_EQ(Square.solve(Unknown, INT64_MAX).State, Solution::Never);
  EXPECT_EQ(termOf({Op::Sub, 0, "", {N, One}}).solve(Unknown, INT64_MAX).State,
            Solution::Never);
  EXPECT_EQ(termOf({Op::Add, 0, "", {N, One}}).solve(Unknown, INT64_MAX).Value,
            INT64_MAX - 1);
}
