//===- ArtifactTest.cpp - kjit-run's artifacts, and --const ---------------===//
#include "KjitRun.h"

using namespace kjit::test;
using testing::HasSubstr;
using testing::Not;

namespace {

constexpr const char *Y = "y = [1.0, 3.0, 5.0, 7.0]\n";

//===- --const ------------------------------------------------------------===//

TEST_F(KjitRun, AFixedParameterIsLeftOutOrGiven) {
  for (const char *Rest :
       {"--args 2 iota:4 ones:4", "--args 4 2 iota:4 ones:4",
        "--args a=2 x=iota:4 y=ones:4", "--args 2 iota:4 y=ones:4 n=4",
        "--args 4 2 iota:4 y=ones:4", "--const a=2 --args iota:4 ones:4",
        "--contract 'in(x[n]) inout(y[n])' --args 2 iota ones"})
    EXPECT_EQ(output(std::string("saxpy.c --const n=4 ") + Rest), Y) << Rest;
}

TEST_F(KjitRun, FixesNamesStructsAndUnnamedParameters) {
  write("k.cpp", R"(
    #define N 300
    enum class Op { Add = 1, Mul = 20 };
    struct P { int a; double b; };
    int offset;
    double f(int n, Op op, P p, int) { return offset += n + int(op) + p.a + p.b; })");
  EXPECT_EQ(output("k.cpp --const n=-N --const op=Op::Mul --const p={1,2} "
                   "--const arg4=0 --global offset=4000 --expect offset=3723"),
            "return = 3723.0\n");
}

TEST_F(KjitRun, RefusesWhatCannotBeFixed) {
  auto Fixing = [](const std::string &Rest) {
    return run("saxpy.c --const " + Rest);
  };
  EXPECT_TRUE(failed(Fixing("n=4 --args 3 2 iota:4 ones:4"), 2, "n = 4"));
  EXPECT_TRUE(failed(Fixing("n=4 --contract 'in(x[n])' --args 2 iota:3 ones:4"),
                     2, "n = 4"));
  EXPECT_TRUE(failed(Fixing("m=4"), 2, "no parameter 'm'"));
  EXPECT_TRUE(failed(Fixing("n=2.5"), 2, "('n') is 'int', but 2.5"));
  EXPECT_TRUE(failed(Fixing("n=4294967301"), 2, "4294967301"));
  EXPECT_TRUE(failed(Fixing("x=iota:4"), 2, "only a scalar"));
  EXPECT_TRUE(failed(Fixing("n=4 --const n=4"), 2, "twice"));
  EXPECT_TRUE(failed(Fixing("n"), 2, "NAME=VALUE"));
  EXPECT_TRUE(failed(run("- --const argc=1", "int main(int argc) {}"), 2,
                     "a program takes no --const"));
}

TEST_F(KjitRun, ShowsWhatIsFixed) {
  EXPECT_THAT(output("saxpy.c -DN=4 --const n=N --describe"),
              HasSubstr("  n: int; fixed\n  a: float\n"));
  EXPECT_THAT(output("saxpy.c --const n=4 --describe --json"),
              HasSubstr(R"("if_left_out": "fixed")"));
  EXPECT_THAT(output("saxpy.c --const n=4 --explain --args 2 iota:4 ones:4"),
              HasSubstr("n = 4: it is fixed"));
  EXPECT_THAT(
      output("- --const a=111 --emit ir", "int f(int a) { return a * a; }"),
      HasSubstr("ret i32 12321"));
}

//===- Artifacts ----------------------------------------------------------===//

TEST_F(KjitRun, WritesAnArtifactAndRunsItByAnyName) {
  for (const std::string Name : {"k.kjit", "k.o", "k.so", "k.cu", "k"}) {
    EXPECT_EQ(output("saxpy.c -o " + Name), "");
    EXPECT_EQ(output(Name + " --args 4 2 iota:4 ones:4"), Y) << Name;
  }
  const std::string Described = output("saxpy.c --describe");
  ASSERT_FALSE(llvm::sys::fs::remove("saxpy.c"));
  EXPECT_EQ(output("k --describe"), Described);
  const std::string Bytes = output("k -o -");
  EXPECT_EQ(output("- --args 4 2 iota:4 ones:4", Bytes), Y);
  EXPECT_EQ(output("k --contract 'in(x[n]) inout(y[n])' --args a=2 x=iota:4 "
                   "y=ones"),
            Y);
  EXPECT_EQ(member(output("k --json --args 0 0 [] []"), "compile", "cache"),
            "\"off\"");
}

TEST_F(KjitRun, WritesAndThenRunsIfThereAreArguments) {
  EXPECT_EQ(output("saxpy.c -o k --args 4 2 iota:4 ones:4"), Y);
  EXPECT_EQ(output("k --args 4 2 iota:4 ones:4"), Y);
  EXPECT_TRUE(failed(run("- -o k --expect return=2", "int f() { return 1; }"),
                     1, "not met"));
  EXPECT_EQ(member(output("saxpy.c -o k --json"), "artifact"), "\"k\"");
}

TEST_F(KjitRun, SpecialisesBeforeSavingOrAfterLoading) {
  output("saxpy.c --const n=4 -o fixed");
  output("saxpy.c -o general");
  output("general --const n=4 -o later");
  for (const std::string Line : {"fixed", "later", "general --const n=4"}) {
    EXPECT_EQ(output(Line + " --args 2 iota:4 ones:4"), Y) << Line;
    EXPECT_TRUE(failed(run(Line + " --args 3 2 iota:4 ones:4"), 2, "n = 4"));
  }
  EXPECT_EQ(output("fixed --const a=2 --args iota:4 ones:4"), Y);
}

TEST_F(KjitRun, AnArtifactWithAMainIsAProgram) {
  write("p.c", R"(
    int puts(const char *);
    __attribute__((constructor)) static void in(void) { puts("start"); }
    int twice(int a) { return 2 * a; }
    int main(int argc, char **argv) { puts(argv[1]); return argc + 3; })");
  EXPECT_EQ(output("p.c -o p"), "");
  const Outcome Got = run("p --args hello");
  EXPECT_EQ(Got.Status, 5);
  EXPECT_EQ(Got.Out, "start\nhello\n");
  EXPECT_EQ(output("p --kernel twice --args 4"), "start\nreturn = 8\n");
  EXPECT_THAT(output("p --kernel twice --describe"), Not(HasSubstr("main")));
}

TEST_F(KjitRun, AnArtifactIsLinkedAsItLoads) {
  output("- -o k", "unsigned ns_get16(const char *);\n"
                   "int f(void) { return ns_get16(\"\\1\\2\"); }");
  EXPECT_TRUE(failed(run("k"), 3, "ns_get16"));
  EXPECT_EQ(output("k -l:libresolv.so.2"), "return = 258\n");
}

TEST_F(KjitRun, WritesAnArtifactForAnotherMachine) {
  output("saxpy.cu --arch sm_75 --const n=4 -o gpu");
  EXPECT_THAT(output("gpu --describe"), HasSubstr("n: int; fixed"));
  EXPECT_TRUE(failed(run("gpu --device cpu"), 2, "is for cuda"));
#ifdef __x86_64__
  // Only AMD's Bulldozer family has these, which has no AVX-512.
  output("saxpy.c -march=bdver1 -mavx512f -o odd");
  EXPECT_TRUE(failed(run("odd --args 0 0 [] []"), 4, "fma4") ||
              failed(run("odd --args 0 0 [] []"), 4, "avx512f"));
#endif
}

TEST_F(KjitRun, RefusesToCompileAnArtifact) {
  output("saxpy.c -o k");
  for (const std::string Rest :
       {"-DN=1", "-O1", "-Iinclude", "-march=x86-64", "--lang c", "--emit ir",
        "--arch sm_90", "--low-latency", "saxpy.c"})
    EXPECT_TRUE(failed(run("k " + Rest), 2, "artifact")) << Rest;
  const std::string Bytes = read("k");
  write("cut", Bytes.substr(0, Bytes.size() / 2));
  EXPECT_TRUE(failed(run("cut"), 2, "truncated"));
}

TEST_F(KjitRun, WritesNoArtifactOverWhatMatters) {
  EXPECT_TRUE(failed(run("saxpy.c -o ./saxpy.c"), 2, "overwrite"));
  EXPECT_TRUE(failed(run("saxpy.c -o k --emit asm"), 2, "-o writes"));
  EXPECT_TRUE(failed(run("saxpy.c -o - --json"), 2, "no room"));
  EXPECT_EQ(member(run("saxpy.c -o no/k --json").Out, "error", "kind"),
            "\"file\"");
  write("k", "old");
  EXPECT_EQ(run("- -o k", "int f(").Status, 3);
  EXPECT_EQ(read("k"), "old");
}

TEST_F(KjitRunOnGPU, RunsArtifactsAndSpecialisations) {
  output("saxpy.cu -o here");
  output("saxpy.cu --arch sm_75 -o old");
  for (const std::string File : {"saxpy.cu", "here", "old"}) {
    EXPECT_EQ(output(File + " --size 4 --args 4 2 iota:4 ones:4"), Y);
    EXPECT_EQ(output(File + " --size 4 --const n=4 --args 2 iota:4 ones:4"), Y);
  }
}

} // namespace
