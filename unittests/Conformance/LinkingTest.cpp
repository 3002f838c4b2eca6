//===- LinkingTest.cpp - Sources, libraries, hosts and other modules ------===//

#include "Conformance/Harness.h"

using namespace kjit;
using namespace kjit::test;

static int triple(int X) { return 3 * X; }

static Module compileImporting(std::string_view Source,
                               std::vector<Module> Imports) {
  CompileOptions Options;
  Options.imports = std::move(Imports);
  return session().compile(Source, Options);
}

namespace {

//===- Symbols ------------------------------------------------------------===//

TEST(SymbolTest, UnresolvedSymbolsAreNamed) {
  EXPECT_ERROR(compileC("int no_function(void); extern int no_variable;"
                        "int f(void) { return no_function() + no_variable; }"),
               KJIT_ERROR_LINK, "no_function", "no_variable");
  EXPECT_ERROR(compileCXX("namespace ns { int absent(float); }"
                          "int f() { return ns::absent(1); }"),
               KJIT_ERROR_LINK, "ns::absent(float)");
}

TEST(SymbolTest, WeakReferenceMayStayUnresolved) {
  EXPECT_EQ(runF(compileC("__attribute__((weak)) int optional(void);"
                          "int f(void) { return optional ? optional() : 5; }")),
            5);
}

TEST(SymbolTest, ModulesDefineTheSameNamesAsEachOtherAndLibc) {
  const char *Source =
      "__attribute__((noinline)) long random(void) { return N; }"
      "long (*volatile pointer)(void) = random;"
      "int f(void) { return pointer(); }";
  const Module One = compileC(Source, {"-DN=1"});
  const Module Two = compileC(Source, {"-DN=2"});
  EXPECT_EQ(runF(One), 1);
  EXPECT_EQ(runF(Two), 2);
  EXPECT_EQ(Two.kernel("random").call<long>(), 2);

  const Module Third = compileC("long random(void);"
                                "void *k(void) { return (void *)random; }");
  EXPECT_EQ(Third.kernel("k").call<void *>(), reinterpret_cast<void *>(random));
}

TEST(SymbolTest, ModuleIsInvisibleUnlessImported) {
  const Module Library = compileC("int provided(void) { return 1; }");
  EXPECT_ERROR(
      compileC("int provided(void); int f(void) { return provided(); }"),
      KJIT_ERROR_LINK, "provided");
}

TEST(SymbolTest, HostDefinesFunctionsAndVariables) {
  int OnTheStack = 4;
  CompileOptions Options;
  Options.symbols = {
      {"triple", &triple}, {"getpgid", &triple}, {"value", &OnTheStack}};
  const char *Source = "int triple(int), getpgid(int); extern int value;"
                       "int f(void) { return getpgid(triple(value++)); }";
  EXPECT_EQ(runF(session().compile(Source, Options)), 36);
  EXPECT_EQ(OnTheStack, 5);
  EXPECT_ERROR(compileC(Source), KJIT_ERROR_LINK, "triple");
}

TEST(SymbolTest, ModulesOwnDefinitionWinsOverTheHosts) {
  CompileOptions Options = optionsFor("c", {"-O0"});
  Options.symbols = {{"triple", &triple}};
  EXPECT_EQ(runF(session().compile("int triple(int x) { return x; }"
                                   "int f(void) { return triple(2); }",
                                   Options)),
            2);
}

TEST(SymbolTest, ImportSharesFunctionsAndVariables) {
  const Module Library = compileC(R"(
    int total;
    static int hidden(void) { return 1; }
    int add(int x) { return total += x * hidden(); })");
  const Module User = compileImporting(
      "extern int total; int add(int); int f(void) { ++total; return add(2); }",
      {Library});
  EXPECT_EQ(runF(User), 3);
  EXPECT_EQ(Library.global("total").get<int>(), 3);
  EXPECT_EQ(kernelNames(User), Strings{"f"});
  EXPECT_ERROR(
      compileImporting("int hidden(void); int f(void) { return hidden(); }",
                       {Library}),
      KJIT_ERROR_LINK, "hidden");
}

TEST(SymbolTest, ImportsAreSearchedInOrderAndBeforeLibc) {
  const char *Source = "long random(void) { return N; }";
  const Module One = compileC(Source, {"-DN=1"});
  const Module Two = Session().compile(Source, optionsFor("c", {"-DN=2"}));
  const char *User = "long random(void); int f(void) { return random(); }";
  EXPECT_EQ(runF(compileImporting(User, {One, Two, One})), 1);
  EXPECT_EQ(runF(compileImporting(User, {Two, One})), 2);
}

TEST(SymbolTest, ImportMustBeLoaded) {
  CompileOptions Options;
  Options.output = KJIT_OUTPUT_SIGNATURES;
  EXPECT_ERROR(compileImporting("", {session().compile("int g;", Options)}),
               KJIT_ERROR_USAGE);
}

//===- Several sources ----------------------------------------------------===//

TEST(SourcesTest, CAndCXXLinkTogether) {
  const Module M = session().compileFiles(
      {{"a.c", "int from_cxx(void); int class = 2;"
               "int f(void) { return from_cxx() + class; }"},
       {"b.cpp", "extern \"C\" int from_cxx() {"
                 "  try { throw 40; } catch (int n) { return n; } }"}});
  EXPECT_EQ(runF(M), 42);
  EXPECT_EQ(kernelNames(M), (Strings{"f", "from_cxx"}));
}

TEST(SourcesTest, StaticNamesAndTypesDoNotClash) {
  const std::vector<Source> Sources = {
      {"a.c", "struct S { int i; }; static int n = 1;"
              "static int get(void) { return n++; }"
              "int a(struct S s) { return get() + s.i; }"},
      {"b.c", "struct S { double d[2]; }; static int n = 10;"
              "static int get(void) { return n++; }"
              "int b(struct S *s) { return get(); }"},
      {"c.c", "int n = 100; int get(void) { return n; }"}};
  const Module M = session().compileFiles(Sources);
  struct {
    int I;
  } const Zero{};
  EXPECT_EQ(M.kernel("a").call<int>(Zero), 1);
  EXPECT_EQ(M.kernel("b").call<int>(nullptr), 10);
  EXPECT_EQ(M.kernel("b").params().at(0).type().element().size(), 16U);
  EXPECT_EQ(M.kernel("get").call<int>(), 100);
  EXPECT_EQ(M.global("n").get<int>(), 100);
}

TEST(SourcesTest, NamedStaticKernelIsNotConfusedWithAnotherSourcesSymbol) {
  CompileOptions Options;
  Options.kernels = {"abs", "f"};
  const Module M = session().compileFiles(
      {{"a.c", "static int abs(int x) { return 7; }"},
       {"b.c", "int abs(int); int (*volatile p)(int) = abs;"
               "int f(void) { return p(-2); }"}},
      Options);
  EXPECT_EQ(M.kernel("abs").call<int>(-2), 7);
  EXPECT_EQ(runF(M), 2);
}

TEST(SourcesTest, InlineDefinitionsMergeAndStrongBeatsWeak) {
  const std::string Next = "inline int next() { static int n; return ++n; }";
  const Module M = session().compileFiles(
      {{"a.cpp", Next + "[[gnu::weak]] int base() { return 0; } int other();"
                        "int f() { next(); return other() + base(); }"},
       {"b.cpp", Next + "int base() { return 10; }"
                        "int other() { return next(); }"}});
  EXPECT_EQ(runF(M), 12);
  EXPECT_EQ(M.kernel("base").call<int>(), 10);
}

TEST(SourcesTest, DuplicateDefinitionIsALinkError) {
  for (const char *Text : {"int twice(void) { return 1; }", "int twice = 1;"})
    EXPECT_ERROR(session().compileFiles({{"a.c", Text}, {"b.c", Text}}),
                 KJIT_ERROR_LINK, "twice");
}

TEST(SourcesTest, DiagnosticsNameTheirSource) {
  EXPECT_ERROR(session().compileFiles({{"a.c", "int a;"}, {"b.c", "int = ;"}}),
               KJIT_ERROR_COMPILE, "b.c:1:");
  const Module M =
      session().compileFiles({{"a.c", "#warning a"}, {"b.c", "#warning b"}});
  ASSERT_EQ(M.diagnostics().size(), 2U);
  EXPECT_EQ(M.diagnostics()[1].file, "b.c");
}

TEST(SourcesTest, BenchmarkRunsAsAKernelAndAsAProgram) {
  const Source Benchmark = {"bench.c", R"(
    void timer_start(void);
    extern int repeats;
    int *const unused_table[] = {&repeats};
    static int kernel_square(int x) { return x * x; }
    int main(int argc, char **argv) {
      timer_start();
      return kernel_square(argc + repeats) + *argv[0];
    })"};
  EXPECT_ERROR(session().compileFiles({Benchmark}), KJIT_ERROR_LINK,
               "timer_start");

  CompileOptions Options;
  Options.kernels = {"kernel_square"};
  for (const char *Level : {"-O0", "-O3"}) {
    Options.flags = {Level};
    const Module M = session().compileFiles({Benchmark}, Options);
    EXPECT_EQ(M.kernel("kernel_square").call<int>(5), 25);
  }

  const Module Program = session().compileFiles(
      {Benchmark,
       {"timer.c", "int repeats; void timer_start(void) { repeats = 2; }"}});
  char Name[] = "\1";
  char *Argv[] = {Name, nullptr};
  EXPECT_EQ(Program.kernel("main").call<int>(1, Argv), 10);
}

//===- Libraries ----------------------------------------------------------===//

class LibraryTest : public testing::Test {
protected:
  /// Builds \p Output from C source with the system compiler.
  void build(const std::string &Output, std::string_view Source,
             const Strings &Flags) const {
    Dir.write(Output + ".c", Source);
    Strings Command = {"cc", Output + ".c", "-o", Output};
    Command.insert(Command.end(), Flags.begin(), Flags.end());
    Dir.run(Command);
  }

  void buildShared(const std::string &Output, std::string_view Source,
                   Strings Flags = {}) const {
    Flags.insert(Flags.end(), {"-shared", "-fPIC"});
    build(Output, Source, Flags);
  }

  void buildArchive(const std::string &Output, const Strings &Members,
                    const char *Model = "-fPIC") const {
    Strings Command = {"ar", "rcs", Output};
    for (const std::string &Source : Members) {
      Command.push_back(Output + std::to_string(Command.size()) + ".o");
      build(Command.back(), Source, {"-c", Model});
    }
    Dir.run(Command);
  }

  static std::string answering(int Value) {
    return "int answer(void) { return " + std::to_string(Value) + "; }";
  }

  static int answerWith(Strings Flags) {
    return runF(compileC("int answer(void); int f(void) { return answer(); }",
                         std::move(Flags)));
  }

  TempDir Dir;
  const std::string SearchDir = "-L" + Dir.path();
};

TEST_F(LibraryTest, SharedLibraryServesOnlyModulesThatLinkIt) {
  buildShared("libone.so", answering(1));
  buildShared("libtwo.so", answering(2));
  const Module Held =
      compileC("int answer(void); int f(void) { return answer(); }",
               {SearchDir, "-lone"});
  EXPECT_EQ(runF(Held), 1);
  EXPECT_EQ(answerWith({"-l", "two", "-L", Dir.path()}), 2);
  EXPECT_EQ(answerWith({SearchDir, "-ltwo", "-lone"}), 2);
  EXPECT_EQ(answerWith({SearchDir, "-l:libone.so"}), 1);
  EXPECT_ERROR(answerWith({}), KJIT_ERROR_LINK, "answer");
}

TEST_F(LibraryTest, FoldersGoInOrderAndSharedBeatsStatic) {
  buildArchive("first/libk.a", {answering(1)});
  buildArchive("second/libk.a", {answering(2)});
  buildShared("second/libk.so", answering(3));
  const std::string First = "-L" + Dir / "first",
                    Second = "-L" + Dir / "second";
  EXPECT_EQ(answerWith({First, Second, "-lk"}), 1);
  EXPECT_EQ(answerWith({Second, First, "-lk"}), 3);
}

TEST_F(LibraryTest, RpathFindsALibraryAndItsDependency) {
  buildShared("deps/libinner.so", "int inner(void) { return 6; }",
              {"-Wl,-soname,libinner.so"});
  buildShared("libouter.so",
              "int inner(void); int answer(void) { return 7 * inner(); }",
              {"-Ldeps", "-linner"});
  EXPECT_ERROR(answerWith({SearchDir, "-louter"}), KJIT_ERROR_LINK,
               "libinner.so");
  EXPECT_EQ(answerWith({SearchDir, "-louter", "-Wl,-rpath," + Dir / "deps"}),
            42);
  EXPECT_EQ(answerWith({SearchDir, "-louter",
                        "-Wl,-rpath=" + Dir.path() + ":" + Dir / "deps"}),
            42);
}

TEST_F(LibraryTest, ArchiveGivesOnlyTheMembersThatAreNeeded) {
  buildArchive("libk.a",
               {"int helper(void) { return 40; }",
                "int helper(void); static int n; int answer(void) { return "
                "helper() + ++n; }",
                "int absent(void); int unused(void) { return absent(); }"});
  EXPECT_EQ(answerWith({SearchDir, "-lk"}), 41);
  EXPECT_EQ(answerWith({SearchDir, "-lk"}), 41);
  EXPECT_ERROR(compileC("int unused(void); int f(void) { return unused(); }",
                        {SearchDir, "-lk"}),
               KJIT_ERROR_LINK, "absent");
}

TEST_F(LibraryTest, ArchiveRunsItsConstructorsAndDestructors) {
  buildArchive("libk.a", {R"(
    extern int finished;
    static int value;
    __attribute__((constructor(300))) static void second(void) { value *= 7; }
    __attribute__((constructor(200))) static void first(void) { value = 6; }
    __attribute__((destructor)) static void finish(void) { ++finished; }
    int answer(void) { return value; })"});
  int Finished = 0;
  CompileOptions Options = optionsFor("c++", {SearchDir, "-lk"});
  Options.symbols = {{"finished", &Finished}};
  Module M = session().compile(R"(
    extern "C" int answer();
    static int early = answer();
    int f() { return early; })",
                               Options);
  EXPECT_EQ(runF(M), 42);
  EXPECT_EQ(Finished, 0);
  M = Module();
  EXPECT_EQ(Finished, 1);
}

TEST_F(LibraryTest, ArchiveUsesVariablesOfLibc) {
  buildArchive("libk.a", {"#include <stdio.h>\n"
                          "int answer(void) { return fileno(stderr); }"});
  EXPECT_EQ(answerWith({SearchDir, "-lk"}), 2);
}

// Code for an executable expects every variable within 2 GB of it.
TEST_F(LibraryTest, VariableOutOfAnArchivesReachIsALinkError) {
  buildArchive(
      "libk.a",
      {"extern int near, far; int answer(void) { return near + far; }"},
      "-fPIE");
  static int Near;
  CompileOptions Options = optionsFor("c++", {SearchDir, "-lk"});
  const uintptr_t Far = reinterpret_cast<uintptr_t>(&Near) + (1UL << 33);
  Options.symbols = {{"near", &Near}, {"far", reinterpret_cast<int *>(Far)}};
  for (const char *Use :
       {"int f() { return answer(); }", "static int early = answer();"})
    EXPECT_ERROR(session().compile(
                     "extern \"C\" int answer();" + std::string(Use), Options),
                 KJIT_ERROR_LINK, "libk.a");
}

TEST_F(LibraryTest, ObjectOfCXXThrowsToTheModule) {
  Dir.write("k.cpp", "struct S { int n; S() : n(9) {} } s;"
                     "void raise() { throw s.n; }");
  Dir.run({"c++", "-c", "-fPIC", "k.cpp"});
  EXPECT_EQ(runF(compileCXX("void raise(); int f() {"
                            "  try { raise(); } catch (int n) { return n; }"
                            "  return 0; }",
                            {Dir / "k.o"})),
            9);
}

TEST_F(LibraryTest, PathsAreTakenAsFlags) {
  build("k.o", answering(1), {"-c"});
  buildArchive("k.a", {answering(2)});
  buildShared("k.so", answering(3));
  buildShared("libk.so.1.2", answering(4));
  EXPECT_EQ(answerWith({Dir / "k.o"}), 1);
  EXPECT_EQ(answerWith({Dir / "k.a"}), 2);
  EXPECT_EQ(answerWith({Dir / "k.so"}), 3);
  EXPECT_EQ(answerWith({Dir / "libk.so.1.2"}), 4);
  EXPECT_ERROR(compileC(answering(5), {Dir / "k.o"}), KJIT_ERROR_LINK,
               "answer");
}

// Some of these are linker scripts or empty archives, which dlopen rejects.
TEST_F(LibraryTest, SystemLibrariesGoByTheirUsualNames) {
  for (const char *Flag :
       {"-lm", "-lc", "-lpthread", "-ldl", "-lrt", "-lstdc++", "-lgcc_s"})
    EXPECT_NO_THROW(compileC("double j0(double);"
                             "double k(double x) { return j0(x); }",
                             {Flag}))
        << Flag;
}

TEST_F(LibraryTest, MissingOrDamagedLibraryIsNamed) {
  EXPECT_ERROR(answerWith({"-lno_such_library"}), KJIT_ERROR_LINK,
               "no_such_library");
  EXPECT_ERROR(answerWith({Dir / "absent.a"}), KJIT_ERROR_LINK, "absent.a");
  for (const char *Name : {"bad.o", "bad.a", "bad.so"}) {
    Dir.write(Name, "\177ELF\2\1\1 is how it starts");
    EXPECT_ERROR(answerWith({Dir / Name}), KJIT_ERROR_LINK, Name);
  }
}

TEST(LinkErrorTest, DuplicateNamesBothFiles) {
  EXPECT_ERROR(session().compileFiles({{"a.c", "int x;"}, {"b.c", "int x;"}}),
               KJIT_ERROR_LINK, "'x'", "a.c and b.c");
}

TEST(LinkErrorTest, HugeStaticDataNamesTheFlagForIt) {
  EXPECT_ERROR(compileC("char a[3ul << 30], b[3ul << 30];"
                        "int f(int i) { return a[i] + b[i]; }"),
               KJIT_ERROR_LINK, "-mcmodel=medium");
}

TEST(LinkErrorTest, HostSymbolInCXXNeedsExternC) {
  CompileOptions Options = optionsFor("c++");
  Options.symbols = {{"host", &runF}};
  EXPECT_ERROR(
      session().compile("int host(int); int f() { return host(1); }", Options),
      KJIT_ERROR_LINK, "host(int)", "extern \"C\"");
}

} // namespace
