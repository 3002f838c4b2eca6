//===- SmallKernels.cpp - Kernels for latency and specialisation ----------===//

#include "CPU/Workload.h"

using namespace kjit::bench;

constexpr int Length = 4096;

using In = Array<const float>;
using Out = Array<float>;

/// With saxpy, one of each class of source that a generator writes.
static std::vector<Workload> typicalWorkloads() {
  Workload Gaussian = workload("cmath_gaussian", R"(
#include <cmath>
template <class T> static T square(T x) { return x * x; }

extern "C" void cmath_gaussian(int n, float mean, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] = std::exp(-square(x[i] - mean));
})",
                               Length, 1.0f, In{Length}, Out{Length});
  Gaussian.Source.IsCXX = true;

  return {workload("math_stencil", R"(
#include <math.h>
void math_stencil(int n, const float *u, float *v) {
  for (int i = 1; i < n - 1; i++)
    v[i] = sqrtf(fabsf(u[i - 1] - 2 * u[i] + u[i + 1]) + 1);
})",
                   Length, In{Length}, Out{Length}),

          workload("intrinsics_axpy", R"(
#include <immintrin.h>
void intrinsics_axpy(int n, float a, const float *x, float *y) {
  __m128 factor = _mm_set1_ps(a);
  for (int i = 0; i + 4 <= n; i += 4) {
    __m128 product = _mm_mul_ps(factor, _mm_loadu_ps(x + i));
    _mm_storeu_ps(y + i, _mm_add_ps(product, _mm_loadu_ps(y + i)));
  }
})",
                   Length, 2.0f, In{Length}, Out{Length}),

          Gaussian,

          workload("counting_axpy", R"(
long calls;
void counting_axpy(int n, float a, const float *x, float *y) {
  ++calls;
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
})",
                   Length, 2.0f, In{Length}, Out{Length})};
}

std::vector<Workload>
kjit::bench::workloadsNamed(std::initializer_list<std::string_view> Names) {
  std::vector<Workload> All = workloads(), Chosen;
  for (Workload &W : typicalWorkloads())
    All.push_back(std::move(W));
  for (const std::string_view Name : Names) {
    const auto Found = std::find_if(
        All.begin(), All.end(), [&](auto &W) { return W.Source.Name == Name; });
    Chosen.push_back(All.at(Found - All.begin()));
  }
  return Chosen;
}

static SmallWorkload smallProduct(int Side) {
  const size_t Count = Side * Side;
  return {"gemm_" + std::to_string(Side),
          workload("gemm", R"(
void gemm(int m, int n, int k, const double *restrict a,
          const double *restrict b, double *restrict c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int l = 0; l < k; l++)
        sum += a[i * k + l] * b[l * n + j];
      c[i * n + j] = sum;
    }
})",
                   Side, Side, Side, Array<const double>{Count},
                   Array<const double>{Count}, Array<double>{Count}),
          {{"m", Side}, {"n", Side}, {"k", Side}}};
}

std::vector<SmallWorkload> kjit::bench::smallWorkloads() {
  // A tile of 8 by 8 points with its halo, and one of 32 by 32.
  constexpr int Tile = 10, Plane = 34;
  return {smallProduct(4),
          smallProduct(8),

          {"five_point",
           workload("five_point", R"(
void five_point(int ny, int nx, const float *restrict u, float *restrict v) {
  for (int y = 1; y < ny - 1; y++)
    for (int x = 1; x < nx - 1; x++) {
      int i = y * nx + x;
      v[i] = 0.25f * (u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx]);
    }
})",
                    Tile, Tile, In{Tile * Tile}, Out{Tile * Tile}),
           {{"ny", Tile}, {"nx", Tile}}},

          {"convolve",
           workload("convolve", R"(
void convolve(int n, int width, const float *weight, const float *in,
              float *restrict out) {
  for (int y = 0; y + width <= n; y++)
    for (int x = 0; x + width <= n; x++) {
      float sum = 0;
      for (int i = 0; i < width; i++)
        for (int j = 0; j < width; j++)
          sum += weight[i * width + j] * in[(y + i) * n + x + j];
      out[y * n + x] = sum;
    }
})",
                    Plane, 3, In{9}, In{Plane * Plane}, Out{Plane * Plane}),
           {{"n", Plane}, {"width", 3}}}};
}
