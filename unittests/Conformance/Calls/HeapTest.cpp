//===- HeapTest.cpp - A checked call does not allocate --------------------===//

#include "Conformance/Calls/CallTest.h"

using namespace kjit;
using namespace kjit::test;

static thread_local size_t Allocations;

// The library has an operator new of its own, but that ends up in these.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
void *__libc_malloc(size_t);
void *__libc_memalign(size_t, size_t);

void *malloc(size_t Size) {
  ++Allocations;
  return __libc_malloc(Size);
}
void *aligned_alloc(size_t Align, size_t Size) {
  ++Allocations;
  return __libc_memalign(Align, Size);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

static size_t allocationsOf(const Action &Work) {
  const size_t Before = Allocations;
  Work();
  return Allocations - Before;
}

TEST(HeapTest, ACheckedCallStaysOffTheHeap) {
  const Kernel K = compileC(R"(
#pragma kjit in(a[n + 2][m], b[n * m]) out(c[n][m]) strides(a: s, 1)
void f(int n, int m, long s, const float *a, const float *b, float *restrict c) { *c = n; }
)")
                       .kernel("f");
  Floats A(40), B(6), C(6);
  const View<float> Tile(A.data(), {4, 3}, {10, 1});
  const Array Owned = Array::zeros<float>({2, 3});
  const Kernel Bound = K.bind("a"_a = Tile, "c"_a = Owned);

  EXPECT_EQ(allocationsOf([&] { K("a"_a = Tile, "b"_a = B, "c"_a = C); }), 0u);
  EXPECT_EQ(allocationsOf([&] { K(2, 3, 10, Tile, B, View(C, {2, 3})); }), 0u);
  EXPECT_EQ(allocationsOf([&] { Bound("b"_a = B); }), 0u);
  EXPECT_EQ(C[0], 2);
  // The library's own allocations are seen.
  EXPECT_GT(allocationsOf([&] { kjit_kernel_refuse(K.handle(), 0, "no"); }),
            0u);
}
