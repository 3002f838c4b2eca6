// kjit-run examples/transpose.cu --args a=iota:2x3

// clang-format off
#pragma kjit in(a[n][m]) out(b[m][n]) size(m, n)
// clang-format on
__global__ void transpose(int n, int m, const float *a, float *b) {
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < n && j < m)
    b[j * n + i] = a[i * m + j];
}
