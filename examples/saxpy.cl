// kjit-run examples/saxpy.cl --size 4 --args 4 2.0 iota:4 ones:4

kernel void saxpy(int n, float a, global const float *x, global float *y) {
  int i = get_global_id(0);
  if (i < n)
    y[i] = a * x[i] + y[i];
}
