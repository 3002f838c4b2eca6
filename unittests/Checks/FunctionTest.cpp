//===- FunctionTest.cpp - Checks in C and C++ -----------------------------===//

#include "Checks/Checked.h"

#include <climits>

namespace kjit::test {
namespace {

/// At each level of optimisation.
class CheckedFunction : public testing::TestWithParam<const char *> {
protected:
  static Kernel f(const std::string &Text, Strings Flags = {},
                  const std::string &File = "k.c") {
    Flags.emplace_back(GetParam());
    return checked(File, Text, Flags).kernel("f");
  }
};

INSTANTIATE_TEST_SUITE_P(, CheckedFunction, testing::Values("-O0", "-O3"),
                         [](const auto &Info) { return Info.param + 1; });

TEST_P(CheckedFunction, StopsBeforeTheAccess) {
  const Kernel K = f(R"(void f(int from, int to, const float *x, float *y) {
                          for (int i = from; i < to; i++)
                            y[i] = x[i];
                        })");
  const Floats X(100, 1);
  Floats Y(200);
  EXPECT_STOPS(K(0, 101, X, Y),
               "k.c:3: read of x[100], but x has 100 elements");
  EXPECT_EQ(Y[99], 1);
  EXPECT_EQ(Y[100], 0);
  EXPECT_STOPS(K(-1, 5, X, Y), "read of x[-1]");
  EXPECT_STOPS(K(INT_MAX - 1, INT_MAX, X, Y), "read of x[2147483646]");

  Y.assign(200, 0);
  EXPECT_STOPS(K(0, 100, X, std::span(Y).first(1)),
               "write of y[1], but y has 1 element");
  EXPECT_EQ(Y[1], 0);
  K(0, 100, X, Y);
  EXPECT_EQ(Y[99], 1);
}

TEST_P(CheckedFunction, FollowsAPointer) {
  const Kernel K = f(
      R"(__attribute__((noinline)) static int at(int *p, int i) { return p[i]; }
                        int f(int steps, int i, int *a, int *b) {
                          for (; steps; steps--) { int *t = a; a = b; b = t; }
                          return at(a - 1000, 1000 + i);
                        })");
  Ints A = {1, 2}, B = {3, 4, 5};
  EXPECT_EQ(K.call<int>(3, 2, A, B), 5);
  EXPECT_STOPS(K(4, 2, A, B), "k.c:1: read of a[2], but a has 2");
  EXPECT_STOPS(K(3, 3, A, B), "read of b[3]");
}

TEST_P(CheckedFunction, AGuardedAccessMayBeOutOfRange) {
  const Kernel K = f(R"(void f(int n, const int *x, int *y) {
                          for (int i = 0; i < n; i++)
                            y[i] = (i > 0 ? x[i - 1] : 0) + (i + 1 < n ? x[i + 1] : 0);
                        })");
  Ints Y(3);
  K(3, Ints{1, 20, 300}, Y);
  EXPECT_EQ(Y, (Ints{20, 301, 20}));
}

TEST_P(CheckedFunction, KnowsTheCodesOwnArrays) {
  const Kernel K = f(R"(#include <stdlib.h>
                        static int table[5];
                        static const int fixed[2] = {1, 2};
                        int f(int which, int i) {
                          int own[2][4] = {{7}}, row[which + 1];
                          if (which == 0) return own[0][i];
                          if (which == 1) return table[i]++;
                          if (which == 2) return row[i] = 1;
                          if (which == 3) return own[2][0];
                          if (which == 4) return ((int *)fixed)[i] = 0;
                          if (which == 5) return *(int *)0;
                          int *block = calloc(3, sizeof(int)), got = block[i];
                          free(block);
                          return got;
                        })",
                     {"-w"});
  EXPECT_EQ(K.call<int>(0, 0), 7);
  EXPECT_STOPS(K(0, 8), "k.c:6: read of own[8], but own has 8 elements");
  EXPECT_STOPS(K(1, -1), "k.c:7: read of table[-1], but table has 5");
  EXPECT_STOPS(K(2, 3), "k.c:8: write of row[3], but row has 3");
  EXPECT_STOPS(K(3, 0), "k.c:9: read of own[8]");
  EXPECT_STOPS(K(4, 1), "k.c:10: write of fixed[1], but fixed is constant");
  EXPECT_STOPS(K(5, 0), "k.c:11: read", "null pointer");
  EXPECT_EQ(K.call<int>(6, 2), 0);
  EXPECT_STOPS(K(6, 3),
               "byte 12 of the block allocated at k.c:12, which has 12 bytes");
}

TEST_P(CheckedFunction, CopiesAreCheckedWhole) {
  const Kernel K = f(R"(#include <string.h>
                        void f(int at, int n, const int *x, int *y) {
                          memcpy(y + at, x, n * sizeof(int));
                        })");
  const Ints X(9, 1);
  Ints Y(4);
  EXPECT_STOPS(K(1, 4, X, Y), "k.c:3: write of y[4]");
  EXPECT_STOPS(K(0, -1, X, Y), "read of x[9]");
  K(50, 0, X, Y);
  EXPECT_EQ(Y, Ints(4));
  K(1, 3, X, Y);
  EXPECT_EQ(Y, (Ints{0, 1, 1, 1}));
}

TEST_P(CheckedFunction, Arithmetic) {
  const Kernel K = f(R"(#include <assert.h>
                        static int depth(int n) { assert(n < 9); return n ? 1 + depth(n - 1) + depth(n / 9) : 0; }
                        int f(int a, int b, int *done) {
                          int q = a / b;
                          q += depth(q);
                          *done = 1;
                          return q;
                        })");
  Ints Done(1);
  EXPECT_STOPS(K(1, 0, Done), "k.c:4: integer division by zero");
  EXPECT_STOPS(K(INT_MIN, -1, Done), "k.c:4:", "overflows");
  EXPECT_STOPS(K(18, 2, Done), "k.c:2: assertion 'n < 9' failed");
  EXPECT_EQ(Done[0], 0);
  EXPECT_EQ(K.call<int>(9, 3, Done), 6);
}

TEST_P(CheckedFunction, ReachesThroughObjects) {
  const Kernel K = f(R"(#include <algorithm>
                        #include <span>
                        #include <vector>
                        extern "C" int f(int n, int i, int *x) {
                          std::span<int> all(x, n);
                          std::vector<int> copy(all.begin(), all.end());
                          std::sort(copy.begin(), copy.end());
                          auto at = [&](int k) { return all.data()[k]; };
                          return copy[0] + at(i);
                        })",
                     {"-std=c++20"}, "k.cpp");
  Ints X = {5, 3, 4};
  EXPECT_EQ(K.call<int>(3, 2, X), 7);
  EXPECT_STOPS(K(3, 3, X), "k.cpp:8: read of x[3]");
  EXPECT_STOPS(K(4, 0, X), "k.cpp:6: read of x[3]");
}

TEST_P(CheckedFunction, AThreadOfOpenMPLeavesNoOtherWaiting) {
  const Module M = checked("k.c", R"(
    int sum(int n, const int *x) {
      int total = 0;
    #pragma omp parallel for reduction(+ : total) num_threads(8)
      for (int i = 0; i < n; i++) total += x[i];
      return total;
    }
    int steps(int n, const int *x) {
      int total = 0;
    #pragma omp parallel num_threads(8)
      for (int step = 0; step < 2; step++)
    #pragma omp for schedule(dynamic)
        for (int i = step; i < n; i += 2)
    #pragma omp critical
          total += x[i];
      return total;
    })",
                           {"-fopenmp", GetParam()});
  const Ints X(799, 2);
  for (int Again = 0; Again != 10; ++Again) {
    EXPECT_STOPS(M.kernel("sum")(800, X), "k.c:5: read of x[799]", "thread 7");
    EXPECT_EQ(M.kernel("sum").call<int>(799, X), 1598);
    EXPECT_STOPS(M.kernel("steps")(800, X), "k.c:15: read of x[799]");
    EXPECT_EQ(M.kernel("steps").call<int>(799, X), 1598);
  }
  EXPECT_TRUE(M.diagnostics().empty());
}

TEST(CheckedSource, AnIndexCountsWhatTheSourceDeclares) {
  const Module M = checked("k.cpp", R"(
    #include <math.h>
    struct Four { int v[4]; };
    struct Mixed { int v[4]; long more; };
    int padded[100] = {1, 2};
    int split(int i) { return padded[i]; }
    int wrapped(int i) { Four own = {}; return own.v[i]; }
    int mixed(int i) { Mixed own = {}; return own.v[i]; }
    int held() { int own[4] = {}; struct { int *p; } s = {own}; return s.p[4]; }
    double parts(int i, int *power) { return frexp(12.0, power + i); })");
  EXPECT_TRUE(M.diagnostics().empty());
  EXPECT_STOPS(M.kernel("split")(100), "padded[100], but padded has 100");
  EXPECT_STOPS(M.kernel("wrapped")(4), "own[4], but own has 4");
  EXPECT_STOPS(M.kernel("mixed")(6), "byte 24 of own, which has 24 bytes");
  EXPECT_STOPS(M.kernel("held")(), "read of own[4]");
  Ints Power(1);
  EXPECT_STOPS(M.kernel("parts")(1, Power), "write of power[1]");
  EXPECT_EQ(M.kernel("parts").call<double>(0, Power), 0.75);
  EXPECT_EQ(Power[0], 4);
}

TEST(CheckedSource, CopiesThatAreNotBuiltIn) {
  for (const char *Flag : {"-fno-builtin", "-D_FORTIFY_SOURCE=2"}) {
    const Module M = checked("k.c", R"(#include <string.h>
      void f(int n, const int *x, int *y) { memcpy(y, x, n * sizeof(int)); })",
                             {Flag});
    EXPECT_TRUE(M.diagnostics().empty());
    Ints Y(2);
    EXPECT_STOPS(M.kernel("f")(3, Ints(3), Y), "k.c:2: write of y[2]");
    M.kernel("f")(2, Ints{4, 5}, Y);
    EXPECT_EQ(Y, (Ints{4, 5}));
  }
}

TEST(CheckedSource, ThousandsOfAccessesInOneFunction) {
  std::string Text = "int f(const int *x) { int sum = 0;";
  for (int I = 0; I != 2500; ++I)
    Text += "sum += *x++;\n";
  const Kernel K = checked("k.c", Text + "return sum; }").kernel("f");
  EXPECT_EQ(K.call<int>(Ints(2500, 2)), 5000);
  EXPECT_STOPS(K(Ints(2499)), "k.c:2500: read of x[2499]");
}

TEST(CheckedSource, StaticInitialisers) {
  EXPECT_STOPS(checked("k.cpp", "int t[3], k = 3, first = t[k];"),
               "a static constructor", "k.cpp:1: read of t[3]");

  const Kernel K =
      checked("k.cpp",
              "int f(int i, int *x) { static int v = x[i]; return v; }")
          .kernel("f");
  Ints X = {5, 6};
  EXPECT_STOPS(K(2, X), "read of x[2]");
  EXPECT_EQ(K.call<int>(1, X), 6);
  EXPECT_EQ(K.call<int>(0, X), 6);
}

TEST(CheckedSource, ACallerEndsHoweverItHasCalled) {
  for (const char *Callee :
       {"struct S { int v; S(int *x); }; S::S(int *x) : v(x[2]) {}"
        "static int get(int *x) { return S(x).v; }",
        "extern \"C\" int real(int *x) { return x[2]; }"
        "[[gnu::weak, gnu::alias(\"real\")]] int get(int *x);",
        "[[gnu::target_clones(\"avx2\", \"default\")]]"
        "int get(int *x) { return x[2]; }"}) {
    SCOPED_TRACE(Callee);
    const Kernel K =
        checked("k.cpp", cat(Callee, "void f(int *x) { x[0] = get(x) + 1; }"))
            .kernel("f");
    Ints Short = {5, 6}, Long = {5, 6, 7};
    EXPECT_STOPS(K(Short), "read of x[2]");
    EXPECT_EQ(Short[0], 5);
    K(Long);
    EXPECT_EQ(Long[0], 8);
  }
}

TEST(CheckedSource, AConstructorKnowsItsCallersArrays) {
  const Module M = checked("k.cpp", R"(struct S { int v; S(int *x, int i); };
                                       S::S(int *x, int i) : v(x[i]) {}
                                       int f(int i) {
                                         int own[2] = {5, 6};
                                         return S(own, i).v;
                                       })");
  EXPECT_STOPS(M.kernel("f")(2), "k.cpp:2: read of own[2]");
  EXPECT_EQ(M.kernel("f").call<int>(1), 6);
}

TEST(CheckedSource, APointerFromAsmGoto) {
  const Module M = checked("k.c", R"(int f(int *x) {
                                       asm goto("" : "+r"(x) : : : other);
                                       return x[1];
                                     other:
                                       return 0;
                                     })");
  Ints X = {5, 6};
  EXPECT_EQ(M.kernel("f").call<int>(X), 6);
  EXPECT_FALSE(M.diagnostics().empty());
}

TEST(CheckedSource, WhatCannotBeCheckedIsListed) {
  const Module M = checked("k.c", R"(#include <stdlib.h>
                                     int *kept;
                                     long f(const char *text, int *x) {
                                       x[0] = kept[1] + kept[2];
                                       return strtol(text, 0, 10);
                                     })");
  const auto List = M.diagnostics();
  ASSERT_EQ(List.size(), 2u);
  EXPECT_TRUE(contains(List[0].message, "unknown origin"));
  EXPECT_EQ(List[0].line, 4u);
  EXPECT_TRUE(contains(List[1].message, "'strtol'"));
  EXPECT_EQ(List[1].line, 5u);
}

TEST(CheckedThread, IsHeardOfBeforeTheProcessEnds) {
  const Module M = checked("k.cpp", R"(#include <cstdlib>
    #include <thread>
    static int table[4];
    void f(int at) {
      std::thread([at] { table[at] = 1; }).join();
      std::_Exit(1);
    })");
  EXPECT_STOPS(M.kernel("f")(4), "k.cpp:5: write of table[4]");
}

} // namespace
} // namespace kjit::test
