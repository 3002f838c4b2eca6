// kjit-run examples/saxpy.c --args 4 2.0 iota:4 ones:4

void saxpy(int n, float a, const float *x, float *y) {
  for (int i = 0; i < n; ++i)
    y[i] = a * x[i] + y[i];
}
