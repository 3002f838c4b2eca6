//===- Kernels.cpp - The CUDA kernels that are timed ----------------------===//
/// \file
/// Each fills a large GPU and runs for much longer than a launch takes. None
/// depends on the order of its threads, so that any difference between two
/// results comes from the compilers.

#include "CUDA/Workload.h"

using namespace kjit::bench;

using In = Array<const float>;
using Out = Array<float>;

constexpr int Length = 1 << 24; // Of a vector.
constexpr int Side = 1024;      // Of a matrix.
constexpr int Plane = 4096;     // The side of a stencil's grid.
constexpr int Bodies = 1 << 15;

static Workload saxpy(unsigned Blocks, unsigned Threads) {
  const size_t Count = Blocks * Threads;
  return {{"saxpy", R"(
extern "C" __global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] += a * x[i];
})"},
          {Blocks},
          {Threads},
          {int(Count), 2.0f, In{Count}, Out{Count}}};
}

Workload kjit::bench::tinySaxpy() { return saxpy(1, 32); }

std::vector<Workload> kjit::bench::workloads() {
  return {
      saxpy(Length / 256, 256),

      {{"damped_wave", R"(
extern "C" __global__ void damped_wave(int n, float p, const float *x,
                                       float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float t = x[i];
    y[i] = sinf(5 * t) * expf(-t) + powf(t, p);
  }
})"},
       {Length / 256},
       {256},
       {Length, 1.7f, In{Length}, Out{Length}}},

      {{"gemm_naive", R"(
extern "C" __global__ void gemm_naive(int n, const float *a, const float *b,
                                      float *c) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || col >= n)
    return;
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
})"},
       {Side / 16, Side / 16},
       {16, 16},
       {Side, In{Side * Side}, In{Side * Side}, Out{Side * Side}}},

      {{"gemm_tiled", R"(
#define TILE 32
extern "C" __global__ void gemm_tiled(int n, const float *a, const float *b,
                                      float *c) {
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int t = 0; t < n; t += TILE) {
    as[ty][tx] = a[row * n + t + tx];
    bs[ty][tx] = b[(t + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < TILE; k++)
      sum += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
})"},
       {Side / 32, Side / 32},
       {32, 32},
       {Side, In{Side * Side}, In{Side * Side}, Out{Side * Side}}},

      {{"nbody", R"(
extern "C" __global__ void nbody(int n, const float *x, const float *y,
                                 const float *z, const float *mass,
                                 float *acceleration) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) {
    float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
    float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    float pull = mass[j] * r * r * r;
    ax += pull * dx;
    ay += pull * dy;
    az += pull * dz;
  }
  acceleration[3 * i] = ax;
  acceleration[3 * i + 1] = ay;
  acceleration[3 * i + 2] = az;
})"},
       {Bodies / 128},
       {128},
       {Bodies, In{Bodies}, In{Bodies}, In{Bodies}, In{Bodies},
        Out{3 * Bodies}}},

      {{"block_sums", R"(
__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2)
    v += __shfl_down_sync(0xffffffff, v, offset);
  return v;
}

extern "C" __global__ void block_sums(int n, const float *x, float *sums) {
  __shared__ float partial[32];
  float v = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x)
    v += x[i];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  v = warp_sum(v);
  if (lane == 0)
    partial[warp] = v;
  __syncthreads();
  if (warp == 0) {
    v = warp_sum(lane < blockDim.x / 32 ? partial[lane] : 0);
    if (lane == 0)
      sums[blockIdx.x] = v;
  }
})"},
       {4096},
       {256},
       {2 * Length, In{2 * Length}, Out{4096}}},

      {{"heat2d", R"(
extern "C" __global__ void heat2d(int n, float r, const float *__restrict__ u,
                                  float *__restrict__ v) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1)
    return;
  int i = y * n + x;
  v[i] = u[i] + r * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - 4 * u[i]);
})"},
       {Plane / 32, Plane / 8},
       {32, 8},
       {Plane, 0.2f, In{Plane * Plane}, Out{Plane * Plane}}},
  };
}

std::vector<Workload> kjit::bench::workloadsWithHeaders() {
  constexpr int Count = 1 << 16;
  return {
      {{"half_squares", R"(
#include <cuda_fp16.h>
extern "C" __global__ void half_squares(const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  __half h = __float2half(x[i]);
  y[i] = __half2float(__hmul(h, h));
})"},
       {Count / 256},
       {256},
       {In{Count}, Out{Count}}},

      {{"cub_half_sums", R"(
#include <cuda_fp16.h>
#include <cub/block/block_reduce.cuh>
extern "C" __global__ void cub_half_sums(const float *x, float *sums) {
  using Reduce = cub::BlockReduce<float, 256>;
  __shared__ Reduce::TempStorage storage;
  __half h = __float2half(x[blockIdx.x * blockDim.x + threadIdx.x]);
  float sum = Reduce(storage).Sum(__half2float(__hmul(h, h)));
  if (threadIdx.x == 0)
    sums[blockIdx.x] = sum;
})"},
       {Count / 256},
       {256},
       {In{Count}, Out{Count / 256}}},
  };
}

std::vector<Workload> kjit::bench::fixedWorkloads() {
  constexpr int Small = 8, Matrices = 1 << 17;
  constexpr size_t Elements = Small * Small * Matrices;
  return {
      // A thread for each matrix, and the matrices interleaved.
      {{"small_gemm", R"(
extern "C" __global__ void small_gemm(int n, int count,
                                      const float *__restrict__ a,
                                      const float *__restrict__ b,
                                      float *__restrict__ c) {
  int m = blockIdx.x * blockDim.x + threadIdx.x;
  if (m >= count)
    return;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[(i * n + k) * count + m] * b[(k * n + j) * count + m];
      c[(i * n + j) * count + m] = sum;
    }
})"},
       {Matrices / 128},
       {128},
       {Small, Matrices, In{Elements}, In{Elements}, Out{Elements}},
       {{"n", Small}, {"count", Matrices}}},

      {{"box_blur", R"(
extern "C" __global__ void box_blur(int n, int r, const float *__restrict__ u,
                                    float *__restrict__ v) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < r || y < r || x >= n - r || y >= n - r)
    return;
  float sum = 0;
  for (int dy = -r; dy <= r; dy++)
    for (int dx = -r; dx <= r; dx++)
      sum += u[(y + dy) * n + x + dx];
  v[y * n + x] = sum * (1.0f / ((2 * r + 1) * (2 * r + 1)));
})"},
       {Plane / 32, Plane / 8},
       {32, 8},
       {Plane, 1, In{Plane * Plane}, Out{Plane * Plane}},
       {{"n", Plane}, {"r", 1}}},
  };
}
