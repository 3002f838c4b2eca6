//===- OuterLoopTest.cpp - Sums whose outer loop is vectorised ------------===//

#include "Conformance/Nests.h"

#include "gmock/gmock.h"

#include <cmath>

namespace kjit::test {
namespace {

/// Whether a loop carries four or more sums in a vector.
bool isVectorized(const std::string &Source, Strings Flags = {}) {
  return testing::Value(
      irOf(Source, std::move(Flags)),
      testing::ContainsRegex("phi [a-z ]*<[48] x (float|double)>"));
}

const Nest Nests[] = {
    {"Rows", true, R"(for (int i = 0; i < m; i++) {
       T sum = 0;
       for (int j = 0; j < n; j++) sum += a[i * n + j] * b[j];
       c[i] = sum; })"},
    {"Product", true, R"(for (int i = 0; i < n; i++)
       for (int j = 0; j < m; j++) {
         T sum = 0;
         for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * m + j];
         c[i * m + j] = sum; })"},
    {"SumsInMemory", true, R"(for (int i = 0; i < m; i++) {
       c[i] = 0;
       for (int j = 0; j < n; j++) {
         c[i] += a[j * m + i] * b[j];
         d[i] -= b[i + j]; } })"},
    {"Backwards", true, R"(for (int i = m - 1; i >= 0; i--) {
       T sum = i;
       for (int j = n; j > 0; j--) sum += a[i - j] * b[j * s];
       c[i * s] += sum; })"},
    {"Pointers", true, R"(for (T *to = c; to < c + m; to++, a += n) {
       T value = 0;
       for (int j = 0; j < n; j++) value = value * *to + a[j];
       *to = value; })"},
    {"Window", true, R"(for (int x = 0; x < m; x++) {
       T sum = 0;
       for (int i = 0; i < s; i++)
         for (int j = 0; j < n; j++) sum += a[i * n + j] * b[i * m + x + j];
       c[x] = sum; })"},
    {"Forces", true, R"(for (int i = 0; i < m; i++) {
       T fx = 0, fy = 0;
       for (int j = 0; j < m; j++) {
         if (i == j) continue;
         T dx = a[j] - a[i], dy = b[j] - b[i];
         T r = __builtin_sqrt(dx * dx + dy * dy);
         fx += dx / r, fy += dy / r; }
       c[2 * i] = fx, c[2 * i + 1] = fy; })"},
    {"Edges", true, R"(for (int i = 0; i < m; i++) {
       T sum = 0;
       for (int j = 0; j < n; j++)
         if (i >= j) sum += a[i - j] * b[j];
       c[i] = sum; })"},
    {"RedAndBlack", true, R"(for (long i = 0; i < m; i++) {
       T sum = 0;
       for (long j = 0; j < n; j++)
         if (((i + j) & 1) == 0) sum += a[i + j + 1] * b[i + j + 1];
       c[i] = sum; })"},
    {"NoLimit", false, R"(for (long i = 0; i < m; i++) {
       T sum = 0;
       for (unsigned long j = 0; j < (unsigned long)-1 - (s > 3); j++) {
         if (b[j] > 0.8 || b[j] < -0.8) break;
         sum += a[i + j] * b[j]; }
       c[i] = sum; })"},
    {"Triangle", false, R"(for (int i = 0; i < m; i++) {
       T sum = 0;
       for (int j = 0; j < i; j++) sum += a[i * m + j] * b[j];
       c[i] = sum; })"},
    {"ReadsItsResults", false, R"(for (int i = 0; i < m; i++) {
       T sum = 0;
       for (int j = 0; j < n; j++) sum += a[j] * c[i - j - 1];
       c[i] = sum; })"},
    {"OneTotal", false, R"(for (int i = 0; i < m; i++) {
       T sum = 0;
       for (int j = 0; j < n; j++) sum += a[i + j];
       c[0] += sum; })"},
    {"Forbidden", false, R"(
       #pragma clang loop vectorize(disable)
       for (int i = 0; i < m; i++) {
       T sum = 0;
       for (int j = 0; j < n; j++) sum += a[i + j] * b[j];
       c[i] = sum; })"}};

class OuterLoop : public testing::TestWithParam<Nest> {};

INSTANTIATE_TEST_SUITE_P(, OuterLoop, testing::ValuesIn(Nests),
                         testing::PrintToStringParamName());

TEST_P(OuterLoop, GivesTheSameBits) {
  const Nest &N = GetParam();
  EXPECT_EQ(isVectorized(kernelOf(N.Body, "double")), N.IsChanged);
  expectAsUnoptimized(N.Body);
}

TEST(OuterLoops, AreLeftAloneWithTheVectoriser) {
  for (const char *Flag : {"-O1", "-Os", "-fno-vectorize"})
    EXPECT_FALSE(isVectorized(kernelOf(Nests[0].Body, "double"), {Flag}))
        << Flag;
}

/// Else equal rows would give sums that differ in their last bit.
TEST(OuterLoops, FuseAsTheRoundsThatAreLeftOver) {
  constexpr int Rows = 11, Columns = 50;
  std::vector<double> Row(Columns), Matrix, Sums(Rows);
  for (int J = 0; J != Columns; ++J)
    Row[J] = std::sin(J + 1);
  for (int I = 0; I != Rows; ++I)
    Matrix.insert(Matrix.end(), Row.begin(), Row.end());
  compileC(kernelOf(Nests[0].Body, "double"))
      .kernel("f")(Rows, Columns, 0, Matrix, Row, Sums, nullptr);
  EXPECT_EQ(Sums, std::vector(Rows, Sums[0]));
}

class RandomNest : Chooser {
public:
  explicit RandomNest(unsigned Seed) : Chooser(Seed) {}

  std::string body() {
    std::string Text = oneOf(
        {"for (int i = 0; i < m; i++)", "for (long i = 1; i <= m; i++)",
         "for (int i = m; i > 0; i--)", "for (int i = s; i < m; i += 2)"});
    Text += " {\nT u = " + oneOf({"0", "1", "i", input(false), output()});
    Text += ", v = " + input(false) + ";\n";
    for (unsigned Loops = 1 + (Random() % 4 == 0); Loops--;) {
      Text +=
          oneOf({"", "", "", "if (s > 0) ", "for (int k = 0; k < s; k++) "});
      Text +=
          oneOf({"for (int j = 0; j < n; j++)", "for (int j = 0; j < n; j++)",
                 "for (long j = n - 1; j >= 0; j--)",
                 "for (int j = s; j <= n; j += 2)"});
      Text += " {\n";
      for (unsigned Steps = 1 + Random() % 2; Steps--;)
        Text += step();
      Text += "}\n";
    }
    Text += output();
    Text += oneOf({" = u;\n", " += u;\n", " = u * v;\n"});
    return Text + oneOf({"", output() + " = v;\n"}) + "}";
  }

private:
  std::string input(bool IsInside) {
    std::string Text = oneOf({"a[", "a[", "a[", "b[", "b[", "b[", "b[", "c["});
    Text +=
        IsInside
            ? oneOf({"j", "j", "i", "i + j", "i - j", "i * n + j", "j * m + i",
                     "j * s", "2 * i + j", "i + j + 1", "i + 1", "j - i"})
            : oneOf({"i", "i + 1", "0", "3 * i", "i * s"});
    return Text + "]";
  }

  std::string output() {
    return oneOf({"c[i]", "c[i]", "c[i]", "d[i]", "d[2 * i]", "d[2 * i + 1]",
                  "d[i * s]", "d[i * s + 1]", "c[-i]", "c[i + 1]"});
  }

  std::string term() {
    const std::string X = input(true), Y = input(true);
    return oneOf({X + " * " + Y, X + " * " + Y, X + " - v",
                  X + " / (2 + " + Y + ")",
                  "__builtin_sqrt(__builtin_fabs(" + X + "))", "(i - j) * " + X,
                  "(" + X + " > 0 ? " + Y + " : 0.5f)"});
  }

  std::string step() {
    std::string Text =
        oneOf({"", "", "", "", "", "if (i != j) ", "if (i > j + s) ",
               "if (j != s) ", "if ((i + j) % 2 == 0) ", "if (!(i & 1)) ",
               "if (" + input(true) + " > 0) ", "if (j == s) break;\n",
               "if (u < v) "});
    Text += oneOf({"u += ", "u += ", "u += ", "u = u / 2 - ",
                   "v += ", "v = u * v + ", output() + " += "});
    return Text + term() + ";\n";
  }
};

TEST(OuterLoops, RandomNestsGiveTheSameBits) {
  expectRandomAsUnoptimized(
      [](unsigned Seed) { return RandomNest(Seed).body(); },
      [](const std::string &Source) { return isVectorized(Source); });
}

} // namespace
} // namespace kjit::test
