//===- OpenCLProgramTest.cpp - The text that an OpenCL device gets --------===//

#include "Frontend/OpenCLHarness.h"
#include "Frontend/ScratchFolder.h"

using namespace kjit;
using namespace kjit::test;
using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

namespace {

TEST(OpenCLUnits, HoldEveryHeader) {
  OpenCLCompile Device;
  {
    ScratchFolder Disk;
    Disk.write("my dir/once.h",
               "#pragma once\nenum { A = 1 };\n#include \"once.h\"");
    Disk.write("my dir/guarded.h",
               "#ifndef G\n#define G\nenum { B = 2 };\n#endif");
    OpenCLCompile C{{"#include <once.h>\n#include \"guarded.h\"\n"
                     "#include <once.h>\n#include \"guarded.h\"\n"
                     "#define NAME(x) #x\n"
                     "#define X C\n#include NAME(each.h)\n#undef X\n"
                     "#define X D\n/* */ # include \\\n \"each.h\" /*\n*/\n"
                     "#if __has_include(\"absent.h\")\n#include \"absent.h\"\n"
                     "#elif __has_include(<once.h>)\n"
                     "#define SUM (A + B + C + D + F + __LINE__ * 0)\n#endif\n"
                     "enum { Line = __LINE__ };"},
                    {"-I", Disk.path("my dir"), "-Werror", "-include",
                     Disk.write("forced.h", "enum { F = 16 };")}};
    C.Wanted.Headers = {{"each.h", "enum { X = 4 };"}};
    Device = C.onDevice();
  }
  EXPECT_EQ(Device.valueOfMacro("SUM"), 27);
  EXPECT_EQ(Device.valueOfMacro("Line"), 18);
  EXPECT_THAT(Device.Sources.at(0), Not(HasSubstr("include")));
}

TEST(OpenCLUnits, HoldTheMacrosOfTheFlags) {
  OpenCLCompile Device =
      OpenCLCompile{{""},
                    {"-DA", "-DB=1 + 2", "-DF(x)=x * 2", "-DC=F(4)", "-DGONE",
                     "-UGONE", "-DS=\\", "-DT=5\n#error", "-DCHAR_BIT=9",
                     "-Ucl_khr_fp64", "-Werror"}}
          .onDevice();
  const std::pair<const char *, int> Values[] = {
      {"A", 1}, {"B", 3},        {"C", 8},           {"GONE", -1},
      {"T", 5}, {"CHAR_BIT", 9}, {"cl_khr_fp64", -1}};
  for (auto [Macro, Value] : Values)
    EXPECT_EQ(Device.valueOfMacro(Macro), Value) << Macro;
}

TEST(OpenCLUnits, SurviveOddBytes) {
  for (const std::string &Header :
       {"\xEF\xBB\xBF#define V 7"s, "#pragma once\r\n#define V \\\r\n7\r\n"s,
        "#define V 7 // \\"s, "#define V 7 \\\n"s, "#define V\0007"s,
        "#define V (7 + '\0')"s, "#if 0\nit's\n#endif\n%:define V 7"s}) {
    OpenCLCompile C{
        {"\xEF\xBB\xBF#include \"h\"\r\nenum { W = V + __LINE__ };"}};
    C.Wanted.Headers = {{"h", Header}};
    OpenCLCompile Device = C.onDevice();
    EXPECT_EQ(Device.valueOfMacro("W"), 9) << Header;
    EXPECT_EQ(Device.Sources.at(0).find('\0'), std::string::npos);
  }
}

TEST(OpenCLUnits, NameTheUsersFilesAndLines) {
  OpenCLCompile C{
      {"#ifndef __acme__\n#include \"h.h\"\n"
       "kernel void j(global int *x) {}\n#else\n#include \"acme.h\"\n"
       "#endif\n#pragma kjit \\\n in(x)\n"
       "kernel void k(global int *x) {} int V;"},
      {"-DV=f(void)"}};
  C.Name = "a \"b\"\\?\?/\xC3\xA9.cl";
  C.Wanted.Headers = {{"h.h", "\n\n\n"},
                      {"acme.h", "#undef V\n#define V 1\n#error here"}};
  EXPECT_THAT(
      C.onDevice({"-D__acme__"}).error(),
      AllOf(HasSubstr("acme.h:3:2: error: here"), HasSubstr(C.Name + ":9:")));
}

TEST(OpenCLUnits, HideContracts) {
  OpenCLCompile C{{"#define CONTRACT(x) _Pragma(#x)\n"
                   "#pragma kjit in(y)\nCONTRACT(kjit in(x))\n"
                   "kernel void k(global int *x, global int *y) {}"}};
  EXPECT_THAT(C.run().Program.Units.at(0),
              AllOf(Not(HasSubstr("#pragma kjit")),
                    HasSubstr("ignored \"-Wunknown-pragmas\"")));
}

TEST(OpenCLUnits, HoldTheHeadersOfTheDevicesBranches) {
  OpenCLCompile C{{"#ifdef __acme__\n#include \"acme.h\"\n"
                   "#elif defined __other__\n#include \"absent.h\"\n"
                   "#else\n#include \"common.h\"\n#define V 1\n#endif\n"
                   "#include \"common.h\""}};
  C.Wanted.Headers = {
      {"common.h", "#pragma once\nenum { Base = 5 };"},
      {"acme.h", "#pragma once\n#include \"acme.h\"\n#include \"common.h\"\n"
                 "#define V (Base + 2)"}};
  EXPECT_EQ(C.onDevice().valueOfMacro("V"), 1);
  EXPECT_EQ(C.onDevice({"-D__acme__"}).valueOfMacro("V"), 7);
  EXPECT_THAT(C.onDevice({"-D__other__"}).error(),
              HasSubstr("k.cl:4:2: error: kjit has not read this header"));
}

TEST(OpenCLUnits, TellAGuardFromADevicesMacro) {
  OpenCLCompile C{{"#include \"h\"\nkernel void k(global int *x) {}"}};
  auto MayWrite = [&](const char *Header) {
    C.Wanted.Headers = {{"h", Header}};
    return C.run().Interface.Kernels.at(0).Params.at(0).Direct.MayWrite;
  };
  EXPECT_FALSE(MayWrite("#ifndef __H__\n#define __H__ 1\n#endif"));
  EXPECT_TRUE(MayWrite("int f();\n#ifndef __ACME\n#define __ACME 0\n#endif"));
}

TEST(OpenCLChecks, CatchOtherTypesOnTheDevice) {
  const struct {
    const char *ForClang, *ForDevice, *Param;
  } Cases[] = {
      {"typedef float T;", "typedef double T;", "global T *x"},
      {"typedef float T;", "typedef int T;", "T x"},
      {"typedef float4 T;", "typedef float3 T;", "T x"},
      {"", "#define float double", "float x"},
      {"#define P int a", "#define P int a, int b", "P"},
      {"#define S global", "#define S local", "S int *x"},
      {"#define A read_only", "#define A write_only", "A image2d_t x"},
      {"typedef struct { int a; } T;", "typedef struct { long a; } T;", "T x"},
      {"struct T { int a; };", "struct T { float a; };", "global struct T *x"},
      {"struct T { int a, b; };", "struct T { int b, a; };", "struct T x"},
      {"struct T { struct { int a[2]; } s[2]; };",
       "struct T { struct { float a[2]; } s[2]; };", "struct T x"},
      {"struct I { int a; }; struct T { union { struct I i; }; };",
       "struct I { float a; }; struct T { union { struct I i; }; };",
       "constant struct T *x"}};
  for (const auto &Case : Cases) {
    OpenCLCompile C{{llvm::formatv("#ifdef __acme__\n{0}\n#else\n{1}\n#endif\n"
                                   "kernel void k({2}) {{}",
                                   Case.ForDevice, Case.ForClang, Case.Param)},
                    {"-Werror"}};
    SCOPED_TRACE(C.Sources[0]);
    EXPECT_EQ(C.onDevice({"-DKJIT_SHIFTED"}).error(), "");
    EXPECT_THAT(C.onDevice({"-D__acme__"}).error(),
                HasSubstr("<what kjit has read>"));
  }
}

TEST(OpenCLChecks, PassWhateverTheSourceDeclares) {
  for (const char *Source :
       {"struct S { int a; }; kernel void k(struct S s, global uint *x) {}\n"
        "#define S 1\n#define a 2\n#define k 3\n#define uint 4\n#define char 5",
        "#define float double\n#define global __global\n#define ulong int\n"
        "kernel void k(global float *x, global unsigned long *y) {}",
        "typedef global struct { int a; } *P; kernel void k(P p) {}",
        "typedef const struct { enum { A } e; } C; kernel void k(global C "
        "*p){}",
        "typedef int V __attribute__((vector_size(16)));\n"
        "kernel void k(global V *p, global size_t *q, global half *h) {}",
        "struct __attribute__((packed)) S { char c; int i; global struct S *n; "
        "}; struct O; kernel void k(global struct S *p, global struct O *o) {}",
        "kernel void k(global struct Undeclared *p) {}",
        "enum E { A }; kernel void k(enum E e, global int *k) {}"})
    EXPECT_EQ((OpenCLCompile{{Source}, {"-cl-std=CL2.0"}}
                   .onDevice({"-DKJIT_SHIFTED"})
                   .error()),
              "")
        << Source;
}

/// The twin of `k`, once it is seen to compile.
std::string twinIn(const OpenCLCompile &C) {
  EXPECT_EQ(C.onDevice({"-DKJIT_SHIFTED", "-Werror"}).error(), "");
  std::string Unit = C.run().Program.Units.at(0);
  llvm::StringRef Text = Unit;
  return Text.substr(Text.rfind("#ifdef KJIT_SHIFTED"))
      .split("}\n#endif\n#line")
      .first.str();
}

TEST(OpenCLTwins, TakeAShiftForEachBuffer) {
  OpenCLCompile C{{"#define N 8\n"
                   "kernel __attribute__((reqd_work_group_size(N, 2, 1), "
                   "vec_type_hint(float4)))\n"
                   "void k(global const int *restrict a, local int *l, int n,\n"
                   "       constant float *const c) {}\n"
                   "kernel void none(int n, local int *l) {}"}};
  EXPECT_EQ(C.onDevice().run().Interface.Kernels.size(), 2u);
  Artifact Shifted = C.onDevice({"-DKJIT_SHIFTED"}).run();
  ASSERT_EQ(Shifted.Interface.Kernels.size(), 3u);
  const Signature &Twin = Shifted.Interface.Kernels[1];
  EXPECT_EQ(Twin.Symbol, OpenCLProgram::shiftedName("k"));
  EXPECT_EQ(Twin.Name.Overloads.at(0), "(global const int *, local int *, int, "
                                       "constant float *, ulong, ulong)");
  EXPECT_THAT(twinIn(C), AllOf(HasSubstr("reqd_work_group_size(N, 2, 1)"),
                               HasSubstr("vec_type_hint(float4)"),
                               HasSubstr("*restrict")));
}

TEST(OpenCLTwins, CopyTheTextOfABodyWithLocals) {
  std::string Body = "\n  local int t[4];\n#if FAST\n  *x = 1;\n#else\n"
                     "#pragma unroll\n  for (;;) *x = t[0]; // }\n#endif\n";
  EXPECT_THAT(twinIn({{"kernel void k(global int *const x) {" + Body + "}"}}),
              HasSubstr(Body));
}

TEST(OpenCLTwins, LeaveBuiltinMacrosInAnExpandedBody) {
  std::string Twin = twinIn(
      {{"#define TWICE(x) x + x\n"
        "#define MAKE(name, T) kernel void name(global T *x) { \\\n"
        "  _Pragma(\"OPENCL FP_CONTRACT OFF\") local T t[4]; \\\n"
        "  barrier(CLK_LOCAL_MEM_FENCE); _Pragma(\"unroll\") for (;;) \\\n"
        "  *x = as_##T(INT_MIN + (1)) + TWICE(NAN) + t[0]; }\n"
        "MAKE(k, float)"}});
  EXPECT_THAT(Twin, HasSubstr("{\n\n#pragma OPENCL FP_CONTRACT OFF\n"));
  EXPECT_THAT(Twin, HasSubstr("barrier ( CLK_LOCAL_MEM_FENCE ) ;"));
  EXPECT_THAT(Twin,
              HasSubstr("as_float ( ( INT_MIN + ( 1 ) ) ) + NAN + NAN + t"));
}

TEST(OpenCLTwins, ExpandABodyThatCannotBeRepeated) {
  for (const char *Source :
       {"#define N 4\nkernel void k(global int *x) {\n"
        "local int t[N];\n#undef N\n}",
        "#if 1\nkernel void k(global int *x) {\n#else\nvoid f() {\n#endif\n"
        "local int t[4];\n}",
        "kernel void k(global int *x) {\n#include \"body.h\"\n}",
        "#define BEGIN {\nkernel void k(global int *x) BEGIN local int t[4]; }",
        "#define ID(x) x\nID(kernel void k(global int *x) { local int t[4]; })",
        "kernel void k(global int *x) {\n#pragma OPENCL FP_CONTRACT OFF\n"
        "local int t[4]; }"}) {
    OpenCLCompile C{{Source}};
    C.Wanted.Headers = {{"body.h", "local int t[4];"}};
    EXPECT_THAT(twinIn(C), HasSubstr("local int t [ 4 ] ;")) << Source;
  }
}

TEST(OpenCLTwins, ShareTheProgramsState) {
  auto NumKernels = [](std::vector<std::string> Sources) {
    OpenCLCompile C{std::move(Sources), {"-cl-std=CL2.0"}};
    return C.onDevice().run().Interface.Kernels.size();
  };
  std::string Kernel = "kernel void k(global int *x) { local int t; *x = t; }";
  EXPECT_EQ(NumKernels({"constant int c = 1; const int d = 2;" + Kernel}), 1u);
  EXPECT_EQ(NumKernels({"int count;" + Kernel}), 2u);
  EXPECT_EQ(NumKernels({Kernel, "int next() { static int n; return ++n; }"}),
            2u);
  EXPECT_EQ(NumKernels({"kernel void k(global int *x) {\n"
                        "  static int count; *x = ++count; }"}),
            2u);
  // Neither a call nor a copy would be right.
  EXPECT_EQ(NumKernels({"kernel void k(global int *x) {\n"
                        "  local int t; static int count; *x = ++count; }"}),
            1u);
}

TEST(OpenCLTwins, AreExpandedOnlyForADeviceThatTakesClangsBranches) {
  for (const char *Conditional :
       {"#ifdef __V\n#endif\n", "#ifndef __V\n#endif\n",
        "#if !__V\n#else\n#endif\n", "#if 0\n#elif !__V\n#elif 0\n#endif\n",
        "#if 0\n#iffy\n#elif __V\n#else\n#endif\n",
        "#if 1\n#if __V // text\n#endif\n#endif\n",
        "#include \"v.h\"\n#include \"v.h\"\n"}) {
    OpenCLCompile C{{std::string(Conditional) +
                     "#define ID(x) x\n"
                     "ID(kernel void k(global int *x) { local int t[4]; })"}};
    C.Wanted.Headers = {
        {"v.h", "#ifndef H\n#define H\n#if __V\n#endif\n#endif"}};
    auto NumKernels = [&](const char *Flag) {
      return C.onDevice({"-DKJIT_SHIFTED", Flag})
          .run()
          .Interface.Kernels.size();
    };
    EXPECT_EQ(NumKernels("-U__V"), 2u) << Conditional;
    EXPECT_EQ(NumKernels("-D__V"), 1u) << Conditional;
  }
}

TEST(OpenCLUnits, LeaveOutWhatTheNamedKernelsDoNotReach) {
  OpenCLCompile C{
      {"int absent(void);\n"
       "static int unused(void) { return absent(); }\n"
       "kernel void other(global int *x) { *x = unused(); }\n"
       "static int late(void);\nstatic int ofMacro(void) { return 1; }\n"
       "#define MAKE kernel void made() { ofMacro(); }\nMAKE\n"
       "kernel void called(global int *x) { *x = late(); }\n"
       "kernel void k(global int *x) { called(x); }\n"
       "static int late(void) { return __LINE__; }"},
      {"-Werror"}};
  C.Wanted.Kernels = {"k"};
  OpenCLCompile Device = C.onDevice();
  Device.Output = KJIT_OUTPUT_IR;
  EXPECT_THAT(Device.run().Image,
              AllOf(HasSubstr("store i32 10"), HasSubstr("@made"),
                    Not(HasSubstr("absent")), Not(HasSubstr("@other"))));
}

TEST(OpenCLUnits, OneForEachSource) {
  OpenCLCompile C{{"void set(global int *); kernel void a(global int *x) {"
                   "set(x); }",
                   "void set(global int *x) { *x = 1; } kernel void b() {}"}};
  Artifact A = C.run();
  EXPECT_EQ(A.Program.Units.size(), 2u);
  ASSERT_EQ(A.Interface.Kernels.size(), 2u);
  EXPECT_FALSE(A.Interface.Kernels[0].Params[0].Direct.MayRead);
  C.Sources.emplace_back("kernel void b() {}");
  EXPECT_THAT(C.error(KJIT_ERROR_LINK), StartsWith("'b' is defined in both"));
}

} // namespace
