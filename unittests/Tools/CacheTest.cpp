//===- CacheTest.cpp - kjit-run's cache, and its times --------------------===//
#include "KjitRun.h"

using namespace kjit::test;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

namespace {

class KjitRunCache : public KjitRun {
protected:
  static std::string cacheOf(const std::string &Line) {
    const std::string Word =
        member(output("--json " + Line), "compile", "cache");
    return llvm::StringRef(Word).trim('"').str();
  }
  static std::string modules() {
    return member(output("--cache-info --json"), "cache", "modules");
  }

  const std::string Saxpy = "saxpy.c --args 4 2 iota:4 ones:4";
};

TEST_F(KjitRunCache, HitsUntilTheCodeWouldChange) {
  write("n.h", "#define N 1");
  write("k.c", "#include \"n.h\"\nint f(void) { return N; }");
  EXPECT_EQ(cacheOf("k.c"), "miss");
  EXPECT_EQ(cacheOf("k.c"), "hit");
  EXPECT_EQ(cacheOf("k.c -O1"), "miss");
  EXPECT_EQ(cacheOf("k.c --low-latency"), "miss");
  write("n.h", "#define N 2");
  EXPECT_EQ(cacheOf("k.c --expect return=2"), "miss");
  EXPECT_EQ(cacheOf("k.c --low-latency --expect return=2"), "miss");
  EXPECT_EQ(cacheOf("k.c"), "hit");
}

TEST_F(KjitRunCache, HitsWhateverTheValues) {
  EXPECT_EQ(cacheOf(Saxpy), "miss");
  for (const char *Values :
       {"2 1.e3 [1,-inf] random:2:-1:1", "n=0x2 a=0x1.8p1 y=full:2:7 x=zeros:2",
        "1 -2.5 f32:[1] float:ones:1", "0 2 null null"})
    EXPECT_EQ(cacheOf(std::string("saxpy.c --args ") + Values), "hit")
        << Values;

  write("k.c", R"(
    struct P { int k; float *v; };
    void f(_Bool b, struct P p, const char *s, int n, const int a[n]) {})");
  EXPECT_EQ(cacheOf("k.c --args 0 {1,[1]} null 1 [1]"), "miss");
  EXPECT_EQ(cacheOf("k.c --args true '{k: 1, v: iota:2}' '\"text\"' 2 ones"),
            "hit");
  EXPECT_EQ(
      cacheOf("k.c --fill random --args b=false p.k=2 p.v=[1] s=null n=3"),
      "hit");
}

TEST_F(KjitRunCache, StillFindsNamesThatAreAlsoValues) {
  write("k.c", "enum { inf = 7, ones = 8 }; int f(int a) { return a; }");
  EXPECT_EQ(output("k.c --args 1"), "return = 1\n");
  EXPECT_EQ(output("k.c --args inf"), "return = 7\n");
  EXPECT_EQ(output("k.c --args ones"), "return = 8\n");
  EXPECT_EQ(output("k.c -Dzeros=9 --args zeros"), "return = 9\n");
}

TEST_F(KjitRunCache, IsLeftAloneOnRequest) {
  EXPECT_EQ(cacheOf(Saxpy + " --no-cache --const n=4"), "off");
  EXPECT_FALSE(llvm::sys::fs::exists(cacheFolder()));
  EXPECT_EQ(cacheOf(Saxpy), "miss");
  EXPECT_EQ(cacheOf(Saxpy + " --no-cache"), "off");
}

TEST_F(KjitRunCache, HitsOnlyIfTheSpecialisationDoesToo) {
  EXPECT_EQ(cacheOf(Saxpy), "miss");
  EXPECT_EQ(cacheOf(Saxpy + " --const n=4"), "miss");
  EXPECT_EQ(cacheOf(Saxpy + " --const n=4"), "hit");
}

TEST_F(KjitRunCache, IsShownAndCleared) {
  EXPECT_EQ(modules(), "0");
  output(Saxpy);
  EXPECT_EQ(modules(), "1");
  EXPECT_THAT(output("--cache-info"),
              StartsWith("directory: " + cacheFolder() + "\nmodules: 1\n"));
  EXPECT_EQ(member(output("--cache-info --json"), "cache", "problem"), "null");
  EXPECT_THAT(output("--clear-cache"), StartsWith("removed 1 module and "));
  EXPECT_EQ(cacheOf(Saxpy), "miss");
  const std::string Cleared = output("--clear-cache --json");
  EXPECT_EQ(member(Cleared, "removed", "modules"), "1");
  EXPECT_EQ(member(Cleared, "cache", "modules"), "0");
  EXPECT_TRUE(failed(run("saxpy.c --clear-cache"), 2, "take no file"));
}

TEST_F(KjitRunCache, ThatCannotBeMadeCostsOnlyTheCompile) {
  write(cacheFolder(), "a file is in its way");
  const Outcome Got = run(Saxpy);
  EXPECT_EQ(Got.Out, "y = [1.0, 3.0, 5.0, 7.0]\n");
  EXPECT_EQ(Got.Err, "");
  EXPECT_THAT(output("--cache-info"), HasSubstr("problem: "));
}

TEST_F(KjitRunCache, AHitEndsAsTheMissDid) {
  write("early.c", R"(
    __attribute__((constructor)) static void in(void) { __builtin_trap(); }
    void f(void) {})");
  write("threads.c", R"(
    #include <pthread.h>
    #include <stdio.h>
    static void *work(void *p) { puts("done"); return p; }
    int main(void) {
      pthread_t t;
      pthread_create(&t, 0, work, 0);
      pthread_exit(0);
    })");
  write("warns.c", "int f(void) { int idle; return 1; }");
  for (int Round = 0; Round != 2; ++Round) {
    EXPECT_TRUE(failed(run("saxpy.c --args 5 2 iota:4 ones:5"), 4, "x[4]"));
    EXPECT_TRUE(failed(run("early.c"), 4, "a static constructor"));
    EXPECT_EQ(output("threads.c --timeout 60"), "done\n");
    // These miss, and come to make and use a preamble.
    for (const char *Flag : {"-DA", "-DB"})
      EXPECT_EQ(output(std::string("threads.c --timeout 60 ") + Flag),
                "done\n");
    EXPECT_TRUE(failed(run("warns.c -Wall"), 0, "unused variable 'idle'"));
  }
}

TEST_F(KjitRunCache, PrintsThePhases) {
  const Outcome Miss = run(Saxpy + " --time");
  EXPECT_EQ(Miss.Out, "y = [1.0, 3.0, 5.0, 7.0]\n");
  EXPECT_THAT(Miss.Err, ContainsRegex("\nfrontend +[0-9.]*[1-9][0-9.]* ms\n"));
  EXPECT_THAT(Miss.Err, ContainsRegex("\ntotal .* ms  .cache: miss, "));

  const Outcome Hit = run(Saxpy + " --time --json");
  EXPECT_THAT(Hit.Err, ContainsRegex("\nfrontend +0.000 ms\n"));
  EXPECT_THAT(member(Hit.Out, "compile", "phases"),
              HasSubstr("\"frontend\":0,"));
}

} // namespace
