//===- AccessLibraryTest.cpp - Accesses through libraries -----------------===//

#include "Transforms/AccessHarness.h"
#include "gtest/gtest.h"

using namespace kjit;
using namespace kjit::test;

// A case reads best as one line of C.
// clang-format off

static constexpr const char *CHeaders = R"(
  #ifndef __CUDACC__
  #define _GNU_SOURCE 1
  #include <math.h>
  #include <stdio.h>
  #include <stdlib.h>
  #include <string.h>
  #endif
)";

TEST(Access, LibraryOfEveryDevice) {
  check({.Shared = CHeaders, .Cases = {
    {"(int n, float *a, float *b, float *c) { memcpy(b, a, n); memset(c, 0, n); }", "r w w"},
    {"(float *a, float *b) { *(float *)memcpy(b, a, 64) = 1; }", "r w"},
    {"(float *a, float *b) { float *p; memcpy(&p, &a, 8); *p = *b; }", "w r"},
    {"(float *a, float *b) { float *s[2], *t[2]; memset(s, 0, 16); s[0] = a; s[1] = b; memcpy(t, s, 16); *t[1] = *t[0]; }", "r w"},
    {"(int n, float **a, float *b) { float *t[4]; memcpy(t, a, n); *b = *t[2]; }", "r/r w"},
    {"(int n, float **a, float **b) { memcpy(b, a, n); }", "r/rw w/-"},
    {R"((char *a, float *b, char **c) { printf("%s %f %s 100%%n\n", a, *b, *c); })", "r r r/r"},
    {"(float *a, float *s, float *c) { sincosf(*a, s, c); }", "r w w"},
    {"(double *a, double *b, int *e, int *q) { modf(*a, b); frexp(*a, e); remquo(*a, 2, q); }", "r w w w"},
    {"(float *a, float *b) { *b = erff(*a) + powf(a[1], 3) + fabsf(*a); }", "r w"},
    {"(float *a, float *b) { float *t = (float *)malloc(4); *t = *a; *b = *t; free(t); }", "r w"},
    {"(float *a) { float **t = (float **)malloc(8); *t = a; }", "rw"},
    {"(float *a) { free(a); }", "rw"},
  }});
}

TEST(Access, CLibrary) {
  check({.Languages = {Language::C, Language::CXX},
  .Variants = {"-O0", "-O1", "-Ofast", "-O3 -fno-builtin", "-O2 -D_FORTIFY_SOURCE=2", "-O2 -D_FORTIFY_SOURCE=3 -fno-builtin"},
  .Shared = CHeaders + std::string("void norm(int, float *) __asm__(\"norm\");"),
  .Cases = {
    {"(int n, char *a, char *b, char *c) { memmove(b, a, n); memcpy(c, a, 4); }", "r w w"},
    {"(char *a, char *b, int *c) { *c = strlen(a) + memcmp(a, b, 3) + strcmp(a, b) + atoi(a) + strtol(b, 0, 10); }", "r r w"},
    {"(char *a, char *b, char *c) { strcpy(b, a); strcat(c, a); }", "r w rw"},
    {"(char *a, long *b) { *b = strchr(a, 'x') - a; }", "r w"},
    {"(char *a, char *b) { *strstr(a, b) = 0; }", "rw r"},
    {"(char *a) { char *end; strtol(a, &end, 10); *end = 0; }", "rw"},
    {R"((char *a, char *b) { snprintf(b, 9, "%s", a); fprintf(stderr, "%s", a); printf("%p", a); puts(a); })", "r w"},
    {R"((int *a) { printf("%d%5hhn", 1, a); })", "rw"},
    {"(char *format, int *a) { printf(format, a); }", "rw rw"},
    {R"((float *a, char *b) { sprintf(b, "%p", a); })", "rw rw"},
    {"(float *a, float *b) { fwrite(a, 4, 1, stdout); fread(b, 4, 1, stdin); }", "r w"},
    {"(float *a) { qsort(a, 4, 4, 0); }", "rw"},
    {"(float *a) { norm(4, a); }", "rw"},
  }});
}

TEST(Access, StandardTemplates) {
  check({.Languages = {Language::CXX}, .Variants = {"-O0 -std=c++17", "-O3 -std=c++20"},
  .Shared = R"(
    #include <algorithm>
    #include <array>
    #include <complex>
    #include <functional>
    #include <numeric>
    #include <tuple>
    #include <vector>
    using Z = std::complex<double>;)",
  .Cases = {
    {"(int n, float *a, float *b, double *c) { std::copy(a, a + n, b); std::copy_n(a, n, c); }", "r w w"},
    {"(int n, float *a, char *b) { std::fill(a, a + n, 1); std::fill_n(b, n, 'x'); }", "w w"},
    {"(int n, float *a, float *b, float *c) { std::transform(a, a + n, b, c, std::plus<>()); }", "r r w"},
    {"(int n, float *a, float *b) { *b = std::accumulate(a, a + n, 0.f) + *std::max_element(a, a + n) + std::min(a[0], a[1]); }", "r w"},
    {"(int n, float *a, long *b) { *b = std::lower_bound(a, a + n, 1.f) - a; }", "r w"},
    {"(int n, float *a, float *b) { std::reverse_copy(a, a + n, b); }", "r w"},
    {"(int n, float *a) { std::sort(a, a + n); }", "rw"},
    {"(int n, float **a) { std::reverse(a, a + n); }", "rw/rw"},
    {"(float *a, float *b) { std::swap(a, b); *a = *b; }", "rw rw"},
    {"(Z *a, Z *b, Z *c) { *b = a[0] * a[1] + std::conj(*a) / std::abs(*a) + std::exp(*a); *c += *a; }", "r w rw"},
    {"(float *a, float *b) { auto [p, q] = std::make_tuple(a, b); *q = *p; }", "r w"},
    {"(int i, float *a, float *b, float *c) { std::array<float *, 2> t{a, b}; *c = *t[i]; }", "r r w"},
    {"(int n, float *a, float *b) { std::vector<float> v(a, a + n); std::copy(v.begin(), v.end(), b); }", "r w"},
    {"(float *a) { std::vector<float *> v; v.push_back(a); *v[0] = 1; }", "rw"},
    {"(float *a) { std::function<void()> f = [=] { *a = 1; }; f(); }", "rw"},
  }});
}

TEST(Access, VectorIntrinsics) {
  check({.Languages = {Language::C}, .Variants = {"-O0 -march=skylake-avx512", "-O3 -march=skylake-avx512"},
  .Shared = "#include <immintrin.h>",
  .Cases = {
    {"(double *a, double *b) { _mm256_storeu_pd(b, _mm256_sqrt_pd(_mm256_loadu_pd(a))); }", "r w"},
    {"(double *a, double *b, double *c) { _mm_prefetch(c, _MM_HINT_T0); _mm256_stream_pd(b, _mm256_broadcast_sd(a)); _mm_sfence(); }", "r w -"},
    {"(double *a, double *b, __m256i *m) { _mm256_maskstore_pd(b, *m, _mm256_maskload_pd(a, *m)); }", "r w r"},
    {"(float *a, float *b) { _mm512_mask_storeu_ps(b, 7, _mm512_maskz_loadu_ps(7, a)); }", "r w"},
    {"(float *a, float *b) { _mm512_mask_compressstoreu_ps(b, 7, _mm512_maskz_expandloadu_ps(7, a)); }", "r w"},
    {"(float *a, __m256i *at, float *b) { _mm256_store_ps(b, _mm256_i32gather_ps(a, *at, 4)); }", "r r w"},
    {"(float *a, __m512i *at, float *b) { _mm512_i32scatter_ps(b, *at, _mm512_i32gather_ps(*at, a, 4), 4); }", "r r w"},
    {"(char *a, char *b, char *c) { __m128i v = _mm_lddqu_si128((__m128i *)a); _mm_maskmoveu_si128(v, v, b); _mm_mask_cvtepi32_storeu_epi8(c, 3, v); }", "r w w"},
    {"(double **a) { _mm512_i64scatter_pd(0, _mm512_loadu_si512(a), _mm512_set1_pd(1), 1); }", "r/rw"},
    {"(float **a, float **b) { _mm256_storeu_si256((__m256i *)b, _mm256_loadu_si256((__m256i *)a)); }", "r/rw w/-"},
  }});
}

TEST(Access, OpenMP) {
  auto Loop = [](const std::string &Directive, const char *Body) {
    return "(int n, float *a, float *b) { float s = 0;\n#pragma omp " + Directive +
           "\nfor (int i = 0; i < n; ++i) " + Body + "}";
  };
  check({.Languages = {Language::C, Language::CXX},
  .Variants = {"-O3", "-O0 -fopenmp", "-O1 -g -fopenmp", "-Ofast -fopenmp", "-fopenmp-simd"},
  .Cases = {
    {Loop("parallel for", "b[i] = a[i];"), "r w"},
    {Loop("parallel for simd schedule(dynamic) if(n > 9) aligned(a, b : 32)", "b[i] = a[i];"), "r w"},
    {Loop("parallel for firstprivate(a) collapse(2)", "for (int j = 0; j < n; ++j) b[j] = a[i];"), "r w"},
    {Loop("parallel for reduction(+ : s)", "s += a[i]; *b = s;"), "r w"},
    {Loop("parallel for reduction(+ : b[0 : n])", "b[i] += a[i];"), "r rw"},
    {Loop("parallel for", "{\n#pragma omp atomic\n*b += a[i]; }"), "r rw"},
    {Loop("parallel for", "{\n#pragma omp critical\n*b = a[i]; }"), "r w"},
    {Loop("teams distribute parallel for", "b[i] = a[i];"), "r w"},
    {Loop("target teams distribute parallel for map(to : a[0 : n]) map(from : b[0 : n])", "b[i] = a[i];"), "r w"},
    {Loop("taskloop", "b[i] = a[i];"), "r w"},
    {Loop("parallel", "{\n#pragma omp task depend(in : a[i]) depend(out : b[i])\nb[i] = a[i]; }"), "r w"},
    {Loop("task", "b[i] = a[i];"), "r w"},
    {"(int n, float *a, float *b) {\n#pragma omp parallel for\nfor (float *p = a; p < a + n; ++p) b[p - a] = *p; }", "r w"},
    {"(int n, float **a, float **b) {\n#pragma omp parallel for\nfor (int i = 0; i < n; ++i) *b[i] = *a[i]; }", "r/r r/w"},
  }});
}

TEST(Access, CUDALibrary) {
  check({.Languages = {Language::CUDA}, .Cases = {
    {"(float *a, float *b) { b[threadIdx.x] = __ldg(a + blockIdx.x); }", "r w"},
    {"(float4 *a, float4 *b) { __stwt(b, __ldcg(a)); __stcs(&b->x, __ldca(&a->y)); }", "r w"},
    {"(float *a, float *b, int *c, int *d) { atomicAdd(b, *a); atomicCAS(c, 0, 1); atomicMax_block(d, 1); }", "r rw rw rw"},
    {"(float *a, float *b) { __shared__ float t[32]; t[threadIdx.x] = *a; __syncthreads(); *b = __shfl_down_sync(~0u, *t, 1); }", "r w"},
    {"(float *a) { __shared__ float *p; p = a; }", "rw"},
    {"(float *a) { *(float *)__shfl_sync(~0u, (unsigned long long)a, 0) = 1; }", "rw"},
    {"(float **a) { *(float *)__ldcg((unsigned long long *)a) = 1; }", "r/rw"},
    {"(float *a, float *s, float *c) { __sincosf(normf(3, a), s, c); sincospif(1, s, c); }", "r w w"},
    {"(float *a, float *b) { __builtin_assume(__isGlobal(a)); *b = *a; }", "r w"},
    {"(float *a, float *b) { __shared__ float t; __nv_memcpy_async_shared_global_4(&t, a, 4); *b = t; }", "r w"},
    {R"((float *a, float *b) { asm("ld.global.nc.f32 %0, [%1+4];" : "=f"(*b) : "l"(a)); })", "r w"},
    {R"((float *a) { float x; asm("ld.f32 %0, [%1]; st.f32 [%1], %0;" : "=f"(x) : "l"(a)); })", "rw"},
    {R"((float *a, long b) { asm("st.u64 [%0], %1;" : : "l"(b), "l"(a)); })", "rw"},
    {R"((float *a) { asm("st.u64 [%0], %0;" : : "l"(a)); })", "rw"},
  }});
}
