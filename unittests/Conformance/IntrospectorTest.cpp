//===- IntrospectorTest.cpp - Kernels, types, globals and constants -------===//

#include "Conformance/Harness.h"

using namespace kjit;
using namespace kjit::test;

static Module compileKernels(std::string Lang, std::string_view Source,
                             Strings Kernels) {
  CompileOptions Options = optionsFor(std::move(Lang));
  Options.kernels = std::move(Kernels);
  return session().compile(Source, Options);
}

/// Each member as "name@offset", or as "name@bit:width" for a bit-field.
static Strings membersOf(Type T) {
  Strings Members;
  for (const Field &F : T.fields())
    Members.push_back(std::string(F.name) + "@" +
                      (F.bitWidth ? std::to_string(F.bitOffset) + ":" +
                                        std::to_string(F.bitWidth)
                                  : std::to_string(F.offset())));
  return Members;
}

static Strings globalNames(const Module &M) {
  Strings Names;
  for (const Global &G : M.globals())
    Names.emplace_back(G.name());
  return Names;
}

namespace {

//===- Types --------------------------------------------------------------===//

class TypeTest : public testing::Test {
protected:
  /// Reads the kernel `k`, whose types stay valid until the next call.
  void describe(std::string_view Source, std::string Lang = "c") {
    CompileOptions Options = optionsFor(std::move(Lang));
    Options.output = KJIT_OUTPUT_SIGNATURES;
    M = session().compile(Source, Options);
    Params = M.kernel("k").params();
  }

  Type type(size_t Index) const { return Params.at(Index).type(); }

  Module M;
  std::vector<Param> Params;
};

TEST_F(TypeTest, ScalarsHaveTheirKindSizeAndAlignment) {
  struct Scalar {
    const char *Name;
    kjit_type_kind Kind;
    size_t Size, Align;
  };
  const Scalar Scalars[] = {{"bool", KJIT_TYPE_BOOL, 1, 1},
                            {"char", KJIT_TYPE_CHAR, 1, 1},
                            {"signed char", KJIT_TYPE_INT, 1, 1},
                            {"unsigned char", KJIT_TYPE_UINT, 1, 1},
                            {"char16_t", KJIT_TYPE_UINT, 2, 2},
                            {"wchar_t", KJIT_TYPE_INT, 4, 4},
                            {"long long", KJIT_TYPE_INT, 8, 8},
                            {"unsigned __int128", KJIT_TYPE_UINT, 16, 16},
                            {"_Float16", KJIT_TYPE_FLOAT, 2, 2},
                            {"__bf16", KJIT_TYPE_BFLOAT, 2, 2},
                            {"__float128", KJIT_TYPE_FLOAT, 16, 16},
                            {"long double", KJIT_TYPE_LONG_DOUBLE, 16, 16},
                            {"_Complex float", KJIT_TYPE_COMPLEX, 8, 4},
                            {"void *", KJIT_TYPE_POINTER, 8, 8}};
  for (const Scalar &S : Scalars) {
    SCOPED_TRACE(S.Name);
    describe("void k(" + std::string(S.Name) + ") {}", "c++");
    EXPECT_EQ(Params.at(0).name(), "");
    EXPECT_EQ(type(0).name(), S.Name);
    EXPECT_EQ(type(0).kind(), S.Kind);
    EXPECT_EQ(type(0).size(), S.Size);
    EXPECT_EQ(type(0).align(), S.Align);
    EXPECT_EQ(type(0).dtype().kind, S.Kind);
    EXPECT_EQ(type(0).dtype().size, S.Size);
  }
}

TEST_F(TypeTest, TypedefsAreResolved) {
  describe(R"(
    #include <stddef.h>
    #include <stdint.h>
    typedef const size_t extent;
    typedef extent *extents;
    typedef double loose __attribute__((aligned(1)));
    uint8_t k(extents shape, __typeof__(1.0f) x, loose *p) { return 0; })");
  EXPECT_EQ(type(0).name(), "const unsigned long *");
  EXPECT_EQ(Params[0].direction(), KJIT_DIRECTION_IN);
  EXPECT_EQ(type(1).name(), "float");
  EXPECT_EQ(type(2).element().align(), 1U);
  EXPECT_EQ(M.kernel("k").returnType().name(), "unsigned char");
}

TEST_F(TypeTest, QualifiersStayAtTheirLevel) {
  describe("void k(const float *restrict a, volatile int *const b,"
           "       const char **c, float d[restrict 4]) {}");
  EXPECT_TRUE(type(0).isRestrict());
  EXPECT_FALSE(type(0).isConst());
  EXPECT_TRUE(type(0).element().isConst());
  EXPECT_EQ(type(0).element().dtype().flags, KJIT_DTYPE_CONST);
  EXPECT_TRUE(type(1).isConst());
  EXPECT_TRUE(type(1).element().isVolatile());
  EXPECT_NE(Params[1].direction(), KJIT_DIRECTION_IN);
  EXPECT_FALSE(type(2).element().isConst());
  EXPECT_TRUE(type(2).element().element().isConst());
  EXPECT_FALSE(type(2).element().element().element());
  EXPECT_TRUE(type(3).isRestrict());
}

TEST_F(TypeTest, VariablesHaveTheirAddressSpace) {
  describe(R"(
    __device__ int counter;
    __constant__ float weights[4];
    __global__ void k(float *x) { *x = weights[counter]; })",
           "cuda");
  EXPECT_EQ(M.global("counter").type().addressSpace(), KJIT_SPACE_GLOBAL);
  EXPECT_EQ(M.global("weights").type().addressSpace(), KJIT_SPACE_CONSTANT);
  EXPECT_EQ(type(0).addressSpace(), KJIT_SPACE_GENERIC);
}

TEST_F(TypeTest, ArrayParametersDecayButKeepTheirExtents) {
  describe(R"(
    #define WIDTH 4
    void k(int n, int m, const double a[n][WIDTH], float b[], int c[static 3],
           float d[n + 2][m], float *e) {})");
  using Extents = std::vector<std::string_view>;
  EXPECT_EQ(Params[0].extents(), Extents());
  EXPECT_EQ(Params[2].extents(), (Extents{"n", "4"}));
  EXPECT_EQ(Params[3].extents(), Extents());
  EXPECT_EQ(Params[4].extents(), Extents{"3"});
  EXPECT_EQ(Params[5].extents(), (Extents{"n + 2", "m"}));
  EXPECT_EQ(Params[6].extents(), Extents());

  EXPECT_EQ(type(2).kind(), KJIT_TYPE_POINTER);
  EXPECT_EQ(Params[2].direction(), KJIT_DIRECTION_IN);
  EXPECT_EQ(type(2).element().kind(), KJIT_TYPE_ARRAY);
  EXPECT_EQ(type(2).element().count(), 4U);
  EXPECT_EQ(type(2).element().size(), 32U);
  EXPECT_EQ(type(5).element().count(), 0U);
  EXPECT_EQ(type(5).element().size(), 0U);
}

TEST_F(TypeTest, RecordsHaveTheirLayout) {
  describe(R"(
    struct Plain { char c; double d; short s[2][3]; };
    struct __attribute__((packed)) Packed { char c; double d; };
    struct Bits { unsigned a : 3; int b : 7; char c; long d : 40; };
    struct Tagged { int tag; union { float f; long l; }; _Alignas(32) char end; };
    struct Flexible { int n; double items[]; };
    void k(struct Plain a, struct Packed b, struct Bits c, struct Tagged d,
           struct Flexible *e) {})");
  EXPECT_EQ(membersOf(type(0)), (Strings{"c@0", "d@8", "s@16"}));
  EXPECT_EQ(type(0).size(), 32U);
  const Type Rows = type(0).fields().at(2).type;
  EXPECT_EQ(Rows.count(), 2U);
  EXPECT_EQ(Rows.element().count(), 3U);

  EXPECT_EQ(membersOf(type(1)), (Strings{"c@0", "d@1"}));
  EXPECT_EQ(type(1).align(), 1U);
  EXPECT_EQ(membersOf(type(2)), (Strings{"a@0:3", "b@3:7", "c@2", "d@24:40"}));

  EXPECT_EQ(membersOf(type(3)), (Strings{"tag@0", "@8", "end@32"}));
  EXPECT_EQ(type(3).align(), 32U);
  const Type Anonymous = type(3).fields().at(1).type;
  EXPECT_EQ(Anonymous.kind(), KJIT_TYPE_UNION);
  EXPECT_EQ(membersOf(Anonymous), (Strings{"f@0", "l@0"}));

  EXPECT_EQ(membersOf(type(4).element()), (Strings{"n@0", "items@8"}));
  EXPECT_EQ(type(4).element().size(), 8U);
}

TEST_F(TypeTest, InheritedMembersComeFirst) {
  describe(R"(
    struct Empty {};
    struct A { int a; };
    struct B { double b; };
    class C : Empty, A, B { static int shared; char c; void method(); };
    void k(C) {})",
           "c++");
  EXPECT_EQ(membersOf(type(0)), (Strings{"a@0", "b@8", "c@16"}));
}

TEST_F(TypeTest, RecursiveStructLeadsBackToItself) {
  describe(R"(
    struct Node { struct Node *next; int (*visit)(struct Node); int value; };
    void k(const struct Node *list) {})");
  Type Node = type(0).element();
  for (int Hop = 0; Hop != 5; ++Hop) {
    ASSERT_EQ(membersOf(Node), (Strings{"next@0", "visit@8", "value@16"}));
    Node = Node.fields()[0].type.element();
  }
}

TEST_F(TypeTest, EnumsHaveTheirEnumerators) {
  describe(R"(
    enum Sign { Minus = -1, Zero, Plus };
    enum class Mask : unsigned long { All = ~0ul };
    void k(Sign, Mask) {})",
           "c++");
  EXPECT_EQ(type(0).kind(), KJIT_TYPE_ENUM);
  EXPECT_EQ(type(0).dtype().kind, KJIT_TYPE_INT);
  const std::vector<Enumerator> Signs = type(0).enumerators();
  ASSERT_EQ(Signs.size(), 3U);
  EXPECT_EQ(Signs[0].value, -1);
  EXPECT_EQ(Signs[2].name, "Plus");
  EXPECT_EQ(type(1).element().name(), "unsigned long");
  EXPECT_EQ(static_cast<uint64_t>(type(1).enumerators().at(0).value),
            UINT64_MAX);
}

TEST_F(TypeTest, VectorsComplexNumbersAndFunctionsHaveElements) {
  describe(R"(
    #include <complex>
    typedef short Shorts __attribute__((vector_size(16)));
    typedef double Double3 __attribute__((ext_vector_type(3)));
    void k(Shorts, Double3, std::complex<double>, long (*)(float, char *)) {})",
           "c++");
  EXPECT_EQ(type(0).kind(), KJIT_TYPE_VECTOR);
  EXPECT_EQ(type(0).count(), 8U);
  EXPECT_EQ(type(0).element().name(), "short");
  EXPECT_EQ(type(1).count(), 3U);
  EXPECT_EQ(type(1).size(), 32U);
  EXPECT_EQ(type(2).kind(), KJIT_TYPE_COMPLEX);
  EXPECT_EQ(type(2).element().name(), "double");

  const Type Function = type(3).element();
  EXPECT_EQ(Params[3].direction(), KJIT_DIRECTION_NONE);
  EXPECT_EQ(Function.kind(), KJIT_TYPE_FUNCTION);
  EXPECT_EQ(Function.element().name(), "long");
  ASSERT_EQ(Function.fields().size(), 2U);
  EXPECT_EQ(Function.fields()[1].type.name(), "char *");
}

TEST_F(TypeTest, ReferencesArePointersAndSomeClassesAreOpaque) {
  describe(R"(
    struct Incomplete;
    struct Owner { ~Owner(); int *p; };
    void k(const double &, Incomplete *, Owner &&) {})",
           "c++");
  EXPECT_EQ(type(0).kind(), KJIT_TYPE_POINTER);
  EXPECT_TRUE(type(0).isReference());
  EXPECT_EQ(Params[0].direction(), KJIT_DIRECTION_IN);
  EXPECT_FALSE(type(1).isReference());
  EXPECT_EQ(type(1).element().kind(), KJIT_TYPE_OPAQUE);
  EXPECT_EQ(type(1).element().size(), 0U);
  EXPECT_EQ(type(2).element().kind(), KJIT_TYPE_OPAQUE);
}

TEST_F(TypeTest, ParameterNamesAreThoseOfTheDefinition) {
  describe("void k(int early); void k(int defined) {} void k(int late);");
  EXPECT_EQ(Params.at(0).name(), "defined");
  EXPECT_EQ(kernelNames(M), Strings{"k"});
}

//===- Kernels ------------------------------------------------------------===//

TEST(KernelNameTest, DefaultIsWhatTheSourceItselfExports) {
  CompileOptions Options;
  Options.headers = {{"util.h", "int in_header(void) { return 1; }"}};
  EXPECT_EQ(kernelNames(session().compile(R"(
    #include "util.h"
    #define DEFINE(name) int name(void) { return hidden() + in_header(); }
    static int hidden(void) { return 2; }
    DEFINE(from_macro)
    int plain(void) { return 3; })",
                                          Options)),
            (Strings{"from_macro", "plain"}));

  EXPECT_EQ(kernelNames(compileCXX(R"(
    namespace { void unnamed() {} }
    template <class T> void pattern(T) {}
    struct S { S(); void method(); };
    S::S() {}
    void S::method() {}
    void deleted() = delete;
    extern "C" { void with_c_linkage() { unnamed(); } }
    namespace a::b { void nested() {} })")),
            (Strings{"with_c_linkage", "a::b::nested"}));
}

TEST(KernelNameTest, NamespaceIsNeededOnlyToTellKernelsApart) {
  const Module M = compileCXX(R"(
    namespace left { int id() { return 1; } int only() { return 3; } }
    namespace right { int id() { return 2; } })");
  EXPECT_EQ(M.kernel("left::id").call<int>(), 1);
  EXPECT_EQ(M.kernel("right::id").call<int>(), 2);
  EXPECT_EQ(M.kernel("only").name(), "left::only");
  EXPECT_ERROR(M.kernel("id"), KJIT_ERROR_USAGE, "left::id", "right::id");
  EXPECT_ERROR(M.kernel("right::only"), KJIT_ERROR_USAGE, "right::only");
  EXPECT_ERROR(M.kernel("ft::id"), KJIT_ERROR_USAGE, "ft::id");
}

TEST(KernelNameTest, GlobalFunctionIsNotHiddenByANamespacedOne) {
  const Module M = compileCXX(
      "namespace ns { int f() { return 1; } } int f() { return 2; }");
  EXPECT_EQ(runF(M), 2);
}

constexpr const char *Overloads = R"(
  int pick(int) { return 1; }
  int pick(const float *, unsigned long) { return 2; }
  int pick() { return 3; })";

TEST(KernelNameTest, OverloadsGoByTheirParameterTypes) {
  const Module M = compileCXX(Overloads);
  EXPECT_EQ(M.kernel("pick(int)").call<int>(0), 1);
  for (const char *Name : {"pick(const float *, unsigned long)",
                           "pick(const float*,unsigned long)"})
    EXPECT_EQ(M.kernel(Name).call<int>(nullptr, 0), 2);
  EXPECT_EQ(M.kernel("pick()").call<int>(), 3);
  EXPECT_ERROR(M.kernel("pick"), KJIT_ERROR_USAGE, "pick(int");
  EXPECT_ERROR(M.kernel("pick(long)"), KJIT_ERROR_USAGE, "pick(long)");
}

TEST(KernelNameTest, CompileCanNameOneOverload) {
  const Module M = compileKernels("c++", Overloads, {"pick(int)"});
  EXPECT_EQ(M.kernels().size(), 1U);
  EXPECT_EQ(M.kernel("pick").call<int>(0), 1);
}

constexpr const char *Templates = R"(
  namespace blas {
  template <class T, int N = 2> T sum(const T *x) {
    static_assert(N > 0, "nothing to add");
    T total = 0;
    for (int i = 0; i < N; ++i)
      total += x[i];
    return total;
  }
  })";

TEST(KernelNameTest, TemplatesAreInstantiatedOnRequest) {
  EXPECT_EQ(kernelNames(compileCXX(Templates)), Strings());
  const Module M = compileKernels("c++", Templates,
                                  {"blas::sum<float,4>", "blas::sum<long>"});
  const Kernel Four = M.kernel("sum<float, 4>");
  EXPECT_EQ(Four.name(), "blas::sum<float, 4>");
  EXPECT_EQ(Four.params().at(0).type().name(), "const float *");
  EXPECT_EQ(Four.call<float>(std::array<float, 4>{1, 2, 3, 4}), 10);
  EXPECT_EQ(M.kernel("blas::sum<float,4>").name(), Four.name());
  EXPECT_EQ(M.kernel("blas::sum<long>").call<long>(std::array{5L, 6L}), 11);
}

TEST(KernelNameTest, RequestNeedsNoNamespaceEither) {
  EXPECT_EQ(kernelNames(compileKernels("c++", Templates, {"sum<float, 4>"})),
            Strings{"blas::sum<float, 4>"});
}

TEST(KernelNameTest, BadRequestIsAnErrorThatNamesIt) {
  EXPECT_ERROR(compileKernels("c++", Templates, {"blas::sum<int, 0>"}),
               KJIT_ERROR_COMPILE, "nothing to add");
  EXPECT_ERROR(compileKernels("c++", Templates, {"blas::sum"}),
               KJIT_ERROR_USAGE, "sum");
  for (const char *Lang : {"c", "c++"})
    for (const char *Name :
         {"absent", "declared", "variable", "f(", "f; int x"})
      EXPECT_ERROR(
          compileKernels(Lang,
                         "void declared(void); int variable; void f(void) {}",
                         {Name}),
          KJIT_ERROR_USAGE, Name)
          << Lang;
}

TEST(KernelNameTest, StaticAndInlineFunctionsGoByName) {
  const char *Source = R"(
    static int hidden(int x) { return x + 1; }
    inline int inlined(int x) { return x + 2; }
    static inline __attribute__((always_inline)) int both(int x) { return x + 3; }
    int exported(int x) { return x; })";
  for (const char *Lang : {"c", "c++"}) {
    SCOPED_TRACE(Lang);
    const Module M =
        compileKernels(Lang, Source, {"both", "hidden", "inlined", "hidden"});
    EXPECT_EQ(kernelNames(M), (Strings{"hidden", "inlined", "both"}));
    EXPECT_EQ(M.kernel("hidden").call<int>(10), 11);
    EXPECT_EQ(M.kernel("inlined").as<int(int)>()(10), 12);
    EXPECT_EQ(M.kernel("both").as<int(int)>()(10), 13);
  }
}

TEST(KernelNameTest, SourceNameHoldsWhateverTheSymbolIs) {
  EXPECT_EQ(runF(compileC(R"(
    int f(void) __asm__("renamed");
    int f(void) { return 8; })")),
            8);
  EXPECT_EQ(runF(compileC("int f(void) { return 9; }\n#define f broken(\n")),
            9);
  EXPECT_EQ(
      compileC("int größe(void) { return 7; }").kernel("größe").call<int>(), 7);
}

//===- Globals ------------------------------------------------------------===//

constexpr const char *Variables = R"(
  extern int elsewhere;
  int tentative;
  int tentative;
  static int secret = 5;
  const int limit = 9;
  int f(void) { static int local; return secret + local++; })";

TEST(GlobalTest, StaticVariableIsReachableOnlyWhenNamed) {
  const Module Plain = compileC(Variables);
  EXPECT_EQ(globalNames(Plain), (Strings{"tentative", "limit"}));
  EXPECT_ERROR(Plain.global("secret"), KJIT_ERROR_USAGE, "secret");

  CompileOptions Options;
  Options.globals = {"secret", "unknown", "f"};
  const Module M = session().compile(Variables, Options);
  M.global("secret").set(6);
  EXPECT_EQ(runF(M), 6);
}

TEST(GlobalTest, ConstVariableRefusesWrites) {
  const Global Limit = compileC(Variables).global("limit");
  EXPECT_TRUE(Limit.type().isConst());
  EXPECT_ERROR(Limit.set(1), KJIT_ERROR_ARGUMENT, "limit");
  EXPECT_EQ(Limit.get<int>(), 9);

  const Global Table = compileC("const int table[2] = {1, 2};").global("table");
  EXPECT_ERROR(Table.set(std::array{3}), KJIT_ERROR_ARGUMENT, "table");
}

TEST(GlobalTest, AddressIsTheOneThatKernelsUse) {
  const Module M = compileC("long g[3]; long *k(void) { return g; }");
  EXPECT_EQ(M.global("g").address(), M.kernel("k").call<long *>());
  EXPECT_EQ(M.global("g").type().count(), 3U);
}

TEST(GlobalTest, ArrayHasTheExtentOfItsDefinition) {
  const Module M =
      compileC("extern int a[]; int a[] = {1, 2, 3}; int b[];", {"-w"});
  EXPECT_EQ(M.global("a").getAll<int>(), (std::vector{1, 2, 3}));
  EXPECT_EQ(M.global("b").type().count(), 1U);
}

TEST(GlobalTest, VariablesOfCXXGoByTheirSourceNames) {
  const Module M = compileCXX(R"(
    namespace config { double scale = 1.5; }
    const int *data;
    double k() { return config::scale * *data; })");
  const int Four = 4;
  M.global("config::scale").set(2);
  M.global("data").set(&Four);
  EXPECT_EQ(M.kernel("k").call<double>(), 8);
  EXPECT_EQ(M.global("data").get<const int *>(), &Four);
}

TEST(GlobalTest, KernelThatIsNamedStillSeesWritesToItsGlobals) {
  const Module M =
      compileKernels("c", "int g = 1; static int f(void) { return g; }", {"f"});
  M.global("g").set(2);
  EXPECT_EQ(runF(M), 2);
}

//===- Constants ----------------------------------------------------------===//

TEST(ConstantTest, MacrosEnumeratorsAndConstantsAreArguments) {
  const char *Source = R"(
    #define BASE 4
    #define SIZE (BASE * 2 + 1)
    #define HALF 0.5f
    #define BIG 0xffffffffffffffffull
    #define NOT_A_VALUE struct {
    #define EMPTY
    enum { Minus = -3 };
    static const double Scale = 2.25;
    int variable;
    double same(double x) { return x; }
    int narrow(int x) { return x; })";
  for (const char *Lang : {"c", "c++"}) {
    SCOPED_TRACE(Lang);
    CompileOptions Options = optionsFor(Lang, {"-DFLAG=6", "-Werror"});
    Options.constants = {"NOT_A_VALUE", "EMPTY", "unknown", "variable",
                         "1 +",         "SIZE",  "HALF",    "BIG",
                         "Minus",       "Scale", "FLAG"};
    const Module M = session().compile(Source, Options);
    const Kernel Same = M.kernel("same"), Narrow = M.kernel("narrow");
    EXPECT_EQ(M.constant("SIZE").kind, KJIT_ARG_VALUE_AT);
    EXPECT_EQ(Narrow.call<int>(M.constant("SIZE")), 9);
    EXPECT_EQ(Narrow.call<int>(M.constant("Minus")), -3);
    EXPECT_EQ(Narrow.call<int>(M.constant("FLAG")), 6);
    EXPECT_EQ(Same.call<double>(M.constant("HALF")), 0.5);
    EXPECT_EQ(Same.call<double>(M.constant("Scale")), 2.25);
    EXPECT_ERROR(Narrow(M.constant("BIG")), KJIT_ERROR_ARGUMENT,
                 "18446744073709551615");
    for (const char *Name :
         {"BASE", "NOT_A_VALUE", "EMPTY", "unknown", "variable"})
      EXPECT_ERROR(M.constant(Name), KJIT_ERROR_USAGE, Name);
    EXPECT_TRUE(M.diagnostics().empty());
  }
}

TEST(ConstantTest, NameOfAFunctionIsAPointerToIt) {
  CompileOptions Options;
  Options.constants = {"twice", "mismatched"};
  const Module M = session().compile(R"(
    static int twice(int x) { return 2 * x; }
    static float mismatched(float x) { return x; }
    int apply(int (*g)(int), int x) { return g(x); })",
                                     Options);
  EXPECT_EQ(M.constant("twice").kind, KJIT_ARG_POINTER);
  EXPECT_EQ(M.kernel("apply").call<int>(M.constant("twice"), 21), 42);
  EXPECT_ERROR(M.kernel("apply")(M.constant("mismatched"), 1),
               KJIT_ERROR_ARGUMENT, "'g'");
}

TEST(KernelNameTest, RequestMaySpellParameterTypesInAnyWay) {
  const char *Source = R"(
    using Count = unsigned long;
    using Real = float;
    int f(const float *, unsigned long) { return 1; }
    int f(const double *, unsigned long) { return 2; })";
  CompileOptions Options = optionsFor("c++");
  Options.kernels = {"f(Real const *x, Count)"};
  const Module M = session().compile(Source, Options);
  EXPECT_EQ(M.kernels().size(), 1u);
  EXPECT_EQ(M.kernel(Options.kernels[0]).call<int>(nullptr, 0), 1);

  Options.kernels = {"f(int)"};
  EXPECT_ERROR(session().compile(Source, Options), KJIT_ERROR_USAGE,
               "f(const double *, unsigned long)");
}

TEST(KernelNameTest, TemplateThatWasNotRequestedIsExplained) {
  const Module M = compileCXX("template <class T> T id(T x) { return x; }");
  EXPECT_ERROR(M.kernel("id<int>"), KJIT_ERROR_USAGE, "id<...>",
               "asks for it by name");
}

} // namespace
