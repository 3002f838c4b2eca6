//===- SolitaryTest.cpp - Kernels that need no other thread ---------------===//

#include "Conformance/Harness.h"

using namespace kjit;
using namespace kjit::test;

static bool isSolitary(const std::string &Text, Strings Flags,
                       const std::string &Lang = "c") {
  CompileOptions Options;
  Options.device = "cpu";
  Options.lang = Lang;
  Options.flags = std::move(Flags);
  Options.output = KJIT_OUTPUT_ARTIFACT;
  return session().compile(Text, Options).kernel("f").isSolitary();
}

namespace {

TEST(SolitaryTest, LoopsMathAndOwnFunctionsAre) {
  for (const char *Level : {"-O0", "-O3"})
    for (const char *Text :
         {"void f(int n, float *x) { while (n--) x[n] *= x[n]; }",
          "double sin(double), cbrt(double), ldexp(double, int);"
          "double f(double x) { return ldexp(sin(cbrt(x)), x); }",
          "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }",
          "void f(char *x, long n) { __builtin_memmove(x, x + 1, n); }",
          "int calls; void f(int n) { if (n) __builtin_trap(); ++calls; }",
          "void g(void); void other(void) { g(); } void *f(void) { return g; "
          "}"})
      EXPECT_TRUE(isSolitary(Text, {Level})) << Level << ' ' << Text;
}

TEST(SolitaryTest, WhatMayWaitIsNot) {
  for (const char *Level : {"-O0", "-O3"})
    for (
        const char *Text :
        {"void f(volatile int *p) { while (!*p) {} }",
         "void f(int *p) { while (!__atomic_load_n(p, __ATOMIC_RELAXED)) {} }",
         "void f(int *p) { while (!*p) __sync_synchronize(); }",
         "void f(int *p) { while (!*p) __builtin_ia32_pause(); }",
         R"(void f(int *p) { while (!*p) __asm__("" ::: "memory"); })",
         "struct S { int a[99]; }; void f(volatile struct S *a, struct S *b) {"
         "  *b = *a; }",
         "void f(void (*g)(void)) { g(); }",
         "int getchar(void); int f(void) { return getchar(); }",
         "__attribute__((const)) double g(double);"
         "double f(double x) { return g(x); }",
         "__attribute__((weak)) void g(void) {} void f(void) { g(); }",
         "_Thread_local int calls; int f(void) { return ++calls; }",
         "void g(void); int f(int);"
         "__attribute__((noinline)) int h(int n) { g(); return f(n / 2); }"
         "int f(int n) { return n ? h(n) + 1 : 0; }",
         R"(__attribute__((target_clones("avx2", "default"))) void f(void) {})"})
      EXPECT_FALSE(isSolitary(Text, {Level})) << Level << ' ' << Text;
}

TEST(SolitaryTest, ThreadsAndChecksAreNot) {
  const std::string Loop = R"(void f(int n, float *x) {
    #pragma omp parallel for
    for (int i = 0; i < n; ++i) x[i] = 0; })";
  EXPECT_TRUE(isSolitary(Loop, {}));
  EXPECT_FALSE(isSolitary(Loop, {"-fopenmp"}));
  EXPECT_FALSE(isSolitary("kernel void f() {}", {}, "opencl"));
  CompileOptions Options;
  Options.check = true;
  EXPECT_FALSE(session().compile(Loop, Options).kernel("f").isSolitary());
  EXPECT_FALSE(kjit_kernel_is_solitary(nullptr));
}

TEST(SolitaryTest, IsSavedAndIsFoundAgainForFixedValues) {
  const Module Compiled = compileC(R"(
    void f(int waits, int *p) { if (waits) while (!*(volatile int *)p) {} }
    int g(int a) { return a; })");
  for (const Module &M : {Compiled, session().load(Compiled.save())}) {
    EXPECT_TRUE(M.kernel("g").withContract("").bind(1).isSolitary());
    EXPECT_FALSE(M.kernel("f").isSolitary());
    EXPECT_FALSE(M.kernel("f").specialize(1).isSolitary());
    EXPECT_TRUE(M.kernel("f").specialize(0).isSolitary());
  }
}

} // namespace
