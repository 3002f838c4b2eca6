//===- OpenCLTest.cpp - OpenCL C's built-ins on the CPU -------------------===//

#include "Conformance/Harness.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace kjit::test {
namespace {

using Ints = std::vector<int>;

Module build(const std::string &Text, Strings Flags = {},
             const char *Device = "cpu") {
  CompileOptions Options = optionsFor("opencl", std::move(Flags));
  Options.device = Device;
  return session().compileFiles({{"test.cl", Text}}, Options);
}

Strings linesOf(const std::string &Text) {
  Strings Parts;
  std::istringstream In(Text);
  for (std::string Part; std::getline(In, Part);)
    if (Part.find_first_not_of(' ') != std::string::npos)
      Parts.push_back(Part);
  return Parts;
}

//===- Known values -------------------------------------------------------===//

constexpr const char *FactPrelude = R"(
  #pragma OPENCL EXTENSION cl_khr_fp16 : enable
  #define SAME(a, b) (as_int(a) == as_int(b))
  #define NEAR(a, b) (fabs((a) / (b) - 1) < 1e-6f)
  #define IS(a, b) all((a) == (b))
  #define BITS(h) as_ushort(h)
)";

/// Each line of \p Facts is an expression that must hold, in their order, for
/// each of 3 x 2 x 2 groups of 4 x 3 x 2 work-items. `g` is 1,024 zeros.
void expectFacts(const std::string &Setup, const std::string &Facts,
                 const char *Version = "-cl-std=CL1.2",
                 const std::string &Helpers = "") {
  Strings Lines = linesOf(Facts);
  std::string Text =
      cat(FactPrelude, Helpers,
          "kernel void k(global int *held, global int *g) {\n", Setup, "\n");
  for (const std::string &Line : Lines)
    Text += cat("if (", Line, ") atomic_inc(held); held++;\n");
  // The optimiser folds many, and the first processors lack most instructions.
  for (auto [Level, Processor] :
       {std::pair("-O3", "-march=native"), std::pair("-O0", "-march=x86-64")}) {
    Ints Held(Lines.size());
    build(Text + "}", {Version, Level, Processor, "-w"})
        .kernel("k")
        .launch(Launch().grid({3, 2, 2}).block({4, 3, 2}), Held, Ints(1024));
    for (size_t I = 0; I != Lines.size(); ++I)
      EXPECT_EQ(Held[I], 288) << Lines[I] << ", " << Level;
  }
}

TEST(OpenCLOnCPU, WorkItems) {
  expectFacts("uint one = g[0] + 1, far = g[0] + 3;", R"(
    get_work_dim() == 3 && get_global_offset(0) == 0
    get_local_size(0) == 4 && get_local_size(one) == 3
    get_enqueued_local_size(2) == 2
    get_num_groups(0) == 3 && get_num_groups(one + 1) == 2
    get_global_size(0) == 12 && get_global_size(one) == 6
    get_global_id(0) == get_group_id(0) * 4 + get_local_id(0)
    get_global_id(one) == get_group_id(1) * 3 + get_local_id(1)
    get_global_id(2) == get_group_id(2) * 2 + get_local_id(one + 1)
    get_global_id(3) + get_local_id(far) + get_group_id(-1) == 0
    get_global_size(far) * get_local_size(3) * get_num_groups(far) == 1
    get_local_linear_id() == get_local_id(0) + 4 * get_local_id(1) + 12 * get_local_id(2)
    get_global_linear_id() == get_global_id(0) + 12 * get_global_id(1) + 72 * get_global_id(2)
  )",
              "-cl-std=CL2.0");
}

TEST(OpenCLOnCPU, Integers) {
  expectFacts("", R"(
    abs(INT_MIN) == 0x80000000u && abs((uchar)200) == 200
    abs_diff(INT_MIN, INT_MAX) == UINT_MAX && abs_diff(1u, UINT_MAX) == ~1u
    add_sat(INT_MAX, 1) == INT_MAX && sub_sat(1ul, 2ul) == 0
    hadd(INT_MAX, INT_MAX) == INT_MAX && hadd(-1, -2) == -2 && rhadd(-1, -2) == -1
    rhadd(UINT_MAX, 0u) == 0x80000000u
    clz(0) == 32 && clz((char)1) == 7 && ctz(0l) == 64 && popcount(-1l) == 64
    rotate((uchar)0x81, (uchar)9) == 3 && rotate(1, -1) == INT_MIN
    upsample((char)-1, (uchar)2) == -254 && upsample(1u, ~0u) == 0x1fffffffful
    mul_hi(-1l, 1l) == -1 && mul_hi(ULONG_MAX, ULONG_MAX) == ULONG_MAX - 1
    mad_hi(1 << 20, 1 << 20, 3) == 259 && mad24(-3, 4, 1) == -11
    mad_sat(LONG_MAX, -2l, LONG_MAX) == -LONG_MAX && mad_sat(LONG_MIN, 2l, 1l) == LONG_MIN
    IS(clamp((int3)(-5, 1, 5), 0, 2), (int3)(0, 1, 2))
    IS(max((uchar2)(200, 1), (uchar)2), (uchar2)(200, 2))
  )",
              "-cl-std=CL2.0");
}

TEST(OpenCLOnCPU, Conversions) {
  expectFacts("", R"(
    convert_int(-2.7f) == -2 && convert_int_rte(2.5f) == 2
    convert_int_rtp(-2.7f) == -2 && convert_long_rtn(-2.1) == -3
    convert_int_sat(NAN) == 0 && convert_int_sat(3e9f) == INT_MAX
    convert_uchar_sat_rte(255.5f) == 255 && convert_ulong_sat(-1.0) == 0
    convert_char_sat(200u) == 127 && convert_uint_sat(-1) == 0
    convert_int_sat(UINT_MAX) == INT_MAX && convert_ulong((char)-1) == ULONG_MAX
    convert_float_rtz(INT_MAX) == 0x1.fffffep30f && convert_float_rtp(INT_MAX) == 0x1p31f
    convert_float_rtn(ULONG_MAX) == 0x1.fffffep63f && convert_float_rtp(0x1000001) == 0x1000002
    convert_float_rtn(-0x1000001) == -0x1000002 && convert_float_rtz(INT_MIN) == -0x1p31f
    convert_double_rtz(LONG_MAX) == 0x1.fffffffffffffp62
    convert_float_rtz(1e300) == FLT_MAX && convert_float_rtp(1e300) == INFINITY
    convert_float_rtn(-1e-300) == -0x1p-149f && SAME(convert_float_rtp(-1e-300), -0.f)
    convert_float_rtz((double)INFINITY) == INFINITY && isnan(convert_float_rtp((double)NAN))
    convert_half_rtz(INT_MIN) == -65504 && convert_half_rtn((ushort)65535) == 65504
    convert_half_rtp(2049) == 2050 && convert_short_sat(65504.h) == SHRT_MAX
    convert_half(1 + 0x1p-11 + 0x1p-40) == 1 + 0x1p-10
    IS(convert_uchar4_sat((float4)(-1, 1.9f, 300, NAN)), (uchar4)(0, 1, 255, 0))
  )");
}

TEST(OpenCLOnCPU, VectorsInMemory) {
  expectFacts(R"(
    int a[20];
    for (int i = 0; i < 20; i++)
      a[i] = i;
    half h[12] __attribute__((aligned(8))) = {0, 1, 2, 3, 4, 5, 6, 7};)",
              R"(
    IS(vload3(2, a + 1), (int3)(7, 8, 9)) && vload16(0, a + 3).sf == 18
    vstore3((int3)-1, 1, a), a[2] == 2 && a[3] == -1 && a[5] == -1 && a[6] == 6
    vload_half(5, h) == 5 && IS(vload_half3(1, h), (float3)(3, 4, 5))
    IS(vloada_half3(1, h), (float3)(4, 5, 6))
    vstorea_half3((float3)9, 1, h), h[3] == 3 && h[4] == 9 && h[6] == 9 && h[7] == 7
    vstore_half(1e9f, 1, h), vstore_half_rtz(1e9f, 2, h), isinf(h[1]) && h[2] == 65504
    vstore_half2_rtp((double2)(1e-30, -1.0001), 0, h), BITS(h[0]) == 1 && h[1] == -1
    vstore_half4_rtn((float4)1.9999f, 2, h), BITS(h[11]) == 0x3fff
  )");
}

TEST(OpenCLOnCPU, Relations) {
  expectFacts("float4 v = (float4)(NAN, INFINITY, -0.f, 1e-40f);", R"(
    isnan(NAN) == 1 && IS(isnan(v), (int4)(-1, 0, 0, 0))
    IS(isinf(v), (int4)(0, -1, 0, 0)) && IS(isfinite(v), (int4)(0, 0, -1, -1))
    !any(isnormal(v)) && IS(signbit(v.zw), (int2)(-1, 0)) && signbit(-1.0) == 1
    isnotequal(NAN, NAN) && !islessgreater(NAN, 1.f) && isunordered(NAN, 1.f)
    IS(isless((double2)(1, 2), (double2)2), (long2)(-1, 0))
    any(-1) == 1 && any(1) == 0 && all((char3)(-1, -2, 0)) == 0
    select(1, 2, 4) == 2 && IS(select((int2)1, (int2)2, (uint2)(4, 1u << 31)), (int2)(1, 2))
    bitselect(3.f, -1.f, -0.f) == -3 && bitselect(0xc, 0xa, 0x3) == 0xe
    IS(shuffle((int2)(5, 6), (uint4)(1, 2, 7, g[0])), (int4)(6, 5, 6, 5))
    IS(shuffle2((char4)(0, 1, 2, 3), (char4)(4, 5, 6, 7), (uchar2)(6, 9)), (char2)(6, 1))
  )");
}

TEST(OpenCLOnCPU, Math) {
  expectFacts("float f; float3 f3; int n; int3 n3; half h;", R"(
    fract(-1e-10f, &f) == 0x1.fffffep-1f && f == -1
    SAME(fract(-INFINITY, &f), -0.f) && f == -INFINITY && isnan(fract(NAN, &f))
    SAME(fract(-2.f, &f), 0.f) && SAME(fract(-0.f, &f), -0.f)
    SAME(modf(-3.f, &f), -0.f) && f == -3 && modf(INFINITY, &f) == 0
    IS(frexp((float3)(8, 0, INFINITY), &n3), (float3)(.5f, 0, INFINITY)) && IS(n3, (int3)(4, 0, 0))
    remquo(-1001.f, 10.f, &n) == -1 && n == -100
    NEAR(lgamma_r(-.5f, &n), 1.2655121f) && n == -1
    IS(sincos((float3)0, &f3), (float3)0) && IS(f3, (float3)1)
    ilogb(NAN) == FP_ILOGBNAN && ilogb(0.) == FP_ILOGB0 && ilogb(8.h) == 3
    IS(ldexp((float2)(1, 3), 2), (float2)(4, 12)) && pown(-2.f, 3) == -8
    NEAR(rootn(-27.f, 3), -3) && isnan(powr(-1.f, 2.f)) && acospi(-1.) == 1
    nextafter(0.f, -1.f) == -0x1p-149f && nextafter(-0.f, 1.f) == 0x1p-149f
    nextafter(-INFINITY, 0.f) == -FLT_MAX && SAME(nextafter(0.f, -0.f), -0.f)
    BITS(nextafter(1.h, 2.h)) == 0x3c01 && isnan(nextafter(1.f, NAN))
    maxmag(-3.f, 2.f) == -3 && minmag(-2.f, 2.f) == -2 && maxmag(NAN, 1.f) == 1
    isnan(fdim(NAN, 1.f)) && fdim(INFINITY, INFINITY) == 0 && fmin(NAN, 1.f) == 1
    isnan(nan(0u)) && isnan(nan(5ul)) && round(-2.5f) == -3 && rint(2.5f) == 2
    native_recip(4.f) == .25f && half_divide(1.f, 4.f) == .25f && native_rsqrt(4.f) == .5f
    NEAR(half_exp10(2.f), 100) && NEAR(native_powr(2.f, 3.f), 8)
    sqrt(4.h) == 2 && exp2(3.h) == 8 && modf(2.5h, &h) == .5h && fma(2.h, 3.h, 1.h) == 7
  )");
}

TEST(OpenCLOnCPU, LanesAreAsScalars) {
  expectFacts(R"(
    int n[16], m[16];
    float x[16], r[16];
    double y[16], s[16];
    half h[16], t[16];
    for (int i = 0; i < 16; i++) {
      n[i] = i % 7 - 3;
      h[i] = y[i] = x[i] = (1 + get_global_id(0) + i * i * i) / 70.f;
    })",
              R"(
    LANES(2, r, pow(V(2, x), V(2, x + 2)), pow(x[i], x[i + 2]))
    LANES(3, r, sin(V(3, x)), sin(x[i]))
    LANES(4, s, pown(V(4, y), V(4, n)), pown(y[i], n[i]))
    LANES(8, s, log(V(8, y)), log(y[i]))
    LANES(16, r, exp(V(16, x)), exp(x[i]))
    LANES(16, m, ilogb(V(16, y)), ilogb(y[i]))
    LANES(3, t, tanh(V(3, h)), tanh(h[i]))
  )",
              "-cl-std=CL1.2", R"(
    #define V(N, from) vload##N(0, from)
    #define LANES(N, to, vector, scalar) ({                                    \
      int same = 1;                                                            \
      vstore##N(vector, 0, to);                                                \
      for (int i = 0; i < N; i++)                                              \
        same &= to[i] == scalar;                                               \
      same; })
  )");
}

TEST(OpenCLOnCPU, FrexpOfPairsInAVectorisedLoop) {
  std::vector<float> X(200, 12);
  Ints Exponents(200);
  build(R"(kernel void k(global float *x, global int *e) {
    size_t i = get_global_id(0);
    vstore2(frexp(vload2(i, x), (global int2 *)e + i), i, x);
  })")
      .kernel("k")
      .launch(Launch().size(100), X, Exponents);
  EXPECT_EQ(X, std::vector<float>(200, 0.75f));
  EXPECT_EQ(Exponents, Ints(200, 4));
}

TEST(OpenCLOnCPU, CommonAndGeometric) {
  expectFacts("", R"(
    NEAR(degrees(M_PI_F), 180) && NEAR(radians(180.), M_PI)
    IS(mix((float2)(0, 2), (float2)4, .25f), (float2)(1, 2.5f))
    IS(step(1.f, (float3)(0, 1, 2)), (float3)(0, 1, 1))
    IS(smoothstep(0.f, 2.f, (float3)(-1, 1, 3)), (float3)(0, .5f, 1))
    sign(-3.f) == -1 && SAME(sign(-0.f), -0.f) && SAME(sign(-NAN), 0.f)
    clamp(NAN, 1.f, 2.f) == 1 && max(1., 2.) == 2 && min(1.h, 2.h) == 1
    IS(cross((float4)(1, 2, 3, 9), (float4)(4, 5, 6, 9)), (float4)(-3, 6, -3, 0))
    dot((double3)(1, 2, 3), (double3)(4, 5, 6)) == 32 && length(-2.f) == 2
    length((float2)(3, 4) * 0x1p120f) == 5 * 0x1p120f
    length((float2)(3, 4) * 0x1p-149f) == 5 * 0x1p-149f
    distance((double2)(3 * 0x1p1000, 0), (double2)(0, 0x1p1002)) == 5 * 0x1p1000
    length((half2)(3000, 4000)) == 5000 && fast_distance((float2)1, (float2)(4, 5)) == 5
    IS(normalize((float2)0), (float2)0) && IS(fast_normalize((float2)(0, 3)), (float2)(0, 1))
    IS(normalize((float3)(5, -INFINITY, 1)), (float3)(0, -1, 0))
    IS(normalize((float2)(0x1p-140f, 0)), (float2)(1, 0)) && normalize(-1e38f) == -1
    all(isnan(normalize((float2)(NAN, 1))))
  )");
}

constexpr const char *OwnMemory = R"(
  local long wide[24];
  int me = get_local_linear_id();
  global int *p = g + 2 * get_global_linear_id();
  global uint *u = (global uint *)p;
  local long *w = wide + me;
  *w = 0;)";

TEST(OpenCLOnCPU, Atomics) {
  expectFacts(cat(OwnMemory, R"(
    global atomic_int *a = (global atomic_int *)p;
    global atomic_float *f = (global atomic_float *)p;
    global atomic_flag *flag = (global atomic_flag *)p;
    int n = 1; float x = 2;)"),
              R"(
    atomic_add(p, 5) == 0 && atomic_sub(p, 7) == 5 && atomic_dec(p) == -2
    atomic_max(u, 1u) == -3u && atomic_max(p, 1) == -3 && atomic_min(u, -1u) == 1
    atomic_or(p, 6) == 1 && atomic_and(p, 5) == 7 && atom_xor(p, 1) == 5
    atomic_cmpxchg(p, 3, 9) == 4 && atomic_cmpxchg(p, 4, 0) == 4 && *p == 0
    atomic_xchg((global float *)p, 1.f) == 0 && *p == 0x3f800000
    atom_add(w, 1l << 40) == 0 && atom_inc(w) == 1l << 40 && atom_min(w, -1l) > 0 && *w == -1
    atomic_init(a, 3), atomic_fetch_add_explicit(a, 2, memory_order_relaxed, memory_scope_device) == 3
    !atomic_compare_exchange_strong(a, &n, 8) && n == 5 && atomic_compare_exchange_strong(a, &n, 8)
    atomic_fetch_min(a, -1) == 8 && atomic_load_explicit(a, memory_order_acquire) == -1
    atomic_store(f, 2.f), atomic_compare_exchange_strong(f, &x, 3.f) && atomic_exchange(f, 1.f) == 3
    atomic_flag_clear(flag), !atomic_flag_test_and_set(flag) && atomic_flag_test_and_set(flag)
    mem_fence(CLK_GLOBAL_MEM_FENCE), write_mem_fence(n), atomic_load(a) == 1
  )",
              "-cl-std=CL3.0");
}

TEST(OpenCLOnCPU, Collectives) {
  expectFacts(OwnMemory, R"(
    work_group_reduce_add(me) == 276 && work_group_reduce_max(-1. * me) == 0
    work_group_reduce_min(me - 1u) == 0 && work_group_reduce_min(me - 1l) == -1
    work_group_scan_inclusive_add(1.f) == me + 1
    work_group_scan_exclusive_add(me) == me * (me - 1) / 2
    work_group_scan_exclusive_min(5) == (me ? 5 : INT_MAX)
    work_group_scan_exclusive_max(5l) == (me ? 5 : LONG_MIN)
    work_group_scan_exclusive_min(5u) == (me ? 5 : UINT_MAX)
    work_group_scan_exclusive_max(5.f) == (me ? 5 : -INFINITY)
    work_group_broadcast(me, 3) == 3 && work_group_broadcast(me * 1., 1, 2, 1) == 21
    work_group_any(me == 7) && !work_group_any(0)
    work_group_all(2) && !work_group_all(me)
    *w = me, work_group_barrier(CLK_LOCAL_MEM_FENCE), wide[23 - me] == 23 - me
  )",
              "-cl-std=CL2.0");
}

TEST(OpenCLOnCPU, CopiesOfAGroup) {
  Kernel K = build(R"(
    event_t fetch(local int3 *to, global const int3 *from, event_t e) {
      return async_work_group_strided_copy(to, from, 2, 2, e);
    }
    kernel void k(global const int *in, global int *out) {
      local int3 tile[2];
      local int *flat = (local int *)tile;
      prefetch(in, 16);
      event_t e[2] = {fetch(tile, (global const int3 *)in, 0)};
      wait_group_events(1, e);
      flat[7 - get_local_id(0)] += 100;
      barrier(CLK_LOCAL_MEM_FENCE);
      e[0] = async_work_group_copy(out, flat + 4, 3, 0);
      e[1] = async_work_group_strided_copy(out + 3, flat, 2, 3, 0);
      wait_group_events(2, e);
    })",
                   {"-O0"})
                 .kernel("k");
  Array In = Array::from(Ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  Ints Out(8);
  K.launch(Launch().grid(1).block(8), In, Out);
  EXPECT_EQ(Out, (Ints{108, 109, 110, 100, 0, 0, 101, 0}));
}

TEST(OpenCLOnCPU, GenericPointers) {
  expectFacts("local int l[2]; int own; int *either = g[0] ? g : (int *)l;", R"(
    space(g + 1) == 1 && space(l) == 2 && space(&own) == 4 && space(0) == 0
    outer(&counter) == 1 && counter == 7
    to_local(either) == l && !to_global(either)
  )",
              "-cl-std=CL2.0", R"(
    global int counter = 7;
    int space(int *p) {
      return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p);
    }
    int outer(int *p) { return space(p); })");
}

TEST(OpenCLOnCPU, Printf) {
  Kernel K = build(R"(kernel void k(global int *status) {
    *status = printf("%c %ld %.1f %s %v3hhd %.1v2hlf %v2ld %#x\n", 'a', 1l << 40,
                     .5f, "b", (char3)(-1, 2, 3), (float2)(1, 2), (long2)7, 255);
  })")
                 .kernel("k");
  Ints Status = {5};
  testing::internal::CaptureStdout();
  K.launch(Launch().size(1), Status);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "a 1099511627776 0.5 b -1,2,3 1.0,2.0 7,7 0xff\n");
  EXPECT_EQ(Status[0], 0);
}

TEST(OpenCLOnCPU, PrintfForgivesWrongSizes) {
  Kernel K = build(R"(kernel void k() {
    printf("%d %d %ld %v2g %d", get_global_size(0), sizeof 0, -1, (double2)2);
  })",
                   {"-w"})
                 .kernel("k");
  testing::internal::CaptureStdout();
  K.launch(Launch().size(1));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "1 4 -1 2,2 %d");
}

TEST(OpenCLOnCPU, ProfileAndOptions) {
  auto ValueOf = [](const std::string &Expression, Strings Flags = {}) {
    Ints Out = {-1};
    build(cat("kernel void k(global int *out) { *out = ", Expression, "; }"),
          std::move(Flags))
        .kernel("k")
        .launch(Launch().size(1), Out);
    return Out[0];
  };
  EXPECT_EQ(ValueOf("__OPENCL_C_VERSION__ + __KJIT_CPU__ + cl_khr_fp64"), 122);
  EXPECT_EQ(ValueOf("__OPENCL_C_VERSION__", {"-cl-std=CL3.0"}), 300);
  EXPECT_EQ(ValueOf("__FAST_RELAXED_MATH__", {"-cl-fast-relaxed-math"}), 1);
  EXPECT_EQ(ValueOf("sizeof 1.0", {"-cl-single-precision-constant"}), 4);
  EXPECT_EQ(ValueOf("\n#ifdef __IMAGE_SUPPORT__\n-\n#endif\nN", {"-DN=2"}), 2);
}

//===- Against a platform -------------------------------------------------===//

struct Scalar {
  std::string Name;
  size_t Bytes;
  bool IsReal = false;
};
using Scalars = std::vector<Scalar>;

/// Calls of built-ins on many values, which have the widths in turn.
class Sweep {
public:
  /// In \p Call, x, y and z have the type \p From, `e` is a variable of it, n
  /// is a small int, and `#` stands for the width.
  void add(std::string Call, const Scalar &From, const Scalar &To,
           int Ulps = 0) {
    constexpr size_t Widths[] = {1, 2, 3, 4, 8, 16, 1};
    // PoCL 3.1 gets lanes of sin, cos, pown and powr wrong.
    size_t Lanes = Ulps ? 1 : Widths[Cases.size() % std::size(Widths)];
    std::string Width = Lanes == 1 ? "" : cat(Lanes);
    for (size_t At; (At = Call.find('#')) != std::string::npos;)
      Call.replace(At, 1, Width);
    Body +=
        cat("CASE(", From.Name, Width, ", int", Width, ", ", To.Name, Width,
            ", ", From.IsReal ? From.Name + "s" : "bits", ", (", Call, "))\n");
    Cases.push_back({cat(Call, " of ", From.Name, Width), To, Lanes, Ulps});
  }

  void expectAgreement() const {
    if (errorOf([] { session().device("opencl"); }).status() != KJIT_OK)
      skipTest("there is no OpenCL platform to compare with");
    Bytes Ours = run("cpu"), Theirs = run("opencl");
    for (size_t K = 0; K != Cases.size(); ++K)
      EXPECT_EQ(firstDifference(K, Ours, Theirs), "") << Cases[K].Name;
  }

private:
  using Bytes = std::vector<uint8_t>;
  static constexpr size_t Items = 128, SlotBytes = 128;

  struct Case {
    std::string Name;
    Scalar Result;
    size_t Lanes;
    int Ulps;
  };

  Bytes run(const char *Device) const {
    // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat.
    std::mt19937_64 Random(1);
    Bytes Bits((Items + 2) * SlotBytes), Out(Cases.size() * Items * SlotBytes);
    std::vector<double> Reals;
    for (uint8_t &Byte : Bits) {
      Byte = uint8_t(
          std::array<uint64_t, 5>{0, 0, 255, 128, Random()}[Random() % 5]);
      double Some = std::ldexp(double(int64_t(Random())), -63);
      Reals.push_back(
          std::array{Some, 4 * Some, 40 * Some, std::rint(9 * Some) / 2,
                     std::ldexp(Some, int(Random() % 70))}[Random() % 5]);
    }
    build(cat(R"(
      #define CASE(T, I, R, from, value) {                                     \
        global const T *in = (global const T *)from + get_global_id(0);        \
        T x = in[0], y = in[1], z = in[2], e;                                  \
        I n = (((global const I *)bits)[get_global_id(0)] & 7) - 3;            \
        *(global R *)out = value;                                              \
        out += 128 * get_global_size(0);                                       \
      }
      kernel void k(global const uchar *bits, global const float *floats,
                    global const double *doubles, global uchar *out) {
        out += 128 * get_global_id(0);)",
              Body, "}"),
          {"-w"}, Device)
        .kernel("k")
        .launch(Launch().grid(Items).block(1), Bits,
                std::vector<float>(Reals.begin(), Reals.end()), Reals, Out);
    return Out;
  }

  template <class T> static double read(const uint8_t *At) {
    T Value;
    std::memcpy(&Value, At, sizeof Value);
    return Value;
  }

  std::string firstDifference(size_t K, const Bytes &Ours,
                              const Bytes &Theirs) const {
    const auto &[Name, Result, Lanes, Ulps] = Cases[K];
    auto Read = Result.Bytes == 4 ? read<float> : read<double>;
    double Tolerance = Ulps * (Result.Bytes == 4 ? 0x1p-23 : 0x1p-52);
    for (size_t I = 0; I != Items * Lanes; ++I) {
      size_t At =
          (K * Items + I / Lanes) * SlotBytes + I % Lanes * Result.Bytes;
      if (!std::memcmp(&Ours[At], &Theirs[At], Result.Bytes))
        continue;
      if (!Result.IsReal)
        return cat("value ", I);
      double A = Read(&Ours[At]), B = Read(&Theirs[At]);
      if (!(std::isnan(A) && std::isnan(B)) && A != B &&
          !(Ulps && std::abs(A - B) <= Tolerance * std::abs(A) + 1e-37))
        return cat("value ", I, " is ", std::hexfloat, A, ", not ", B);
    }
    return "";
  }

  std::string Body;
  std::vector<Case> Cases;
};

Scalars integerTypes() {
  return {{"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2},
          {"int", 4},  {"uint", 4},  {"long", 8},  {"ulong", 8}};
}
Scalars realTypes() { return {{"float", 4, true}, {"double", 8, true}}; }

TEST(OpenCLOnCPU, IntegersAgreeWithAPlatform) {
  Sweep All;
  for (const Scalar &T : integerTypes()) {
    for (const char *Call : {"abs(x)", "abs_diff(x, y)"})
      All.add(Call, T, {T.Name[0] == 'u' ? T.Name : "u" + T.Name, T.Bytes});
    for (const char *Call :
         {"add_sat(x, y)", "sub_sat(x, y)", "hadd(x, y)", "rhadd(x, y)",
          "clamp(x, min(y, z), max(y, z))", "clz(x)", "popcount(x)",
          "rotate(x, y)", "mul_hi(x, y)", "mad_hi(x, y, z)", "mad_sat(x, y, z)",
          "select(x, y, z)", "bitselect(x, y, z)"})
      All.add(Call, T, T);
  }
  All.expectAgreement();
}

TEST(OpenCLOnCPU, ConversionsAgreeWithAPlatform) {
  Sweep All;
  Scalars Types = integerTypes();
  std::ranges::copy(realTypes(), std::back_inserter(Types));
  for (const Scalar &From : Types)
    for (const Scalar &To : Types)
      for (std::string Mode : {"", "_rte", "_rtz", "_rtp", "_rtn"})
        if (Mode.empty() ||
            (From.Bytes > 2 && To.Bytes > 2 && From.Name != To.Name &&
             (From.IsReal || To.IsReal)))
          All.add(
              cat("convert_", To.Name, To.IsReal ? "#" : "#_sat", Mode, "(x)"),
              From, To);
  All.expectAgreement();
}

TEST(OpenCLOnCPU, MathAgreesWithAPlatform) {
  Sweep All;
  for (const Scalar &T : realTypes()) {
    for (const char *Name :
         {"acos",  "acosh",  "acospi", "asin",    "asinh", "asinpi", "atan",
          "atanh", "atanpi", "cbrt",   "cos",     "cosh",  "cospi",  "degrees",
          "erf",   "erfc",   "exp",    "exp10",   "exp2",  "expm1",  "log",
          "log10", "log1p",  "log2",   "radians", "rsqrt", "sin",    "sinh",
          "sinpi", "tan",    "tanh",   "tanpi",   "tgamma"})
      All.add(cat(Name, "(x)"), T, T, /*Ulps=*/16);
    for (const char *Call :
         {"atan2(x, y)", "atan2pi(x, y)", "hypot(x, y)", "pow(x, y)",
          "pown(x, n)", "powr(x, y)", "rootn(x, n)", "sincos(x, &e), e"})
      All.add(Call, T, T, /*Ulps=*/16);
    for (const char *Call : {"ceil(x)",         "copysign(x, y)",
                             "fdim(x, y)",      "floor(x)",
                             "fma(x, y, z)",    "fmax(x, y)",
                             "fmod(x, y)",      "fract(x, &e)",
                             "frexp(x, &n)",    "ldexp(x, n)",
                             "logb(x)",         "maxmag(x, y)",
                             "minmag(x, y)",    "modf(x, &e)",
                             "nextafter(x, y)", "remainder(x, y)",
                             "rint(x)",         "round(x)",
                             "sign(x)",         "step(x, y)",
                             "trunc(x)",        "select(x, y, isless(y, z))"})
      All.add(Call, T, T);
    for (const char *Call : {"ilogb(x)", "frexp(x, &n), n"})
      All.add(Call, T, {"int", 4});
  }
  All.expectAgreement();
}

//===- What is refused ----------------------------------------------------===//

TEST(OpenCLOnCPU, RefusesAtTheLine) {
  // Each fault is in the second line.
  constexpr struct {
    const char *Text, *Reason;
  } Cases[] = {
      {"\nkernel void k(read_only image2d_t i) {}", "'k' uses an image"},
      {"\nkernel void k(sampler_t s) {}", "'k' uses a sampler"},
      {"constant sampler_t s = CLK_FILTER_NEAREST;"
       "kernel void k(read_only image2d_t i, global float4 *o) {\n"
       "*o = read_imagef(i, s, (int2)0); }",
       "'read_imagef' uses an image"},
      {"kernel void k(read_only pipe int p, global int *o) {\n"
       "read_pipe(p, o); }",
       "uses a pipe"},
      {"kernel void k(global int *o) {\n"
       "enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *o = 1; }); }",
       "uses device-side enqueue"},
      {"kernel void k() {\nasm(\"bar.sync 0;\"); }", "inline assembly"},
      {"float __attribute__((overloadable)) sin(global float *);\n"
       "kernel void k(global float *o) { *o = sin(o); }",
       "is not defined"},
      {"kernel void k(global long *o) {\n*o = !to_local((int *)*o); }",
       "'to_local' cannot tell"}};
  for (const auto &C : Cases) {
    Error Failure = errorOf([&] { build(C.Text, {"-cl-std=CL2.0"}); });
    EXPECT_EQ(Failure.status(), KJIT_ERROR_COMPILE) << C.Text;
    EXPECT_TRUE(std::ranges::any_of(Failure.diagnostics(),
                                    [&](const Diagnostic &D) {
                                      return D.line == 2 &&
                                             contains(D.message, C.Reason);
                                    }))
        << C.Text << "\n"
        << Failure.what();
  }
}

} // namespace
} // namespace kjit::test
