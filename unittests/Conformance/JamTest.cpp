//===- JamTest.cpp - Rounds of an outer loop that share a row -------------===//

#include "Conformance/Nests.h"

#include <climits>

namespace kjit::test {
namespace {

bool isJammed(const std::string &Source, Strings Flags = {}) {
  return irOf(Source, std::move(Flags)).find("unroll_and_jam.disable") !=
         std::string::npos;
}

const Nest Nests[] = {
    {"Product", true, R"(for (int i = 0; i < 3; i++)
       for (int k = 0; k < n; k++)
         for (int j = 0; j < m; j++)
           c[i * m + j] += a[i * n + k] * b[k * m + j];)"},
    {"ManyRounds", true, R"(for (int k = 0; k < m; k++)
       for (int j = 0; j < n; j++) c[j] = c[j] / 2 - a[k * n + j];)"},
    {"Backwards", true, R"(for (int k = n; k > 0; k--)
       for (int j = m - 1; j >= 0; j--) c[2 * j] += a[j + k * s] * k;)"},
    {"Pointers", true, R"(for (int k = 0; k < n; k++, a += m) {
       T *from = a;
       for (T *to = c; to < c + m; to++) *to += *from++ * b[k]; })"},
    {"TwoRows", true, R"(for (int k = 0; k < n; k++)
       for (int j = 0; j < m; j++) {
         c[j] += a[k * m + j];
         d[j] += c[j] * b[k]; })"},
    {"RowAndSum", true, R"(for (int k = 0; k < n; k++) {
       d[k] = 0;
       for (int j = 0; j < m; j++) {
         c[j] += b[k] * a[k * m + j];
         d[k] += a[k * m + j] * b[j]; } })"},
    {"NarrowCounter", true, R"(unsigned char phase = 250;
       for (int k = 0; k < m; k++, phase += 100)
         for (int j = 0; j < n; j++) c[j] += a[j] * phase;)"},
    {"Triangle", false, R"(for (int k = 0; k < m; k++)
       for (int j = 0; j <= k; j++) c[j] += a[k * m + j];)"},
    {"RowMoves", false, R"(for (int k = 0; k < n; k++)
       for (int j = 0; j < m; j++) c[j + k] += a[j] * b[k];)"},
    {"RowMayBeOneElement", false, R"(for (int k = 0; k < n; k++)
       for (int j = 0; j < m; j++) c[j * s] = c[j * s] / 2 + a[j + k];)"},
    {"ReadsNeighbour", false, R"(for (int k = 0; k < n; k++)
       for (int j = 0; j < m; j++) c[j] += c[j + 1] * a[k];)"},
    {"FactorFromRow", false, R"(for (int k = 0; k < n; k++) {
       T factor = c[k];
       for (int j = 0; j < m; j++) c[j] += factor * a[j]; })"},
    {"SkipsRounds", false, R"(for (int k = 0; k < n; k++)
       if (b[k] > 0)
         for (int j = 0; j < m; j++) c[j] += b[k] * a[k * m + j];)"},
    {"Forbidden", false, R"(
       #pragma nounroll
       for (int k = 0; k < n; k++)
         for (int j = 0; j < m; j++) c[j] += a[k * m + j];)"}};

class Jam : public testing::TestWithParam<Nest> {};

INSTANTIATE_TEST_SUITE_P(, Jam, testing::ValuesIn(Nests),
                         testing::PrintToStringParamName());

TEST_P(Jam, GivesTheSameBits) {
  const Nest &N = GetParam();
  EXPECT_EQ(isJammed(kernelOf(N.Body, "double")), N.IsChanged);
  expectAsUnoptimized(N.Body);
}

TEST(Jams, AreLeftOutWithUnrolling) {
  for (const char *Flag : {"-O1", "-Os", "-fno-unroll-loops"})
    EXPECT_FALSE(isJammed(kernelOf(Nests[0].Body, "double"), {Flag})) << Flag;
}

TEST(Jams, CountUpToTheLargestInt) {
  const Kernel Sums = compileC(R"(
    #include <limits.h>
    void f(int first, int n, unsigned *row) {
      for (int k = first; k < INT_MAX; k++)
        for (int j = 0; j < n; j++)
          row[j] = 3 * row[j] + k;
    })")
                          .kernel("f");
  for (int Rounds = 0; Rounds != 10; ++Rounds) {
    unsigned Expected = 1;
    for (int K = INT_MAX - Rounds; K < INT_MAX; ++K)
      Expected = 3 * Expected + K;
    std::vector<unsigned> Row(11, 1);
    Sums(INT_MAX - Rounds, Row.size(), Row);
    EXPECT_EQ(Row, std::vector(Row.size(), Expected)) << Rounds;
  }
}

class RandomRows : Chooser {
public:
  explicit RandomRows(unsigned Seed) : Chooser(Seed) {}

  std::string body() {
    const bool IsTall = Random() % 2;
    std::string Text = IsTall ? "int p = m, q = n;\n" : "int p = n, q = m;\n";
    Text += oneOf({"for (int k = 0; k < p; k++)", "for (int k = p; k > 0; k--)",
                   "for (long k = 1; k <= p; k++)",
                   "for (int k = s; k < p; k += 2)"});
    Text += " {\nT u = " + oneOf({"1", "k", "b[k]", "a[k * s]", "d[k]"});
    Text += ";\n" + oneOf({"", "", "", "if (s > 0) ", "if (k != s) "});
    Text += oneOf({"for (int j = 0; j < q; j++)", "for (int j = 0; j < q; j++)",
                   "for (long j = q - 1; j >= 0; j--)",
                   "for (int j = s; j <= q; j += 2)"});
    Text += " {\n" + update();
    Text += oneOf({"", "", update(), "u += " + input() + ";\n",
                   "d[k] += " + input() + ";\n"});
    return Text + "}\n" + oneOf({"", "", "d[k] = u;", "d[k * s] = u;"}) + "}";
  }

private:
  std::string input() {
    std::string Text = oneOf({"a[", "a[", "a[", "a[", "b[", "b[", "b[", "c["});
    return Text +
           oneOf({"j", "k", "k * q + j", "k * q + j", "j * p + k", "j + k",
                  "j - k", "j * s", "j + 1"}) +
           "]";
  }

  std::string update() {
    const std::string Row = oneOf({"c[j]", "c[j]", "c[j]", "c[j]", "c[2 * j]",
                                   "c[-j]", "c[j + 1]", "d[j]", "c[j + k]"});
    const std::string X = input(), Y = input();
    return Row + oneOf({" += ", " *= ", " = " + Row + " / 2 - ", " = "}) +
           oneOf({X, X + " * u", X + " * " + Y, "(k - j) * " + X,
                  Row + " > u ? " + Row + " : u"}) +
           ";\n";
  }
};

TEST(Jams, RandomNestsGiveTheSameBits) {
  expectRandomAsUnoptimized(
      [](unsigned Seed) { return RandomRows(Seed).body(); },
      [](const std::string &Source) { return isJammed(Source); });
}

} // namespace
} // namespace kjit::test
