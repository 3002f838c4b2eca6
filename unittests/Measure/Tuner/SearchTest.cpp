//===- SearchTest.cpp - Searches with a made-up worker and clock ----------===//

#include "Measure/Tuner/Search.h"
#include "Support/Outcome.h"
#include "llvm/Support/FileSystem.h"

#include <barrier>
#include <fstream>
#include <thread>

using namespace kjit;
using namespace kjit::measure;
using namespace kjit::test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Strings = std::vector<std::string>;

// The one parameter's value tells the fake worker what to do. It is a number of
// microseconds, with any of these after it:
//   w  gives other outputs    e  does not compile    c  crashes    h  hangs
//   l  is twice as slow in a race                    x  crashes in a race
//   _  makes no difference to the code               !  breaks the worker

namespace {

/// What the ranks of a host share.
struct Host {
  std::atomic<int> Compiling = 0, Measuring = 0, Disturbed = 0;
};

class Rank {
public:
  explicit Rank(Strings Values, std::string Results = "") {
    Setup.In = valueOf(Space::create({{"V", std::move(Values)}}));
    Setup.Options.Threads = 2;
    Setup.Results = std::move(Results);
    Setup.Threads = &Threads;
    Setup.Clock = [this] { return Now; };
    Setup.Compile = [In = Setup.In, On = On](const Point &At) {
      return compile(In->params()[0].Values[At[0]], *On);
    };
    Setup.MakeWorker = [this](const auto &) {
      return std::make_unique<Fake>(*this);
    };
    Setup.ObserverState = this;
    Setup.Observer = [](void *State, const kjit_tune_progress *At) {
      Rank &Self = *static_cast<Rank *>(State);
      if (At->latest)
        Self.Told.emplace_back(At->latest->values[0]);
      if (At->best)
        Self.BestTold = At->best->values[0];
      return Self.Told.size() < Self.StopAfter;
    };
  }

  static Built compile(const std::string &Value, Host &On) {
    ++On.Compiling;
    std::this_thread::sleep_for(std::chrono::microseconds(300));
    --On.Compiling;
    return Value.ends_with('e') ? Built{"", "no good"} : Built{Value};
  }

  Rank &run(const kjit_comm *Comm = nullptr) {
    auto Ranks = Team::join(Comm, Self);
    llvm::Error E =
        Ranks ? runSearch(Setup, **Ranks).moveInto(Result) : Ranks.takeError();
    Problem = toString(std::move(E));
    return *this;
  }

  /// "3:ok 1w:wrong 2:ok*", where the star marks what is resumed.
  std::string statuses() const {
    if (!Result)
      return Problem;
    std::string Text;
    for (const Trial &T : Result->trials())
      Text += (Text.empty() ? "" : " ") + T.Params.at("V") + ":" +
              kjit_variant_status_name(T.Result.Status) +
              (T.IsResumed ? "*" : "");
    return Text;
  }
  std::string best() const {
    return Result && Result->best() ? Result->best()->Params.at("V") : Problem;
  }

  std::shared_ptr<Host> On = std::make_shared<Host>();
  Workers Threads{2};
  SearchSetup Setup;
  Team::Member Self;
  size_t StopAfter = SIZE_MAX;
  /// The variant that has begun to crash.
  std::string Broken;
  /// By which each heat is slowed, in a cycle.
  std::vector<double> Loads{1};

  double Now = 0;
  Strings Measured, Raced, Told;
  std::string BestTold;
  std::vector<double> Shares;
  std::vector<std::optional<double>> Bests;
  Ref<Tuning> Result;
  std::string Problem;

private:
  struct Fake : Worker {
    explicit Fake(Rank &Of) : Of(Of) {}

    bool isStopped() const override { return false; }
    llvm::Expected<Outcome> load(llvm::StringRef Variant,
                                 std::string &Identity) override {
      Identity = Loaded = Variant.rtrim('_');
      return Outcome();
    }
    llvm::Expected<Outcome> measure(std::optional<double> Best) override {
      if (Loaded.ends_with('!'))
        return fail(KJIT_ERROR_DEVICE, "the worker is broken");
      Of.Measured.push_back(Loaded);
      Of.Bests.push_back(Best);
      Of.Now += 1;
      return run(Loaded, 1);
    }
    llvm::Expected<std::vector<Outcome>>
    race(llvm::ArrayRef<llvm::StringRef> Variants, double Share) override {
      double Load = Of.Loads[Of.Shares.size() % Of.Loads.size()];
      Of.Shares.push_back(Share);
      std::vector<Outcome> Results;
      for (llvm::StringRef V : Variants) {
        Of.Raced.emplace_back(V);
        Results.push_back(V.ends_with('x')
                              ? Outcome{KJIT_VARIANT_CRASH}
                              : run(V, V.ends_with('l') ? 2 * Load : Load));
      }
      return Results;
    }

    Outcome run(llvm::StringRef V, double Factor) {
      Host &On = *Of.On;
      On.Disturbed += On.Measuring++ + On.Compiling;
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      On.Disturbed += --On.Measuring + On.Compiling;
      if (V.ends_with('c') || V == Of.Broken)
        return {KJIT_VARIANT_CRASH, "SIGSEGV"};
      if (V.ends_with('h'))
        return {KJIT_VARIANT_TIMEOUT};
      Reference = Reference.value_or(V.ends_with('w'));
      if (V.ends_with('w') != Reference)
        return {KJIT_VARIANT_WRONG};
      return {KJIT_VARIANT_OK, "", {Factor * std::stoi(V.str()) / 1e6}};
    }

    Rank &Of;
    std::string Loaded;
    std::optional<bool> Reference;
  };
};

class Resume : public testing::Test {
protected:
  Resume() {
    EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("kjit-tuner", Folder));
    Path = (Folder + "/results").str();
  }
  ~Resume() override {
    EXPECT_FALSE(llvm::sys::fs::remove_directories(Folder));
  }

  std::string contents() const {
    std::ifstream File(Path);
    return {std::istreambuf_iterator<char>(File), {}};
  }
  void write(const std::string &Text) const { std::ofstream(Path) << Text; }

  llvm::SmallString<64> Folder;
  std::string Path;
};

/// Ranks that are threads of one host.
class World {
public:
  World(int Size, const Strings &Values, const std::string &Results = "") {
    for (int I = 0; I != Size; ++I) {
      Rank &R = Ranks.emplace_back(Values, Results);
      R.On = Ranks.front().On;
      R.Setup.Compile = [Values, On = R.On](const Point &At) {
        return Rank::compile(Values[At[0]], *On);
      };
    }
  }

  void run() {
    struct Network {
      std::barrier<> Meeting;
      std::string Bytes = {};
    } Net{std::barrier<>(static_cast<ptrdiff_t>(Ranks.size()))};
    using Seat = std::pair<Network *, int>;
    auto Broadcast = [](void *Context, void *Data, size_t Size, int Root) {
      auto [On, Own] = *static_cast<Seat *>(Context);
      if (Own == Root)
        On->Bytes.assign(static_cast<char *>(Data), Size);
      On->Meeting.arrive_and_wait();
      EXPECT_EQ(On->Bytes.size(), Size);
      On->Bytes.copy(static_cast<char *>(Data), Size);
      On->Meeting.arrive_and_wait();
      return 0;
    };
    std::vector<std::jthread> Threads;
    for (int I = 0, Size = static_cast<int>(Ranks.size()); I != Size; ++I)
      Threads.emplace_back([&, I, Size] {
        Seat Own(&Net, I);
        kjit_comm Comm{sizeof Comm, I, Size, &Own, Broadcast, nullptr};
        Ranks[I].run(&Comm);
      });
  }

  std::deque<Rank> Ranks;
};

} // namespace

/// From \p Count + 100 down to 101.
static Strings countdown(int Count) {
  Strings Values;
  for (; Count; --Count)
    Values.push_back(std::to_string(100 + Count));
  return Values;
}

TEST(Search, RecordsFailuresAndGoesOn) {
  Rank R({"1e", "1c", "50", "1w", "1h", "20", "20_", "900"});
  EXPECT_EQ(R.run().statuses(), "1e:compile-error 1c:crash 50:ok 1w:wrong "
                                "1h:timeout 20:ok 20_:ok 900:ok");
  EXPECT_EQ(R.best(), "20");
  EXPECT_EQ(R.Result->variant(6).same_as, 5);
  EXPECT_EQ(R.Told, R.Setup.In->params()[0].Values);
  EXPECT_THAT(R.Measured, ElementsAre("1c", "50", "1w", "1h", "20", "900"));
  EXPECT_EQ(R.Bests.back(), 20e-6);
  EXPECT_THAT(R.Raced, ElementsAre("20", "50"));
  EXPECT_EQ(Rank({"1e", "1c"}).run().Result->best(), nullptr);
}

TEST(Search, TheRaceDecides) {
  EXPECT_EQ(Rank({"30", "20l", "25"}).run().best(), "25");
  Rank R({"900", "1x", "1x_", "2x", "40"});
  EXPECT_EQ(R.run().statuses(), "900:ok 1x:crash 1x_:crash 2x:crash 40:ok");
  EXPECT_EQ(R.best(), "40");
  // It is not among the first leaders, but then seems faster than their best.
  EXPECT_EQ(Rank({"20l", "21l", "22l", "30"}).run().best(), "30");
}

TEST(Search, TheWinnerHasRacedAndNoneShowsALowerTime) {
  for (const std::vector<double> &Loads :
       {std::vector{3.0}, {3.0, 1.0}, {1.5, 2.0, 4.0}}) {
    Rank R(countdown(90));
    R.Loads = Loads;
    EXPECT_EQ(R.run().best(), "101");
    EXPECT_TRUE(R.Result->best()->IsRaced);
    for (const Trial &T : R.Result->trials())
      EXPECT_LE(R.Result->best()->Median, T.Median);
    // All must race if the machine stays slow, but then most heats are short.
    EXPECT_LE(llvm::count(R.Shares, 1), 8);
    EXPECT_EQ(R.Shares.size() > 8, Loads[1 % Loads.size()] > 1);
  }
}

TEST(Search, UnderABudgetOfTimeFewerLongKernelsRace) {
  auto NumRaced = [](double MaxSeconds) {
    Rank R({"1000000", "1000001", "1000002", "1000003", "1000004", "1000005"});
    R.Setup.Options.MaxSeconds = MaxSeconds;
    EXPECT_EQ(R.run().best(), "1000000");
    return llvm::count_if(R.Result->trials(),
                          [](const Trial &T) { return T.IsRaced; });
  };
  EXPECT_EQ(NumRaced(0), 6);
  EXPECT_EQ(NumRaced(100), 3);
  EXPECT_EQ(NumRaced(20), 1);
}

TEST(Search, OneThatBeatsTheChampionInASlowHeatGetsAnother) {
  Rank R({"20l", "21l", "22l", "30"});
  R.Loads = {1, 2, 1};
  EXPECT_EQ(R.run().best(), "30");
  EXPECT_EQ(R.Result->best()->Median, 30e-6);
  EXPECT_EQ(R.BestTold, "30");
}

TEST(Search, TheFirstThatRunsIsTheReferenceForEveryStrategy) {
  Strings Values{"1e", "2e", "1c", "500"};
  for (const std::string &Value : countdown(40))
    Values.push_back(Value + "w");
  for (auto How : {Strategy::Kind::Random, Strategy::Kind::Model})
    for (bool Overlaps : {false, true}) {
      Rank R(Values);
      R.Setup.Options = {.How = How, .MaxTrials = 12, .Overlaps = Overlaps};
      EXPECT_EQ(R.run().best(), "500");
      EXPECT_EQ(R.Result->trials().size(), 12u);
    }
}

TEST(Search, ABadCornerDoesNotEatTheBudget) {
  Strings Values = countdown(200);
  for (std::string &Value : llvm::MutableArrayRef(Values).take_front(30))
    Value += "e";
  Rank R(Values);
  R.Setup.Options = {.How = Strategy::Kind::Random, .MaxTrials = 20};
  EXPECT_NE(R.run().Result->best(), nullptr);
}

TEST(Search, NoCompileRunsDuringAMeasurementOnTheCPU) {
  Rank R(countdown(200));
  EXPECT_EQ(R.run().best(), "101");
  EXPECT_EQ(R.On->Disturbed, 0);
}

TEST(Search, AGPUMeasuresWhileCompilesRun) {
  // The second compile ends only when the first variant has been measured.
  Rank R({"1", "2", "3"});
  auto Measured = std::make_shared<std::atomic_flag>();
  R.Setup.Options.Overlaps = true;
  R.Setup.Compile = [Measured](const Point &At) {
    if (At[0] == 1)
      Measured->wait(false);
    return Built{std::to_string(At[0] + 1)};
  };
  R.Setup.Clock = [&] {
    if (R.Now > 0 && !Measured->test_and_set())
      Measured->notify_all();
    return R.Now;
  };
  EXPECT_EQ(R.run().statuses(), "1:ok 2:ok 3:ok");
}

TEST(Search, TheObserverCanStopACompileThatNeverEnds) {
  Rank R({"1"});
  auto IsOver = std::make_shared<std::atomic_flag>();
  R.Setup.Compile = [IsOver](const Point &) {
    IsOver->wait(false);
    return Built();
  };
  R.Setup.Clock = [&] { return R.Now += 0.01; };
  R.Setup.Observer = [](void *, const kjit_tune_progress *Now) {
    return Now->seconds < 0.15;
  };
  EXPECT_THAT(R.run().Result->trials(), IsEmpty());
  IsOver->test_and_set();
  IsOver->notify_all();
}

TEST_F(Resume, GoesOnWhereItWasStopped) {
  const Strings Values{"1e", "50", "1c", "40", "1w", "30l", "35"};
  Rank First(Values, Path);
  First.StopAfter = 4;
  EXPECT_EQ(First.run().best(), "40");
  EXPECT_THAT(First.Raced, IsEmpty());

  Rank Second(Values, Path);
  EXPECT_EQ(Second.run().statuses(), "1e:compile-error* 50:ok* 1c:crash* "
                                     "40:ok* 1w:wrong 30l:ok 35:ok");
  EXPECT_THAT(Second.Measured, ElementsAre("50", "1w", "30l", "35"));

  std::string Before = contents();
  Rank Third(Values, Path);
  Third.Setup.MakeWorker = nullptr;
  Third.Setup.Compile = nullptr;
  EXPECT_EQ(Third.run().best(), "35");
  EXPECT_EQ(Third.Told.size(), Values.size());
  EXPECT_EQ(contents(), Before);
}

TEST_F(Resume, SurvivesAKillAtAnyByte) {
  const Strings Values{"50", "1w", "30l", "35"};
  Rank(Values, Path).run();
  std::string Whole = contents();
  for (size_t Size = 0; Size < Whole.size(); Size += Size < 40 ? 1 : 17) {
    write(Whole.substr(0, Size));
    EXPECT_EQ(Rank(Values, Path).run().best(), "35") << Size;
    EXPECT_THAT(Rank(Values, Path).run().Measured, IsEmpty()) << Size;
  }
}

TEST_F(Resume, BudgetsCountWhatIsResumed) {
  auto Try = [&](size_t MaxTrials, double MaxSeconds) {
    Rank R(countdown(50), Path);
    R.Setup.Options = {Strategy::Kind::Model, 0, MaxTrials, MaxSeconds};
    R.run();
    return std::pair(R.Result->trials().size(), R.Measured.size());
  };
  using Counts = std::pair<size_t, size_t>;
  EXPECT_EQ(Try(10, 0), Counts(10, 10));
  EXPECT_EQ(Try(10, 0), Counts(10, 0));
  EXPECT_EQ(Try(5, 0), Counts(10, 0));
  // The reference runs again. Each measurement takes a second.
  EXPECT_EQ(Try(14, 0), Counts(14, 5));
  EXPECT_EQ(Try(0, 20), Counts(18, 5));
  EXPECT_EQ(Try(0, 20), Counts(18, 0));
}

TEST_F(Resume, AVerdictStandsOnlyIfTheReferencesAgree) {
  Rank({"50", "40", "1w", "30"}, Path).run();
  EXPECT_EQ(Rank({"30", "1w", "40"}, Path).run().statuses(),
            "30:ok* 1w:wrong* 40:ok*");
  EXPECT_EQ(Rank({"60", "50", "40", "1w"}, Path).run().statuses(),
            "60:ok 50:ok 40:ok* 1w:wrong*");
  EXPECT_EQ(Rank({"9w", "50", "40", "1w"}, Path).run().statuses(),
            "9w:ok 50:wrong 40:wrong 1w:ok");
}

TEST_F(Resume, AnotherStandsInForAReferenceThatNoLongerRuns) {
  Rank({"50", "40"}, Path).run();
  Rank R({"50", "40", "1w"}, Path);
  R.Broken = "50";
  EXPECT_EQ(R.run().statuses(), "50:crash* 40:ok* 1w:wrong");
  Rank Last({"50", "40", "2w"}, Path);
  Last.Broken = "40";
  EXPECT_THAT(Last.run().Problem, HasSubstr("no variant that was ok runs"));
}

TEST_F(Resume, TriesATimeoutAgainUnderALongerLimit) {
  auto Try = [&](double Timeout) {
    Rank R({"1h"}, Path);
    R.Setup.Options.Timeout = Timeout;
    return R.run().statuses();
  };
  EXPECT_EQ(Try(2), "1h:timeout");
  EXPECT_EQ(Try(1), "1h:timeout*");
  EXPECT_EQ(Try(3), "1h:timeout");
}

TEST_F(Resume, WritersOfOtherKeysShareAFile) {
  auto Try = [&](const char *Problem) {
    Rank R(countdown(100), Path);
    R.Setup.Of.Problem = Problem;
    return R.run().Measured.size();
  };
  std::thread Other([&] { EXPECT_EQ(Try("n=1"), 100u); });
  EXPECT_EQ(Try("n=2"), 100u);
  Other.join();
  EXPECT_EQ(Try("n=1") + Try("n=2"), 0u);
}

TEST_F(Resume, LeavesOtherFilesAlone) {
  for (auto [Text, Message] :
       {std::pair("int main() {}\n", "is not a results file"),
        {"{\"cache\": {}}", "is not a results file"},
        {"{\"format\":\"kjit-tuning\",\"version\":2}\n", "has version 2"}}) {
    write(Text);
    EXPECT_THAT(Rank({"1"}, Path).run().Problem, HasSubstr(Message));
    EXPECT_EQ(contents(), Text);
  }
  EXPECT_THAT(Rank({"1"}, Path + "/x").run().Problem, HasSubstr("cannot open"));
}

TEST_F(Resume, RanksShareTheVariantsAndTakeTurns) {
  Strings Values = countdown(30);
  Values.insert(Values.begin(), "1c");
  Values.insert(Values.end(), {"1w", "2w", "3w", "101_", "99l"});
  for (bool IsResumed : {false, true}) {
    World W(3, Values, Path);
    W.run();
    size_t Count = 0;
    for (const Rank &R : W.Ranks) {
      EXPECT_EQ(R.best(), "101");
      EXPECT_EQ(R.statuses(), W.Ranks[0].statuses());
      EXPECT_EQ(R.Told.size(), Values.size());
      EXPECT_EQ(R.Measured.size() > 8, !IsResumed);
      Count += R.Measured.size();
    }
    // The reference runs on each, and so may identical code in one round.
    EXPECT_LE(Count, IsResumed ? 0 : Values.size() + 2);
    EXPECT_EQ(W.Ranks[0].On->Disturbed, 0);
  }
  EXPECT_THAT(Rank(Values, Path).run().statuses(),
              HasSubstr("1w:wrong* 2w:wrong* 3w:wrong*"));
}

TEST(Ranks, ThoseOnOneGPUTakeTurns) {
  World W(4, countdown(40));
  for (auto [I, R] : llvm::enumerate(W.Ranks)) {
    R.Setup.Options.Overlaps = true;
    R.Self.Device = I < 3 ? "0" : "1";
    // Only the measurements on one GPU disturb each other.
    R.Setup.Compile = [](const Point &At) {
      return Built{std::to_string(140 - At[0])};
    };
  }
  W.Ranks[3].On = std::make_shared<Host>();
  W.run();
  EXPECT_EQ(W.Ranks[3].best(), "101");
  EXPECT_EQ(W.Ranks[0].On->Disturbed, 0);
}

TEST(Ranks, AStopOrAnErrorOnOneReachesAll) {
  World Stopped(3, countdown(200));
  Stopped.Ranks[2].StopAfter = 3;
  Stopped.run();
  World Broken(3, {"9", "8", "7!", "6", "5"});
  Broken.run();
  World Unlike(3, {"1"});
  Unlike.Ranks[1].Self.On.Cores = 64;
  Unlike.run();
  for (int I = 0; I != 3; ++I) {
    EXPECT_EQ(Stopped.Ranks[I].statuses(), Stopped.Ranks[0].statuses());
    EXPECT_LT(Stopped.Ranks[I].Result->trials().size(), 200u);
    EXPECT_EQ(Broken.Ranks[I].Problem,
              "the worker is broken\nnote: on rank 1 of 3");
    EXPECT_THAT(Unlike.Ranks[I].Problem, HasSubstr("unlike machines"));
  }
}
