#pragma kjit out(y)
_Complex float scale(int n, const float x[n], float y[n]) {
  for (int i = 0; i < n; ++i)
    y[i] = 2 * x[i];
  return n;
}
