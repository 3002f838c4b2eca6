typedef struct Line {
  float slope;
  int offset;
} Line;

#pragma kjit in(x[n]) out(y[n]) size(n)
kernel void apply(int n, Line line, global const float *x, global float *y) {
  int i = get_global_id(0);
  if (i < n)
    y[i] = line.slope * x[i] + line.offset + 100;
}
