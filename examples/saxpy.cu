// kjit-run examples/saxpy.cu --size 4 --args 4 2.0 iota:4 ones:4

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}
