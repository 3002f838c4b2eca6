//===- CheckedTest.cpp - Checks in offloaded functions --------------------===//

#include "Checks/Stops.h"
#include "Conformance/CUDA/CUDAHarness.h"

namespace kjit::test {
namespace {

CompileOptions checking() {
  CompileOptions Options;
  Options.device = "cuda";
  Options.check = true;
  return Options;
}

Module checked(const std::string &Text, const std::string &File = "k.c") {
  return load({{File, Text}}, checking());
}

constexpr const char *Add = R"(void f(int n, const int *x, int *y) {
    #pragma omp parallel for
      for (int i = 0; i < n; i++)
        y[i] += x[i];
    })";

TEST(CheckedOffload, NamesTheAccessAndGoesOn) {
  const Module M = checked(Add);
  EXPECT_TRUE(M.diagnostics().empty());
  const Kernel K = M.kernel("f");
  const Ints X(100, 1);
  Ints Y(128);
  EXPECT_STOPS(K(101, X, Y), "k.c:4: read of x[100], but x has 100 elements",
               "in the GPU's thread (100, 0, 0)");
  Y.assign(100, 1);
  K(100, X, Y);
  EXPECT_EQ(Y, Ints(100, 2));
}

TEST(CheckedOffload, StaysSoWhenItIsSpecialisedOrSaved) {
  const Module M = checked(Add);
  const Ints X(9);
  Ints Y(8);
  EXPECT_STOPS(M.kernel("f").specialize("n"_a = 9)("x"_a = X, "y"_a = Y),
               "of y[8]");
  EXPECT_STOPS(session().load(M.save()).kernel("f")(9, X, Y), "of y[8]");
}

TEST(CheckedOffload, ChecksItsSerialPart) {
  const Kernel K = checked(R"(#include <assert.h>
    int f(int at, int by, int *y) {
    #pragma omp parallel for
      for (int i = 0; i < 4; i++) y[i] = 10 * i;
      int share = y[at] / by;
      assert(share != 15);
      return share;
    })")
                       .kernel("f");
  Ints Y(4);
  EXPECT_STOPS(K(4, 1, Y), "k.c:5: read of y[4], but y has 4 elements");
  EXPECT_STOPS(K(3, 0, Y), "k.c:5: integer division by zero");
  EXPECT_STOPS(K(3, 2, Y), "k.c:6: assertion 'share != 15' failed");
  EXPECT_EQ(K.call<int>(3, 3, Y), 10);
}

TEST(CheckedOffload, KnowsItsOwnMemory) {
  const Kernel K = checked(R"(#include <assert.h>
    #include <stdlib.h>
    static const int table[3] = {1, 2, 3};
    void f(int n, int which, int *y) {
      int small[2] = {4, 5}, sized[n], *block = calloc(n, sizeof(int));
    #pragma omp parallel for
      for (int i = 0; i < n; i++) {
        int own[2] = {6, 7}, last = i == n - 1;
        sized[i + last * (which == 1)] = table[2 + (which == 2)];
        block[i + last * (which == 3)] = small[1 + (which == 4)];
        y[i] = own[1 + (which == 5)] + 8 / (which != 6) + sized[i] + block[i];
        assert(which != 7);
      }
      free(block);
    })")
                       .kernel("f");
  Ints Y(50);
  EXPECT_STOPS(K(50, 1, Y), "k.c:9: write of sized[50]");
  EXPECT_STOPS(K(50, 2, Y), "k.c:9: read of table[3]");
  EXPECT_STOPS(K(50, 3, Y), "k.c:10: write of byte 200", "allocated at k.c:5");
  EXPECT_STOPS(K(50, 4, Y), "k.c:10: read of small[2]");
  EXPECT_STOPS(K(50, 5, Y), "k.c:11: read of own[2]");
  EXPECT_STOPS(K(50, 6, Y), "k.c:11: integer division by zero");
  EXPECT_STOPS(K(50, 7, Y), "k.c:12: assertion 'which != 7' failed");
  K(50, 0, Y);
  EXPECT_EQ(Y, Ints(50, 23));
}

TEST(CheckedOffload, HoldsTheContract) {
  const Module M = checked(R"(
    #pragma kjit in(x[n]) out(y[n])
    void f(int n, int skip, int *x, int *y) {
    #pragma omp parallel for
      for (int i = 0; i < n; i++)
        if (skip < 0) x[7] = 0;
        else if (i != skip) y[i] = x[i];
    })");
  const Kernel K = M.kernel("f");
  Ints X(64, 3), Y(64);
  EXPECT_STOPS(K(64, -1, X, Y), "k.c:6: write of x[7], but x is 'in'");
  EXPECT_ERROR(K(64, 9, X, Y), KJIT_ERROR_DEVICE, "y[9]");
  K(64, 64, X, Y);
  EXPECT_EQ(Y, X);
}

TEST(CheckedOffload, SerialCodeDoesNotGoOnFromAFailedRegion) {
  const Module M = checked(R"(int steps;
    void f(int bad, int *y) {
      for (steps = 0; y[0] < 5; steps++)
    #pragma omp parallel for
        for (int i = 0; i < 1; i++) y[steps == bad]++;
    })");
  Ints Y(1);
  EXPECT_STOPS(M.kernel("f")(2, Y), "read of y[1]");
  EXPECT_EQ(M.global("steps").get<int>(), 2);
}

/// The first thread of a block stands for it at a barrier of the grid, and in a
/// reduction.
TEST(CheckedOffload, NoThreadWaitsForOneThatHasFailed) {
  const Kernel K = checked(R"(
    int f(int n, int bad, int when, const int *x) {
      int total = 0, locked = 0, step = 0;
    #pragma omp parallel
      while (step < 3) {
    #pragma omp for reduction(+ : total)
        for (int i = 0; i < n; i++) total += x[i == bad && when == step];
    #pragma omp for
        for (int i = 0; i < n; i++)
          if (i % 64 == 0 || i == bad)
    #pragma omp critical
            locked += x[i == bad && when == 3];
    #pragma omp single
        step += x[when == 4];
      }
      return 1000 * total + locked;
    })")
                       .kernel("f");
  const Ints X = {1};
  for (int Bad : {0, 1, 64, 255})
    for (int When = 0; When != 5; ++When) {
      EXPECT_STOPS(K(256, Bad, When, X), "read of x[1]");
      EXPECT_EQ(K.call<int>(256, -1, 0, X), 768012);
    }
}

TEST(CheckedOffload, AReductionStartsAfreshAfterAFault) {
  const Kernel K = checked(R"(
    long f(int n, const int *x) {
      long total = 0;
    #pragma omp parallel for reduction(+ : total)
      for (int i = 0; i < n; i++) total += x[i];
      return total;
    })")
                       .kernel("f");
  const Ints X = iota(1000);
  for (int Count : {1001, 1300}) {
    EXPECT_STOPS(K(Count, X), "but x has 1000 elements");
    EXPECT_EQ(K.call<long>(1000, X), 499500);
  }
}

TEST(CheckedOffload, FollowsPointersThroughLambdasAndVectors) {
  const Kernel K = checked(R"(#include <vector>
    template <class F> void each(int n, F body) {
    #pragma omp parallel for
      for (int i = 0; i < n; i++) body(i);
    }
    void f(int n, int far, int *y) {
      std::vector<int> v(n, 2), w(n, 2);
      each(n, [&](int i) { y[i + (far == 1)] = v[i]; });
    #pragma omp parallel for
      for (int i = 0; i < n; i++) y[i] += w[i + (far == 2)];
    })",
                           "k.cpp")
                       .kernel("f");
  Ints Y(40);
  EXPECT_STOPS(K(40, 1, Y), "k.cpp:8: write of y[40]");
  EXPECT_STOPS(K(40, 2, Y), "k.cpp:10: read of byte 160");
  K(40, 0, Y);
  EXPECT_EQ(Y, Ints(40, 4));
}

TEST(CheckedOffload, AConstructorThatFailsFailsTheLoad) {
  auto With = [](const char *Before, const char *Inside) {
    return cat("int table[4], beyond = 4;\n",
               "__attribute__((constructor)) static void fill(void) {\n",
               Before,
               "\n#pragma omp parallel for\nfor (int i = 0; i < 1; i++)\n",
               Inside, "}\n", Add);
  };
  checked(With("", "table[i] = 1;"));
  EXPECT_STOPS(checked(With("table[beyond] = 1;", "table[i] = 1;")),
               "constructor", "k.c:3: write of table[4]");
  EXPECT_STOPS(checked(With("", "table[i + beyond] = 1;")), "constructor",
               "k.c:4");
}

} // namespace
} // namespace kjit::test
