//===- AccessOpenCLTest.cpp - What OpenCL kernels read and write ----------===//

#include "Transforms/AccessHarness.h"
#include "gmock/gmock.h"

using namespace kjit;
using namespace kjit::test;
using testing::ElementsAre;

namespace {

TEST(AccessOpenCL, KnowsTheBuiltins) {
  check({{Language::OpenCL},
         {"", "-O0", "-cl-std=CL2.0", "-cl-std=CL3.0 -ffast-math -g"},
         "#define G global float *\n#define I global int *\n"
         "typedef struct { float a[9]; } Big;\n"
         "inline float twice(G p) { return 2 * *p; }\n"
         "kernel void other(G to, G from, Big b) { *to = *from + b.a[1]; }\n"
         "void unknown(G p);\n"
         "__attribute__((overloadable)) float vload5(G p) { return *p = 1; }",
         {{"(G a, G b, G c) { b[get_global_id(0)] = sqrt(*a); "
           "barrier(CLK_GLOBAL_MEM_FENCE); }",
           "r w -"},
          {"(G a, G b) { vstore3(vload4(0, a).xyz, 1, b); }", "r w"},
          {"(global half *a, global half *b) { "
           "vstorea_half2_rte(vload_half2(0, a), 0, b); }",
           "r w"},
          {"(I a, I b, I c) { atomic_add(a, *c); atom_cmpxchg(b, 0, 1); }",
           "rw rw r"},
          {"(G a, G b, local float *t) { "
           "event_t e = async_work_group_copy(t, a, 4, 0); "
           "e = async_work_group_strided_copy(b, t, 4, 2, e); "
           "wait_group_events(1, &e); }",
           "r w rw"},
          {"(G a, G b) { prefetch(a, 4); printf(\"%v2hlf %f\", (float2)1, *b); "
           "}",
           "- r"},
          {"(G a, G b, G c, I d, I e, I f) { sincos(1.f, a); modf(1.f, b); "
           "fract(1.f, c); frexp(1.f, d); remquo(1.f, 2.f, e); "
           "lgamma_r(1.f, f); }",
           "w w w w w w"},
          {"(image2d_t i, write_only image2d_t o, sampler_t s, "
           "global float4 *a, global float4 *b) { "
           "*a = read_imagef(i, s, (int2)0); write_imagef(o, (int2)0, *b); }",
           "w r"},
          {"(Big s, G a, float3 v, G b) { other(a, b, s); }", "w r"},
          {"(G a, G b) { *b = twice(a); }", "r w"},
          {"(G a, G b) { unknown(a); vload5(b); }", "rw w"},
          {"(G a, G b) { *(G)max((ulong)a, 1ul) = *b; }", "rw r"}}});
}

TEST(AccessOpenCL, FollowsGenericPointers) {
  check(
      {{Language::OpenCL},
       {"-cl-std=CL2.0"},
       "#define A global atomic_int *\n"
       "void copy(int *to, int *from) { *to_global(to) = *from; }",
       {{"(global int *a, global int *b) { copy(a, b); get_fence(b); }", "w r"},
        {"(A a, A b, A c, A d, global int *e) { "
         "atomic_store(b, atomic_load_explicit(a, memory_order_relaxed)); "
         "atomic_fetch_add(c, 1); atomic_compare_exchange_weak(d, e, 1); }",
         "r w rw rw rw"},
        {"(global int *a, queue_t q) { "
         "enqueue_kernel(q, 0, ndrange_1D(1), ^{ *a = 1; }); }",
         "rw"},
        {"(global int *a, pipe int p) { read_pipe(p, a); }", "rw"}}});
}

TEST(AccessOpenCL, DoesNotTrustABranchThatIsTheDevicesToChoose) {
  auto Accesses = [](const std::string &Test, const std::string &Flags = "") {
    return accessesIn({"#define VENDOR __NV_CL_C_VERSION\n#define __GUARD__\n"
                       "kernel void k(global int *a) {\n" +
                       Test + "\n*a = 1;\n#endif\n}"},
                      Language::OpenCL, Flags);
  };
  for (const char *Test : {"#ifdef __x86_64__", "#if VENDOR >= 120",
                           "#if 0\n#elif defined(FP_FAST_FMAF)"})
    EXPECT_THAT(Accesses(Test), ElementsAre("rw")) << Test;
  for (const char *Test :
       {"#ifdef DEBUG", "#ifndef __GUARD__", "#if __OPENCL_VERSION__ < 110",
        "#ifndef cl_khr_fp64", "#if !__MINE"})
    EXPECT_THAT(Accesses(Test, "-D__MINE"), ElementsAre("-")) << Test;
}

} // namespace
