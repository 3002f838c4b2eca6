//===- Nests.cpp - Loops against their unoptimised selves -----------------===//

#include "Conformance/Nests.h"

#include <cmath>

namespace kjit::test {

/// No index of a kernel is beyond this, in either direction.
constexpr int Reach = 1200;

std::string kernelOf(const std::string &Body, const char *Number) {
  return cat("typedef ", Number, " T;\n",
             "void f(int m, int n, int s, T *a, T *b, T *c, T *d) {\n", Body,
             "\n}\n");
}

std::string irOf(const std::string &Source, Strings Flags) {
  Flags.emplace_back("-march=x86-64-v3");
  CompileOptions Options = optionsFor("c", std::move(Flags));
  Options.output = KJIT_OUTPUT_IR;
  return std::string(session().compile(Source, Options).text());
}

template <class T>
static void expectSameBits(const std::string &Source, bool IsFixed = false) {
  using Function = void(int, int, int, T *, T *, T *, T *);
  const Kernel Plain =
      compileC(Source, {"-O0", "-ffp-contract=off"}).kernel("f");
  Kernel Quick = compileC(Source, {"-ffp-contract=off"}).kernel("f");
  if (IsFixed)
    Quick = Quick.specialize(8, 5, 2);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 Random(1);
  std::vector<T> Start(9 * Reach);
  for (T &Element : Start)
    Element = T(int(Random() % 2001) - 1000) / 1024;

  for (int Run = 0; Run != 120; ++Run) {
    const int M = IsFixed ? 8 : Random() % 26, N = IsFixed ? 5 : Random() % 8;
    const int S = IsFixed ? 2 : int(Random() % 7) - 3;
    std::array<int, 4> At = {Reach, 3 * Reach, 5 * Reach, 7 * Reach};
    if (Run % 3) {
      const int Shifts[] = {0, 1, 3, N - 1, N, M - 1, M, M * N - 1, M * N};
      const int Shift = Shifts[Random() % std::size(Shifts)];
      const int Near = std::max(At[Random() % 4], 2 * Reach);
      At[Random() % 4] = Run % 2 ? Near + Shift : Near - Shift;
    }
    auto After = [&](const Kernel &Built) {
      std::vector<T> All = Start;
      Built.as<Function>()(M, N, S, &All[At[0]], &All[At[1]], &All[At[2]],
                           &All[At[3]]);
      return All;
    };
    ASSERT_TRUE(std::ranges::equal(
        After(Quick), After(Plain),
        [](T A, T B) { return A == B || (std::isnan(A) && std::isnan(B)); }))
        << Source << "with m = " << M << ", n = " << N << ", s = " << S
        << " and the arrays at " << testing::PrintToString(At);
  }
}

void expectAsUnoptimized(const std::string &Body) {
  expectSameBits<double>(kernelOf(Body, "double"));
  expectSameBits<float>(kernelOf(Body, "float"));
  expectSameBits<double>(kernelOf(Body, "double"), /*IsFixed=*/true);
}

void expectRandomAsUnoptimized(
    const std::function<std::string(unsigned)> &BodyOf,
    const std::function<bool(const std::string &)> &IsChanged) {
  unsigned Seed = 0, Count = 40, Changed = 0;
  if (const char *Wanted = std::getenv("KJIT_RANDOM_KERNELS"))
    std::istringstream(Wanted) >> Seed >> Count;
  for (unsigned I = 0; I != Count && !testing::Test::HasFailure(); ++I) {
    const std::string Source =
        kernelOf(BodyOf(Seed + I), I % 2 ? "float" : "double");
    if (!IsChanged(Source))
      continue;
    ++Changed;
    for (bool IsFixed : {false, true})
      (I % 2 ? expectSameBits<float> : expectSameBits<double>)(Source, IsFixed);
  }
  testing::Test::RecordProperty("changed", Changed);
  EXPECT_GE(Changed, Count / 10);
}

} // namespace kjit::test
