//===- SourceNameTest.cpp - Finding a function by its source name ---------===//

#include "Signature/Interface.h"
#include "gmock/gmock.h"

using namespace kjit;

namespace {

SourceName sum() {
  return {"la::blas::sum<float, 4>",
          {"(unsigned long, const float *)", "(size_t, const real *)"},
          {"sum<real, N>"}};
}

TEST(SourceNameTest, AFullerNameRanksHigher) {
  EXPECT_EQ(sum().rank("la::blas::sum<float, 4>"), 4u);
  EXPECT_EQ(sum().rank("blas::sum<float, 4>"), 3u);
  EXPECT_EQ(sum().rank("sum<float, 4>"), 3u);
  EXPECT_EQ(sum().rank("la::blas::sum"), 2u);
  EXPECT_EQ(sum().rank("sum"), 1u);
}

TEST(SourceNameTest, AnAliasRanksAsTheFullName) {
  EXPECT_EQ(sum().rank("sum<real,N>"), 4u);
  EXPECT_EQ(sum().rank("sum<real, N>(int)"), 0u);
}

TEST(SourceNameTest, SpacesDoNotCount) {
  EXPECT_EQ(sum().rank(" la :: blas::sum < float,4 >\t"), 4u);
}

TEST(SourceNameTest, MatchesWholeComponentsOnly) {
  for (const char *Query : {"", "::", "um", "su", "las::sum", "la::sum", "blas",
                            "sum<float>", "sum<float, 4", "4>", "<float, 4>"})
    EXPECT_EQ(sum().rank(Query), 0u) << Query;
}

TEST(SourceNameTest, ALeadingScopeMakesItAbsolute) {
  EXPECT_EQ(sum().rank("::la::blas::sum<float, 4>"), 4u);
  EXPECT_EQ(sum().rank("::la::blas::sum"), 2u);
  EXPECT_EQ(sum().rank("::sum"), 0u);
}

TEST(SourceNameTest, ParameterTypesMatchResolvedOrAsWritten) {
  EXPECT_EQ(sum().rank("sum(unsigned long, const float*)"), 1u);
  EXPECT_EQ(sum().rank("sum<float, 4>(size_t, const real *)"), 3u);
  EXPECT_EQ(sum().rank("sum(size_t)"), 0u);
  EXPECT_EQ(sum().rank("sum()"), 0u);

  SourceName Nullary = {"f", {"()"}, {}};
  EXPECT_EQ(Nullary.rank("f()"), 4u);
  EXPECT_EQ(Nullary.rank("f(void)"), 4u);
}

TEST(SourceNameTest, BracketsNest) {
  SourceName Apply = {"apply<ns::pair<int, int>>", {"(int (*)(int))"}, {}};
  EXPECT_EQ(Apply.rank("apply(int (*)(int))"), 2u);
  EXPECT_EQ(Apply.rank("apply<ns::pair<int, int> >"), 4u);
  EXPECT_EQ(Apply.rank("pair"), 0u);

  using Halves = std::pair<llvm::StringRef, llvm::StringRef>;
  EXPECT_EQ(SourceName::splitOverload(" f<int>(int (*)(int)) "),
            Halves("f<int>", "(int (*)(int))"));
  EXPECT_EQ(SourceName::splitOverload("f<(1)>"), Halves("f<(1)>", ""));
  EXPECT_EQ(SourceName::splitOverload("f(int))"), Halves("f(int))", ""));
}

} // namespace
