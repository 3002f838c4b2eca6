//===- PTXTuningTest.cpp - The shapes that the GPU's assembler is given ---===//
/// \file
/// unittests/Grid/Inputs/loops.cu checks what such code computes.

#include "Compiler/Compiler.h"
#include "Support/Outcome.h"

#include "gmock/gmock.h"

using namespace kjit;
using namespace kjit::test;
using llvm::StringRef;
using testing::HasSubstr;
using testing::Not;

namespace {

std::string compile(const std::string &Text, Language Lang) {
  CompileJob Job;
  Job.Sources.push_back({{"kernel", Text}, Lang});
  Job.For = {DeviceKind::CUDA, "sm_80"};
  Job.Output = KJIT_OUTPUT_ARTIFACT;
  return valueOf(Compiler().compile(Job)).Image;
}

/// Of a kernel that has \p Body.
std::string ptxOf(const std::string &Body) {
  return compile("__global__ void k(int n, float *x, float *y) {"
                 "int t = threadIdx.x; float s = 0;" +
                     Body + "}",
                 Language::CUDA);
}

/// From the first \p Inside back to its label, and on to the next branch.
StringRef blockWith(StringRef PTX, StringRef Inside) {
  const size_t At = PTX.find(Inside);
  return PTX.slice(PTX.take_front(At).rfind("\n$L") + 1,
                   PTX.find(';', PTX.find("bra", At)));
}

size_t copiesOfAsm(const std::string &Statement) {
  return StringRef(
             ptxOf("for (int j = 0; j < n; j++) " + Statement + "; y[0] = t;"))
      .count("begin inline asm");
}

TEST(PTXTuningTest, ALoopHasFourRoundsAndGoesBackOnItsCondition) {
  const std::string PTX =
      ptxOf("for (int j = 0; j < n; j++) s += x[j * n + t]; y[t] = s;");
  const StringRef Loop = blockWith(PTX, "ld.global");
  EXPECT_EQ(Loop.count("ld.global"), 4u) << PTX;
  EXPECT_TRUE(Loop.ends_with(Loop.split(':').first)) << PTX;
  EXPECT_FALSE(Loop.contains("mul.") || Loop.contains("mad.")) << PTX;
}

TEST(PTXTuningTest, AShortLoopHasItsFourLoadsTogether) {
  const std::string PTX =
      ptxOf("for (int j = t; j < 32; j += 8) s += x[j * n]; y[t] = s;");
  EXPECT_EQ(blockWith(PTX, "ld.global").count("ld.global"), 4u) << PTX;
}

TEST(PTXTuningTest, AnOffloadedSumIsUnrolledOnlyOnce) {
  const std::string PTX = compile(R"(
    float f(int n, float *x) {
      float s = 0;
    #pragma omp parallel for reduction(+ : s)
      for (int i = 0; i < n; i++) s += x[i];
      return s;
    })",
                                  Language::C);
  const StringRef Loop = blockWith(PTX, "ld.global");
  EXPECT_EQ(Loop.count("ld.global"), 4u) << PTX;
  EXPECT_TRUE(Loop.contains("nounroll")) << PTX;
}

TEST(PTXTuningTest, ANeighbourIsOneStrideAway) {
  const std::string PTX = compile(R"(
    __global__ void k(long i, long stride, float *x) {
      *x = x[i * stride] * x[(i + 1) * stride];
    })",
                                  Language::CUDA);
  EXPECT_EQ(StringRef(PTX).count("mul.lo.s64"), 1u) << PTX;
}

TEST(PTXTuningTest, APragmaHasItsWay) {
  const char *Loop = "\nfor (int j = 0; j < n; j++) s += x[j * n]; y[t] = s;";
  for (size_t Count : {1, 2, 8}) {
    const std::string PTX =
        ptxOf("\n#pragma unroll " + std::to_string(Count) + Loop);
    EXPECT_EQ(blockWith(PTX, "ld.global").count("ld.global"), Count) << PTX;
  }
}

TEST(PTXTuningTest, OnlyAssemblyThatComputesIsCopied) {
  EXPECT_EQ(copiesOfAsm(R"(asm("brev.b32 %0, %0;" : "+r"(t)))"), 5u);
  for (const char *Kept :
       {R"(asm volatile("brev.b32 %0, %0;" : "+r"(t)))",
        R"(asm("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(t)))",
        R"(asm("addc.u32 %0, %0, 0;" : "+r"(t)))",
        R"(asm("add.u32 %0, %0, %%clock;" : "+r"(t)))",
        R"(asm("ld.u32 %0, [%1];" : "=r"(t) : "l"(x + t)))"})
    EXPECT_EQ(copiesOfAsm(Kept), 1u) << Kept;
}

TEST(PTXTuningTest, AssemblyThatSharesARegisterKeepsItsOrder) {
  const std::string PTX = ptxOf(R"(
    asm(".reg .pred p; setp.gt.s32 p, %0, 0;" :: "r"(t));
    asm("selp.s32 %0, 1, 2, p;" : "=r"(t));
    asm("setp.lt.s32 p, %0, 0;" :: "r"(n));
    if (n) y[0] = t;)");
  EXPECT_LT(PTX.find("selp.s32"), PTX.find("setp.lt.s32 p,")) << PTX;
}

TEST(PTXTuningTest, ASmallLocalArrayIsInRegisters) {
  const auto WithLength = [](const std::string &N) {
    return ptxOf("float a[" + N +
                 "]; for (float &e : a) s += e = s * x[t++] + 1;"
                 "for (float e : a) y[t--] = e / s;");
  };
  EXPECT_THAT(WithLength("100"), Not(HasSubstr(".local")));
  EXPECT_THAT(WithLength("300"), HasSubstr(".local"));
}

TEST(PTXTuningTest, SoIsATriangle) {
  EXPECT_THAT(ptxOf(R"(
    float a[9][9];
    for (int i = 0; i < 9; i++)
      for (int j = 0; j <= i; j++) {
        s = x[t++];
        for (int k = 0; k < j; k++) s -= a[i][k] * a[j][k];
        a[i][j] = i == j ? __builtin_sqrtf(s) : s / a[j][j];
      }
    for (int i = 0; i < 9; i++)
      for (int j = 0; j <= i; j++) y[t--] = a[i][j] / s;)"),
              Not(HasSubstr(".local")));
}

TEST(PTXTuningTest, NothingIsUnrolledForAnArrayThatStaysInMemory) {
  for (const char *Use : {"a[n]", "a[int(a[0])]", "(*(float **)x = a, 1)"}) {
    const std::string PTX = ptxOf(
        "float a[200]; for (float &e : a) e = s = s * x[t++] + 1; y[0] =" +
        std::string(Use) + ";");
    EXPECT_LT(StringRef(PTX).count("fma."), 50u) << Use;
  }
}

TEST(PTXTuningTest, ALoopMayEndInASwitch) {
  EXPECT_THAT(ptxOf(R"(
    int j = 0;
    do {
      y[j] = 4711;
      if (j == 3) break;
      t = x[j++];
    } while (t != 'x' && t != ',' && t != 0);)"),
              HasSubstr("1167276032"));
}

TEST(PTXTuningTest, ARemainderKeepsItsVectors) {
  const std::string PTX = ptxOf(R"(
    x = (float *)__builtin_assume_aligned(x, 16);
    for (long j = 0; j < n; j++) s += x[4 * j] * x[4 * j + 1] + x[4 * j + 2] * x[4 * j + 3];
    y[t] = s;)");
  EXPECT_EQ(StringRef(PTX).count("ld.global"), 5u) << PTX;
}

TEST(PTXTuningTest, AMatrixIsLoadedFromItsOwnMemory) {
  const auto LoadFrom = [](const std::string &Pointer) {
    const std::string PTX =
        ptxOf("__shared__ int tile[256]; int a[8]; tile[t] = n;"
              "__hmma_m16n16k16_ld_a(a, " +
              Pointer + ", 16, 0); y[t] = a[1];");
    return StringRef(PTX).split("m16n16k16").second.split(".f16").first.str();
  };
  EXPECT_EQ(LoadFrom("tile + n"), ".shared");
  EXPECT_EQ(LoadFrom("(int *)x + n"), ".global");
  EXPECT_EQ(LoadFrom("n ? tile : (int *)x"), "");
}

TEST(PTXTuningTest, ALoadStartsBeforeADivisionUnlessItMustWait) {
  const auto LoadsBefore = [](const std::string &Between) {
    const std::string PTX =
        ptxOf("s = n / x[t];" + Between + "; y[t] = s + x[t + n];");
    return StringRef(PTX).split("div.rn").first.count("ld.global");
  };
  EXPECT_EQ(LoadsBefore(""), 2u);
  EXPECT_EQ(LoadsBefore("y[n] = s"), 1u);
  EXPECT_EQ(LoadsBefore("y[n] = s; __syncthreads()"), 1u);
}

} // namespace
