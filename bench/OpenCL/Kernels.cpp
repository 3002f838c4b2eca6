//===- Kernels.cpp - The OpenCL kernels that are timed --------------------===//

#include "OpenCL/Kernels.h"

#include <sstream>

using namespace kjit::bench;

KernelSource kjit::bench::saxpy() {
  return {"saxpy", R"(
kernel void saxpy(int n, float a, global const float *x, global float *y) {
  int i = get_global_id(0);
  if (i < n)
    y[i] += a * x[i];
})"};
}

/// Straight-line code, as a generator writes for a network of reactions.
static KernelSource generated(const std::string &Name, int Terms) {
  std::ostringstream Text;
  Text << "kernel void " << Name
       << "(int n, float a, global const float *x, global float *y) {\n"
          "  int i = get_global_id(0);\n"
          "  float t0 = x[i];\n";
  for (int T = 1; T <= Terms; ++T)
    Text << "  float t" << T << " = 0.25f * (t" << T - 1 << " + t" << T / 2
         << ") + " << (T % 8 ? "a * " : "sqrt") << "(x[(i + " << T
         << ") & (n - 1)]);\n";
  Text << "  y[i] = t" << Terms << ";\n}";
  return {Name, Text.str()};
}

std::vector<KernelSource> kjit::bench::kernels() {
  return {saxpy(),

          {"damped_wave", R"(
kernel void damped_wave(int n, float a, global const float *x,
                        global float *y) {
  int i = get_global_id(0);
  if (i < n)
    y[i] = sin(5 * x[i]) * exp(-x[i]) + pow(x[i], a);
})"},

          {"tiled_forces", R"(
#define TILE 64
float4 place(float t) { return (float4)(t, t * t, 1 / t, 0); }

kernel void tiled_forces(int n, float a, global const float *x,
                         global float *y) {
  local float4 tile[TILE];
  int i = get_global_id(0), lane = get_local_id(0);
  float4 here = place(x[i]), force = 0;
  for (int first = 0; first < n; first += TILE) {
    tile[lane] = place(x[first + lane]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < TILE; j++) {
      float4 d = tile[j] - here;
      float r = rsqrt(dot(d, d) + a);
      force += d * (r * r * r);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  y[i] = length(force);
})"},

          generated("lines_100", 100),
          generated("lines_1000", 1000)};
}
