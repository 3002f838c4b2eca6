// kjit-run examples/add.c --args a=iota:2x3
//
// The declaration is a contract: n and m come from a, and b is allocated.

void add(int n, int m, const double a[n][m], double b[n][m]) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      b[i][j] = a[i][j] + 1;
}
