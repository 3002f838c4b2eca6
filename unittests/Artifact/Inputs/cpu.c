struct Node {
  struct Node *next;
  double weight;
  int scale : 7;
};

int calls = 100;
int host_offset(void);

#pragma kjit in(x[n]) out(y[n])
double weigh(int n, struct Node node, const float *x, float *y) {
  for (int i = 0; i < n; ++i)
    y[i] = node.scale * x[i] + host_offset();
  ++calls;
  return node.weight * n;
}
