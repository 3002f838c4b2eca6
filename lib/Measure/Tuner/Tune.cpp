//===- Tune.cpp - kjit_tune's arguments, checked --------------------------===//

#include "API/Difference.h"
#include "API/HandOver.h"
#include "API/ListReader.h"
#include "Invoke/LaunchCheck.h"
#include "Measure/Analysis/MemoryLevels.h"
#include "Measure/Report/Text.h"
#include "Measure/Timing/Sampling.h"
#include "Measure/Tuner/Candidate.h"
#include "Measure/Tuner/Search.h"
#include "Measure/Tuner/VariantCompiler.h"
#include "Support/Bytes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Threading.h"

using namespace kjit;
using namespace kjit::measure;
using namespace llvm;

/// For each leader in a race. A benchmark's own limits would take longer than
/// most searches.
static constexpr double MinRaceSeconds = 0.01, MaxRaceSeconds = 0.03;

namespace {

/// Turns the caller's arguments into a SearchSetup, which refers to them.
class Preparation {
public:
  Preparation(kjit_session &Session, const kjit_tune_options &Given)
      : Session(Session), Given(Given) {}

  Expected<Team::Member> run(const kjit_request &Request,
                             ArrayRef<kjit_arg> Args,
                             const kjit_launch *Launch);

  SearchSetup Setup;

private:
  Error readSpace();
  Error readOptions();
  Error readBench();
  Error readLaunch(const kjit_launch *Launch);
  Error readTask(const kjit_launch *Launch);
  Expected<std::string> digestSetup() const;
  Error prepareCompiler(const Candidate &For);
  std::string describeSearch(StringRef Shared) const;

  kjit_session &Session;
  const kjit_tune_options &Given;
  SmallVector<StringRef> Restrictions;
  Task What = {};
};

} // namespace

Error Preparation::readSpace() {
  ListReader Read;
  std::vector<Parameter> Params;
  for (const kjit_tune_param &P :
       Read(Given.params, Given.num_params, "params")) {
    ArrayRef<const char *> Values = Read(P.values, P.num_values, "values");
    Params.push_back({StringRef(P.name).str(), {Values.begin(), Values.end()}});
  }
  append_range(Restrictions, Read(Given.restrictions, Given.num_restrictions,
                                  "restrictions"));
  if (Error E = Read.takeError())
    return E;
  return Space::create(std::move(Params), Restrictions).moveInto(Setup.In);
}

Error Preparation::readOptions() {
  if (Given.flags >= 2 * KJIT_TUNE_SETS_RTOL)
    return fail(KJIT_ERROR_USAGE,
                "the tuning has flags that this version of kjit lacks");
  for (auto [Name, Number] : {std::pair("max_seconds", Given.max_seconds),
                              {"timeout", Given.timeout},
                              {"rtol", Given.rtol},
                              {"atol", Given.atol}})
    if (!(Number >= 0))
      return fail(KJIT_ERROR_USAGE,
                  "the tuning's {0} must be 0 or more, but is {1}", Name,
                  std::isnan(Number) ? "nan" : formatFigure(Number));

  SearchOptions &Options = Setup.Options;
  Options.Seed = Given.seed;
  Options.MaxTrials = Given.max_trials;
  Options.MaxSeconds = std::isinf(Given.max_seconds) ? 0 : Given.max_seconds;
  if (Given.timeout > 0)
    Options.Timeout = Given.timeout;
  Options.HasExpected = Given.num_expected;
  Options.Threads = hardware_concurrency().compute_thread_count();
  if (Options.MaxTrials || Options.MaxSeconds > 0)
    Options.How = Strategy::Kind::Model;
  if (StringRef Name = Given.strategy; !Name.empty())
    return Strategy::parseKind(Name).moveInto(Options.How);
  return Error::success();
}

Error Preparation::readBench() {
  kjit_bench_options Bench;
  if (Error E = readSized(Bench, Given.bench, "kjit_bench_options"))
    return E;
  Bench.observer = nullptr;
  // Whoever asks for a precision wants the time for it too.
  if (Bench.max_seconds == 0 && Bench.precision == 0)
    Bench.max_seconds = std::max(MaxRaceSeconds, Bench.min_seconds);
  if (Bench.min_seconds == 0 &&
      !(Bench.max_seconds > 0 && Bench.max_seconds < MinRaceSeconds))
    Bench.min_seconds = MinRaceSeconds;
  return readBenchOptions(&Bench).moveInto(What.Bench);
}

Error Preparation::readLaunch(const kjit_launch *Launch) {
  if (Error E = readSized(What.Launch, Launch, "kjit_launch"))
    return E;
  if (Error E = validate(What.Launch))
    return fail(KJIT_ERROR_ARGUMENT, "cannot tune the kernel: {0}",
                toString(std::move(E)));
  return Error::success();
}

Error Preparation::readTask(const kjit_launch *Launch) {
  Error Problem = readLaunch(Launch);
  ListReader Read;
  What.Expected = Read(Given.expected, Given.num_expected, "expected");
  What.Globals = Read(Given.globals, Given.num_globals, "globals");
  What.Constants = Read(Given.fixed, Given.num_fixed, "fixed");
  keepFirst(Problem, Read.takeError());
  keepFirst(Problem, readBench());
  if (Given.rtol > 0 || Given.flags & KJIT_TUNE_SETS_RTOL)
    What.RelativeTolerance = Given.rtol;
  What.AbsoluteTolerance = Given.atol;
  What.Timeout = Setup.Options.Timeout;
  return Problem;
}

/// Results files hold this: a change to it costs their owners a search.
Expected<std::string> Preparation::digestSetup() const {
  ByteWriter Out;
  const kjit_launch &Launch = What.Launch;
  for (const kjit_dims *Dims : {&Launch.grid, &Launch.size, &Launch.block}) {
    Out.number(Dims->rank);
    for (int64_t Extent : ArrayRef(Dims->extent).take_front(Dims->rank))
      Out.number(Extent);
  }
  Out.number(Launch.shared);
  Out.number(Launch.flags & KJIT_LAUNCH_SETS_SHARED);
  Out.number(What.Bench.flags & (KJIT_BENCH_COLD | KJIT_BENCH_RESTORE));
  Out.text(formatNumber(What.RelativeTolerance.value_or(-1)));
  Out.text(formatNumber(What.AbsoluteTolerance));
  describeVariables(Out, {"OMP_NUM_THREADS", "KJIT_NUM_THREADS"});

  // The integers are in the problem. A struct may hold addresses.
  std::vector<kjit_arg> Reals;
  for (const kjit_arg &Arg : What.Args)
    if (is_contained({KJIT_ARG_VALUE, KJIT_ARG_VALUE_AT}, Arg.kind) &&
        is_contained({KJIT_TYPE_FLOAT, KJIT_TYPE_BFLOAT, KJIT_TYPE_BOOL},
                     Arg.type.kind))
      Reals.push_back(Arg);
  for (ArrayRef<kjit_arg> List :
       {ArrayRef(Reals), What.Globals, What.Constants}) {
    Expected<Digest> Contents = digestArguments(Session, List);
    if (!Contents)
      return Contents.takeError();
    Out.text(Contents->hex());
  }
  return Digest::of(Out.Bytes).hex();
}

Error Preparation::prepareCompiler(const Candidate &For) {
  if (!For.Where.From.empty())
    return fail(KJIT_ERROR_USAGE,
                "cannot tune with symbols or imports: variants run in another "
                "process\nnote: pass their sources, or link a library with -l");
  CompileOptions Request = For.Options;
  // Static variables are dropped unless they are asked for.
  for (const kjit_arg &Arg :
       concat<const kjit_arg>(What.Globals, What.Expected))
    if (Arg.name)
      Request.Job.Wanted.Globals.emplace_back(Arg.name);
  auto Compiler = VariantCompiler::create(Session, std::move(Request),
                                          For.Where, For.Of.Kernel, Setup.In);
  if (Compiler)
    Setup.Compile = std::bind_front(&VariantCompiler::compile, *Compiler);
  return Compiler.takeError();
}

/// What ranks must have in common, to follow describeRequest().
std::string Preparation::describeSearch(StringRef Shared) const {
  ByteWriter Out;
  auto Item = [&](StringRef Name, StringRef Text) {
    Out.text(Name);
    Out.text(Text);
  };
  Item("kernels", Setup.Of.Kernel);
  Item("numbers of parameters", utostr(Setup.In->params().size()));
  for (const auto &[Name, Values] : Setup.In->params())
    Item("parameters", Name + '=' + join(Values, ","));
  Item("restrictions", join(Restrictions, "; "));
  Item("problems", Setup.Of.Problem);
  const SearchOptions &Options = Setup.Options;
  Item("strategies", Strategy::nameOf(Options.How));
  Item("seeds", utostr(Options.Seed));
  Item("budgets of trials", utostr(Options.MaxTrials));
  Item("budgets of time", formatNumber(Options.MaxSeconds));
  Item("timeouts", formatNumber(Options.Timeout));
  Item("numbers of expected outputs", utostr(What.Expected.size()));
  Item("launches, numbers, variables or tolerances", Shared);
  return std::move(Out.Bytes);
}

/// Tells the GPUs of a host apart. Empty if \p For runs on the processor.
static std::string gpuOf(const Candidate &For) {
  DeviceKind Kind = For.Where.For.Kind;
  if (Kind == DeviceKind::CPU ||
      (Kind == DeviceKind::OpenCL &&
       isProcessor(*cantFail(For.Where.On->context()))))
    return "";
  // A launcher often shows each rank one GPU, which all then call number 0.
  size_t Index = cantFail(DeviceName::parse(For.Device)).Indices.back();
  SmallVector<StringRef> Visible;
  SplitString(std::getenv("CUDA_VISIBLE_DEVICES"), Visible, ", ");
  return Index < Visible.size() ? Visible[Index].str() : utostr(Index);
}

Expected<Team::Member> Preparation::run(const kjit_request &Request,
                                        ArrayRef<kjit_arg> Args,
                                        const kjit_launch *Launch) {
  Setup.Clock = [Start = std::chrono::steady_clock::now()] {
    auto Now = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(Now - Start).count();
  };
  What.Args = Args;
  Error Problem = readSpace();
  keepFirst(Problem, readOptions());
  keepFirst(Problem, readTask(Launch));
  if (Problem)
    return Problem;
  Expected<Candidate> For =
      Candidate::read(Session, Request, Given.kernel, Args);
  if (!For)
    return For.takeError();
  if (Error E = prepareCompiler(*For))
    return E;
  Setup.Of = For->Of;
  Setup.Results = StringRef(Given.results);
  Expected<std::string> Shared = digestSetup();
  if (!Shared)
    return Shared.takeError();
  // Each rank may have data of its own, and so expect other outputs.
  if (!Setup.Results.empty()) {
    Expected<Digest> Outputs = digestArguments(Session, What.Expected);
    if (!Outputs)
      return Outputs.takeError();
    Setup.Of.Setup = Digest::of(*Shared + Outputs->hex()).hex();
  }

  std::string GPU = gpuOf(*For);
  Setup.Options.Overlaps = !GPU.empty();
  What.Device = Setup.Device = For->Device;
  What.Kernel = For->Of.Kernel;
  Setup.Folder = For->Folder;
  Setup.Threads = &Session.Background;
  Setup.MakeWorker = [this](std::function<bool()> KeepGoing) {
    return Worker::create(Session, What, std::move(KeepGoing));
  };
  Setup.Observer = Given.observer;
  Setup.ObserverState = Given.observer_state;
  return Team::Member{describeRequest(For->Options) + describeSearch(*Shared),
                      For->Of.On, std::move(GPU)};
}

kjit_status kjit_tune(kjit_session *Session, const kjit_request *Request,
                      const kjit_arg *Args, size_t NumArgs,
                      const kjit_launch *Launch,
                      const kjit_tune_options *Options, kjit_tuning **Out) {
  KJIT_REQUIRE(Options);
  kjit_tune_options Given;
  if (Error E = readSized(Given, Options, "kjit_tune_options"))
    return report(std::move(E));
  // From here on, the other ranks must learn of a failure.
  if (!Session || !Request || !Out || (NumArgs && !Args))
    return report(
        Team::join(Given.comm,
                   fail(KJIT_ERROR_USAGE, "kjit_tune: these must not be null: "
                                          "session, request, args, out"))
            .takeError());
  Preparation Prepared(*Session, Given);
  Expected<std::unique_ptr<Team>> Ranks =
      Team::join(Given.comm, Prepared.run(*Request, {Args, NumArgs}, Launch));
  if (!Ranks)
    return report(Ranks.takeError());
  return handOver(runSearch(Prepared.Setup, **Ranks), Out);
}
