//===- RegionTest.cpp - Checks in OpenMP's regions ------------------------===//

#include "Checks/Checked.h"

namespace kjit::test {
namespace {

/// At each level of optimisation.
class CheckedRegion : public testing::TestWithParam<const char *> {
protected:
  static Module compile(const std::string &Text) {
    return checked("k.c", Text, {"-fopenmp", GetParam()});
  }
};

INSTANTIATE_TEST_SUITE_P(, CheckedRegion, testing::Values("-O0", "-O3"),
                         [](const auto &Info) { return Info.param + 1; });

TEST_P(CheckedRegion, KnowsWhatItCaptures) {
  const Module M = compile(R"(
    void own(int n, int *x) {
      int fixed[3] = {1, 2, 3};
    #pragma omp parallel for num_threads(2)
      for (int i = 0; i < n; i++) x[i] = fixed[i];
    }
    void inner(int n, int *x) {
      int *rest = x + 1;
    #pragma omp parallel for num_threads(2)
      for (int j = 0; j < 2; j++)
    #pragma omp parallel for num_threads(2)
        for (int i = j; i < n; i += 2) rest[i] = 7;
    })");
  EXPECT_TRUE(M.diagnostics().empty());
  Ints X(4);
  EXPECT_STOPS(M.kernel("own")(4, X), "k.c:5: read of fixed[3]");
  M.kernel("own")(3, X);
  EXPECT_EQ(X, (Ints{1, 2, 3, 0}));
  M.kernel("inner")(3, X);
  EXPECT_EQ(X, (Ints{1, 7, 7, 7}));
  EXPECT_STOPS(M.kernel("inner")(4, X), "k.c:12: write of x[4]");
}

TEST_P(CheckedRegion, KnowsTheMembersOfWhatItOnlyReads) {
  const Module M = checked("k.cpp", R"(#include <vector>
    struct Span { int *data; int size; };
    int f(int n, int far) {
      std::vector<int> from(n, 2), to(n);
      int small[2] = {};
      Span both = {small, 2};
    #pragma omp parallel for num_threads(2)
      for (int i = 0; i < n; i++)
        to[i] = from[i + (far == 1)] + both.data[both.size - (far != 2)];
      return to[n - 1];
    })",
                           {"-fopenmp", GetParam()});
  EXPECT_STOPS(M.kernel("f")(5, 1), "k.cpp:9: read of byte 20");
  EXPECT_STOPS(M.kernel("f")(5, 2), "k.cpp:9: read of small[2]");
  EXPECT_EQ(M.kernel("f").call<int>(5, 0), 2);
}

TEST_P(CheckedRegion, ListsItsOwnPointersThatComeThroughMemory) {
  const auto Listed = [](const std::string &Before, const std::string &Body) {
    const Module M = checked(
        "k.cpp",
        cat("#include <stdlib.h>\nvoid f(int n, int *x, int **rows) {\n",
            "int *p = (int *)calloc(n, 4); ", Before,
            "\n#pragma omp parallel for\nfor (int i = 0; i < n; i++) {\n", Body,
            "}}"),
        {"-fopenmp", GetParam()});
    Ints Lines;
    for (const auto &D : M.diagnostics()) {
      EXPECT_TRUE(contains(D.message, "unknown origin"));
      Lines.push_back(D.line);
    }
    return Lines;
  };
  EXPECT_EQ(Listed("auto set = [&](int i) { p[i] = 1; };", "set(i);"), Ints{3});
  EXPECT_EQ(Listed("int *both[] = {p, p + 1};", "both[i][0] = 1;"), Ints{6});
  EXPECT_EQ(Listed("rows[0] = p;", "rows[0][i] = 1;"), Ints{6});
  EXPECT_EQ(Listed("", "if (n == 1) p = x; p[i] = 1;"), Ints{6});
  // These are checked.
  EXPECT_EQ(Listed("auto set = [=](int i) { p[i] = 1; };", "set(i);"), Ints{});
  EXPECT_EQ(Listed("auto set = [&](int i) { x[i] = 1; };", "set(i);"), Ints{});
  EXPECT_EQ(Listed("", "rows[0][i] = p[i];"), Ints{});
}

TEST_P(CheckedRegion, KeepsItsThreadsAtBarriers) {
  const Kernel K = compile(R"(
    int f(int bad, int when, const int *x) {
      int total = 0, threads = 0;
    #pragma omp parallel num_threads(4)
      {
        for (int step = 0; step < 3; step++) {
    #pragma omp for reduction(+ : total)
          for (int i = 0; i < 4; i++) total += x[i == bad && step == when];
    #pragma omp single
          total *= 2;
        }
    #pragma omp atomic
        threads += x[when == 3];
      }
      return 10 * total + threads;
    })")
                       .kernel("f");
  const Ints X = {1};
  for (int Bad = 0; Bad != 4; ++Bad)
    for (int When = 0; When != 4; ++When) {
      EXPECT_STOPS(K(Bad, When, X), "read of x[1]");
      EXPECT_EQ(K.call<int>(-1, 0, X), 564);
    }
}

TEST_P(CheckedRegion, IsLeftWhereItsIfIsFalse) {
  const Module M = compile(R"(
    int omp_get_level(void);
    int level(void) { return omp_get_level(); }
    void f(int n, int *x) {
    #pragma omp parallel for if (n > 100)
      for (int i = 0; i < n; i++) x[i] = omp_get_level();
    })");
  Ints X(2);
  EXPECT_STOPS(M.kernel("f")(3, X), "write of x[2]");
  EXPECT_EQ(X, Ints(2, 1));
  EXPECT_EQ(M.kernel("level").call<int>(), 0);
}

} // namespace
} // namespace kjit::test
