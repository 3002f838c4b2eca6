//===- AccessScaleTest.cpp - Accesses in generated code -------------------===//

#include "Transforms/AccessHarness.h"
#include "llvm/Support/FormatVariadic.h"
#include "gmock/gmock.h"

using namespace kjit::test;
using testing::ElementsAre;

/// \p Pattern for each number below \p Count, which is {0}; the next is {1}.
static std::string repeat(unsigned Count, const char *Pattern) {
  std::string Text;
  for (unsigned I = 0; I != Count; ++I)
    Text += llvm::formatv(/*Validate=*/false, Pattern, I, I + 1);
  return Text;
}

TEST(AccessAtScale, ThousandsOfParameters) {
  std::string Source = "void k(" + repeat(2000, "float *a{0}, float *b{0}, ") +
                       "float *c) { float *p;" +
                       repeat(2000, "p = a{0}; *b{0} = *p;") + "}";
  EXPECT_THAT(accessesIn({Source}), ElementsAre(repeat(2000, "r w ") + "-"));
}

TEST(AccessAtScale, ThousandsOfConstantIndices) {
  for (unsigned Count : {250, 5000})
    EXPECT_THAT(
        accessesIn(
            {"void k(" + repeat(5, "float *a{0}, float *b{0}, ") + "int n) {" +
             repeat(Count, "b0[{0}] = b1[{0}] = b2[{0}] = b3[{0}] = b4[{0}] ="
                           "a0[{0}] + a1[{0}] + a2[{0}] + a3[{0}] + a4[{1}];") +
             "}"}),
        ElementsAre("r w r w r w r w r w"));
}

TEST(AccessAtScale, ExponentiallyManyCallPaths) {
  std::string Source =
      "static float *f0(float *a, float *b) { *b = *a; return b; }" +
      repeat(2000, "static float *f{1}(float *a, float *b) {{"
                   "  return f{0}(a + 1, f{0}(a, b) + 1); }") +
      "void k(float *a, float *b) { f2000(a, b); }";
  EXPECT_THAT(accessesIn({Source}), ElementsAre("r w"));
}

TEST(AccessAtScale, ALongCycleOfKernels) {
  std::string Source =
      repeat(2000,
             "float k{1}(float *, float *);"
             "float k{0}(float *a, float *b) {{ return k{1}(a, b) + 1; }") +
      "float k2000(float *a, float *b) { return *b = *a + k0(a, b); }";
  EXPECT_EQ(accessesIn({Source}), std::vector<std::string>(2001, "r w"));
}

// Each function reaches twice the nodes of the last, until they are too many.
TEST(AccessAtScale, ExponentiallyManyFieldsStaySound) {
  std::string Source =
      "struct T { struct T *l, *r; int x; };"
      "static void f0(struct T *t) { t->x = 1; }" +
      repeat(60, "static void f{1}(struct T *t) {{ f{0}(t->l); f{0}(t->r); }") +
      "void k(struct T *t, float *b) { f60(t); *b = 1; }";
  EXPECT_THAT(accessesIn({Source}), ElementsAre(testing::EndsWith("/rw w")));
}
