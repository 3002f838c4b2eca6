//===- AccessAnalysisTest.cpp - Accesses through the languages ------------===//

#include "Transforms/AccessHarness.h"
#include "gmock/gmock.h"

using namespace kjit;
using namespace kjit::test;
using testing::ElementsAre;

// A case reads best as one line of C.
// clang-format off

TEST(Access, LocalPointers) {
  check({.Shared = R"(
    typedef unsigned long U;
    struct Pair { float *in, *out; int dims[4]; };
    struct Point { float x, y; };
    struct Bits { int a : 3, b : 5; };)",
  .Cases = {
    {"(float *a, float *b, float *c, float *d) { *b = *a; *c += 1; }", "r w rw -"},
    {"(int n, float *a, float *b) { for (int i = 0; i < n; ++i) b[i] = a[n - i] * 2; }", "r w"},
    {"(int *at, float *a, float *b) { b[at[0]] = a[at[1]]; }", "r r w"},
    {"(float *a, float *b) { float *p = a + 1, *q = &b[2]; q[-1] = p[-1]; }", "r w"},
    {"(int n, float *a, float *b) { for (float *end = a + n; a < end;) *b++ = *a++; }", "r w"},
    {"(int n, float *a, float *b, long *c) { for (float *p = a; p != a + n; ++p) { b[p - a] = *p; *c = a + n - p; } }", "r w w"},
    {"(int n, float *a, float *b, float *c) { *c = *(n ? a : b); }", "r r w"},
    {"(int n, float *a, float *b) { float *p = n ? a : b; *a = *p; }", "rw r"},
    {"(float *a, float *b) { if (a && a != b) *(b ? b : (float *)0) = 1; }", "- w"},
    {"(int n, float *a, float *b) { while (n--) { *b = *a; float *t = a; a = b; b = t; } }", "rw rw"},
    {"(float *a, float *b) { float **p = &a, ***q = &p; ***q = *b; }", "w r"},
    {"(float *a, float *b) { float *p = 0, **q = &p; *q = a; *p = *b; }", "w r"},
    {"(float *a, float *b) { float *t[2] = {a, b}; *t[1] = *t[0]; }", "r w"},
    {"(int i, float *a, float *b, float *c) { float *t[2] = {a, b}; *c = *t[i]; }", "r r w"},
    {"(int i, float *a, float *b) { float *t[3] = {a, b, b}, **p = &t[i]; *p[-1] = 1; }", "w w"},
    {"(int i, float *a, float *b) { struct { float *x, *t[2]; } s = {0, {a, b}}; *s.t[i] = 1; }", "w w"},
    {"(int i, float *a, float *b) { struct Pair p = {a, b}; p.out[p.dims[i]] = *p.in; }", "r w"},
    {"(float *a, float *b) { struct Pair p = {0}, q; p.in = a; p.out = b; q = p; *q.out = *q.in; }", "r w"},
    {"(int i, float *a, float *b) { struct Pair p[2] = {{a, b}, {a, b}}; *p[i].out = *p[i].in; }", "r w"},
    {"(int i, float *a, float *b) { struct Pair p = {a, b}; *((float **)&p)[i] = 1; }", "w w"},
    {"(float *a, float *b) { struct Pair p = {a, b}; *((struct Pair *)((char *)&p.out - 8))->in = 1; }", "w w"},
    {"(void *a, void *b) { *(char *)b = *(volatile int *)a; }", "r w"},
    {"(struct Point *a, struct Point *b) { b[1] = a[2]; }", "r w"},
    {"(struct Bits *a) { a->b = 1; }", "rw"},
    {"(float a[][4], float b[][4], int i) { b[i][i] = a[i][i]; }", "r w"},
    {"(float *a, float *b) { *(float *)__builtin_assume_aligned(b, 32) = *(float *)__builtin_assume_aligned(a, 32); }", "r w"},
    {"(float *a, float *b) { if ((U)a % 32 == 0 && !(((U)a | (U)b) & 15)) *b = *a; }", "r w"},
    {"(float *a, int *b) { U u = (U)a; *b = a[(-u & 31) / 4] + (U)a % 4096; }", "r w"},
    {"(float *a, float *b) { __builtin_assume(a != 0); if (__builtin_expect(!!a, 1)) *b = *a; }", "r w"},
    {"(float *a, float *b) { *b = __builtin_object_size(a, 0) + __builtin_constant_p(a); }", "- w"},
    {"(float *a, float *b) { *(__attribute__((address_space(1))) float *)b = *a; }", "r w"},
    {"(int n, float *a, float *b) { float *p; goto set; use: *p = *a; return; set: p = b; goto use; }", "r w"},
    {"(float *a, const float *b) { *(float *)b = *a; }", "r w"},
    {"(int *a, int *b, int *c) { __atomic_fetch_add(a, 1, 0); __atomic_store_n(c, __atomic_load_n(b, 0), 0); }", "rw r w"},
  }});
}

TEST(Access, Helpers) {
  check({.Shared = R"(
    struct Span { float *p; long n; };
    struct Two { float *in, *out; };
    struct Big { float *in, *out; long n[4]; };
    static DEVICE void copy(float *to, float *from, int n) { while (n--) to[n] = from[n]; }
    static DEVICE void twice(float *a, float *b, float *c, float *d) { copy(b, a, 1); copy(d, c, 1); }
    static DEVICE float *row(float *m, int i) { return m + 4 * i; }
    static DEVICE float *pick(int c, float *a, float *b) { return c ? a : b; }
    static DEVICE void give(float **to, float *p) { *to = p; }
    static DEVICE void swap(float **a, float **b) { float *t = *a; *a = *b; *b = t; }
    static DEVICE struct Span span(float *p, long n) { struct Span s = {p, n}; return s; }
    static DEVICE struct Two two(float *a, float *b) { struct Two t = {a, b}; return t; }
    static DEVICE struct Big big(float *a, float *b) { struct Big t = {a, b}; return t; }
    static DEVICE void useBig(struct Big t) { *t.out = *t.in; t.n[0] = 1; }
    static DEVICE void halve(float *to, float *from, int n) {
      if (n == 1) *to = *from; else { halve(to, from, n / 2); halve(to + n / 2, from + n / 2, n / 2); } }
    static DEVICE void turn(float *to, float *from, int n) { *to = *from; if (n) turn(from, to, n - 1); }
    static DEVICE float *odd(float *p, float *q, int n);
    static DEVICE float *even(float *p, float *q, int n) { return n ? odd(p + 1, q, n - 1) : p; }
    static DEVICE float *odd(float *p, float *q, int n) { return even(p, q, n - *q); }
    static DEVICE long distance(float *a, float *b) { return b - a; }
    static DEVICE void alias(float **x, float **y, float *p) { *x = p; **y = 1; })",
  .Cases = {
    {"(float *a, float *b) { float t[4]; copy(t, a, 4); copy(b, t, 4); }", "r w"},
    {"(float *a, float *b, float *c) { twice(a, b, b, c); }", "r rw w"},
    {"(float *a, float *b) { *row(b, 1) = *row(a, 2); }", "r w"},
    {"(float *a, float *b, float *c, float *d) { *pick(1, c, d) = *pick(0, a, b); }", "r r w w"},
    {"(float *a, float *b) { float *p, *q; give(&p, a); give(&q, b); *q = *p; }", "r w"},
    {"(float *a, float *b) { swap(&a, &b); *a = 1; }", "w w"},
    {"(float *a, float *b) { struct Span s = span(a, 4), t = span(b, 4); *t.p = *s.p / s.n; }", "r w"},
    {"(float *a, float *b) { struct Two t = two(a, b); *t.out = *t.in; }", "r w"},
    {"(float *a, float *b) { useBig(big(a, b)); }", "r w"},
    {"(struct Big *a) { useBig(*a); }", "r/rw"},
    {"(float *a, float *b, float *c, float *d) { halve(b, a, 8); halve(c, d, 8); }", "r w w r"},
    {"(float *a, float *b) { turn(b, a, 8); }", "rw rw"},
    {"(float *a, float *b) { *even(a, b, 8) = 1; }", "w r"},
    {"(float *a, float *b) { a[distance(a, b)] = 1; }", "w w"},
    {"(float *a) { float *p; alias(&p, &p, a); }", "w"},
  }});
}

TEST(Access, InnerPointers) {
  check({.Shared = R"(
    struct M { long n; float *v; };
    struct Tensor { float scale; float *v; long shape[4], strides[4]; };
    struct List { struct List *next; float x; };
    struct Rows { int n; float *row[]; };
    struct Nest { struct M m[2]; struct M *more; };
    union Either { long n; float *v; };
    static DEVICE float at(struct M m, int i) { return m.v[i]; }
    static DEVICE void next(float **p) { ++*p; }
    static DEVICE void move(float **to, float **from) { *to = *from; })",
  .Cases = {
    {"(int i, float **a, float **b) { b[i][i] = a[i][i] + a[1][2]; }", "r/r r/w"},
    {"(float **a, float **b) { a[0][0] += !b[0]; }", "r/rw r/-"},
    {"(float ***a, float *b) { *b = a[1][2][3]; }", "r/r w"},
    {"(float ***a) { a[1][2][3] = 0; }", "r/rw"},
    {"(void **a, float *b) { *b = *(float *)a[1]; }", "r/r w"},
    {"(float **a) { float *t = a[0]; a[0] = a[1]; a[1] = t; }", "rw/rw"},
    {"(float **a) { next(a); }", "rw/rw"},
    {"(float **a) { move(a, a + 1); }", "rw/rw"},
    {"(float **a, float **b) { move(b, a); }", "r/rw w/-"},
    {"(float **a, float *b) { float *p; move(&p, a); *b = *p; }", "r/r w"},
    {"(float **a, float *b) { a[0] = b; }", "w/- rw"},
    {"(struct M m, float *b) { *b = m.v[0] / m.n; }", "/r w"},
    {"(struct M m, struct M o) { while (m.n--) *o.v++ = at(m, m.n); }", "/r /w"},
    {"(struct M m, float *b) { m.v = b; *m.v = 1; }", "/w w"},
    {"(struct M *m) { m->n = m->v[0] + m->n; }", "rw/r"},
    {"(struct M *m, float *b) { struct M t = *m; t.v += 2; *b = *t.v + t.n; }", "r/r w"},
    {"(int i, struct M *m, long *b) { b[i] = m[i].n + m[i + 1].v[i]; }", "r/r w"},
    {"(struct M *m) { m[3].v[0] = 1; }", "r/w"},
    {"(struct M *m, struct M *o) { *o = *m; }", "r/rw w/-"},
    {"(int d, struct Tensor t, struct Tensor o) { o.v[o.strides[d]] = t.scale * t.v[t.strides[d]] / t.shape[d]; }", "/r /w"},
    {"(struct List *l, float *b) { for (; l; l = l->next) *b = l->x; }", "r/r w"},
    {"(struct List *l) { l->next->next->next->x = 1; }", "r/rw"},
    {"(struct Rows *r) { r->row[5][0] = 1; }", "r/w"},
    {"(struct Nest n, long *b) { *b = n.m[1].n + n.m[1].v[0]; }", "/r w"},
    {"(struct Nest n) { n.more[2].v[0] = 1; }", "/rw"},
    {"(union Either e) { *e.v = 1; }", "/w"},
    {"(float **a) { *(float *)((long *)a)[1] = 1; }", "r/rw"},
  }});
}

TEST(Access, Escapes) {
  check({.Shared = R"(
    typedef unsigned long U;
    struct Two { float *in, *out; };
    DEVICE float *kept, table[4];
    DEVICE U number;
    DEVICE void unknown(void *), unknownValue(struct Two);
    DEVICE float **slot(void);
    __attribute__((weak)) DEVICE void weak(float *p) {}
    static DEVICE void keep(float *p) { kept = p; }
    static DEVICE void variadic(int n, ...) {}
    static DEVICE U same(U u) { return u; })",
  .Cases = {
    {"(float *a, float *b) { kept = a; *b = *kept; }", "rw w"},
    {"(float *a) { keep(a + 1); }", "rw"},
    {"(float *a) { static float *p; p = a; }", "rw"},
    {"(float *a) { *slot() = a; }", "rw"},
    {"(int n, float *a) { float *p; *(n ? &p : &kept) = a; }", "rw"},
    {"(int n, float *a, float *b) { *b = *(n ? a : table); }", "r w"},
    {"(float *a, float *b) { unknown(a); *b = 1; }", "rw w"},
    {"(float **a) { unknown(a); }", "rw/rw"},
    {"(float **a) { unknown(a[1]); }", "r/rw"},
    {"(float *a, float *b) { float *p; unknown(&p); p = a; }", "rw -"},
    {"(float *a, float *b) { struct Two t = {a, b}; unknown(&t.out); }", "rw rw"},
    {"(float *a, float *b) { struct Two t = {a, b}; unknownValue(t); }", "rw rw"},
    {"(float *a, void (*f)(float *)) { f(a); }", "rw"},
    {"(float *a) { weak(a); }", "rw"},
    {"(float *a) { variadic(1, a); }", "rw"},
    {"(float *a) { *(float *)((U)a + 4) = 1; }", "rw"},
    {"(float *a) { *(float *)same((U)a ^ 1) = 1; }", "rw"},
    {"(float *a) { *(float *)(U)(double)(U)a = 1; }", "rw"},
    {"(float *a) { number = (U)a; }", "rw"},
    {"(float *a, U *b) { *b = (U)a; }", "rw w"},
    {"(float *a, char *b) { for (int i = 0; i < 8; ++i) b[i] = (U)a >> 8 * i & 255; }", "rw w"},
    {"(float *a, void *b) { *(float **)b = a; }", "rw w"},
    {"(float *a, U b) { *(float **)b = a; }", "rw"},
    {"(float *a) { *((char *)0 + (U)a) = 1; }", "rw"},
    {"(float *a, float *b) { a[b - a] = 1; }", "w w"},
    {"(float *a) { table[a - table] = 1; }", "rw"},
    {"(char *a, char *b) { U x = (U)a, y = (U)b; a[y - x] = 1; }", "rw rw"},
    {"(char *a, char *b) { *(char *)((U)a + (b - a)) = 1; }", "rw rw"},
    {"(float *a) { union { float *p; U u; } x, y; x.p = a; y.u = x.u; *y.p = 1; }", "w"},
    {"(float *a) { union { float *p; U u; } x; x.p = a; x.u += 4; *x.p = 1; }", "rw"},
    {"(float *a) { float *p; for (int i = 0; i < 8; ++i) ((char *)&p)[i] = ((char *)&a)[i]; *p = 1; }", "w"},
    {"(float *a) { struct __attribute__((packed)) { char c; float *p; } s = {0, a}, t = s; *t.p = 1; }", "w"},
    {"(float *a) { float *p = 0; __atomic_exchange_n(&p, a, 0); *p = 1; }", "rw"},
    {"(float *a) { float *p = 0, *q = 0; __atomic_compare_exchange_n(&p, &q, a, 0, 0, 0); *p = 1; }", "rw"},
    {"(float *a) { __atomic_store_n(&kept, a, 0); }", "rw"},
  }});
}

TEST(Access, CallingConventions) {
  check({.Languages = {Language::C, Language::CXX}, .Shared = R"(
    struct Empty {};
    struct M { long n; float *v; };
    struct Mixed { double x; float *v; };
    struct Two { float *in, *out; };
    struct Big { long n[4]; float *v; };
    typedef float Vector __attribute__((vector_size(32)));)",
  .Cases = {
    {"(struct Empty e, float *a, struct Empty f, float *b) { *b = *a; }", "r w"},
    {"(__int128 i, float *a, _Complex double z, _Complex long double l, float *b) { *b = *a; }", "r w"},
    {"(_Complex float z, Vector v, float *a, long double l, float *b) { *b = *a; }", "r w"},
    {"(struct M a, struct Mixed b, struct M c, struct M d, float *e) { *b.v = *a.v + a.n + b.x; *d.v = *e; }", "/r /w /- /w r"},
    {"(struct Big a, struct Two t, float *b) { *b = *a.v + *t.out; }", "/r /r w"},
    {"(float *a, float *b, ...) { *b = *a; }", "r w"},
    {"(float *const a __attribute__((pass_object_size(0))), float *b) { *b = *a; }", "r w"},
    {"(struct M m, float *b) __attribute__((ms_abi)) { *b = *m.v; }", "/r w"},
  }});
}

TEST(Access, FormsOfDefinition) {
  for (const char *Level : {"-O0", "-O3"}) {
    auto Of = [&](const char *Source) { return accessesIn({Source}, Language::C, Level); };
    EXPECT_THAT(Of("struct B { long n[4]; float *p; }; struct B k(float *a, float *b) { *b = 1; return (struct B){{*a}, a}; }"), ElementsAre("r w"));
    EXPECT_THAT(Of("float *k(float *a, float **b) { return a ? a : *b; }"), ElementsAre("- r/-"));
    EXPECT_THAT(Of("void k(x, a, b) float x, *a, *b; { *b = *a * x; }"), ElementsAre("r w"));
    EXPECT_THAT(Of("static void f(); void k(float *a, float *b) { f(a, b); } static void f(a, b) float *a, *b; { *b = *a; }"), ElementsAre("r w"));
    EXPECT_THAT(Of("static void f(double x, float *p) { *p = x; } void k(float *a) { ((void (*)(float *, double))f)(a, 1); }"), ElementsAre("rw"));
    EXPECT_THAT(Of("void k(int n, int m, const double a[n][m], double b[n][m]) { b[n - 1][m - 1] = a[0][m - 1]; }"), ElementsAre("r w"));
    EXPECT_THAT(Of("void k(int n, float *a, float *b) { float *t[n]; t[n - 1] = a; *b = *t[0]; }"), ElementsAre("r w"));
    EXPECT_THAT(Of("void k(float *a) __asm__(\"other\"); void k(float *a) { *a = 1; }"), ElementsAre("w"));
    EXPECT_THAT(Of("__attribute__((target_clones(\"avx2\", \"default\"))) void k(float *a, float *b) { *b = *a; }"), ElementsAre("r w"));
    EXPECT_THAT(Of("__attribute__((weak)) void k(float *a) { *a = 1; }"), ElementsAre("rw"));
    EXPECT_THAT(Of("__attribute__((naked)) void k(float *a) { __asm__(\"movl $0, (%rdi); ret\"); }"), ElementsAre("rw"));
    EXPECT_THAT(Of("void k(float *a, float *b) { __asm__(\"\" : : \"r\"(a), \"m\"(b)); }"), ElementsAre("rw rw"));
    // Another definition may stand in for a C99 inline one.
    EXPECT_THAT(Of("inline void f(float *p) { *p = 1; } void k(float *a) { f(a); }"), ElementsAre("rw"));
    EXPECT_THAT(Of("static void f(float **p) { **p = 1; } void k(float *a) { __attribute__((cleanup(f))) float *p = a; }"), ElementsAre("w"));
    EXPECT_THAT(accessesIn({"void f(float *, float *); void k1(float *a, float *b) { f(b, a); }",
                            "void f(float *to, float *from) { *to = *from; } void k2(float *a) { *a = 1; }"}, Language::C, Level),
                ElementsAre("r w", "w"));
  }
}

TEST(Access, Classes) {
  check({.Languages = {Language::CXX, Language::CUDA}, .Shared = R"(
    template <class T> struct View {
      T *data; long rows, cols;
      DEVICE View(T *p, long r, long c) : data(p), rows(r), cols(c) {}
      DEVICE T &operator()(long i, long j) const { return data[i * cols + j]; }
      DEVICE View row(long i) const { return {data + i * cols, 1, cols}; }
    };
    struct Base { float *p; DEVICE Base(float *p) : p(p) {} DEVICE ~Base() { *p = 0; } };
    struct Derived : Base { using Base::Base; };
    struct Virtual { float *p; DEVICE virtual void set() { *p = 1; } };
    template <class F> DEVICE void each(int n, F f) { for (int i = 0; i < n; ++i) f(i); }
    DEVICE inline void assign(float &to, const float &from) { to = from; })",
  .Cases = {
    {"(float *a, float *b) { float &x = *a; assign(b[1], x); }", "r w"},
    {"(float *a, float *b) { each(4, [&](int i) { b[i] = a[i]; }); }", "r w"},
    {"(float *a, float *b) { each(4, [=](int i) { b[i] = a[i]; }); }", "r w"},
    {"(float *a, float *b) { each(4, [&](int i) { each(i, [&, a](int j) { b[i] = a[j]; }); }); }", "r w"},
    {"(float *a, float *b) { auto set = [&] { a = b; }; set(); *a = 1; }", "w w"},
    {"(float *a, float *b) { View<float> x(a, 2, 2), y(b, 2, 2); y(1, 1) = x.row(1)(0, 1) / x.cols; }", "r w"},
    {"(View<float> x, View<float> y) { each(4, [=](int i) { y(i, i) = x(i, i) * x.rows; }); }", "/r /w"},
    {"(float *a) { Derived d(a); }", "w"},
    {"(float *a) { Virtual v, *p = &v; v.p = a; p->set(); }", "rw"},
    {"(float *a) { delete new View<float>(a, 1, 1); }", "rw"},
  }});
  check({.Languages = {Language::CXX}, .Cases = {
    {"(float &a, float (&b)[4], float *&c) { for (float &x : b) x = a + *c; }", "r w r/r"},
    {"(float *a) { try { throw a; } catch (float *p) { *p = 1; } }", "rw"},
    {"(float *a, float *b) { try { if (*a) throw 1; } catch (int i) { *b = i; } }", "r w"},
  }});
}
