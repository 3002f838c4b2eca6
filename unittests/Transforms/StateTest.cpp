//===- StateTest.cpp - Finding a module's state, and sharing it -----------===//

#include "Artifact/ImageSymbols.h"
#include "Compiler/Compiler.h"
#include "Support/Outcome.h"

#include "gmock/gmock.h"

using namespace kjit;
using namespace kjit::test;
using testing::HasSubstr;
using testing::Not;

namespace {

Compiler &compiler() {
  static Compiler Shared;
  return Shared;
}

Artifact compile(const std::string &Text, Language Lang = Language::CXX) {
  CompileJob Job;
  Job.Sources.push_back({{"kernels", Text}, Lang});
  if (Lang == Language::CUDA)
    Job.For = {DeviceKind::CUDA, "sm_80"};
  else
    Job.UserFlags = valueOf(Flags::parse({"-fopenmp"}));
  Job.Output = KJIT_OUTPUT_ARTIFACT;
  return valueOf(compiler().compile(Job));
}

/// Fixes the first parameter, an `int`, to 3. Every variable of the first
/// module is at the address 4096.
Artifact specialize(Artifact A) {
  llvm::StringMap<void *> Symbols;
  for (llvm::StringRef Name : symbolsOf(A))
    Symbols[Name] = reinterpret_cast<void *>(4096);
  A.Interface.Kernels.front().Params.front().Fixed = {3, 0, 0, 0};
  Ledger Notes;
  return valueOf(compiler().specialize(
      std::move(A), {KJIT_OUTPUT_ARTIFACT, &Symbols}, Notes));
}

TEST(StateTest, AModuleThatRemembersNothingIsStateless) {
  for (const char *Text :
       {"int f(int n) { return n; }",
        "extern const int t[] = {1, 2}; int f(int n) { return t[n]; }",
        "static int t[] = {1, 2}; int f(int n) { return t[n]; }",
        R"(void f() { asm volatile(".p2align 4\n1: pause"); })"})
    EXPECT_TRUE(compile(Text).IsStateless) << Text;
  EXPECT_TRUE(compile("__global__ void f(int *p) { __shared__ int s[9]; "
                      "s[*p] = 1; __syncthreads(); *p = s[2]; }",
                      Language::CUDA)
                  .IsStateless);
}

TEST(StateTest, AnyOtherIsNot) {
  for (const char *Text : {
           "int n;",
           "int f() { static int n; return ++n; }",
           "int f() { thread_local int n; return ++n; }",
           "void g(); __attribute__((constructor)) static void f() { g(); }",
           "void g(); __attribute__((destructor)) static void f() { g(); }",
           R"(void g(); [[gnu::used, gnu::section(".init_array")]]
              static void (*const p)() = g;)",
           R"([[gnu::target_clones("avx2", "default")]] void f() {})",
           "void f(int *p) {\n#pragma omp parallel\n*p = 1; }",
           R"(asm(".comm n, 4");)",
           R"(void f() { asm(".pushsection .data; .long 0; .popsection"); })",
       })
    EXPECT_FALSE(compile(Text).IsStateless) << Text;
  EXPECT_FALSE(compile("__constant__ int n;", Language::CUDA).IsStateless);
}

TEST(StateTest, AnObjectImportsJustTheVariablesThatItReaches) {
  const Artifact Fixed = specialize(compile(R"(
int total, other;
static bool started;
extern "C" int f(int n) { if (!started) total = 0; started = true; return total += n; }
)"));
  EXPECT_TRUE(Fixed.Warnings.empty());
  EXPECT_THAT(symbolsOf(Fixed),
              testing::UnorderedElementsAre("f$fixed", HasSubstr("__kjit_")));
  EXPECT_FALSE(Fixed.IsStateless);
  EXPECT_TRUE(
      specialize(compile("int other; int f(int n) { return n; }")).IsStateless);
}

TEST(StateTest, PTXReachesEachVariableByItsAddress) {
  Artifact First = compile(R"(
__constant__ float weights[4];
__device__ int total = 1;
__global__ void f(int n, float *out) {
  static int calls;
  *out = weights[n] * total++ * calls++;
})",
                           Language::CUDA);
  EXPECT_THAT(symbolsOf(First), testing::UnorderedElementsAre(
                                    "weights", "total", "__kjit_static_0"));
  const Artifact Fixed = specialize(std::move(First));
  EXPECT_TRUE(Fixed.Warnings.empty());
  EXPECT_THAT(symbolsOf(Fixed), testing::IsEmpty());
  EXPECT_THAT(Fixed.Image, HasSubstr("4108"));
  EXPECT_THAT(Fixed.Image, Not(HasSubstr("ld.const")));
}

TEST(StateTest, PTXKeepsItsCodeIfItMindsWhereAVariableIs) {
  for (auto [Body, Reason] : {
           std::pair{"*p = __isConstant(c);", "in constant memory"},
           {"*p = __cvta_generic_to_constant(c + n);", "in constant memory"},
           {R"(asm("ld.const.u32 %0, [c];" : "=r"(*p));)", "names 'c'"},
           {R"(asm("ld.global.u32 %0, [g+0];" : "=r"(*p));)", "names 'g'"},
       }) {
    Artifact First =
        compile(std::string("__constant__ int c[4]; __device__ int g;\n"
                            "__global__ void f(int n, int *p) {") +
                    Body + "}",
                Language::CUDA);
    const std::string General = First.Image;
    const Artifact Fixed = specialize(std::move(First));
    EXPECT_EQ(Fixed.Image, General) << Body;
    ASSERT_EQ(Fixed.Warnings.size(), 1U) << Body;
    EXPECT_THAT(Fixed.Warnings.front().Message, HasSubstr(Reason));
  }
}

TEST(StateTest, PTXDoesNotDependOnEarlierCompiles) {
  const std::string Plain =
      "__global__ void f(int *p) { while (*p) ++p; *p = 1; }";
  const std::string Shared = "__global__ void f(int *p) { __shared__ int s[9]; "
                             "s[*p] = 1; __syncthreads(); *p = s[2]; }";
  const std::string First = compile(Plain, Language::CUDA).Image;
  const std::string Second = compile(Shared, Language::CUDA).Image;
  for (int Round = 0; Round != 3; ++Round) {
    EXPECT_EQ(compile(Plain, Language::CUDA).Image, First);
    EXPECT_EQ(compile(Shared, Language::CUDA).Image, Second);
  }
}

TEST(StateTest, PTXKeepsItsCodeIfAVariableMayPointToSome) {
  Artifact First = compile(R"(
__device__ int (*hook)(int);
__global__ void f(int n, int *out) { *out = hook(n); })",
                           Language::CUDA);
  const std::string General = First.Image;
  const Artifact Fixed = specialize(std::move(First));
  EXPECT_EQ(Fixed.Image, General);
  ASSERT_EQ(Fixed.Warnings.size(), 1u);
  EXPECT_THAT(Fixed.Warnings.front().Message, HasSubstr("function pointers"));
}

} // namespace
