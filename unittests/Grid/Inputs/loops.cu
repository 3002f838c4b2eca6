// Loops that a GPU's optimiser unrolls, at lengths around its factors.

// CASE columns n=19 back=0; n=1; n=3; n=4; n=5; n=16; n=35; back=1; back=1 n=2
#pragma kjit in(a[n][40], w[n + 1]) out(sums[40]) grid(1) block(40)
__global__ void columns(int n, int back, const int *a, const int *w,
                        int *sums) {
  int t = threadIdx.x, step = back ? -40 : 40, sum = 1;
  a += back ? (n - 1) * 40 : 0;
  for (int j = 0; j < n; j++)
    sum = (3 * sum + a[j * step + t] * w[j] - w[j + 1]) % 1009;
  sums[t] = sum;
}

// CASE windows r=1; r=0; r=2; r=3; r=9
#pragma kjit in(u[2 * r + 1][2 * r + 32]) out(v[32]) grid(1) block(32)
__global__ void windows(int r, const int *u, int *v) {
  int x = threadIdx.x + r, sum = 1;
  for (int dy = -r; dy <= r; dy++)
    for (int dx = -r; dx <= r; dx++)
      sum = (2 * sum + u[(dy + r) * (2 * r + 32) + x + dx]) % 1009;
  v[threadIdx.x] = sum;
}

// A thread has four rounds, three, or none, by its place.
// CASE short_rounds width=8; width=1; width=13; width=40
#pragma kjit in(x[32][width]) out(sums[width]) grid(1) block(width)
__global__ void short_rounds(int width, const int *x, int *sums) {
  int t = threadIdx.x, sum = 1;
  for (int y = t; y < 32; y += 8)
    sum = 2 * sum + x[y * width + t];
  for (int y = t; y < 12; y += 8)
    sum = 3 * sum + x[y * width + t];
  sums[t] = sum;
}

// An index that wraps does not step evenly.
// CASE wrapping n=23 from=250; n=2; n=300; from=0
#pragma kjit in(x[256]) out(sums[8]) grid(1) block(8)
__global__ void wrapping(int n, int from, const int *x, int *sums) {
  int sum = 1;
  for (int j = 0; j < n; j++) {
    unsigned char small = from + j + threadIdx.x;
    unsigned large = 0x80000000u * j + from;
    sum = (2 * sum + x[small] + x[2 * large / 2]) % 1009;
  }
  sums[threadIdx.x] = sum;
}

// The index overflows in the rounds that do not use it.
// CASE guarded n=11 far=1073741824 only=0; n=4; far=1 only=2
#pragma kjit in(x[16]) out(sums[8]) grid(1) block(8)
__global__ void guarded(int n, int far, int only, const int *x, int *sums) {
  int sum = 1;
  for (int j = -5; j < n - 3; j++)
    if (j * j == only * j)
      sum = 2 * sum + x[j * far + (int)threadIdx.x];
  sums[threadIdx.x] = sum;
}

// CASE local_matrix rounds=3; rounds=0
#pragma kjit in(x[6][6][4]) out(y[6][6][4]) grid(1) block(4)
__global__ void local_matrix(int rounds, const int *x, int *y) {
  int a[6][6], c[6][6] = {}, t = threadIdx.x;
  for (int q = 0; q < rounds; q++) {
    for (int i = 0; i < 36; i++)
      a[i / 6][i % 6] = x[4 * i + t] + q;
    for (int i = 0; i < 6; i++)
      for (int j = 0; j < 6; j++)
        for (int k = 0; k <= j; k++)
          c[i][j] += a[i][k] * a[k][j];
  }
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 6; j++)
      y[4 * (6 * i + j) + t] = c[i][j] + 1000;
}

// The last load must wait for the store, although a division precedes both.
// CASE store_then_load to=0; to=1
#pragma kjit inout(x[8][2]) out(y[8]) grid(1) block(8)
__global__ void store_then_load(int to, float *x, float *y) {
  x += 2 * threadIdx.x;
  x[to] = 1 / (x[0] + 2);
  y[threadIdx.x] = x[1] + 1;
}
