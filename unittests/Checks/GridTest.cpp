//===- GridTest.cpp - Checks in CUDA and OpenCL C -------------------------===//

#include "Checks/Checked.h"

namespace kjit::test {
namespace {

/// On each device that checks CUDA.
class CheckedCUDA : public testing::TestWithParam<const char *> {
protected:
  static Kernel f(const std::string &Text) {
    for (const DeviceInfo &Device : session().devices())
      if (Device.name.starts_with(GetParam()))
        return checked("k.cu", Text, {}, GetParam()).kernel("f");
    skipTest("there is no CUDA device");
  }
};

INSTANTIATE_TEST_SUITE_P(, CheckedCUDA, testing::Values("cpu", "cuda"),
                         [](const auto &Info) { return Info.param; });

TEST_P(CheckedCUDA, NamesTheThreadAndGoesOn) {
  const Kernel K = f(R"(__global__ void f(int n, const float *x, float *y) {
                          int i = blockIdx.x * blockDim.x + threadIdx.x;
                          if (i < n) y[i] += x[i];
                        })");
  const Launch Shape = Launch().grid(4).block(32);
  const Floats X(100, 1);
  Floats Y(128);
  EXPECT_STOPS(K.launch(Shape, 101, X, Y),
               "k.cu:3: read of x[100], but x has 100 elements",
               "thread (4, 0, 0) of block (3, 0, 0)");
  Y.assign(100, 1);
  K.launch(Shape, 100, X, Y);
  EXPECT_EQ(Y, Floats(100, 2));
}

TEST_P(CheckedCUDA, AThreadStopsBeforeABarrier) {
  const Kernel K = f(R"(__global__ void f(int a, int b, int c, int *y) {
                          __shared__ int fixed[2][32];
                          extern __shared__ int sized[];
                          int t = threadIdx.y * 32 + threadIdx.x, own[3] = {1, 2, 3};
                          fixed[threadIdx.y][threadIdx.x + a] = t;
                          sized[t + b] = own[t == 9 ? c : 0];
                          __syncthreads();
                          atomicAdd(y + t, fixed[0][1] + sized[63 - t]);
                        })");
  const Launch Shape = Launch().grid(1).block({32, 2}).shared(256);
  Ints Y(64);
  EXPECT_STOPS(K.launch(Shape, 1, 0, 0, Y),
               "k.cu:5: write of fixed[64], but fixed has 64",
               "thread (31, 1, 0)");
  EXPECT_STOPS(K.launch(Shape, 0, 1, 0, Y),
               "write of sized[64], but sized has 64");
  EXPECT_STOPS(K.launch(Shape, 0, 0, 3, Y), "read of own[3]",
               "thread (9, 0, 0)");
  EXPECT_STOPS(K.launch(Shape, 0, 0, 0, std::span(Y).first(63)),
               "k.cu:8: write of y[63]");
  Y.assign(64, 0);
  K.launch(Shape, 0, 0, 0, Y);
  EXPECT_EQ(Y, Ints(64, 2));
}

TEST_P(CheckedCUDA, ArithmeticAndContracts) {
  const Kernel K = f(R"(#include <assert.h>
                        #pragma kjit in(x) out(y)
                        __global__ void f(int d, int n, int *x, int *y) {
                          assert(d != 7);
                          if (d == 8) x[1] = 0;
                          for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i] / d;
                        })");
  const Launch Shape = Launch().grid(1).block(4);
  Ints X(10, 6), Y(10);
  EXPECT_STOPS(K.launch(Shape, 0, 10, X, Y),
               "k.cu:6: integer division by zero");
  EXPECT_ERROR(K.launch(Shape, 7, 10, X, Y), KJIT_ERROR_DEVICE,
               "k.cu:4: assertion 'd != 7' failed");
  EXPECT_STOPS(K.launch(Shape, 8, 10, X, Y),
               "k.cu:5: write of x[1], but x is 'in'");
  EXPECT_STOPS(K.launch(Shape, 2, 9, X, Y), "was not written, from y[9]");
  EXPECT_STOPS(K.launch(Shape, 2, 11, X, Y), "read of x[10]",
               "thread (2, 0, 0)");
  K.launch(Shape, 2, 10, X, Y);
  EXPECT_EQ(Y, Ints(10, 3));
}

TEST_P(CheckedCUDA, APointerInAStruct) {
  const Kernel K = f(R"(struct Row { int *values; int length; };
                        __global__ void f(Row r) { r.values[r.length - 1]++; })");
  const Launch One = Launch().grid(1).block(1);
  Ints X(3);
  K.launch(One, arg("r.values", X), arg("r.length", 3));
  EXPECT_EQ(X[2], 1);
  EXPECT_STOPS(K.launch(One, arg("r.values", X), arg("r.length", 4)),
               "read of r.values[3], but r.values has 3 elements");
}

TEST(CheckedOpenCL, BuiltinsAndLocalMemory) {
  const Kernel K = checked("k.cl", R"(
    kernel void f(global const float *x, local float4 *part, global float *y) {
      int i = get_global_id(0);
      part[i] = vload4(i, x);
      barrier(CLK_LOCAL_MEM_FENCE);
      y[i] = part[0].y;
    })")
                       .kernel("f");
  const Launch Shape = Launch().grid(1).block(2);
  Floats Y(2);
  EXPECT_STOPS(K.launch(Shape, Floats(7), local(2), Y), "k.cl:4: read of x[7]");
  EXPECT_STOPS(K.launch(Shape, Floats(8), local(1), Y),
               "write of part[1], but part has 1 element");
  K.launch(Shape, Floats(8, 3), local(2), Y);
  EXPECT_EQ(Y, Floats(2, 3));
}

} // namespace
} // namespace kjit::test
