//===- Kernels.cpp - The C kernels that are timed -------------------------===//
/// \file
/// Plain loops, with no hint for either compiler. Their data fits in the
/// caches, so that it is the code that is timed and not the memory. Each may be
/// called over and over without its values overflowing or becoming subnormal.

#include "CPU/Workload.h"

using namespace kjit::bench;

constexpr int Length = 4096; // Of a vector.
constexpr int Side = 128;    // Of a matrix or a plane.
constexpr int Edge = 32;     // Of a volume.

template <class T> constexpr Array<T> Vector{Length};
template <class T> constexpr Array<T> Column{Side};
template <class T> constexpr Array<T> Matrix{Side * Side};
template <class T> constexpr Array<T> Volume{Edge * Edge * Edge};

std::vector<Workload> kjit::bench::workloads() {
  return {
      // BLAS 1 to 3.
      workload("saxpy", R"(
void saxpy(int n, float a, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
})",
               Length, 2.0f, Vector<const float>, Vector<float>),

      workload<double>("ddot", R"(
double ddot(int n, const double *x, const double *y) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
})",
                       Length, Vector<const double>, Vector<const double>),

      workload("dgemv", R"(
void dgemv(int m, int n, const double *a, const double *x, double *y) {
  for (int i = 0; i < m; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
})",
               Side, Side, Matrix<const double>, Column<const double>,
               Column<double>),

      workload("dger", R"(
void dger(int m, int n, double alpha, const double *x, const double *y,
          double *a) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += alpha * x[i] * y[j];
})",
               Side, Side, 0.5, Column<const double>, Column<const double>,
               Matrix<double>),

      workload("sgemm", R"(
void sgemm(int n, const float *restrict a, const float *restrict b,
           float *restrict c) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      c[i * n + j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
})",
               Side, Matrix<const float>, Matrix<const float>, Matrix<float>),

      workload("dgemm_ijk", R"(
void dgemm_ijk(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
})",
               Side - 8, Matrix<const double>, Matrix<const double>,
               Matrix<double>),

      workload("transpose", R"(
void transpose(int n, const float *a, float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j * n + i] = a[i * n + j];
})",
               Side - 8, Matrix<const float>, Matrix<float>),

      workload("dsyrk", R"(
void dsyrk(int n, const double a[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * a[j][k];
      c[i][j] = sum;
    }
})",
               Side, Matrix<const double>, Matrix<double>),

      // Stencils.
      workload("jacobi2d", R"(
void jacobi2d(int n, const double in[n][n], double out[n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      out[i][j] =
          0.25 * (in[i - 1][j] + in[i + 1][j] + in[i][j - 1] + in[i][j + 1]);
})",
               Side, Matrix<const double>, Matrix<double>),

      workload("heat3d", R"(
void heat3d(int n, float r, const float *restrict u, float *restrict v) {
  for (int z = 1; z < n - 1; z++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        int i = (z * n + y) * n + x;
        v[i] = u[i] + r * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] +
                           u[i - n * n] + u[i + n * n] - 6 * u[i]);
      }
})",
               Edge, 0.1f, Volume<const float>, Volume<float>),

      workload("convolve3x3", R"(
void convolve3x3(int n, const float *weight, const float *in,
                 float *restrict out) {
  for (int y = 0; y < n - 2; y++)
    for (int x = 0; x < n - 2; x++) {
      float sum = 0;
      for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
          sum += weight[i * 3 + j] * in[(y + i) * n + x + j];
      out[y * n + x] = sum;
    }
})",
               Side, Array<const float>{9}, Matrix<const float>, Matrix<float>),

      // Reductions.
      workload<int>("distance", R"(
int distance(int n, const int *x, const int *y) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += (x[i] - y[i]) * (x[i] - y[i]);
  return sum;
})",
                    Length, Vector<const int>, Vector<const int>),

      workload<int>("argmax", R"(
int argmax(int n, const float *x) {
  int best = 0;
  for (int i = 1; i < n; i++)
    if (x[i] > x[best])
      best = i;
  return best;
})",
                    Length, Vector<const float>),

      workload("histogram", R"(
void histogram(int n, const int *value, int bins, int *count) {
  for (int b = 0; b < bins; b++)
    count[b] = 0;
  for (int i = 0; i < n; i++)
    count[value[i]]++;
})",
               Length, Vector<const int>, 100, Array<int>{100}),

      // Math functions.
      workload("softmax", R"(
#include <math.h>
void softmax(int n, const float *x, float *y) {
  float top = x[0], sum = 0;
  for (int i = 1; i < n; i++)
    top = x[i] > top ? x[i] : top;
  for (int i = 0; i < n; i++) {
    y[i] = expf(x[i] - top);
    sum += y[i];
  }
  for (int i = 0; i < n; i++)
    y[i] /= sum;
})",
               Length, Vector<const float>, Vector<float>),

      workload("box_muller", R"(
#include <math.h>
void box_muller(int n, const double *u, const double *v, double *z) {
  for (int i = 0; i < n; i++)
    z[i] = sqrt(-2 * log(u[i] / 2)) * cos(2 * M_PI * v[i]);
})",
               Length, Vector<const double>, Vector<const double>,
               Vector<double>),

      workload("potential", R"(
#include <math.h>
void potential(int n, const double *x, const double *y, const double *z,
               double *phi) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++) {
      double dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      sum += 1 / sqrt(dx * dx + dy * dy + dz * dz + 1e-3);
    }
    phi[i] = sum;
  }
})",
               Side, Column<const double>, Column<const double>,
               Column<const double>, Column<double>),
  };
}
