//===- OpenCLSignatureTest.cpp - What Clang reads in OpenCL C -------------===//

#include "Frontend/OpenCLHarness.h"
#include "Signature/DType.h"

using namespace kjit;
using namespace kjit::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

std::vector<std::string> kernelsOf(const Artifact &A) {
  std::vector<std::string> Symbols;
  Symbols.reserve(A.Interface.Kernels.size());
  for (const Signature &Kernel : A.Interface.Kernels)
    Symbols.push_back(Kernel.Symbol);
  return Symbols;
}

TEST(OpenCLSignature, KernelsAreThoseMarkedSo) {
  OpenCLCompile C{{"#include \"more.h\"\n"
                   "constant int table[2] = {1, 2};\n"
                   "float helper(float x) { return x; }\n"
                   "kernel void a(void);\n"
                   "kernel void a(void) {}\n"
                   "__kernel void dot(global float *x) {}"}};
  C.Wanted.Headers = {{"more.h", "kernel void first() {}"}};
  EXPECT_THAT(kernelsOf(C.run()), ElementsAre("first", "a", "dot"));
  EXPECT_TRUE(C.run().Interface.Variables.empty());

  C.Wanted.Kernels = {"dot"};
  EXPECT_THAT(kernelsOf(C.run()), ElementsAre("dot"));
  C.Wanted.Kernels = {"helper"};
  EXPECT_THAT(C.error(KJIT_ERROR_USAGE), HasSubstr("'helper' is not a kernel"));
  C.Wanted.Kernels = {"absent"};
  EXPECT_THAT(C.error(KJIT_ERROR_USAGE), HasSubstr("no kernel named 'absent'"));
}

TEST(OpenCLSignature, TypesReadAsTheyAreWritten) {
  const struct {
    const char *Written, *Name;
    kjit_type_kind Kind;
    uint64_t Size;
  } Cases[] = {
      {"__global const real *restrict p", "global const float *restrict",
       KJIT_TYPE_POINTER, 8},
      {"constant uint4 *const p", "constant uint4 *const", KJIT_TYPE_POINTER,
       8},
      {"local volatile int p[4]", "local volatile int *", KJIT_TYPE_POINTER, 8},
      {"global float (*p)[3]", "global float (*)[3]", KJIT_TYPE_POINTER, 8},
      {"global atomic_uint *p", "global atomic_uint *", KJIT_TYPE_POINTER, 8},
      {"global void *p", "global void *", KJIT_TYPE_POINTER, 8},
      {"private unsigned char p", "uchar", KJIT_TYPE_UINT, 1},
      {"const long p", "const long", KJIT_TYPE_INT, 8},
      {"half p", "half", KJIT_TYPE_FLOAT, 2},
      {"float3 p", "float3", KJIT_TYPE_VECTOR, 16},
      {"double3 p", "double3", KJIT_TYPE_VECTOR, 32},
      {"char16 p", "char16", KJIT_TYPE_VECTOR, 16},
      {"Pair p", "Pair", KJIT_TYPE_STRUCT, 32},
      {"image2d_t p", "read_only image2d_t", KJIT_TYPE_IMAGE, 8},
      {"write_only image1d_buffer_t p", "write_only image1d_buffer_t",
       KJIT_TYPE_IMAGE, 8},
      {"sampler_t p", "sampler_t", KJIT_TYPE_SAMPLER, 8},
      {"write_only pipe int p", "write_only pipe int", KJIT_TYPE_OPAQUE, 8},
      {"queue_t p", "queue_t", KJIT_TYPE_OPAQUE, 8}};
  for (const auto &Case : Cases) {
    SCOPED_TRACE(Case.Written);
    OpenCLCompile C{{"#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                     "typedef float real;\n"
                     "typedef struct { int i; float3 v; } Pair;\n"
                     "kernel void k(" +
                     std::string(Case.Written) +
                     ", global int *out) {}\n"
                     "#pragma OPENCL EXTENSION all : disable"},
                    {"-cl-std=CL2.0", "-Werror"}};
    C.Device->Extensions.emplace_back("cl_khr_fp16");
    Artifact A = C.run();
    ASSERT_EQ(A.Interface.Kernels.size(), 1u);
    const Type &T = *A.Interface.Kernels[0].Params[0].Ty;
    EXPECT_EQ(T.Name, Case.Name);
    EXPECT_EQ(T.Kind, Case.Kind);
    EXPECT_EQ(T.Size, Case.Size);
    EXPECT_THAT(kernelsOf(C.onDevice({"-DKJIT_SHIFTED"}).run()),
                ElementsAre("k", "kjit_shifted_k"));
  }
}

TEST(OpenCLSignature, PointeesHaveTheirSpaces) {
  Artifact A = OpenCLCompile{{"typedef float real;\n"
                              "kernel void k(__global real g[8], constant int "
                              "*c, local float (*l)[2], uint n) {}"}}
                   .run();
  const Signature &K = A.Interface.Kernels.at(0);
  EXPECT_EQ(K.Text, "void k(global real g[8], constant int *c, local float "
                    "(*l)[2], uint n)");
  EXPECT_EQ(K.Params[0].Ty->Element->Space, KJIT_SPACE_GLOBAL);
  EXPECT_EQ(K.Params[1].Ty->Element->Space, KJIT_SPACE_CONSTANT);
  EXPECT_TRUE(K.Params[1].Ty->Element->isConst());
  EXPECT_TRUE(K.Params[2].Ty->isLocalPointer());
  EXPECT_EQ(K.Params[3].Ty->Space, KJIT_SPACE_GENERIC);
}

TEST(OpenCLSignature, AHostMayMirrorThePaddingOfAFloat3) {
  Artifact A = OpenCLCompile{{"typedef struct { float3 v; int i; } S;\n"
                              "kernel void k(float3 v, S s) {}"}}
                   .run();
  const std::vector<Param> &Params = A.Interface.Kernels.at(0).Params;
  kjit_dtype F = kjit_dtype_of(KJIT_TYPE_FLOAT, 4),
             I = kjit_dtype_of(KJIT_TYPE_INT, 4);
  auto Fits = [&](size_t Index, kjit_type_kind Kind, uint32_t Size,
                  std::vector<kjit_dtype> Parts) {
    kjit_dtype Given = kjit_dtype_of(Kind, Size);
    Given.parts = Parts.data();
    Given.num_parts = Parts.size();
    return sameLayout(Params[Index].Ty->DType, Given);
  };
  EXPECT_EQ(Params[0].Ty->Count, 3u);
  EXPECT_TRUE(Fits(0, KJIT_TYPE_UNION, 16, {}));
  EXPECT_TRUE(Fits(0, KJIT_TYPE_VECTOR, 16, {F, F, F, F}));
  EXPECT_FALSE(Fits(0, KJIT_TYPE_VECTOR, 16, {I, I, I, I}));
  EXPECT_FALSE(Fits(0, KJIT_TYPE_ARRAY, 12, {F, F, F}));
  EXPECT_TRUE(Fits(1, KJIT_TYPE_STRUCT, 32, {F, F, F, F, I}));
  EXPECT_TRUE(Fits(1, KJIT_TYPE_STRUCT, 32, {F, F, F, I}));
}

TEST(OpenCLSignature, ContractsSeeDeclaratorsAndConstants) {
  OpenCLCompile C{{"enum { Halo = 2 };\nconstant int Rows = 3;\n"
                   "#pragma kjit out(b[Rows][n]) local(s[TILE + Halo])\n"
                   "kernel __attribute__((reqd_work_group_size(4, 1, 1)))\n"
                   "void k(global float a[16], global float *b, int n,\n"
                   "       local float *s, local float t[64]) {}"},
                  {"-DTILE=8"}};
  Artifact A = C.run();
  const Contract &Terms = A.Interface.Kernels.at(0).Terms;
  EXPECT_EQ(Terms.find("a")->Shape->at(0).str(), "16");
  EXPECT_EQ(Terms.find("b")->Shape->at(0).str(), "3");
  EXPECT_EQ(Terms.find("s")->Local->str(), "10");
  EXPECT_EQ(Terms.find("t")->Shape->at(0).str(), "64");
  EXPECT_EQ(C.valueOfMacro("Halo"), 2);

  for (const char *Text :
       {"in(s)", "out(s[4])", "shape(s[4])", "optional(s)", "offset(s: n)"}) {
    C.Wanted.Contracts = {{"k", Text}};
    EXPECT_THAT(C.error(KJIT_ERROR_USAGE), HasSubstr("local(s[n])")) << Text;
  }
  C.Wanted.Contracts = {{"k", "local(a[4])"}};
  EXPECT_THAT(C.error(KJIT_ERROR_USAGE), HasSubstr("'a' is 'global float *'"));
}

TEST(OpenCLDialect, MacrosAreTheDevices) {
  OpenCLCompile C{{""}};
  C.Device = {210, {110, 120, 200}, {"cl_khr_subgroups", "cl_acme_x"}, false};
  EXPECT_EQ(C.valueOfMacro("__OPENCL_VERSION__"), 210);
  EXPECT_EQ(C.valueOfMacro("__OPENCL_C_VERSION__"), 120);
  for (const char *Name : {"cl_khr_subgroups", "cl_acme_x"})
    EXPECT_EQ(C.valueOfMacro(Name), 1) << Name;
  for (const char *Name :
       {"cl_khr_fp16", "cl_khr_fp64", "cl_amd_media_ops", "__IMAGE_SUPPORT__",
        "__SPIR__", "__SPIR64__", "__GNUC__", "__opencl_c_images"})
    EXPECT_EQ(C.valueOfMacro(Name), -1) << Name;
  C.Device->HasImages = true;
  EXPECT_EQ(C.valueOfMacro("__IMAGE_SUPPORT__"), 1);

  C.Sources = {"#pragma OPENCL EXTENSION cl_acme_x : enable"};
  C.Words = {"-Werror"};
  EXPECT_EQ(C.error(), "");
  C.Sources = {"kernel void k(global double *x) { x[0] += 1; }"};
  EXPECT_THAT(C.error(), HasSubstr("cl_khr_fp64"));
  C.Device = std::nullopt;
  EXPECT_EQ(C.error(), "");
}

TEST(OpenCLDialect, FeaturesFollowTheVersion) {
  OpenCLCompile C{{"void set(int *p) { *p = 1; }\n"
                   "kernel void k(global int *x) { set(x); }"},
                  {"-cl-std=CL2.0"}};
  EXPECT_EQ(C.error(), "");
  C.Words = {"-cl-std=CL3.0"};
  EXPECT_THAT(C.error(), HasSubstr("address space"));
  C.Device->Extensions.emplace_back("__opencl_c_generic_address_space");
  EXPECT_EQ(C.error(), "");
  EXPECT_EQ(C.valueOfMacro("__opencl_c_fp64"), 1);
  EXPECT_EQ(C.valueOfMacro("__opencl_c_pipes"), -1);
}

TEST(OpenCLDialect, VendorsHaveTheirFunctions) {
  OpenCLCompile C{{"kernel void k(global uint *x) {\n"
                   "  x[0] = intel_sub_group_shuffle(x[1], 0u);\n"
                   "  asm volatile(\"mov.u32 %0, %%laneid;\" : \"=r\"(x[2]));\n"
                   "}"}};
  EXPECT_THAT(C.error(), HasSubstr("intel_sub_group_shuffle"));
  C.Device->Extensions.emplace_back("cl_intel_subgroups");
  EXPECT_EQ(C.error(), "");
}

TEST(OpenCLDialect, HasNoHeaderOfTheHost) {
  EXPECT_THAT(OpenCLCompile{{"#include <stdio.h>"}}.error(),
              HasSubstr("k.cl:1:10: fatal error: 'stdio.h' file not found"));
}

TEST(OpenCLDialect, PrintsOptimisedIR) {
  OpenCLCompile C{{"kernel void k(global int *x) { int i = 2; *x = i * 3; }"}};
  EXPECT_EQ(C.run().Image, "");
  C.Output = KJIT_OUTPUT_IR;
  EXPECT_THAT(C.run().Image, testing::AllOf(HasSubstr("spir_kernel void @k("),
                                            HasSubstr("store i32 6")));
  C.Words = {"-O0"};
  EXPECT_THAT(C.run().Image, HasSubstr("alloca"));
}

TEST(OpenCLFlags, OptionsHoldWhatADeviceTakes) {
  const std::pair<std::vector<std::string>, const char *> Cases[] = {
      {{}, "-cl-std=CL1.2 -w"},
      {{"-DA=1", "-I", "my dir", "-O2", "-g", "-Wall", "-fPIC"},
       "-cl-std=CL1.2 -w"},
      {{"-std=cl3.0"}, "-cl-std=CL3.0 -w"},
      {{"-cl-std=CL1.1", "-cl-std=CL2.0"}, "-cl-std=CL2.0 -w"},
      {{"-O0"}, "-cl-std=CL1.2 -w -cl-opt-disable"},
      {{"-O0", "-O1"}, "-cl-std=CL1.2 -w"},
      {{"-Ofast", "-cl-fast-relaxed-math"},
       "-cl-std=CL1.2 -w -cl-fast-relaxed-math"},
      {{"-ffast-math", "-fno-fast-math"}, "-cl-std=CL1.2 -w"},
      {{"-fno-signed-zeros", "-ffinite-math-only"},
       "-cl-std=CL1.2 -w -cl-no-signed-zeros -cl-finite-math-only"},
      {{"-cl-mad-enable", "-cl-denorms-are-zero", "-cl-strict-aliasing"},
       "-cl-std=CL1.2 -w -cl-mad-enable -cl-denorms-are-zero"},
      {{"-cl-uniform-work-group-size", "-cl-no-subgroup-ifp"},
       "-cl-std=CL1.2 -w"},
      {{"-std=CL2.0", "-cl-uniform-work-group-size", "-cl-no-subgroup-ifp"},
       "-cl-std=CL2.0 -w -cl-uniform-work-group-size -cl-no-subgroup-ifp"},
      {{"-cl-nv-maxrregcount=32", "-cl-intel-no-prera-scheduling"},
       "-cl-std=CL1.2 -w -cl-nv-maxrregcount=32 -cl-intel-no-prera-scheduling"},
      {{"-w"}, "-cl-std=CL1.2 -w"},
      {{"-Werror"}, "-cl-std=CL1.2 -Werror"},
      {{"-Werror", "-Wno-unused-value"}, "-cl-std=CL1.2 -w"}};
  for (const auto &[Words, Options] : Cases)
    EXPECT_EQ((OpenCLCompile{{""}, Words}.run().Program.Options), Options);
  EXPECT_EQ((OpenCLCompile{{""}, {"-ffast-math"}}.valueOfMacro(
                "__FAST_RELAXED_MATH__")),
            1);
}

TEST(OpenCLFlags, WhatCannotApplyIsRefusedByName) {
  for (const char *Flag :
       {"-march=native", "-fopenmp", "-lblas", "-L/lib", "-mavx2", "-std=c99",
        "-cl-std=CLC++", "-cl-ext=+cl_khr_fp16", "-cl-no-stdinc", "-cl-nv-a b",
        "--use_fast_math", "-funroll-loops"})
    EXPECT_THAT((OpenCLCompile{{""}, {Flag}}.error(KJIT_ERROR_USAGE)),
                HasSubstr(Flag));
  EXPECT_THAT((OpenCLCompile{{""}, {"-cl-mad-enabel"}}.error(KJIT_ERROR_USAGE)),
              HasSubstr("did you mean '-cl-mad-enable'?"));

  OpenCLCompile C{{""}, {"-cl-std=CL2.0"}};
  C.Device->LanguageVersions = {110, 120, 300};
  EXPECT_THAT(C.error(KJIT_ERROR_USAGE), HasSubstr("CL1.1, CL1.2, CL3.0"));

  CompileJob InC;
  InC.Sources = {{{"k.c", ""}, Language::C}};
  InC.UserFlags = valueOf(Flags::parse({"-cl-mad-enable"}));
  EXPECT_THAT(messageOf(Compiler().compile(InC).takeError(), KJIT_ERROR_USAGE),
              HasSubstr("'-cl-mad-enable' applies only to OpenCL C"));
}

} // namespace
