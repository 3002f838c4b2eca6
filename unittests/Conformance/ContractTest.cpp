//===- ContractTest.cpp - Where a kernel's contract comes from ------------===//

#include "Conformance/Harness.h"

using namespace kjit;
using namespace kjit::test;

namespace {

/// These need no device, whatever the language.
CompileOptions reading(const char *Lang, Strings Kernels = {}) {
  CompileOptions Options = optionsFor(Lang);
  Options.output = KJIT_OUTPUT_SIGNATURES;
  Options.kernels = std::move(Kernels);
  if (Options.lang == "cuda")
    Options.arch = "sm_80";
  return Options;
}

std::string contractOf(const Module &M, const std::string &Name = "f") {
  return kjit_kernel_contract(M.kernel(Name).handle());
}

std::string contractIn(const std::string &Source, const char *Lang = "c") {
  return contractOf(session().compile(Source, reading(Lang)));
}

/// "line:column: message" for each error.
Strings errorsIn(const std::string &Source,
                 const CompileOptions &Options = reading("c")) {
  Error E = errorOf([&] { session().compile(Source, Options); });
  EXPECT_EQ(E.status(), KJIT_ERROR_COMPILE) << Source;
  Strings Errors;
  for (const Diagnostic &D : E.diagnostics())
    if (D.severity == KJIT_SEVERITY_ERROR)
      Errors.push_back(std::to_string(D.line) + ":" + std::to_string(D.column) +
                       ": " + D.message);
  return Errors;
}

//===----------------------------------------------------------------------===//
// Declarators
//===----------------------------------------------------------------------===//

TEST(DeclaratorTest, GivesShapes) {
  EXPECT_EQ(contractIn(R"(
    typedef float Row[3];
    void f(int n, int m, double a[n][m], float b[static 4], int (*c)[m],
           int d[], int e[][2], Row g, Row h[n], Row *i, char *j[n], int *k,
           void (*l)(int o[n])) {})"),
            "shape(a[n][m], b[static 4], c[_][m], e[_][2], g[3], h[n][3], "
            "i[_][3], j[n])");
}

TEST(DeclaratorTest, TranslatesAnExtentExactlyOrNotAtAll) {
  std::pair<std::string, std::string> Cases[] = {
      {"2*n+1", "2 * n + 1"},
      {"(size_t)n * u", "n * u"},
      {"n * sizeof(short) % Four", "n * 2 % 4"},
      {"(n << 3) / Five", "n * 8 / 5"},
      {"n >> 1", "n / 2"},
      {"9 + -n", "9 + -n"},
      {"n < 8 ? n : 8", "min(n, 8)"},
      {"n > 8 ? n : 8", "max(n, 8)"},
      {"m->n + (*m).dims[1] + m[2].bits", "m.n + m.dims[1] + m[2].bits"},
      {"m->inner + *p", "m.inner + p[0]"},
      {"(n >> 1) + 9", "_"},
      {"n < 8 ? n : 9", "_"},
      {"(char)n", "_"},
      {"(int)u", "_"},
      {"u + ~0u", "_"},
      {"(int)(n * 1.5)", "_"},
      {"call(n)", "_"},
      {"n + global", "_"},
      {"m->dims[n]", "_"},
      {"n & 3", "_"}};
  std::string Source = R"(
    #include <stddef.h>
    enum { Four = 4 };
    static const int Five = 5;
    struct M { int n, dims[2], bits : 5; struct { long inner; }; };
    int global, call(int);)";
  for (size_t I = 0; I != std::size(Cases); ++I)
    Source += "void f" + std::to_string(I) +
              "(int n, unsigned u, struct M *m, int *p, float a[" +
              Cases[I].first + "]) {}\n";
  Module M = session().compile(Source, reading("c"));
  for (size_t I = 0; I != std::size(Cases); ++I)
    EXPECT_EQ(contractOf(M, "f" + std::to_string(I)),
              "shape(a[" + Cases[I].second + "])");
}

TEST(DeclaratorTest, APrototypeServesWhereTheDefinitionIsSilent) {
  EXPECT_EQ(contractIn("void f(int len, float p[len], float q[*]);"
                       "void f(int n, float *a, float b[n + 1]) {}"),
            "shape(a[n], b[n + 1])");
}

TEST(DeclaratorTest, KnowsReferencesAndTemplates) {
  Module M = session().compile(R"(
    template <class T, int N>
    void f(T (&a)[3], T b[N][N + 1], T &c) {}
    void g(const int &n, float a[n][2]) {})",
                               reading("c++", {"f<float, 2>", "g"}));
  EXPECT_EQ(contractOf(M), "shape(a[3], b[2][3])");
  EXPECT_EQ(contractOf(M, "g"), "shape(a[n[0]][2])");
}

//===----------------------------------------------------------------------===//
// Pragmas
//===----------------------------------------------------------------------===//

TEST(PragmaTest, SeveralAddUpAndOverrideTheDeclarator) {
  CompileOptions Options = reading("c");
  Options.flags = {"-Wall", "-Werror"};
  Module M = session().compile(R"c(
    #pragma kjit in(a) /* comment */ \
                 out(b[2 * n])
    _Pragma("kjit size(n)")
    __attribute__((noinline)) void f(int n, float a[n], float b[n]) {}
    void g(int n, float *a) {})c",
                               Options);
  EXPECT_EQ(contractOf(M), "in(a[n]) out(b[2 * n]) size(n)");
  EXPECT_EQ(contractOf(M, "g"), "");
}

TEST(PragmaTest, ExpandsMacrosAsTheyStandThere) {
  EXPECT_EQ(contractIn(R"(
    #define N 4
    #define PAD(x) ((x) + N)
    #define LAUNCH block(N)
    #pragma kjit in(a[PAD(n)]) LAUNCH
    #undef N
    #define N 5
    void f(int n, float *a) {})"),
            "in(a[n + 4]) block(4)");
  EXPECT_EQ(contractIn(R"(
    #define PRAGMA(...) _Pragma(#__VA_ARGS__)
    #define KERNEL(name, len) PRAGMA(kjit out(a[len])) void name(float *a) {}
    #define SAME(...) __VA_ARGS__
    #define N 7
    KERNEL(g, 1) SAME(KERNEL(f, N)))"),
            "out(a[7])");
}

TEST(PragmaTest, KeywordsAndParametersSurviveMacros) {
  EXPECT_EQ(contractIn(R"(
    #define min(a, b) ((a) < (b) ? (a) : (b))
    #define LEAST min(n, 8)
    #define max 9
    #define size 4
    #define in
    #define out(x) x
    #define n 100
    #pragma kjit in(a[LEAST]) out(b[max(n, max)]) size(size)
    #undef n
    void f(int n, in float *a, out(float *b)) { b[0] = min(1, 2); })"),
            "in(a[min(n, 8)]) out(b[max(n, 9)]) size(4)");
}

TEST(PragmaTest, SeesTheConstantsOfC) {
  EXPECT_EQ(contractIn(R"(
    typedef unsigned long word;
    enum { Rows = 3, n = 50 };
    const int Columns = 4;
    int variable = 5;
    #define BIG (1 << 10)
    #pragma kjit in(a[Rows][Columns][n][variable][Later][index]) \
        size(BIG, ((word)2), (n * sizeof(word))) shared(sizeof(double[2]))
    void f(int n, float *a) {}
    enum { Later = 6 };)"),
            "in(a[3][4][n][variable][Later][index]) size(1024, 2, n * 8) "
            "shared(16)");
}

TEST(PragmaTest, SeesTheScopesOfCXX) {
  Module M = session().compile(R"(
    constexpr int N = 1;
    namespace { constexpr int Hidden = 2; }
    struct Base { static constexpr int Inherited = 3; };
    namespace ns {
    constexpr int N = 4;
    struct S : Base {
      #pragma kjit in(a[N][Hidden][Inherited][Own][::N][ns::N])
      static void f(float *a) {}
      enum { Own = 1'000 };
    };
    }
    #pragma kjit out(a[N])
    extern "C" [[gnu::hot]] void g(float *a) {}
    extern "C" {
    #pragma kjit inout(a)
    void h(float *a) {}
    })",
                               reading("c++", {"f", "g", "h"}));
  EXPECT_EQ(contractOf(M), "in(a[4][2][3][1000][1][4])");
  EXPECT_EQ(contractOf(M, "g"), "out(a[1])");
  EXPECT_EQ(contractOf(M, "h"), "inout(a)");
}

TEST(PragmaTest, AppliesToEachInstance) {
  Module M = session().compile(
      R"(
    #pragma kjit out(p[Len]) shared(Len * sizeof(U))
    template <class U, int Len> void f(U *p);
    template <class T, int N> void f(T *a) {}
    #pragma kjit in(b)
    template <> void f<char, 1>(char *b) {}
    template <> void f<char, 2>(char *c) {}
    template <int N> struct S {
      #pragma kjit in(a[N])
      static void g(float *a) {}
    };
    #pragma kjit shared(sizeof(T) * 2)
    template <class T> void unused() {})",
      reading("c++", {"f<float, 3>", "f<double, 5>", "f<char, 1>", "f<char, 2>",
                      "S<6>::g"}));
  EXPECT_EQ(contractOf(M, "f<float, 3>"), "out(a[3]) shared(12)");
  EXPECT_EQ(contractOf(M, "f<double, 5>"), "out(a[5]) shared(40)");
  EXPECT_EQ(contractOf(M, "f<char, 1>"), "in(b)");
  EXPECT_EQ(contractOf(M, "f<char, 2>"), "out(c[2]) shared(2)");
  EXPECT_EQ(contractOf(M, "S<6>::g"), "in(a[6])");
}

TEST(PragmaTest, APrototypeHasItsOwnNames) {
  CompileOptions Options = reading("c");
  Options.headers = {{"k.h", "#pragma kjit in(x[rows][n]) out(y[rows])\n"
                             "void f(int rows, float *x, float *y);\n"}};
  EXPECT_EQ(contractOf(session().compile(R"(
    #include "k.h"
    #include "k.h"
    #pragma kjit size(n)
    void f(int n, float *y, float *x) {})",
                                         Options)),
            "in(y[n][n_]) out(x[n]) size(n)");
}

TEST(PragmaTest, WorksInCUDA) {
  // The launch makes the front end parse again, with the host's bodies.
  Module M = session().compile(R"(
    #pragma kjit out(a[n]) size(n) block(N) shared(N * sizeof(T))
    template <class T, int N> __global__ void f(T *a) {}
    void host() { f<double, 64><<<1, 64>>>(nullptr); }
    #pragma kjit in(a[min(n, 4)])
    extern "C" __global__ void __launch_bounds__(32) g(int n, float *a) {})",
                               reading("cuda"));
  EXPECT_EQ(contractOf(M), "out(a[n]) size(n) block(64) shared(512)");
  EXPECT_EQ(contractOf(M, "g"), "in(a[min(n, 4)])");
}

TEST(PragmaTest, AMistakeIsADiagnostic) {
  const char *Source = "#pragma kjit in(a[n]) \\\n"
                       "  out(a)\n"
                       "void f(int n, float *a) {}\n"
                       "#pragma kjit out(p)\n"
                       "static void unused(const float *p) {}\n"
                       "#pragma kjit sise(1)\n"
                       "void declared(void);\n"
                       "#pragma kjit in(a\n"
                       "#pragma kjit )\n"
                       "void g(float *a) {}\n";
  EXPECT_EQ(
      errorsIn(Source),
      (Strings{
          "2:7: 'in' and 'out' cannot both be given for 'a'",
          "8:18: expected ',' or ')', but got the end of the contract",
          "4:18: 'p' cannot be 'out': it is 'const float *', which points to "
          "const",
          "6:14: unknown clause 'sise'; did you mean 'size'?"}));
  EXPECT_ERROR(compileC(Source), KJIT_ERROR_COMPILE, "<source>:2:7: error",
               "  out(a)\n", "      ^");
  EXPECT_EQ(errorsIn("#define F(x) x\n#pragma kjit size(F(1\nvoid f(void) {}")
                .front(),
            "2:19: unterminated function-like macro invocation");
}

TEST(PragmaTest, AMistakeInATemplateIsReportedOnce) {
  const char *Source = "#pragma kjit size(_)\n"
                       "template <class T> void f(T *a) {}\n"
                       "#pragma kjit size(\n"
                       "template <class T> void unused(T *a) {}\n";
  EXPECT_EQ(
      errorsIn(Source, reading("c++", {"f<int>", "f<char>"})),
      (Strings{
          "1:19: '_' cannot stand for an extent of a launch",
          "3:19: expected an expression, but got the end of the contract"}));
}

TEST(PragmaTest, NeedsAFunction) {
  std::pair<std::string, std::string> Places[] = {
      {"", "int x; void f(void) {}"},
      {"", "typedef void F(void); void f(void) {}"},
      {"", "struct S { int x; }; void f(void) {}"},
      {"void f(void) {}", ""},
      {"void g(void) {", "} void f(void) {}"},
      {"void g(void) {", "void f(void); } void f(void) {}"},
      {"void g(void)", "{} void f(void) {}"},
      {"void g(", "int n); void f(void) {}"}};
  const Strings Misplaced = {"2:9: '#pragma kjit' must stand before the "
                             "declaration of a function, outside any body"};
  for (const auto &[Before, After] : Places)
    EXPECT_EQ(errorsIn((Before + "\n#pragma kjit size(1)\n").append(After)),
              Misplaced);
  // CUDA skips the bodies of the host's functions.
  EXPECT_EQ(
      errorsIn("void g() {\n#pragma kjit size(1)\n} __global__ void f() {}",
               reading("cuda")),
      Misplaced);
}

//===----------------------------------------------------------------------===//
// Text given with the compile
//===----------------------------------------------------------------------===//

Module compileWith(std::vector<Contract> Contracts) {
  CompileOptions Options = reading("c++");
  Options.contracts = std::move(Contracts);
  return session().compileFiles({{"a.cpp", R"(
    #pragma kjit in(x[n]) grid(1) block(2)
    void f(int n, float *x) {}
    namespace ns { void f(int n, float *x) {} }
    #define n 100
    #define N 3
    #define TWICE(x) (2 * (x))
    enum { Late = 4 };)"},
                                 {"b.cpp", R"(
    void g(const float *x, float *y) {}
    #define N 5)"}},
                                Options);
}

TEST(GivenContractTest, OverridesThePragmaAndSeesTheEndOfTheSource) {
  Module M = compileWith(
      {{"f", "out(x) size(TWICE(n), Late)"}, {"f", "block(N, (1 << 2))"}});
  EXPECT_EQ(contractOf(M), "out(x[n]) size(2 * n, 4) block(3, 4)");
  EXPECT_EQ(contractOf(M, "ns::f"), "");
}

TEST(GivenContractTest, WithoutANameGoesToEveryKernelThatItFits) {
  Module M = compileWith({{"", "in(x[N])"}, {"", "out(y)"}});
  EXPECT_EQ(contractOf(M, "ns::f"), "in(x[3])");
  EXPECT_EQ(contractOf(M, "g"), "in(x[5]) out(y)");
}

TEST(GivenContractTest, ANameStandsForAllItsInstances) {
  CompileOptions Options = reading("c++", {"f<1>", "f<2>"});
  Options.contract = "block(7) size(8)";
  Options.contracts = {{"f", "out(a[N]) block(N)"}};
  Module M = session().compile("template <int N> void f(int *a) {}", Options);
  EXPECT_EQ(contractOf(M, "f<1>"), "out(a[1]) size(8) block(1)");
  EXPECT_EQ(contractOf(M, "f<2>"), "out(a[2]) size(8) block(2)");
}

TEST(GivenContractTest, AMistakeIsBadUsage) {
  EXPECT_ERROR(compileWith({{"h", "size(1)"}}), KJIT_ERROR_USAGE,
               "no kernel named 'h'");
  EXPECT_ERROR(compileWith({{"g", "size(1)\nin(y[1 - N])"}}), KJIT_ERROR_USAGE,
               "cannot be negative", "\n  in(y[1 - N])\n       ^");
  EXPECT_ERROR(compileWith({{"", "out(x, y)"}}), KJIT_ERROR_USAGE,
               "for 'g': 'x' cannot be 'out'", "fits none of the 3 kernels");
  for (const char *Text : {"size(TWICE(1, 2))", "size(TWICE(1"})
    EXPECT_ERROR(compileWith({{"f", Text}}), KJIT_ERROR_USAGE,
                 "a macro's arguments");
  for (const char *Text : {"size(\"", "#include <x>", "size((1 << ))",
                           "size(_Pragma(\"kjit size(1)\"))", "size(a::)"})
    EXPECT_ERROR(compileWith({{"f", Text}}), KJIT_ERROR_USAGE, "^");
}

} // namespace
