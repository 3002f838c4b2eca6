//===- PTXTest.cpp - What a source must be like to become PTX -------------===//

#include "Compiler/Compiler.h"
#include "Support/Outcome.h"

#include "gmock/gmock.h"

using namespace kjit;
using namespace kjit::test;
using testing::HasSubstr;

namespace {

llvm::Expected<Artifact> compile(llvm::StringRef Text, Language Lang) {
  CompileJob Job;
  Job.Sources.push_back({{"kernels", Text}, Lang});
  Job.For = {DeviceKind::CUDA, "sm_80"};
  Job.Output = KJIT_OUTPUT_ARTIFACT;
  return Compiler().compile(Job);
}

TEST(PTXTest, ARegionMayHaveItsLoopInAConstructor) {
  const Artifact A = valueOf(compile(R"(
    struct Fill { Fill(int n, int *x); };
    Fill::Fill(int n, int *x) {
    #pragma omp for
      for (int i = 0; i < n; i++) x[i] = 4711;
    }
    void f(int n, int *x) {
    #pragma omp parallel
      Fill(n, x);
    })",
                                     Language::CXX));
  ASSERT_TRUE(A.Host);
  EXPECT_EQ(A.Host->Regions.size(), 1u);
  EXPECT_THAT(A.Image, HasSubstr("4711"));
}

TEST(PTXTest, ASymbolThatPTXCannotSpellIsNamed) {
  const auto Refusal = [](llvm::StringRef Text, Language Lang) {
    return toString(compile(Text, Lang).takeError());
  };
  EXPECT_THAT(Refusal("__global__ void größe() {}", Language::CUDA),
              HasSubstr("'größe()' can have only ASCII"));
  EXPECT_THAT(Refusal(R"(
    int größe[4];
    void f(void) {
    #pragma omp parallel for
      for (int i = 0; i < 4; i++) größe[i] = 1;
    })",
                      Language::C),
              HasSubstr("'größe' can have only ASCII"));
  EXPECT_EQ(
      Refusal("static __device__ __noinline__ int größe() { return clock(); }"
              "__global__ void k(int *x) { *x = größe(); }",
              Language::CUDA),
      "");
}

} // namespace
