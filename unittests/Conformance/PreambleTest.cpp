//===- PreambleTest.cpp - Precompiled includes change no result -----------===//

#include "Harness.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <thread>

using namespace kjit;
using namespace kjit::test;

namespace {

constexpr kjit_preamble_use None = KJIT_PREAMBLE_NONE,
                            Built = KJIT_PREAMBLE_BUILT,
                            Reused = KJIT_PREAMBLE_REUSED;

/// The lines of \p IR in an order, and with numbers, that do not depend on when
/// a template was instantiated.
std::string unordered(std::string_view IR) {
  Strings Lines(1);
  for (char C : IR)
    if (C == '\n')
      Lines.emplace_back();
    else if (!std::isdigit(C) ||
             !(Lines.back().ends_with('#') || Lines.back().ends_with('!')))
      Lines.back() += C;
  std::sort(Lines.begin(), Lines.end());
  std::string Text;
  for (const std::string &Line : Lines)
    Text += Line + '\n';
  return Text;
}

class Preambles : public testing::Test {
protected:
  Preambles() : Before(std::filesystem::current_path()) {
    std::filesystem::current_path(Dir.path());
    Options.cache = false;
  }
  ~Preambles() override { std::filesystem::current_path(Before); }

  Session newSession() const {
    SessionOptions Own;
    Own.cacheDir = Cache.path();
    return Session(Own);
  }

  Module compile(const std::string &Text) const {
    return Jit.compileFiles({{Name, Text}}, Options);
  }
  kjit_preamble_use useBy(const std::string &Text) const {
    return compile(Text).timing().preambleUse;
  }
  void warm(const std::string &Text) const {
    EXPECT_EQ(useBy(Text), None);
    EXPECT_EQ(useBy(Text), Built);
  }
  /// Of `int f(void)`, which must have come from a preamble.
  int reusedResult(const std::string &Text) const {
    Module M = compile(Text);
    EXPECT_EQ(M.timing().preambleUse, Reused);
    return runF(M);
  }

  /// All that a user can see of a compile to IR.
  std::pair<std::string, kjit_preamble_use> observe(const std::string &Text,
                                                    bool Allowed) const {
    CompileOptions Own = Options;
    Own.output = KJIT_OUTPUT_IR;
    Own.preambles = Allowed;
    try {
      Module M = Jit.compileFiles({{Name, Text}}, Own);
      std::string Seen;
      for (const Diagnostic &D : M.diagnostics())
        Seen += cat(D.file, ':', D.line, ':', D.column, '\n', D.text);
      for (const Kernel &K : M.kernels()) {
        Seen += cat(K.signature(), '\n');
        for (Param P : K.params())
          for (std::string_view Extent : P.extents())
            Seen += cat(P.name(), P.direction(), '[', Extent, "]\n");
      }
      for (const Global &G : M.globals())
        Seen += cat(G.name(), '\n');
      return {Seen + unordered(M.text()), M.timing().preambleUse};
    } catch (const Error &E) {
      return {cat("failed: ", E.what()), None};
    }
  }

  /// Compiles until any preamble is warm, and gives what is seen each time.
  std::string expectSame(const std::string &Text,
                         kjit_preamble_use Last = Reused) const {
    SCOPED_TRACE(Text);
    auto [Plain, Use] = observe(Text, false);
    EXPECT_EQ(Use, None);
    for (int Round = 0; Round != 3; ++Round) {
      std::string Seen;
      std::tie(Seen, Use) = observe(Text, true);
      EXPECT_EQ(Seen, Plain);
    }
    EXPECT_EQ(Use, Last) << Plain.substr(0, 500);
    return Plain;
  }

  /// With \p Header in a file of its own.
  std::string expectSameWith(const std::string &Header, const std::string &Body,
                             kjit_preamble_use Last = Reused) {
    SCOPED_TRACE(Header);
    std::string File = cat("h", NumHeaders++, ".h");
    Dir.write(File, Header + "\n");
    return expectSame(cat("#include \"", File, "\"\n", Body, "\n"), Last);
  }

  void useCUDA() {
    Name = "k.cu";
    Options.arch = "sm_90";
    Options.output = KJIT_OUTPUT_IR;
  }

  TempDir Dir, Cache;
  std::filesystem::path Before;
  Session Jit = newSession();
  CompileOptions Options;
  std::string Name = "k.c";
  int NumHeaders = 0;
  const std::string Math = "#include <math.h>\n";
  const std::string Three = "int f(void) { return M_PI; }\n";
};

//===----------------------------------------------------------------------===//
// When one is built and used
//===----------------------------------------------------------------------===//

TEST_F(Preambles, AreBuiltWhenWantedAgain) {
  warm(Math + Three);
  EXPECT_EQ(reusedResult(Math + Three), 3);
  Name = "elsewhere/other.c";
  EXPECT_EQ(reusedResult("// A comment\n\n" + Math +
                         "int f(void) { return sqrt(49); }"),
            7);
  Options.preambles = false;
  EXPECT_EQ(useBy(Math + Three), None);
}

TEST_F(Preambles, AreNotForSourcesWithoutIncludes) {
  for (int I = 0; I != 3; ++I)
    EXPECT_EQ(useBy("#define N 1\nint f(void) { return N; }"), None);
}

TEST_F(Preambles, AreSharedThroughTheDisk) {
  for (kjit_preamble_use Use : {None, Built, Reused}) {
    Jit = newSession();
    EXPECT_EQ(useBy(Math + Three), Use);
  }
  EXPECT_EQ(Jit.cacheInfo().diskPreambles, 1u);
  Jit.clearCache();
  warm(Math + Three);
}

TEST_F(Preambles, AreBuiltByOneThread) {
  std::vector<std::thread> Threads;
  std::atomic<int> Builds = 0;
  for (int I = 0; I != 4; ++I)
    Threads.emplace_back([&] {
      for (int Round = 0; Round != 4; ++Round) {
        Module M = compile(Math + Three);
        Builds += M.timing().preambleUse == Built;
        EXPECT_EQ(runF(M), 3);
      }
    });
  for (std::thread &T : Threads)
    T.join();
  EXPECT_EQ(Builds, 1);
}

TEST_F(Preambles, IgnoreMacrosThatNoHeaderMentions) {
  warm(Math + Three);
  std::string Body = "int f(void) { return TILE; }";
  EXPECT_EQ(reusedResult("#define TILE 4\n#line 1\n" + Math + Body), 4);
  std::string Default = "#ifndef TILE\n#define TILE 5\n#endif\n"
                        "#if TILE > 9\n#error too large\n#endif\n";
  EXPECT_EQ(reusedResult(Default + Math + Body), 5);
  Options.flags = {"-DTILE=6", "-UOTHER"};
  EXPECT_EQ(reusedResult(Default + Math + Body), 6);
  Options.flags = {"-DTILE=10"};
  EXPECT_ERROR(compile(Default + Math + Body), KJIT_ERROR_COMPILE, "too large");
}

TEST_F(Preambles, FollowMacrosThatAHeaderMentions) {
  Dir.write("a.h", "#define JOIN(a, b) a##b\n"
                   "#ifdef TESTED\nenum { V = JOIN(PAS, TED) };\n"
                   "#else\nenum { V = 1 };\n#endif\n");
  std::string Text = "#include \"a.h\"\nint f(void) { return V; }";
  warm(Text);
  Options.flags = {"-DPASTED=2"};
  EXPECT_EQ(reusedResult(Text), 1);
  for (int Value : {2, 3}) {
    Options.flags = {cat("-DPASTED=", Value)};
    warm("#define TESTED\n" + Text);
    EXPECT_EQ(reusedResult("#define TESTED\n" + Text), Value);
  }
  Options.flags = {};
  EXPECT_EQ(reusedResult(Text), 1);
}

TEST_F(Preambles, FollowTheFlags) {
  Dir.write("a.h", "#ifdef __OPTIMIZE__\n#define V 1\n#else\n#define V 2\n"
                   "#endif\n");
  std::string Text = "#include \"a.h\"\nint f(void) { return V; }";
  warm(Text);
  Options.flags = {"-O0"};
  warm(Text);
  EXPECT_EQ(reusedResult(Text), 2);
}

TEST_F(Preambles, FollowTheDisk) {
  Dir.write("second/a.h", "#if __has_include(<b.h>)\n#define V 2\n#else\n"
                          "#define V 1\n#endif\n");
  Options.flags = {"-Ifirst", "-Isecond"};
  Options.cache = true;
  int Round = 0;
  auto Expect = [&](int Value) {
    std::string Text = "#include <a.h>\nint f(void) { return V; }";
    // What was cached from a preamble goes out of date with it.
    if (Round) {
      EXPECT_EQ(runF(compile(cat(Text, "//", Round))), Value);
    }
    for (int I = 0; I != 2; ++I)
      EXPECT_EQ(runF(compile(cat(Text, "//", ++Round))), Value);
    EXPECT_EQ(reusedResult(cat(Text, "//", ++Round)), Value);
  };
  Expect(1);
  Dir.write("second/b.h", "");
  Expect(2);
  Dir.write("first/a.h", "#define V 3\n");
  Expect(3);
  Dir.write("first/a.h", "#define V 4\n");
  Expect(4);
}

TEST_F(Preambles, ServeTheIncludesBeforeAHeaderThatIsAlwaysNew) {
  int Value = 0;
  for (kjit_preamble_use Use : {None, Built, Built, Reused, Reused}) {
    Options.headers = {{"own.h", cat("#define V ", ++Value)}};
    Module M = compile(Math + "#include \"own.h\"\nint f(void) { return V; }");
    EXPECT_EQ(M.timing().preambleUse, Use);
    EXPECT_EQ(runF(M), Value);
  }
}

TEST_F(Preambles, SurviveDamage) {
  warm(Math + Three);
  for (const auto &File :
       std::filesystem::recursive_directory_iterator(Cache.path()))
    if (File.is_regular_file())
      std::filesystem::resize_file(File, File.file_size() / 2);
  Jit = newSession();
  warm(Math + Three);
  EXPECT_EQ(reusedResult(Math + Three), 3);
}

TEST_F(Preambles, FollowFoldersAndHeadersInMemory) {
  std::string Text = "#include \"a.h\"\nint f(void) { return V; }";
  for (int Value : {1, 2}) {
    Dir.write(cat(Value, "/a.h"), cat("#define V ", Value));
    Name = cat(Value, "/k.c");
    warm(Text);
    EXPECT_EQ(reusedResult(Text), Value);
  }
  for (int Value : {3, 4}) {
    Options.headers = {{"a.h", cat("#pragma once\nenum { V = ", Value, " };")}};
    warm(Text);
    EXPECT_EQ(reusedResult(Text + "\n#include <a.h>"), Value);
  }
}

//===----------------------------------------------------------------------===//
// The same results
//===----------------------------------------------------------------------===//

TEST_F(Preambles, KeepTheResultsOfC) {
  std::string Checked = "#include <assert.h>\n#include <stdio.h>\n" + Math +
                        "int optind = 2;\n"
                        "double g(double x) { assert(x > 0); printf(\"%d\", "
                        "__LINE__); return isnan(x) ? M_E : sin(x); }";
  expectSame(Checked);
  expectSame("#define NDEBUG\n" + Checked);
  expectSame("#define _GNU_SOURCE\n#include <stdint.h>\n#undef _GNU_SOURCE\n" +
             Math + "double g(double x) { return exp10(x) + INT8_MAX; }");
  expectSame("#include <immintrin.h>\n"
             "void g(float *p) { _mm_storeu_ps(p, _mm_shuffle_ps("
             "_mm_loadu_ps(p), _mm_set1_ps(__FLT_MAX__), 3)); }");
  for (const char *Flag : {"-g", "-O0", "-Wall", "-std=c99"}) {
    Options.flags = {Flag, "-D_DEFAULT_SOURCE"};
    expectSame(Checked);
  }
  Options.flags = {"-fopenmp", "-ffast-math", "-include", "stddef.h"};
  expectSame("#ifdef _OPENMP\n#include <omp.h>\n#endif\n" + Math +
             "void g(size_t n, double *x) {\n#pragma omp parallel for\n"
             "for (size_t i = 0; i < n; ++i) x[i] = sin(x[i]) + "
             "omp_get_thread_num(); }");
}

TEST_F(Preambles, KeepTheResultsOfCXX) {
  Name = "k.cpp";
  expectSame("#include <cmath>\n"
             "float g(float x) { return std::pow(x, 3) + std::abs(x); }");
  expectSame("#include <stdexcept>\n#include <vector>\n"
             "int g(int n) { std::vector<int> v(n); if (n > 9) throw "
             "std::runtime_error(\"n\"); return v.at(2); }");
  expectSameWith(
      "template <class T> int pick(T t) { return found(t); }\n"
      "struct S { virtual int v() { return 1; } };\n"
      "inline int early() { return pick(S()); }",
      "int found(S s) { return s.v(); } int g() { return early(); }");
  Options.flags = {"-g"};
  expectSameWith("namespace n { int a(); } using n::a;", "void g() {}", None);
}

TEST_F(Preambles, RunConstructorsInOrder) {
  Name = "k.cpp";
  Dir.write("a.h", "int Log; int add(int D) { return Log = Log * 10 + D; }\n"
                   "namespace n { namespace m { int A = add(1); } int B = "
                   "add(2); }\nint C = add(3);\n");
  std::string Text =
      "#include \"a.h\"\nint D = add(4); int f() { return Log; }";
  warm(Text);
  EXPECT_EQ(reusedResult(Text), 1234);
}

TEST_F(Preambles, KeepWhatHeadersDefine) {
  std::string Header =
      "int tentative; extern int late; const int table[] = {1};\n"
      "static int hidden = 3; enum { Halo = 2 };\n"
      "int strong(void) { return hidden++; }\n"
      "static inline void helper(int n, float a[n]) {}";
  expectSameWith(Header, "int first; int late = 1;\n"
                         "#pragma kjit in(a[n + Halo])\n"
                         "void g(int n, float *a) {}");
  Options.kernels = {"helper"};
  Options.globals = {"hidden"};
  EXPECT_TRUE(contains(expectSameWith(Header, ""), "void helper("));

  Name = "k.cpp";
  Options.globals = {};
  Options.kernels = {"twice<float>"};
  EXPECT_TRUE(contains(
      expectSameWith(
          "namespace n { template <class T> T twice(T x) { return 2 * x; } }",
          ""),
      "n::twice<float>"));
}

TEST_F(Preambles, KeepPlacesAndCounts) {
  std::string Use = "const char *g(int *p) { *p = N + __COUNTER__ + __LINE__; "
                    "return name(); }";
  auto Header = [](const std::string &Name) {
    return "enum { N = __COUNTER__ + __COUNTER__ + __INCLUDE_LEVEL__ };\n"
           "static const char *name(void) { return " +
           Name + "; }";
  };
  expectSameWith(Header("__FILE__"), Use);
  expectSameWith(Header("__builtin_FILE()"), Use);
  expectSameWith(Header("__BASE_FILE__"), Use, None);
  expectSameWith(Header("sizeof __TIME__ ? 0 : \"\""), Use, None);
  expectSameWith("#line 7 \"made.py\"\n" + Header("__builtin_FILE()"), Use,
                 None);
  Options.flags = {"-g"};
  expectSameWith(Header("__FILE__"), Use);
}

TEST_F(Preambles, KeepGuards) {
  Dir.write("once.h", "#pragma once\nint a = 1;\n");
  Dir.write("guarded.h", "#ifndef G\n#define G\nint b = 2;\n#endif\n");
  std::string Both = "#include \"once.h\"\n#include \"guarded.h\"\n";
  expectSame(Both + "int c;\n" + Both);
  Dir.write("k.c", "int stale;\n");
  expectSame("#ifndef AGAIN\n#define AGAIN\n#include \"k.c\"\n#endif\n"
             "extern int d;",
             None);
}

TEST_F(Preambles, KeepTheStateOfPragmas) {
  std::string Body = "struct S { char c; int i; };\n"
                     "float g(float a, float b) { int unused; return a * b + "
                     "sizeof(struct S); }";
  Options.flags = {"-Wall"};
  for (const char *Header :
       {"#pragma pack(push, 1)\nstruct T { char c; int i; };\n#pragma "
        "pack(pop)",
        "#pragma GCC diagnostic ignored \"-Wunused-variable\"",
        "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored "
        "\"-Wunused-variable\"\n#pragma GCC diagnostic pop",
        "#pragma clang optimize off"})
    expectSameWith(Header, Body);
  for (const char *Header :
       {"#pragma pack(1)", "#pragma STDC FP_CONTRACT OFF",
        "#pragma GCC visibility push(hidden)", "_Pragma(\"weak g\")",
        "#pragma redefine_extname g h", "#pragma clang section text=\"t\""})
    expectSameWith(Header, Body, None);
  std::string Quiet = "#pragma GCC diagnostic push\n"
                      "#pragma GCC diagnostic ignored \"-Wunused-variable\"";
  expectSameWith(Quiet, Body);
  expectSameWith(Quiet, "#pragma GCC diagnostic pop\n" + Body, None);
  expectSameWith("#define V 1\n#pragma push_macro(\"V\")\n#undef V",
                 "#pragma pop_macro(\"V\")\nint v = V;", None);
  expectSameWith("#define V 1\n#pragma clang deprecated(V)", "int v = V;",
                 None);
}

TEST_F(Preambles, StopAtAHeaderThatCannotHaveOne) {
  Dir.write("a.h", "#pragma kjit out(a[n])\nvoid g(int n, float *a);\n");
  Dir.write("b.h", "#warning in a header\n");
  for (const char *Header : {"a.h", "b.h"})
    expectSame(cat(Math, "#include \"", Header, "\"\n",
                   "void g(int n, float *a) { a[0] = M_PI; }"));
}

TEST_F(Preambles, KeepDiagnostics) {
  Options.flags = {"-Wall", "-DFLAG=1"};
  EXPECT_TRUE(contains(
      expectSame("#pragma once\n" + Math + "void g(void) { int unused; }"),
      "k.c:3:20: warning"));
  expectSameWith("__attribute__((deprecated)) void old(void);\n"
                 "#define CALL old()",
                 "void g(void) { CALL; }");
  EXPECT_TRUE(contains(expectSameWith("static void idle(void) {}", "", None),
                       "In file included from k.c:1"));
  expectSame(Math + "#define FLAG 2\n", None);
  EXPECT_TRUE(contains(expectSame(Math + "int a = M_PII;", None), "M_PII"));
  expectSameWith("int broken(", "", None);
  expectSame("#include <absent.h>\n", None);
  Options.flags = {"-Wunused-macros"};
  expectSame("#define _GNU_SOURCE\n#define IDLE\n" + Math, None);
}

TEST_F(Preambles, KeepWhatIsReachedByItsSymbolAlone) {
  expectSameWith("static inline double cbrt(double x) { return 42; }",
                 "double f(double x) { return __builtin_cbrt(x); }", None);
  expectSameWith("static inline int one(void) { return 1; }",
                 "int g(void) __asm__(\"one\"); int f(void) { return g(); }",
                 None);
  Name = "k.cpp";
  expectSameWith("inline int v __asm__(\"w\") = 5;\n"
                 "struct S { static int m() __asm__(\"smm\"); };\n"
                 "inline int S::m() { return 6; }",
                 "extern \"C\" { extern int w; int smm(); }\n"
                 "int f() { return w + smm(); }");
  useCUDA();
  expectSame("__global__ void g(_Complex float *z) { z[0] = z[1] * z[2]; }");
  expectSame("struct S { __device__ virtual int f() = 0; __device__ S() {} };\n"
             "struct T : S { __device__ int f() override { return 1; } };\n"
             "__global__ void g(S **s, int *p) { *s = new T; delete[] p; }");
}

TEST_F(Preambles, KeepTheResultsOfCUDA) {
  useCUDA();
  expectSame("__global__ void g(float4 *p, int *n) { __shared__ int s[2];\n"
             "s[threadIdx.x] = atomicAdd(n, 1); __syncthreads();\n"
             "p[s[1]] = make_float4(1, 2, 3, __shfl_xor_sync(~0, s[0], 1)); }");
  expectSame("__global__ void g(int *p) { "
             "asm(\"mov.u32 %0, %laneid;\" : \"=r\"(*p)); }");
  expectSameWith("__constant__ int c[2]; __device__ void helper() {}\n"
                 "__global__ void first(int *p) { *p = c[1]; }",
                 "__global__ void second() {}");
  EXPECT_TRUE(contains(
      expectSameWith("template <int N> __global__ void g(int *p) { *p = N; }\n"
                     "void host() { g<3><<<1, 1>>>(nullptr); }",
                     ""),
      "g<3>"));
  std::string Both = "void host();\n"
                     "inline __host__ __device__ void both() { host(); }";
  expectSameWith(Both, "__global__ void g() {}");
  EXPECT_TRUE(contains(
      expectSameWith(Both, "__global__ void g() { if (0) both(); }", None),
      "reference to __host__ function"));
}

TEST_F(Preambles, KeepTheDefaultDevice) {
  useCUDA();
  Options.flags = {"-default-device", "-DN=4", "-DT=float"};
  expectSame("T twice(T x) { return 2 * x; }\n"
             "__global__ void g(T *p) { p[N] = twice(*p); }");
}

TEST_F(Preambles, KeepTheResultsOfTheToolkit) {
  useCUDA();
  std::string Text =
      "#include <cuda_fp16.h>\n#include <cub/block/block_reduce.cuh>\n"
      "__global__ void g(const __half *x, float *sum) {\n"
      "  using Reduce = cub::BlockReduce<float, 128>;\n"
      "  __shared__ Reduce::TempStorage room;\n"
      "  *sum = Reduce(room).Sum(__half2float(x[threadIdx.x]));\n}";
  if (observe(Text, false).first.find("file not found") != std::string::npos)
    skipTest("there is no CUDA toolkit with CUB");
  expectSame(Text);
}

} // namespace
