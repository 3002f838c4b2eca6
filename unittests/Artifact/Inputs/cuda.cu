struct Line {
  float slope;
  int offset;
};

__constant__ int bias = 100;

#pragma kjit in(x[n]) out(y[n]) size(n)
__global__ void apply(int n, Line line, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = line.slope * x[i] + line.offset + bias;
}
