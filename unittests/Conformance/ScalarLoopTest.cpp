//===- ScalarLoopTest.cpp - Loops that are best without vectors -----------===//

#include "Conformance/Nests.h"

namespace kjit::test {
namespace {

size_t countIn(const std::string &Text, std::string_view Part) {
  size_t Count = 0;
  for (size_t At = 0; (At = Text.find(Part, At)) != std::string::npos; ++At)
    ++Count;
  return Count;
}

TEST(ScalarLoops, AreUnrolledIfTinyAndIndexedByData) {
  const char *Search = R"(int best = 0;
    for (int i = 1; i < m; i++) if (a[i] > a[best]) best = i;
    c[0] = best;)";
  const std::string Source = kernelOf(Search, "double");
  // Four in the loop, and one for what is left over.
  EXPECT_EQ(countIn(irOf(Source), "fcmp"), 5u);
  for (const char *Flag : {"-Os", "-fno-unroll-loops"})
    EXPECT_EQ(countIn(irOf(Source, {Flag}), "fcmp"), 1u) << Flag;
  expectAsUnoptimized(Search);
}

TEST(ScalarLoops, ExpectFewRecordsButNothingOfRuns) {
  auto IsPredicted = [](const char *Test) {
    const std::string Body =
        cat("int at = 0;\nfor (int i = 1; i < m; i++) if (", Test,
            ") at = i;\nc[0] = at;");
    return countIn(irOf(kernelOf(Body, "float")), "branch_weights") != 0;
  };
  EXPECT_TRUE(IsPredicted("a[i] < a[at]"));
  EXPECT_FALSE(IsPredicted("a[i] != a[at]"));
}

TEST(ScalarLoops, AreAlignedIfTiny) {
  auto IsAligned = [](const char *Level) {
    CompileOptions Options = optionsFor("c", {Level});
    Options.output = KJIT_OUTPUT_ASM;
    const std::string Source = kernelOf(R"(T top = 0;
      for (int i = 0; i < m; i++) top = a[i] > top ? a[i] : top;
      c[0] = top;)",
                                        "float");
    return countIn(std::string(session().compile(Source, Options).text()),
                   ".p2align\t5") != 0;
  };
  EXPECT_TRUE(IsAligned("-O3"));
  EXPECT_FALSE(IsAligned("-Os"));
}

TEST(ScalarLoops, CopyToColumnsUnlessAPragmaAsksForVectors) {
  auto HasVectors = [](const char *Pragma, const char *Statement) {
    const std::string Body = cat("for (int i = 0; i < m; i++)\n", Pragma,
                                 "\nfor (int j = 0; j < m; j++) ", Statement);
    return countIn(irOf(kernelOf(Body, "float")), " x float>") != 0;
  };
  const char *Transpose = "c[j * m + i] = a[i * m + j];";
  EXPECT_FALSE(HasVectors("", Transpose));
  EXPECT_TRUE(HasVectors("#pragma clang loop vectorize_width(4)", Transpose));
  EXPECT_TRUE(HasVectors("", "c[j * m + i] = 1 / a[i * m + j];"));
  expectAsUnoptimized(cat(
      "for (int i = 0; i < m; i++) for (int j = 0; j < m; j++) ", Transpose));
  // This stride may well be one.
  EXPECT_TRUE(HasVectors("", "c[i * n + j * s] = a[i * m + j];"));
}

} // namespace
} // namespace kjit::test
