//===- JobTest.cpp - Compiles in the background, batches, and timing ------===//

#include "Conformance/Harness.h"

#include <condition_variable>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace kjit;
using namespace kjit::test;

static std::string returning(int Value) {
  return cat("int f(void) { return ", Value, "; }");
}

/// With no disk cache, so that what other tests compile is new to it.
static Session sessionWith(size_t Threads) {
  SessionOptions Options;
  Options.diskCache = false;
  Options.threads = Threads;
  return Session(Options);
}

static double sumOfPhases(const Timing &T) {
  return T.device + T.cache + T.preamble + T.frontend + T.optimize + T.codegen +
         T.load;
}

namespace {

/// Holds modules in their constructors, and so their jobs on their threads.
class Gate {
public:
  /// It opens by itself once \p Quorum modules are at it.
  explicit Gate(int Quorum = -1) : Quorum(Quorum) {}
  /// A worker may be the last to let go of a module, which calls back.
  ~Gate() {
    open();
    EXPECT_TRUE(await([&] { return Unloads == Arrivals; }));
  }

  /// Its `f` gives \p Value if the gate has opened, and 0 if it gave up.
  static std::string source(int Value) {
    return cat(R"(
      extern char gate;
      int arrive(void *), leave(void *);
      static int passed;
      __attribute__((constructor)) static void in(void) {
        passed = arrive(&gate);
      }
      __attribute__((destructor)) static void out(void) { leave(&gate); }
      int f(void) { return passed * )",
               Value, "; }");
  }
  CompileOptions options() {
    CompileOptions Options;
    Options.symbols = {{"gate", this}, {"arrive", &arrive}, {"leave", &leave}};
    return Options;
  }
  Job start(const Session &Jit, int Value) {
    return Jit.compileAsync(source(Value), options());
  }

  void open() {
    change([&] { IsOpen = true; });
  }
  bool awaitArrivals(int Count) {
    return await([&] { return Arrivals >= Count; });
  }
  bool awaitUnloads(int Count) {
    return await([&] { return Unloads >= Count; });
  }
  int arrivals() {
    const std::lock_guard Lock(Mutex);
    return Arrivals;
  }

private:
  static int arrive(Gate *G) {
    G->change([&] { G->IsOpen |= ++G->Arrivals == G->Quorum; });
    return G->await([&] { return G->IsOpen; });
  }
  static int leave(Gate *G) {
    G->change([&] { ++G->Unloads; });
    return 0;
  }

  void change(const Action &Step) {
    const std::lock_guard Lock(Mutex);
    Step();
    Changed.notify_all();
  }
  /// The limit turns a deadlock into a failure.
  bool await(const std::function<bool()> &Holds) {
    std::unique_lock Lock(Mutex);
    return Changed.wait_for(Lock, std::chrono::seconds(40), Holds);
  }

  std::mutex Mutex;
  std::condition_variable Changed;
  int Quorum, Arrivals = 0, Unloads = 0;
  bool IsOpen = false;
};

//===- One job ------------------------------------------------------------===//

TEST(JobTest, GivesTheModuleWithItsWarnings) {
  const Job J = session().compileAsync("int f(void) { int idle; return 7; }",
                                       optionsFor("c", {"-Wall"}));
  const Module M = J.get();
  EXPECT_TRUE(J.isDone());
  EXPECT_EQ(runF(M), 7);
  ASSERT_EQ(M.diagnostics().size(), 1u);
  EXPECT_EQ(M.diagnostics()[0].option, "-Wunused-variable");
  EXPECT_EQ(J.get().handle(), M.handle());
}

TEST(JobTest, FailsEachTimeThatItIsWaitedFor) {
  const Job J = session().compileFilesAsync({{"k.c", "\nint f() { retrun; }"}});
  for (int I = 0; I != 2; ++I) {
    const Error E = errorOf([&] { J.get(); });
    EXPECT_EQ(E.status(), KJIT_ERROR_COMPILE);
    ASSERT_FALSE(E.diagnostics().empty());
    EXPECT_EQ(E.diagnostics()[0].file, "k.c");
    EXPECT_EQ(E.diagnostics()[0].line, 2u);
  }
  EXPECT_FALSE(J.wait());
}

TEST(JobTest, ReportsBadOptionsOnlyWhenItIsWaitedFor) {
  const Job J = session().compileAsync(returning(1), optionsFor("cobol"));
  EXPECT_ERROR(J.get(), KJIT_ERROR_USAGE, "cobol");
}

TEST(JobTest, RunsWithNobodyWaiting) {
  Gate G;
  const Job J = G.start(session(), 3);
  ASSERT_TRUE(G.awaitArrivals(1));
  EXPECT_FALSE(J.isDone());
  G.open();
  while (!J.isDone())
    std::this_thread::yield();
  EXPECT_EQ(runF(J.get()), 3);
}

TEST(JobTest, CopiesAllThatItIsGiven) {
  Gate G;
  const Session Jit = sessionWith(1);
  const Job Blocker = G.start(Jit, 1);
  ASSERT_TRUE(G.awaitArrivals(1));

  int Host = 4000;
  Job J;
  {
    std::vector<Source> Sources = {{"first.c", R"(
      #include "values.h"
      enum { Kept = 9 };
      extern int host;
      int imported(void), second(void);
      static int counter = 5;
      static int f(int n, const int *x) {
        return host + imported() + HEADER + FLAG + second() + counter * n;
      })"},
                                   {"second.c", "int second() { return 1; }"}};
    CompileOptions Options = optionsFor("c", {"-DFLAG=20"});
    Options.headers = {{"values.h", "#define HEADER 300"}};
    Options.kernels = {"f"};
    Options.globals = {"counter"};
    Options.constants = {"Kept"};
    Options.contracts = {{"f", "in(x[n])"}};
    Options.symbols = {{"host", &Host}};
    Options.imports = {Jit.compile("int imported(void) { return 50000; }")};
    J = Jit.compileFilesAsync(Sources, Options);
    for (std::string *Text :
         {&Sources[0].name, &Sources[0].text, &Sources[1].text, &Options.lang,
          &Options.flags[0], &Options.headers[0].name, &Options.headers[0].text,
          &Options.kernels[0], &Options.globals[0], &Options.constants[0],
          &Options.contracts[0].kernel, &Options.contracts[0].text,
          &Options.symbols[0].name})
      std::fill(Text->begin(), Text->end(), '@');
  }

  // The only thread is busy, so the job runs here.
  const Module M = J.get();
  M.global("counter").set(2);
  EXPECT_EQ(M.kernel("f").call<int>("x"_a = std::vector{1, 2, 3}), 54327);
  EXPECT_NO_THROW(M.constant("Kept"));
  G.open();
  EXPECT_EQ(runF(Blocker.get()), 1);
}

TEST(JobTest, SeveralThreadsMayWait) {
  Gate G;
  const Job J = G.start(session(), 5);
  ASSERT_TRUE(G.awaitArrivals(1));
  Module Got[3];
  std::vector<std::thread> Waiters;
  for (Module &M : Got)
    Waiters.emplace_back([&] { M = J.get(); });
  G.open();
  for (std::thread &T : Waiters)
    T.join();
  for (const Module &M : Got)
    EXPECT_EQ(M.handle(), J.get().handle());
  EXPECT_EQ(runF(Got[0]), 5);
  EXPECT_EQ(G.arrivals(), 1);
}

//===- Lifetimes ----------------------------------------------------------===//

TEST(JobTest, OneThatIsDroppedBeforeItStartsNeverRuns) {
  Gate Busy, Dropped(1), Later(1);
  const Session Jit = sessionWith(1);
  const Job First = Busy.start(Jit, 1);
  ASSERT_TRUE(Busy.awaitArrivals(1));
  Dropped.start(Jit, 2);
  const Job Last = Later.start(Jit, 3);
  Busy.open();
  ASSERT_TRUE(Later.awaitArrivals(1));
  EXPECT_EQ(runF(Last.get()), 3);
  EXPECT_EQ(Dropped.arrivals(), 0);
  EXPECT_EQ(Jit.cacheInfo().misses, 2u);
}

TEST(JobTest, OneThatIsDroppedWhileItRunsUnloadsItsModule) {
  Gate G;
  Job J = G.start(sessionWith(1), 1);
  ASSERT_TRUE(G.awaitArrivals(1));
  J = Job();
  G.open();
  EXPECT_TRUE(G.awaitUnloads(1));
}

TEST(JobTest, OutlivesItsSession) {
  Gate G;
  std::vector<Job> Jobs;
  {
    const Session Jit = sessionWith(1);
    for (int Value : {1, 2, 3})
      Jobs.push_back(G.start(Jit, Value));
    ASSERT_TRUE(G.awaitArrivals(1));
  }
  G.open();
  EXPECT_TRUE(G.awaitArrivals(3));
  for (int Value : {1, 2, 3})
    EXPECT_EQ(runF(Jobs[Value - 1].get()), Value);
}

int compileMore(const Session *Jit) {
  int Sum = runF(Jit->compileAsync(returning(100)).get());
  for (const CompileResult &R : Jit->compileAll({returning(20), returning(3)}))
    Sum += runF(R.get());
  return Sum;
}

TEST(JobTest, AConstructorMayCompileAndWait) {
  expectInNewProcess([] {
    const Session Jit = sessionWith(1);
    CompileOptions Options;
    Options.symbols = {{"more", &compileMore}, {"jit", &Jit}};
    const Job J = Jit.compileAsync(R"(
      extern char jit;
      int more(void *);
      static int sum;
      __attribute__((constructor)) static void in(void) { sum = more(&jit); }
      int f(void) { return sum; })",
                                   Options);
    // Leaves the job to the session's only thread.
    while (!J.isDone())
      std::this_thread::yield();
    EXPECT_EQ(runF(J.get()), 123);
  });
}

TEST(JobTest, AForkedChildFinishesThoseUnderWay) {
  expectInNewProcess([] {
    const Session Jit = sessionWith(2);
    for (int Round = 1; Round != 4; ++Round) {
      std::vector<Job> Jobs;
      Jobs.reserve(4);
      for (int I = 0; I != 4; ++I)
        Jobs.push_back(Jit.compileAsync(returning(10 * Round + I)));
      auto AllAreRight = [&] {
        const Job New = Jit.compileAsync(returning(-Round));
        while (!New.isDone())
          std::this_thread::yield();
        int Wanted = 10 * Round;
        return runF(New.get()) == -Round &&
               std::all_of(Jobs.begin(), Jobs.end(), [&](const Job &J) {
                 return runF(J.get()) == Wanted++;
               });
      };
      if (Round != 1)
        Jobs[Round - 2].get();
      const pid_t Child = fork();
      if (Child == 0) {
        alarm(30);
        _exit(AllAreRight() ? 0 : 1);
      }
      EXPECT_TRUE(AllAreRight());
      int Status = 0;
      EXPECT_EQ(waitpid(Child, &Status, 0), Child);
      EXPECT_EQ(Status, 0);
    }
  });
}

TEST(JobTest, ExitWithSomeUnderWayIsSilent) {
  expectInNewProcess([] {
    // Never destroyed, so that the threads stay at work through the exit.
    static auto *Jobs = new std::vector<Job>;
    const Session Jit = sessionWith(4);
    for (int I = 0; I != 40; ++I)
      Jobs->push_back(Jit.compileAsync(returning(I)));
    EXPECT_EQ(runF(Jobs->front().get()), 0);
  });
}

//===- Batches ------------------------------------------------------------===//

TEST(BatchTest, GivesEachResultAndErrorInItsPlace) {
  const std::vector<CompileResult> Got = session().compileAll(
      {returning(1), "int f(void) { return first; }", returning(3),
       "int absent(void); int f(void) { return absent(); }",
       "int f(void) { return second; }", returning(1)});
  ASSERT_EQ(Got.size(), 6u);
  EXPECT_EQ(runF(Got[0].get()), 1);
  EXPECT_EQ(runF(Got[2].module), 3);
  EXPECT_EQ(runF(Got[5].get()), 1);
  EXPECT_ERROR(Got[3].get(), KJIT_ERROR_LINK, "absent");
  for (const auto &[Index, Name] : {std::pair(1, "first"), {4, "second"}}) {
    ASSERT_FALSE(Got[Index]);
    EXPECT_FALSE(Got[Index].module);
    EXPECT_EQ(Got[Index].error->status(), KJIT_ERROR_COMPILE);
    EXPECT_TRUE(contains(Got[Index].error->diagnostics().at(0).message, Name));
  }
  EXPECT_TRUE(session().compileAll({}).empty());
}

TEST(BatchTest, EachRequestHasItsOwnOptions) {
  const Source Tuned = {"k.c", "int f(void) { return N; }"};
  const std::vector<CompileResult> Got = session().compileBatch(
      {{{Tuned}, optionsFor("", {"-DN=1"})},
       {{Tuned}, optionsFor("", {"-fno-such-flag"})},
       {{}, {}},
       {{Tuned, {"g.cpp", "extern \"C\" int g() { return 2; }"}},
        optionsFor("", {"-DN=({ int g(void); g(); })"})}});
  ASSERT_EQ(Got.size(), 4u);
  EXPECT_EQ(runF(Got[0].get()), 1);
  EXPECT_ERROR(Got[1].get(), KJIT_ERROR_USAGE, "-fno-such-flag");
  EXPECT_ERROR(Got[2].get(), KJIT_ERROR_USAGE, "no source");
  EXPECT_EQ(runF(Got[3].get()), 2);
}

TEST(BatchTest, RunsInParallel) {
  Gate AllFour(4);
  const Strings Sources = {Gate::source(1), Gate::source(2), Gate::source(3),
                           Gate::source(4)};
  int Wanted = 0;
  for (const CompileResult &R :
       sessionWith(4).compileAll(Sources, AllFour.options()))
    EXPECT_EQ(runF(R.get()), ++Wanted);
}

TEST(BatchTest, CompilesEqualSourcesOnceAndGivesEachItsVariables) {
  const Session Jit = sessionWith(4);
  const std::vector<CompileResult> Got =
      Jit.compileAll(Strings(8, "int n; int f(void) { return ++n; }"));
  for (const CompileResult &R : Got)
    EXPECT_EQ(runF(R.get()), 1);
  EXPECT_EQ(Jit.cacheInfo().misses, 1u);
  EXPECT_EQ(Jit.cacheInfo().memoryHits, 7u);
}

//===- Timing -------------------------------------------------------------===//

TEST(TimingTest, ACompileHasEveryPhase) {
  const Session Jit = sessionWith(1);
  for (const Module &M :
       {Jit.compile(returning(1)), Jit.compileAsync(returning(2)).get()}) {
    const Timing T = M.timing();
    EXPECT_EQ(T.cacheResult, KJIT_CACHE_MISS);
    for (const double Phase :
         {T.cache, T.frontend, T.optimize, T.codegen, T.load})
      EXPECT_GT(Phase, 0);
    EXPECT_LE(sumOfPhases(T), T.total + 1e-9);
  }
}

TEST(TimingTest, ThePhasesAddUpToTheTotal) {
  // A preemption between two phases spoils one compile, and not all of them.
  const Session Jit = sessionWith(1);
  double Best = 0;
  for (int I = 0; I != 20 && Best < 0.9; ++I) {
    const Timing T = Jit.compile(returning(I)).timing();
    Best = std::max(Best, sumOfPhases(T) / T.total);
  }
  EXPECT_GE(Best, 0.9);
}

TEST(TimingTest, NeitherAHitNorALoadHasAFrontEnd) {
  const TempDir Folder;
  SessionOptions Where;
  Where.cacheDir = Folder.path();
  const Session Jit(Where);
  const std::string Text = "int n; int f(void) { return ++n; }";
  const std::string Saved = Jit.compile(Text).save();
  for (const auto &[M, Result] :
       {std::pair(Jit.compile(Text), KJIT_CACHE_MEMORY_HIT),
        {Session(Where).compile(Text), KJIT_CACHE_DISK_HIT},
        {Jit.load(Saved), KJIT_CACHE_OFF}}) {
    const Timing T = M.timing();
    EXPECT_EQ(T.cacheResult, Result);
    EXPECT_EQ(T.isHit(), Result != KJIT_CACHE_OFF);
    EXPECT_EQ(T.preambleUse, KJIT_PREAMBLE_NONE);
    EXPECT_EQ(T.preamble + T.frontend + T.optimize + T.codegen, 0);
    EXPECT_GT(T.load, 0);
    EXPECT_LE(sumOfPhases(T), T.total + 1e-9);
  }
}

} // namespace
