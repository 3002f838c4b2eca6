//===- LastVectorTest.cpp - Loops that end with an overlapping vector ----===//

#include "Conformance/Nests.h"

#include <bit>
#include <numeric>
#include <span>
#include <sys/mman.h>
#include <unistd.h>

namespace kjit::test {
namespace {

bool overlaps(const std::string &Source) {
  return irOf(Source).find("kjit.loop.tail") != std::string::npos;
}

/// Gives \p Loops an array `t` that overlaps no other, and ends up in `d`.
std::string withOwnArray(const std::string &Loops) {
  return cat("T own[500] = {0}, *t = own + 60;\n", Loops,
             "\n__builtin_memcpy(d + 300, own, sizeof own);");
}

const Nest Nests[] = {
    {"Stencil", true, R"(for (int i = 0; i < n; i++)
       for (int j = 0; j < m; j++)
         t[i * m + j] = a[i * m + j - m] + a[i * m + j + m] + b[j];)"},
    {"TestedForOverlap", true, R"(for (int i = 0; i < n; i++)
       for (int j = 0; j < m; j++)
         c[i * m + j] = a[i * m + j - m] + a[i * m + j + m] + b[i];)"},
    {"Backwards", true, R"(for (int i = 0; i < n; i++)
       for (int j = m; j > s; j--)
         c[i * 30 + j] = a[i * 30 + j] * b[i * 30 - j] + a[i * 30 + j + 40];)"},
    {"Pairs", true, R"(for (long i = 0; i < n; i++)
       for (long j = 0; j < m; j++) {
         c[i * 50 + 2 * j] = a[i * m + j] + b[j];
         c[i * 50 + 2 * j + 1] = a[i * m + j] - b[j]; })"},
    {"Updates", false, R"(for (int i = 0; i < n; i++)
       for (int j = 0; j < m; j++) t[i * s + j] += a[i * m + j] * b[j];)"},
    {"ReadsAhead", false, R"(for (int i = 0; i < n; i++)
       for (int j = 0; j < m; j++)
         t[i * s + j] = t[i * s + j + 1] + a[i * m + j] * b[j];)"},
    // The vectoriser only tests that `c` is not just ahead of the others.
    {"MayReadAhead", false,
     "for (int j = 0; j < m; j++) c[j] = a[j] * b[j] + d[j];"},
    {"OneLoadForAllLanes", false,
     "for (int j = 0; j < m; j++) t[j] = a[j] * b[j / 8] + d[j];"},
    {"Counts", false, R"(long count = 0;
       for (int j = 0; j < m; j++) {
         t[j] = a[j] * b[j];
         count += d[j] > 0; }
       d[0] = count;)"},
    {"GivesItsLastValue", false, R"(T last = 0;
       for (int j = 0; j < m; j++) t[j] = last = a[j] * b[j] + d[j];
       d[0] = last;)"},
    {"SkipsElements", false,
     "for (int j = 0; j < m; j++) t[j] = a[2 * j] * b[j] + d[j];"}};

class LastVector : public testing::TestWithParam<Nest> {};

INSTANTIATE_TEST_SUITE_P(, LastVector, testing::ValuesIn(Nests),
                         testing::PrintToStringParamName());

TEST_P(LastVector, GivesTheSameBits) {
  const Nest &N = GetParam();
  const std::string Body = withOwnArray(N.Body);
  EXPECT_EQ(overlaps(kernelOf(Body, "double")), N.IsChanged);
  expectAsUnoptimized(Body);
}

TEST(LastVectors, LeaveOneScalarCopy) {
  const std::string IR = irOf(kernelOf(
      withOwnArray("for (int j = 0; j < m; j++) t[j] = a[j] / b[j] + d[j];"),
      "float"));
  const char *Division = "fdiv contract float";
  ASSERT_TRUE(contains(IR, Division));
  EXPECT_EQ(IR.find(Division), IR.rfind(Division));
}

/// A page between two that fault.
class FencedPage {
public:
  FencedPage() {
    void *All =
        mmap(nullptr, 3 * Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Begin = static_cast<char *>(All) + Size;
    if (All == MAP_FAILED || mprotect(Begin, Size, PROT_READ | PROT_WRITE))
      throw std::runtime_error("cannot map a page");
  }
  FencedPage(const FencedPage &) = delete;
  FencedPage &operator=(const FencedPage &) = delete;
  ~FencedPage() { munmap(Begin - Size, 3 * Size); }

  std::span<int> ints(size_t Count, bool AtEnd) const {
    const std::span All(reinterpret_cast<int *>(Begin), Size / sizeof(int));
    return AtEnd ? All.last(Count) : All.first(Count);
  }

private:
  size_t Size = getpagesize();
  char *Begin;
};

TEST(LastVectors, StayWithinTheArrays) {
  // The first is interleaved too, and has a vectorised epilogue.
  for (const char *Value : {"5 * x[i]", "2 * x[i] + 2 * y[i] + z[i]"}) {
    const std::string Source =
        cat("void f(int n, int *x, int *y, int *z, int *restrict out) {\n"
            "  for (int i = 0; i < n; i++) out[i] = ",
            Value, ";\n}");
    EXPECT_TRUE(overlaps(Source)) << Source;
    const Kernel Built = compileC(Source).kernel("f");
    const FencedPage From, To;
    for (int N = 0; N != 150; ++N)
      for (bool AtEnd : {false, true}) {
        const std::span In = From.ints(N, AtEnd), Out = To.ints(N, AtEnd);
        std::iota(In.begin(), In.end(), N);
        Built.as<void(int, int *, int *, int *, int *)>()(
            N, In.data(), In.data(), In.data(), Out.data());
        for (int I = 0; I != N; ++I)
          ASSERT_EQ(Out[I], 5 * In[I]) << Source << " with n = " << N;
      }
  }
}

/// A checked call refuses this, but a call through a pointer cannot.
TEST(LastVectors, RepeatNothingInPlaceInSpiteOfRestrict) {
  const std::string Source = R"(
    void f(int n, int *restrict out, int *x, int *y, int *z) {
      for (int i = 0; i < n; i++)
        out[i] = x[i] + y[i] + z[i];
    })";
  EXPECT_TRUE(overlaps(Source));
  const Kernel Sum = compileC(Source).kernel("f");
  for (int N = 0; N != 80; ++N) {
    std::vector<int> Ones(N, 1), Both = Ones;
    Sum.as<void(int, int *, int *, int *, int *)>()(N, Both.data(), Ones.data(),
                                                    Both.data(), Ones.data());
    ASSERT_EQ(Both, std::vector(N, 3));
  }
}

TEST(LastVectors, RepeatNothingOfAConversionInPlace) {
  const Kernel Convert = compileC(R"(
    void f(int n, int at, const int *in, float *out) {
      for (int i = 0; i < n; i++)
        out[at + i] = in[i];
    })")
                             .kernel("f");
  for (int N = 0; N != 80; ++N) {
    std::vector<int> Both(N + 1, 7), Wanted(N + 1, std::bit_cast<int>(7.0f));
    Wanted[0] = 7;
    Convert.as<void(int, int, const int *, float *)>()(
        N, 1, Both.data() + 1, reinterpret_cast<float *>(Both.data()));
    ASSERT_EQ(Both, Wanted);
  }
}

TEST(LastVectors, AreNotWorthComparingManyArrays) {
  const auto With = [](int Pairs) {
    std::string Params, Body;
    for (int K = 0; K != Pairs; ++K) {
      Params += cat(", float *restrict a", K, ", float *restrict b", K);
      Body += cat("b", K, "[i] = 2 * a", K, "[i];");
    }
    return cat("void f(int n", Params, ") { for (int i = 0; i < n; i++) {",
               Body, "} }");
  };
  EXPECT_TRUE(overlaps(With(5)));
  EXPECT_FALSE(overlaps(With(6)));
}

/// `restrict` holds for one call of `step`, and so for one iteration.
TEST(LastVectors, DoNotTrustTheRestrictOfAHelper) {
  const Kernel Shift = compileC(R"(
    static void step(int *restrict to, int *restrict x, int *restrict y) {
      *to = *x + y[0] + y[1];
    }
    void f(int n, int *x, int *restrict y) {
      for (int i = 0; i < n; i++)
        step(x + i, x + i + 1, y + i);
    })")
                           .kernel("f");
  for (int N = 0; N != 80; ++N) {
    std::vector<int> X(N + 1), Y(N + 1, 1), Expected(N + 1, N);
    std::iota(X.begin(), X.end(), 0);
    std::iota(Expected.begin(), Expected.end() - 1, 3);
    Shift(N, X, Y);
    ASSERT_EQ(X, Expected);
  }
}

class RandomMap : Chooser {
public:
  explicit RandomMap(unsigned Seed) : Chooser(Seed) {}

  std::string body() {
    std::string Text = "for (long i = 0; i < n; i++)\n";
    Text += oneOf(
        {"for (int j = 0; j < m; j++)", "for (int j = s; j <= m; j++)",
         "for (long j = 0; j < 2 * m; j++)", "for (unsigned j = 1; j < m; j++)",
         "for (int j = m - 1; j >= 0; j--)"});
    Text += " {\n" + store(oneOf({"t", "t", "c"}));
    Text += oneOf({"", "", "", store("t"), store("d")});
    return withOwnArray(Text + "}");
  }

private:
  std::string input() {
    std::string Text = oneOf({"a[", "a[", "a[", "b[", "b[", "b[", "c[", "t["});
    return Text +
           (Random() % 6
                ? oneOf({"j", "i", "i * m + j", "i * m + j + 1", "i - j + 2",
                         "i * s + (long)j"})
                : oneOf({"j / 4", "j / 8", "j & ~7", "j % 8", "2 * j"})) +
           "]";
  }

  std::string store(const std::string &Array) {
    const std::string X = input(), Y = input(), Z = input();
    std::string Text = Array + oneOf({"[i * m + j]", "[i * m + j]", "[j]",
                                      "[i * m + j + 1]", "[i * m - j + 2]"});
    Text += oneOf({" = ", " = ", " = ", " = ", " += "});
    return Text +
           oneOf({X, X + " * " + Y + " + " + Z, X + " / " + Y + " - " + Z,
                  X + " > 0 ? " + Y + " : 1", X + " + j * " + Y}) +
           ";\n";
  }
};

TEST(LastVectors, RandomNestsGiveTheSameBits) {
  expectRandomAsUnoptimized(
      [](unsigned Seed) { return RandomMap(Seed).body(); }, overlaps);
}

} // namespace
} // namespace kjit::test
