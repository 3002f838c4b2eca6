//===- OpenCLPreambleTest.cpp - OpenCL's built-ins, precompiled -----------===//

#include "Artifact/Format.h"
#include "Cache/DiskCache.h"
#include "Frontend/OpenCLHarness.h"
#include "Frontend/ScratchFolder.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace kjit::test;
using namespace std::string_literals;

namespace {

constexpr const char *Saxpy =
    "kernel void saxpy(float a, global float *x, global float *y) {\n"
    "  size_t i = get_global_id(0);\n"
    "  y[i] = fma(a, x[i], y[i]);\n}\n";
/// It takes Clang's whole header.
constexpr const char *Vendor =
    "kernel void vendor(global uint *x) {\n"
    "  x[0] = intel_sub_group_shuffle(x[1], 0u);\n}\n";

class OpenCLPreamble : public testing::Test {
protected:
  static OpenCLCompile job(const std::string &Text,
                           std::vector<std::string> Words = {}) {
    OpenCLCompile C{{Text}, std::move(Words)};
    llvm::append_range(C.Device->Extensions,
                       llvm::ArrayRef{"cl_intel_subgroups", "cl_khr_fp16",
                                      "cl_khr_int64_base_atomics",
                                      "cl_khr_int64_extended_atomics",
                                      "cl_acme_x"});
    C.Output = KJIT_OUTPUT_IR;
    return C;
  }

  /// All that comes of \p C.
  std::string outcome(const OpenCLCompile &C) {
    Ledger Notes;
    llvm::Expected<Artifact> Result = C.attempt(TheCompiler, Notes);
    LastUse = Notes.Preamble;
    if (!Result)
      return messageOf(Result.takeError(), KJIT_ERROR_COMPILE);
    std::string Text = llvm::join(Result->Program.Units, "") + Result->Image;
    for (const Diagnostic &D : Result->Warnings)
      Text += D.Text;
    return Text + writeArtifact(*Result);
  }

  kjit_preamble_use useOf(const OpenCLCompile &C) {
    outcome(C);
    return LastUse;
  }

  /// \p Use is none for a source that has to be parsed again.
  void expectSame(OpenCLCompile C,
                  kjit_preamble_use Use = KJIT_PREAMBLE_REUSED) {
    SCOPED_TRACE(C.Sources.front());
    for (const char *Tail : {"", Vendor}) {
      C.Sources.front() += Tail;
      C.Wanted.UsesPreambles = false;
      std::string Plain = outcome(C);
      EXPECT_EQ(LastUse, KJIT_PREAMBLE_NONE);
      C.Wanted.UsesPreambles = true;
      for (int I = 0; I != 3; ++I)
        EXPECT_EQ(outcome(C), Plain);
      EXPECT_EQ(LastUse, Use);
    }
  }

  Compiler TheCompiler;
  kjit_preamble_use LastUse = KJIT_PREAMBLE_NONE;
};

TEST_F(OpenCLPreamble, IsSharedBySourcesAndMacros) {
  EXPECT_EQ(useOf(job(Vendor)), KJIT_PREAMBLE_NONE);
  EXPECT_EQ(useOf(job(std::string(Vendor) + Saxpy, {"-DN=1"})),
            KJIT_PREAMBLE_BUILT);
  OpenCLCompile Other = job("#include \"h.h\"", {"-DN=2", "-DCHAR_BIT=9"});
  Other.Name = "/elsewhere/other.cl";
  Other.Wanted.Headers = {{"h.h", Vendor}};
  EXPECT_EQ(useOf(Other), KJIT_PREAMBLE_REUSED);
}

TEST_F(OpenCLPreamble, IsSharedThroughTheDisk) {
  ScratchFolder Folder;
  OpenCLCompile C = job(Saxpy);
  std::string Plain = writeArtifact(C.run());
  for (kjit_preamble_use Use :
       {KJIT_PREAMBLE_NONE, KJIT_PREAMBLE_BUILT, KJIT_PREAMBLE_REUSED}) {
    DiskCache Disk(Folder.path("cache"), /*Limit=*/0);
    Compiler Fresh(&Disk);
    Ledger Notes;
    EXPECT_EQ(writeArtifact(valueOf(C.attempt(Fresh, Notes))), Plain);
    EXPECT_EQ(Notes.Preamble, Use);
  }
}

TEST_F(OpenCLPreamble, IsNotSharedByDevices) {
  // These have the same flags, and preludes of the same length.
  for (unsigned Version : {300, 210, 300}) {
    OpenCLCompile C = job("constant int V = __OPENCL_VERSION__;\n"
                          "kernel void k(global int *x) { *x = V; }\n");
    C.Device->DeviceVersion = Version;
    expectSame(C);
  }
}

TEST_F(OpenCLPreamble, KeepsTwins) {
  const std::string Source =
      "#define BODY { local float4 t[4]; t[0] = as_float4(x[0]) * M_PI_F; \\\n"
      "  barrier(CLK_LOCAL_MEM_FENCE); x[1] = as_int4(t[N] + FLT_MAX); \\\n"
      "  x[2] = (int4)(INT_MAX, CHAR_BIT, __OPENCL_VERSION__, x != NULL); }\n"
      "kernel void k(global int4 *x) BODY\n"
      "__kernel_exec(8, float4) void j(global int4 *x) BODY\n";
  expectSame(job(Source, {"-DN=1"}));
  expectSame(job("#ifdef __acme__\n#else\n#endif\n" + Source, {"-DN=2"}));
}

TEST_F(OpenCLPreamble, KeepsTheUsersFiles) {
  ScratchFolder Disk;
  OpenCLCompile C =
      job("#include \"once.h\"\n#include \"once.h\"\n"
          "#if defined(cl_khr_fp64) && __OWN && CL_VERSION_1_2\n"
          "inline int unused(void) { return F; }\n#endif\n"
          "#pragma kjit in(s)\n"
          "kernel void k(global S *s, global uint *x) { *x = s->a.x + F; }\n"s +
              Saxpy,
          {"-D__OWN", "-ffp-contract=off", "-include",
           Disk.write("forced.h", "#pragma once\nenum { F = 16 };")});
  C.Wanted.Headers = {
      {"once.h", "#pragma once\ntypedef struct { uint2 a; size_t n; } S;"}};
  C.Wanted.Constants = {"F", "CHAR_BIT", "M_PI", "memory_scope_work_group"};
  expectSame(C);
  C.Wanted.Kernels = {"k"};
  expectSame(C);
}

TEST_F(OpenCLPreamble, KeepsExtensionsAndVersions) {
  const std::string Half = "kernel void h(global half *x) { *x += *x; }\n";
  expectSame(job(Half), KJIT_PREAMBLE_NONE);
  expectSame(job("#pragma OPENCL EXTENSION cl_acme_x : enable\n"
                 "#pragma OPENCL EXTENSION cl_acme_y : enable\n"
                 "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" +
                 Half));
  expectSame(job("kernel void k(global double *x, read_only image2d_t m) {\n"
                 "  *x = sin(1.0) + read_imagef(m, (int2)(0)).x;\n"
                 "  printf(\"%f\", *x);\n}\n"));
  for (const char *Version : {"-cl-std=CL2.0", "-cl-std=CL3.0"})
    expectSame(job("kernel void k(global atomic_long *x) {\n"
                   "  atomic_fetch_add_explicit(x, 1L, memory_order_relaxed,\n"
                   "                            memory_scope_work_group);\n}\n",
                   {Version, "-g"}));
}

TEST_F(OpenCLPreamble, KeepsFunctionsThatAreNamedAsBuiltins) {
  OpenCLCompile C =
      job("typedef struct { float v; } S;\n"
          "__attribute__((overloadable)) float sin(S s) { return tan(s.v); }\n"
          "__attribute__((overloadable)) float cos(S s) { return exp(s.v); }\n"
          "kernel void sine(global S *s, global float *x) { *x = sin(*s); }\n");
  expectSame(C);
  C.Wanted.Kernels = {"sine"};
  expectSame(C);
}

TEST_F(OpenCLPreamble, KeepsDiagnostics) {
  expectSame(job("#define M_PI 3\n#undef CHAR_BIT\n"
                 "kernel void k(global char *x) { *x = INT_MAX; 1 == 2; }\n"));
  expectSame(job("typedef int uint;\n"s + Saxpy), KJIT_PREAMBLE_NONE);
  expectSame(job("kernel void k(global flaot4 *x) { barrier(); }\n"),
             KJIT_PREAMBLE_NONE);
  ScratchFolder Disk;
  expectSame(job(Saxpy, {"-include", Disk.write("w.h", "#warning forced")}));

  OpenCLCompile Two = job(Saxpy, {"-DN=\"open"});
  Two.Sources.emplace_back("kernel void k(global int *x) {}");
  EXPECT_EQ(Two.run().Program.Units.size(), 2u);
  expectSame(Two, KJIT_PREAMBLE_NONE);
}

} // namespace
