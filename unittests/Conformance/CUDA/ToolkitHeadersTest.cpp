//===- ToolkitHeadersTest.cpp - Kernels that use NVIDIA's headers ---------===//

#include "Conformance/CUDA/CUDAHarness.h"

using namespace kjit;
using namespace kjit::test;

namespace {

/// What `k(float *)` stores in \p Count floats when one block runs it.
Floats run(const char *Source, int Threads, int Count, int MinArch = 0) {
  requireToolkit();
  Floats Out(Count);
  load(Source, {}, MinArch).kernel("k").launch(threads(Threads), Out);
  return Out;
}

TEST(CUDAToolkitHeaders, NarrowFloats) {
  EXPECT_THAT(run(R"(
    #include <cuda_bf16.h>
    #include <cuda_fp16.h>
    #include <cuda_fp8.h>
    __global__ void k(float *out) {
      __shared__ half sum;
      sum = out[0] + 1.5f;
      atomicAdd(&sum, __shfl_sync(1, hsqrt(sum * sum), 0));
      out[0] = sum;
      half2 pair = __floats2half2_rn(out[1] + 2, 3);
      out[1] = __high2float(__hfma2(pair, pair, pair));
      out[2] = __bfloat162float(__float2bfloat16(out[2] + 257));
      out[3] = float(__nv_fp8_e4m3(out[3] + 17));
      out[4] = __ldg((const half *)(out + 5)) + half(__hadd(2, 4));
    })",
                  1, 6, 80),
              ElementsAre(3, 12, 256, 16, 3, 0));
}

TEST(CUDAToolkitHeaders, TensorCores) {
  EXPECT_THAT(run(R"(
    #include <mma.h>
    using namespace nvcuda::wmma;
    __global__ void k(float *out) {
      __shared__ __align__(32) half twos[256];
      for (int i = threadIdx.x; i < 256; i += 32) twos[i] = 2;
      __syncwarp();
      fragment<matrix_a, 16, 16, 16, half, row_major> a;
      fragment<matrix_b, 16, 16, 16, half, col_major> b;
      fragment<accumulator, 16, 16, 16, float> c;
      load_matrix_sync(a, twos, 16);
      load_matrix_sync(b, twos, 16);
      fill_fragment(c, 1);
      mma_sync(c, a, b, c);
      store_matrix_sync(out, c, 16, mem_row_major);
    })",
                  32, 256, 70),
              Each(65));
}

TEST(CUDAToolkitHeaders, CooperativeGroupsAndPipelines) {
  EXPECT_THAT(run(R"(
    #include <cooperative_groups.h>
    #include <cooperative_groups/reduce.h>
    #include <cuda_pipeline.h>
    namespace cg = cooperative_groups;
    __global__ void k(float *out) {
      cg::thread_block block = cg::this_thread_block();
      auto warp = cg::tiled_partition<32>(block);
      int rank = block.thread_rank();
      out[warp.meta_group_rank()] = cg::reduce(warp, rank, cg::plus<int>());
      block.sync();
      __shared__ __align__(16) float staged[4];
      if (rank == 0) {
        __pipeline_memcpy_async(staged, out, 16);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        out[2] = staged[0] + staged[1];
        out[3] = block.group_dim().x;
      }
    })",
                  64, 4),
              ElementsAre(496, 1520, 2016, 64));
}

TEST(CUDAToolkitHeaders, CCCL) {
  EXPECT_THAT(run(R"(
    #include <cub/block/block_reduce.cuh>
    #include <cub/warp/warp_scan.cuh>
    #include <cuComplex.h>
    #include <cuda/atomic>
    #include <cuda/std/array>
    #include <thrust/complex.h>
    __global__ void k(float *out) {
      using Reduce = cub::BlockReduce<int, 32>;
      using Scan = cub::WarpScan<int>;
      __shared__ Reduce::TempStorage forReduce;
      __shared__ Scan::TempStorage forScan;
      int total = Reduce(forReduce).Sum(threadIdx.x), prefix;
      Scan(forScan).InclusiveSum(2, prefix);
      if (threadIdx.x == 0) out[0] = total;
      if (threadIdx.x == 9) out[1] = prefix;
      cuda::atomic_ref<float, cuda::thread_scope_device>(out[2]).fetch_add(1);
      cuda::std::array<float, 2> z = {3, 4};
      out[3] = (thrust::complex<float>(z[0], z[1]) * thrust::complex<float>(0, 1)).real();
      out[4] = cuCabsf(make_cuComplex(z[0], z[1]));
    })",
                  32, 5, 70),
              ElementsAre(496, 20, 32, -4, 5));
}

TEST(CUDAToolkitHeaders, RandomNumbers) {
  EXPECT_THAT(run(R"(
    #include <curand_kernel.h>
    __global__ void k(float *out) {
      curandStatePhilox4_32_10_t state;
      curand_init(7, threadIdx.x, 0, &state);
      for (int i = 0; i < 10000; ++i) out[threadIdx.x] += curand_uniform(&state);
    })",
                  8, 8),
              Each(testing::FloatNear(5000, 150)));
}

TEST(CUDAToolkitHeaders, TexturesNeedNoInclude) {
  requireToolkit();
  std::string PTX = emitPTX(R"(
    __global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out) {
      surf2Dwrite(tex2D<float>(in, 0.5f, 0.5f), out, 0, 0);
    })");
  EXPECT_THAT(PTX, HasSubstr("tex.2d"));
  EXPECT_THAT(PTX, HasSubstr("sust.b.2d"));
}

TEST(CUDAToolkitHeaders, TheDeviceLibraryIsTheSame) {
  EXPECT_THAT(run(R"(
    #include <cuda/std/cstdint>
    #if !defined(__CUDACC__) || (CUDA_VERSION >= 13000 && !defined(__NVCC__))
    #error
    #endif
    __managed__ int one = 1;
    cudaDeviceProp properties;
    __global__ void __maxnreg__(32) k(float *out) {
      __nanosleep(1);
      out[0] = __reduce_add_sync(~0u, one) + __ldca(out + 1) + sqrt(4);
    }
    int main() { cudaGetDeviceProperties(&properties, 0); })",
                  32, 2, 80),
              ElementsAre(34, 0));
}

} // namespace
