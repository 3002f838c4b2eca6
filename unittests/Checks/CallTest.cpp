//===- CallTest.cpp - What a call tells the checks ------------------------===//

#include "Checks/Checked.h"

#include <thread>

namespace kjit::test {
namespace {

constexpr const char *Fill = R"(
  void fill(int from, int to, int *y) { for (int i = from; i < to; i++) y[i] = 7; })";

Kernel fill() { return checked("k.c", Fill).kernel("fill"); }

TEST(CheckedCall, AnInArrayIsNotWritten) {
  Ints Y(4);
  EXPECT_STOPS(fill().withContract("in(y)")(2, 3, Y),
               "k.c:2: write of y[2], but y is 'in'");
  EXPECT_EQ(Y, Ints(4));
}

TEST(CheckedCall, AnOutArrayIsFullyWritten) {
  const Kernel K = fill().withContract("out(y)");
  Ints Y(6, 1);
  EXPECT_STOPS(K(0, 5, Y), "1 of its 6 elements was not written, from y[5]");
  EXPECT_EQ(Y, (Ints{7, 7, 7, 7, 7, 1}));
  Y.assign(6, 7);
  EXPECT_STOPS(K(2, 4, Y), "4 of its 6 elements were not written, from y[0]");
  EXPECT_STOPS(K(3, 7, Y), "write of y[6]");
  EXPECT_EQ(Y, Ints(6, 7));
  K(0, 6, Y);
  // Only a contract promises that.
  fill()(0, 1, Y);
}

// Several threads search such an array, block by block.
TEST(CheckedCall, AGapIsFoundAnywhereInALargeOutput) {
  for (const long Each : {1, 2, 3, 4, 12}) {
    const Kernel K = checked("k.c", cat("struct E { char v[", Each, "]; };", R"(
      #pragma kjit out(y[n])
      void f(long n, long from, long to, struct E *y) {
        __builtin_memset(y, 7, from * sizeof *y);
        __builtin_memset(y + to, 7, (n - to) * sizeof *y);
      })"))
                         .kernel("f");
    const long N = (3 << 20) / Each + 1, Inside = (5 + Each - 1) / Each,
               AtEdge = Each == 1 ? 2 : 1, AtBlock = 40960 / Each;
    auto Leave = [&](long From, long Count) {
      std::vector<char> Y(N * Each, 1), Want(N * Each, 7);
      std::fill_n(&Want[From * Each], Count * Each, 1);
      const kjit_arg Out =
          kjit_arg_array(K.param("y").type().element().dtype(), Y.data(), N);
      EXPECT_STOPS(K(N, From, From + Count, Out), cat(Count, " of its ", N),
                   cat("from y[", From, "]"));
      EXPECT_TRUE(Y == Want) << Each << " bytes, from " << From;
    };
    for (long From = AtBlock - Inside; From <= AtBlock + 1; ++From)
      Leave(From, Inside);
    Leave(0, AtEdge);
    Leave(N - AtEdge, AtEdge);
    Leave(1000, N - 2000);
  }
}

TEST(CheckedCall, OneFloatOrBoolThatIsLeftIsEnough) {
  const Module M = checked("k.c", R"(
    typedef float float3 __attribute__((ext_vector_type(3)));
    struct S { char c; double d; union { float f[2]; int i; }; float3 v; };
    #pragma kjit out(y[n])
    void halves(int n, int skip, _Complex float *y) {
      for (int i = 0; i < 2 * n; i++) if (i != skip) ((float *)y)[i] = 1;
    }
    #pragma kjit out(y[n])
    void members(int n, int skip, struct S *y) {
      for (int i = 0; i < n; i++) {
        y[i].c = y[i].d = y[i].i = y[i].v.x = y[i].v.y = 1;
        if (i != skip) y[i].v.z = 1;
      }
    }
    #pragma kjit out(y[n])
    void truths(int n, int skip, _Bool *y) {
      for (int i = 0; i < n; i++) if (i != skip) y[i] = i & 1;
    })");
  for (const auto &[Name, Where] : {std::pair("halves", "from y[1500]"),
                                    std::pair("members", "from y[3001]"),
                                    std::pair("truths", "from y[3001]")}) {
    M.kernel(Name).run(5000, -1);
    EXPECT_STOPS(M.kernel(Name).run(5000, 3001), "1 of its 5000", Where);
  }
}

TEST(CheckedCall, AnyByteMayBeWritten) {
  const Kernel K = checked("k.c", R"(
    #pragma kjit out(y[n])
    void f(int n, int to, int v, unsigned char *y) { __builtin_memset(y, v, to); })")
                       .kernel("f");
  std::vector<unsigned char> Y(64);
  for (int Value = 0; Value != 256; ++Value)
    K(64, 64, Value, Y);
  EXPECT_STOPS(K(64, 62, 0, Y), "from y[62]");
}

TEST(CheckedCall, ABarePointerHasTheContractsExtent) {
  Ints Y(9);
  fill()(0, 9, Y.data());
  auto Lists = [](const Plan &Of) {
    return bool(contains(Of.text(), "none for accesses through 'y'"));
  };
  EXPECT_TRUE(Lists(fill().explain(0, 9, Y.data())));
  EXPECT_FALSE(Lists(fill().explain(0, 9, Y)));
  EXPECT_STOPS(fill().withContract("inout(y[4])")(0, 9, Y.data()), "y has 4");
  EXPECT_STOPS(fill()(0, 1, nullptr), "write of y[0], but y is null");
}

TEST(CheckedCall, ArraysMayTouch) {
  const Kernel K = checked("k.c", R"(
    int walk(const int *p, int i, int depth) { return depth ? 2 * walk(p, i, depth - 1) - walk(p, i, 0) : p[i]; }
    int f(int i, const int *a, const int *b) { return walk(a + 2, i, *b); })")
                       .kernel("f");
  const Ints Both = {1, 2, 3, 4};
  // The end of the one is the start of the other.
  EXPECT_EQ(K.call<int>(-1, std::span(Both).first(2), std::span(Both).last(2)),
            2);
}

TEST(CheckedCall, HasNoPlainPointer) {
  EXPECT_ERROR(fill().as<void(int, int, int *)>(), KJIT_ERROR_ARGUMENT,
               "checked");
  EXPECT_ERROR(fill().address(), KJIT_ERROR_ARGUMENT, "checked");
  CompileOptions Options;
  Options.imports = {checked("k.c", Fill)};
  EXPECT_ERROR(session().compile("void g(void) {}", Options), KJIT_ERROR_USAGE,
               "checked module");
}

TEST(CheckedCall, StaysCheckedWhenBoundSpecialisedOrSaved) {
  Ints Y(4);
  EXPECT_STOPS(fill().bind(0, 5)(Y), "y[4]");
  const Kernel Fixed = fill().specialize(arg("to", 5));
  EXPECT_STOPS(Fixed(0, Y), "k.c:2: write of y[4]");
  const Module Loaded = session().load(checked("k.c", Fill).save());
  EXPECT_STOPS(Loaded.kernel("fill")(0, 5, Y), "k.c:2: write of y[4]");
}

TEST(CheckedCall, IsNotTheCachesUncheckedOne) {
  Ints Y(9);
  session()
      .compileFiles({{"k.c", Fill}})
      .kernel("fill")(0, 5, std::span(Y).first(4));
  EXPECT_STOPS(fill()(0, 5, std::span(Y).first(4)), "y[4]");
}

TEST(CheckedCall, EachThreadGetsItsOwnAnswer) {
  const Kernel K = fill();
  std::vector<std::jthread> Threads;
  for (int Size = 1; Size != 5; ++Size)
    Threads.emplace_back([&K, Size] {
      Ints Y(Size);
      for (int Again = 0; Again != 100; ++Again) {
        K(0, Size, Y);
        EXPECT_STOPS(K(0, 9, Y), cat("y[", Size, "]"));
      }
    });
}

TEST(CheckedCall, AModuleSaysWhetherItIsChecked) {
  for (const char *Text : {Fill, "void fill(int from) {}"}) {
    const Module With = checked("k.c", Text), Without = session().compile(Text);
    EXPECT_TRUE(With.isChecked());
    EXPECT_TRUE(session().load(With.save()).isChecked());
    EXPECT_TRUE(With.kernel("fill").specialize(1).module().isChecked());
    EXPECT_FALSE(Without.isChecked());
    EXPECT_FALSE(session().load(Without.save()).isChecked());
  }
}

TEST(CheckedCall, IsCheckedWhileItIsTimed) {
  Ints Y(4);
  const BenchOptions Brief{.timeOnly = true, .maxSeconds = 0.02};
  EXPECT_GT(benchmark(Brief, fill(), 0, 4, Y).median, 0);
  EXPECT_STOPS(benchmark(Brief, fill(), 0, 5, Y), "y[4]");
}

} // namespace
} // namespace kjit::test
