//===- ABITest.cpp - Values that a calling convention gets wrong ----------===//

#include "Conformance/Harness.h"

using namespace kjit;
using namespace kjit::test;

/// Defines a type here, and gives the same text to kjit as `Name##Source`.
#define SHARED_TYPE(Name, ...)                                                 \
  __VA_ARGS__;                                                                 \
  constexpr const char *Name##Source = #__VA_ARGS__ "; typedef " #Name " T;"

/// Expects \p Value to come back from a kernel, as the type `T` that
/// \p Declarations define: by a checked call and by a plain one, with registers
/// free and with all of them taken.
template <class T>
static void expectRoundTrip(const std::string &Declarations, T Value) {
  SCOPED_TRACE(Declarations);
  const Module M = compileCXX(Declarations + R"(
    using L = long;
    using D = double;
    T first(T value) { return value; }
    T last(L, L, L, L, L, L, D, D, D, D, D, D, D, D, char before, T value,
           short after) {
      return before == 1 && after == 2 ? value : T();
    })",
                              {"-std=c++20"});
  const Kernel First = M.kernel("first"), Last = M.kernel("last");
  EXPECT_TRUE(First.call<T>(Value) == Value);
  EXPECT_TRUE(First(Value).template as<T>() == Value);
  EXPECT_TRUE(First.as<T(T)>()(Value) == Value);

  using L = long;
  using D = double;
  auto *Plain =
      Last.as<T(L, L, L, L, L, L, D, D, D, D, D, D, D, D, char, T, short)>();
  EXPECT_TRUE(Plain(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, Value, 2) ==
              Value);
  EXPECT_TRUE(Last.call<T>(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, Value,
                           2) == Value);
}

static int negate(int X) { return -X; }
static double halve(double X) { return X / 2; }

namespace {

SHARED_TYPE(
    Mixed, struct Mixed {
      long I;
      double X;
      bool operator==(const Mixed &) const = default;
    });
SHARED_TYPE(
    ThreeFloats, struct ThreeFloats {
      float V[3];
      bool operator==(const ThreeFloats &) const = default;
    });
SHARED_TYPE(
    Nested, struct Nested {
      struct Inner {
        char C;
        float F;
        bool operator==(const Inner &) const = default;
      } Pair[2];
      bool operator==(const Nested &) const = default;
    });
SHARED_TYPE(
    Packed, struct [[gnu::packed]] Packed {
      char C;
      double D;
      bool operator==(const Packed &O) const { return C == O.C && D == O.D; }
    });
SHARED_TYPE(
    OverAligned, struct alignas(64) OverAligned {
      int I;
      bool operator==(const OverAligned &) const = default;
    });
SHARED_TYPE(
    Large, struct Large {
      long Head;
      char Body[5000];
      long Tail;
      bool operator==(const Large &) const = default;
    });
SHARED_TYPE(
    Bits, struct Bits {
      int Signed : 3;
      unsigned long Wide : 40;
      bool Flag : 1;
      float F;
      bool operator==(const Bits &) const = default;
    });
SHARED_TYPE(
    Either, union Either {
      double D;
      int I;
      bool operator==(const Either &O) const { return D == O.D; }
    });
SHARED_TYPE(
    Variant, struct Variant {
      char Tag;
      union {
        float F;
        long L;
      } U;
      short After;
      bool operator==(const Variant &O) const {
        return U.F == O.U.F && After == O.After;
      }
    });
SHARED_TYPE(Derived, struct Base { float F; }; struct Derived : Base {
  const char *P;
  bool operator==(const Derived &O) const { return F == O.F && P == O.P; }
});
SHARED_TYPE(Small, enum class Small : signed char{Low = -100});

//===- Values -------------------------------------------------------------===//

TEST(ABITest, Integers) {
  expectRoundTrip("typedef bool T;", true);
  expectRoundTrip<int8_t>("typedef signed char T;", -128);
  expectRoundTrip<uint16_t>("typedef unsigned short T;", 65535);
  expectRoundTrip("typedef unsigned long T;", UINT64_MAX - 1);
  expectRoundTrip("typedef __int128 T;", -(Int128{3} << 100) + 5);
  expectRoundTrip(SmallSource, Small::Low);
}

TEST(ABITest, NarrowIntegersAreExtendedByTheirOwnSign) {
  const Kernel K = compileC(R"(
    long k(signed char a, unsigned char b, short c, unsigned short d, _Bool e,
           unsigned f) { return (long)a + b + c + d + e + f; })")
                       .kernel("k");
  EXPECT_EQ(K.call<long>(-1, 255, -1, 65535, true, UINT32_MAX),
            -1L + 255 - 1 + 65535 + 1 + UINT32_MAX);
}

TEST(ABITest, BitPreciseIntegersHaveTheirOwnRange) {
  const Kernel K = compileC("long k(_BitInt(5) s, unsigned _BitInt(70) u) {"
                            "  return s + (long)(u >> 60); }")
                       .kernel("k");
  EXPECT_EQ(K.call<long>(-16, UInt128{1} << 69), -16 + 512);
  EXPECT_ERROR(K(16, 0), KJIT_ERROR_ARGUMENT, "'s'");
  EXPECT_ERROR(K(0, UInt128{1} << 70), KJIT_ERROR_ARGUMENT, "'u'");
}

TEST(ABITest, Floats) {
  expectRoundTrip("typedef _Float16 T;", static_cast<_Float16>(2.5F));
  expectRoundTrip("typedef float T;", 0.1F);
  expectRoundTrip("typedef long double T;", 1 + 0x1p-63L);
  expectRoundTrip("typedef __float128 T;", __float128{1} / 3);
}

TEST(ABITest, DoubleConvertsToEveryFloat) {
  const Kernel K = compileC(R"(
    int k(float a, _Float16 b, __bf16 c, long double d, __float128 e) {
      return (a == 2.5) + (b == 2.5) + (c == 2.5) + (d == 2.5) + (e == 2.5);
    })")
                       .kernel("k");
  EXPECT_EQ(K.call<int>(2.5, 2.5, 2.5, 2.5, 2.5), 5);
  EXPECT_ERROR(K(0, 70000.0, 0, 0, 0), KJIT_ERROR_ARGUMENT, "'b'");
}

TEST(ABITest, ComplexNumbers) {
  expectRoundTrip("typedef _Complex float T;", std::complex<float>(1, -2));
  expectRoundTrip("typedef _Complex double T;", std::complex<double>(1, -2));
  detail::ComplexLongDouble Long = 1;
  __imag__ Long = -2;
  expectRoundTrip("typedef _Complex long double T;", Long);

  const Kernel Same =
      compileC("_Complex float k(_Complex float z) { return z; }").kernel("k");
  using Complex = std::complex<double>;
  EXPECT_EQ(Same(Complex(1, 2)).as<Complex>(), Complex(1, 2));
  EXPECT_EQ(Same(3).as<Complex>(), Complex(3, 0));
}

TEST(ABITest, Structs) {
  expectRoundTrip(MixedSource, Mixed{-1, 0.5});
  expectRoundTrip(ThreeFloatsSource, ThreeFloats{{1, 2, 3}});
  expectRoundTrip(NestedSource, Nested{{{'a', 1}, {'b', 2}}});
  expectRoundTrip(PackedSource, Packed{'p', 0.1});
  expectRoundTrip(OverAlignedSource, OverAligned{7});
  expectRoundTrip(LargeSource, Large{1, "body", 2});
  expectRoundTrip(BitsSource, Bits{-4, 1UL << 39, true, 0.5});
  expectRoundTrip(EitherSource, Either{0.1});
  expectRoundTrip(VariantSource, Variant{'f', {0.5}, 9});
  expectRoundTrip(DerivedSource, Derived{{1.5}, "text"});
}

TEST(ABITest, StructInTheLastIntegerRegisterLeavesADoubleIntact) {
  const Kernel K = compileC(R"(
    struct S { long i; double x; };
    double f(int a, int b, int c, int e, int g, double d, struct S s) {
      return s.i == 7 && s.x == 8 ? d : -1;
    })")
                       .kernel("f");
  EXPECT_EQ(K.call<double>(1, 2, 3, 4, 5, 6.5, Mixed{7, 8}), 6.5);
  auto *Plain = K.as<double(int, int, int, int, int, double, Mixed)>();
  EXPECT_EQ(Plain(1, 2, 3, 4, 5, 6.5, {7, 8}), 6.5);
}

TEST(ABITest, EmptyStructTakesNoRegister) {
  struct Empty {};
  const Kernel K =
      compileCXX("struct Empty {}; int k(Empty, int x, Empty) { return x; }")
          .kernel("k");
  EXPECT_EQ(K.call<int>(Empty{}, 5, Empty{}), 5);
  EXPECT_EQ(K.as<int(Empty, int, Empty)>()({}, 5, {}), 5);
}

TEST(ABITest, KernelWorksOnACopyOfAStruct) {
  const Kernel K = compileCXX(std::string(LargeSource) + R"(
    void k(Large value) { *(volatile long *)&value.Tail = 0; })",
                              {"-std=c++20"})
                       .kernel("k");
  Large Value{1, "", 2};
  K(Value);
  EXPECT_EQ(Value.Tail, 2);
}

TEST(ABITest, SizeOfAStructDoesNotWrapAt4GB) {
  expectInNewProcess([] {
    struct Four {
      char Bytes[4];
    };
    const Module M = compileC("struct S { char bytes[(1L << 32) + 4]; };"
                              "int k(struct S s) { return s.bytes[0]; }");
    EXPECT_ERROR(M.kernel("k")(Four{}), KJIT_ERROR_ARGUMENT, "'s'");
  });
}

TEST(ABITest, VectorsOfEveryWidth) {
  using Float4 = float __attribute__((vector_size(16)));
  using Long8 = long __attribute__((vector_size(64)));
  for (const char *Flag : {"-march=native", "-march=x86-64"}) {
    const Module M = compileC(R"(
      typedef float Float4 __attribute__((vector_size(16)));
      typedef long Long8 __attribute__((vector_size(64)));
      Float4 add(Float4 a, Float4 b) { return a + b; }
      Long8 scale(char n, Long8 v) { return v * n; })",
                              {Flag, "-Wno-psabi"});
    const Float4 A = {1, 2, 3, 4};
    const Kernel Add = M.kernel("add");
    EXPECT_EQ(float{Add.call<Float4>(A, A)[3]}, 8) << Flag;
    EXPECT_EQ(float{Add.as<Float4(Float4, Float4)>()(A, A)[2]}, 6) << Flag;

    const Long8 Wide = {1, 2, 3, 4, 5, 6, 7, 8};
    long Scaled[8];
    memcpy(Scaled, M.kernel("scale")(3, Wide).data(), sizeof Scaled);
    EXPECT_EQ(Scaled[7], 24) << Flag;
  }
}

TEST(ABITest, KernelMayHaveItsOwnTargetOrConvention) {
  const Module M = compileC(R"(
    typedef double Double4 __attribute__((vector_size(32)));
    __attribute__((target("avx"))) double last(Double4 v) { return v[3]; }
    __attribute__((ms_abi)) int windows(int a, double b) { return a - b; })",
                            {"-march=x86-64"});
  EXPECT_EQ(M.kernel("windows").call<int>(5, 2), 3);
  EXPECT_ERROR(M.kernel("windows").as<int(int, double)>(), KJIT_ERROR_ARGUMENT);
  if (!__builtin_cpu_supports("avx"))
    GTEST_SKIP() << "this processor has no AVX";
  using Double4 = double __attribute__((vector_size(32)));
  const Double4 V = {1, 2, 3, 4};
  EXPECT_EQ(M.kernel("last").call<double>(V), 4);
}

TEST(ABITest, PointersAndFunctionPointers) {
  const Module M = compileC(R"(
    typedef int Unary(int);
    const char *second(const char *const *words) { return words[1]; }
    int apply(Unary g, int x) { return g ? g(x) : 0; }
    Unary *same(Unary *g) { return g; })");
  const char *Words[] = {"zero", "one"};
  EXPECT_EQ(M.kernel("second").call<const char *>(Words), Words[1]);
  double *Others[2] = {};
  EXPECT_ERROR(M.kernel("second")(Others), KJIT_ERROR_ARGUMENT, "'words'");

  const Kernel Apply = M.kernel("apply");
  EXPECT_EQ(Apply.call<int>(negate, 4), -4);
  EXPECT_EQ(Apply.call<int>(nullptr, 4), 0);
  EXPECT_ERROR(Apply(halve, 4), KJIT_ERROR_ARGUMENT, "'g'");
  EXPECT_ERROR(Apply(Words, 4), KJIT_ERROR_ARGUMENT, "'g'");
  EXPECT_EQ(M.kernel("same").call<int (*)(int)>(&negate), &negate);
}

TEST(ABITest, ReferencesPassAsAddresses) {
  const Kernel K =
      compileCXX("int &k(int &sum, const int &x) { return sum += x; }")
          .kernel("k");
  int Sum = 1;
  const int Two = 2;
  EXPECT_EQ(K.call<int *>(&Sum, &Two), &Sum);
  EXPECT_EQ(K.as<int &(int &, const int &)>()(Sum, 4), 7);
  EXPECT_ERROR(K(nullptr, &Two), KJIT_ERROR_ARGUMENT, "'sum'");
  EXPECT_ERROR(K(&Two, &Two), KJIT_ERROR_ARGUMENT, "'sum'");
}

TEST(ABITest, VariableLengthArrays) {
  const Kernel K = compileC(R"(
    double k(int n, int m, const double a[n][m]) { return a[n - 1][m - 2]; })")
                       .kernel("k");
  EXPECT_EQ(K.call<double>(2, 3, std::vector<double>{1, 2, 3, 4, 5, 6}), 5);
}

TEST(ABITest, OldStyleAndVariadicDefinitions) {
  const Module M = compileC(R"(
    double old(c, x) char c; float x; { return c + x; }
    int variadic(int n, ...) { return n; })",
                            {"-std=c99", "-w"});
  EXPECT_EQ(M.kernel("old").call<double>(1, 0.5F), 1.5);
  // Its callers pass an int and a double.
  EXPECT_ERROR(M.kernel("old").as<double(char, float)>(), KJIT_ERROR_ARGUMENT);
  EXPECT_EQ(M.kernel("variadic").call<int>(3), 3);
}

TEST(ABITest, ClassThatIsNotPlainBytesPassesOnlyByPointer) {
  struct Owner {
    int Value;
    ~Owner() { Value = 0; }
  };
  struct Lookalike {
    int Value;
  };
  const Module M = compileCXX(R"(
    struct Owner { int value; ~Owner() { value = 0; } };
    int byPointer(Owner *o) { return o->value; }
    int byValue(Owner o) { return o.value; }
    Owner make() { return {1}; })");
  Owner O{6};
  EXPECT_EQ(M.kernel("byPointer").call<int>(&O), 6);
  EXPECT_ERROR(M.kernel("byValue")(Lookalike{6}), KJIT_ERROR_ARGUMENT, "Owner");
  EXPECT_ERROR(M.kernel("byValue").as<int(Lookalike)>(), KJIT_ERROR_ARGUMENT);
  EXPECT_ERROR(M.kernel("make").call<Lookalike>(), KJIT_ERROR_ARGUMENT,
               "Owner");
}

//===- Results ------------------------------------------------------------===//

TEST(ResultTest, TypeIsCheckedBeforeTheKernelRuns) {
  const Module M = compileC("int calls; long k(void) { return ++calls; }"
                            "void nothing(void) { ++calls; }");
  const Kernel K = M.kernel("k");
  EXPECT_ERROR(K.call<int>(), KJIT_ERROR_ARGUMENT, "long k(");
  EXPECT_ERROR(K.call<double>(), KJIT_ERROR_ARGUMENT, "long k(");
  EXPECT_ERROR(M.kernel("nothing").call<int>(), KJIT_ERROR_ARGUMENT, "void");
  K.call<void>();
  EXPECT_EQ(K.call<long>(), 2);
}

TEST(ResultTest, ValueConvertsIfItFits) {
  const Kernel K = compileC("long k(long x) { return x; }").kernel("k");
  const short Narrow = K(-5);
  const double Real = K(-5);
  EXPECT_EQ(Narrow, -5);
  EXPECT_EQ(Real, -5);
  EXPECT_ERROR(K(70000).as<short>(), KJIT_ERROR_ARGUMENT, "70000");
  EXPECT_ERROR(K(-5).as<unsigned>(), KJIT_ERROR_ARGUMENT, "-5");
}

TEST(ResultTest, ValueCanBeTheNextArgument) {
  const Module M = compileC("int g = 4; int *find(void) { return &g; }"
                            "int load(const int *p) { return *p; }");
  const Value Found = M.kernel("find")();
  EXPECT_EQ(
      M.kernel("load").call<int>(kjit_arg_value(Found.dtype(), Found.data())),
      4);
}

TEST(ResultTest, LargeValueCanBeDropped) {
  const Module M = compileC(R"(
    struct S { long v[4096]; };
    int calls;
    struct S k(void) { return (struct S){{++calls}}; })");
  M.kernel("k").call<void>();
  EXPECT_EQ(M.global("calls").get<int>(), 1);
}

//===- as<>() -------------------------------------------------------------===//

TEST(AsTest, TakesOnlyTheKernelsOwnType) {
  const Kernel K =
      compileC("long k(int n, const float *x, float *y) { return n; }")
          .kernel("k");
  using In = const float *;
  using Out = float *;
  EXPECT_EQ(reinterpret_cast<void *>(K.as<long(int, In, Out)>()), K.address());
  EXPECT_EQ(K.as<long long(const int, Out, Out) noexcept>()(3, {}, {}), 3);

  const std::string Signature(K.signature());
  const kjit_status Refused = KJIT_ERROR_ARGUMENT;
  EXPECT_ERROR(K.as<long(int, In)>(), Refused, Signature);
  EXPECT_ERROR(K.as<long(int, In, Out, int)>(), Refused, Signature);
  EXPECT_ERROR(K.as<int(int, In, Out)>(), Refused, Signature);
  EXPECT_ERROR(K.as<double(int, In, Out)>(), Refused, Signature);
  EXPECT_ERROR(K.as<long(long, In, Out)>(), Refused, Signature, "'n'");
  EXPECT_ERROR(K.as<long(unsigned, In, Out)>(), Refused, Signature, "'n'");
  EXPECT_ERROR(K.as<long(float, In, Out)>(), Refused, Signature, "'n'");
  EXPECT_ERROR(K.as<long(int, const int *, Out)>(), Refused, Signature, "'x'");
  EXPECT_ERROR(K.as<long(int, long, Out)>(), Refused, Signature, "'x'");
  EXPECT_ERROR(K.as<long(int, In, In)>(), Refused, Signature, "'y'");
}

TEST(AsTest, VariadicMatchesOnlyVariadic) {
  const Module M = compileC(R"(
    #include <stdarg.h>
    double fixed(int n) { return n; }
    double variadic(int n, ...) {
      va_list rest;
      va_start(rest, n);
      return n * va_arg(rest, double);
    })");
  EXPECT_EQ(M.kernel("variadic").as<double(int, ...)>()(2, 1.5), 3);
  EXPECT_ERROR(M.kernel("variadic").as<double(int)>(), KJIT_ERROR_ARGUMENT);
  EXPECT_ERROR(M.kernel("fixed").as<double(int, ...)>(), KJIT_ERROR_ARGUMENT);
}

TEST(AsTest, ResultCannotLoseItsConst) {
  const Kernel K =
      compileC(R"(const char *k(void) { return "text"; })").kernel("k");
  EXPECT_STREQ(K.as<const char *()>()(), "text");
  EXPECT_ERROR(K.as<char *()>(), KJIT_ERROR_ARGUMENT);
}

TEST(AsTest, RefusesAStructThatTravelsInOtherRegisters) {
  struct Swapped {
    double X;
    long I;
  };
  const Kernel K =
      compileC("struct S { long i; double x; }; void k(struct S s) {}")
          .kernel("k");
  EXPECT_NE(K.as<void(Mixed)>(), nullptr);
  EXPECT_ERROR(K.as<void(Swapped)>(), KJIT_ERROR_ARGUMENT, "'s'");
  EXPECT_ERROR(K.as<void(Mixed *)>(), KJIT_ERROR_ARGUMENT, "'s'");
  EXPECT_ERROR(K.as<void(std::complex<double>)>(), KJIT_ERROR_ARGUMENT, "'s'");
}

TEST(AsTest, RefusesFloatsOfOneSizeAndAnotherFormat) {
  const Module M = compileC("void real(long double x) {}"
                            "_Complex long double complex(void) { return 0; }");
  EXPECT_ERROR(M.kernel("real").as<void(__float128)>(), KJIT_ERROR_ARGUMENT);
  EXPECT_ERROR(M.kernel("complex").as<std::complex<long double>()>(),
               KJIT_ERROR_ARGUMENT);
}

TEST(ABITest, UnderAlignedTypedefPassesByValue) {
  const Module M = compileC(R"(
    typedef float Loose __attribute__((vector_size(32), aligned(1)));
    Loose f(double a, Loose v) { return v * (float)a; }
    float g(float a, Loose v) { return a + v[7]; })");
  const std::array<float, 8> V = {1, 2, 3, 4, 5, 6, 7, 8};
  EXPECT_EQ(M.kernel("g").call<float>(0.5, V), 8.5f);
  using Floats = std::array<float, 8>;
  EXPECT_EQ(M.kernel("f").call<Floats>(2, V)[7], 16.0f);
}

TEST(ABITest, OldStyleParametersKeepTheirDeclaredTypes) {
  const Kernel K =
      compileC("double f(c, x) char c; float x; { return c + x; }").kernel("f");
  EXPECT_EQ(K.call<double>(-3, 2.5), -0.5);
  EXPECT_ERROR(K(300, 2.5), KJIT_ERROR_ARGUMENT, "'c'", "300");
  EXPECT_ERROR(K.as<double(char, float)>(), KJIT_ERROR_ARGUMENT, "convention");
}

TEST(ABITest, NarrowIntegerNeedsItsSignInARawCall) {
  const Kernel K = compileC("int f(char c) { return c; }").kernel("f");
  EXPECT_EQ(K.as<int(signed char)>()(-56), -56);
  EXPECT_ERROR(K.as<int(unsigned char)>(), KJIT_ERROR_ARGUMENT, "'c'");
}

TEST(ABITest, RowsMayBeStdArrays) {
  const Kernel K =
      compileC("double f(double a[][3]) { return a[1][2]; }").kernel("f");
  std::vector<std::array<double, 3>> Rows = {{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(K.call<double>(Rows), 6);
  std::vector<std::array<double, 4>> Wider(3);
  EXPECT_ERROR(K(Wider), KJIT_ERROR_ARGUMENT, "'a'");
}

} // namespace
