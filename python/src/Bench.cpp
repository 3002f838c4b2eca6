//===- Bench.cpp - Timing kernels -----------------------------------------===//

#include "Bench.h"
#include "Errors.h"
#include "Subject.h"

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <cmath>
#include <thread>

using namespace kjit;
using namespace kjit::python;

namespace {

/// A subject, its label, and what is swept with its value.
using Case = std::tuple<Subject *, std::string, std::string, std::string>;

/// Lets Ctrl-C end a benchmark.
struct Watch : Interruption {
  using Clock = std::chrono::steady_clock;

  /// Taking the GIL for each sample would disturb the samples.
  static bool observe(void *State, uint64_t) {
    auto &Self = *static_cast<Watch *>(State);
    if (Clock::now() - Self.Last < std::chrono::milliseconds(100))
      return !Self.Raised;
    bool GoesOn = Self.check();
    Self.Last = Clock::now();
    return GoesOn;
  }

  Clock::time_point Last = Clock::now();
};

/// kjit.Timer
struct TimerObject {
  kjit_timer *get() const {
    if (!Handle || Thread != std::this_thread::get_id())
      throw Error(KJIT_ERROR_USAGE,
                  "a Timer works only inside the function that has got it");
    return Handle;
  }

  kjit_timer *Handle;
  std::thread::id Thread = std::this_thread::get_id();
};

} // namespace

kjit_bench_options python::toBenchOptions(const nb::dict &Given) {
  auto Get = [&]<typename T>(const char *Name, T &Field) {
    if (Given.contains(Name))
      Field = nb::cast<T>(Given[Name]);
  };
  kjit_bench_options Options{};
  Options.struct_size = sizeof(Options);
  Get("flags", Options.flags);
  Get("min_seconds", Options.min_seconds);
  Get("max_seconds", Options.max_seconds);
  Get("precision", Options.precision);
  Get("min_samples", Options.min_samples);
  Get("max_samples", Options.max_samples);
  return Options;
}

static kjit_bench_case toC(const Subject &Of) {
  kjit_bench_case Made{};
  Made.struct_size = sizeof(Made);
  Made.kernel = Of.kernel();
  Made.args = Of.arguments().data();
  Made.num_args = Of.arguments().size();
  Made.launch = &Of.launch();
  return Made;
}

static Report timeCases(const std::vector<Case> &Given, const nb::dict &How) {
  if (Given.empty())
    throw Error(KJIT_ERROR_USAGE, "there is no kernel to time");
  std::vector<Subject *> Subjects;
  std::vector<kjit_bench_case> Cases;
  std::vector<const kjit_bench_case *> Pointers;
  Cases.reserve(Given.size());
  for (const auto &[Of, Label, Sweep, At] : Given) {
    kjit_bench_case &Made = Cases.emplace_back(toC(*Of));
    Made.label = detail::orNull(Label);
    Made.sweep = detail::orNull(Sweep);
    Made.at = detail::orNull(At);
    Subjects.push_back(Of);
    Pointers.push_back(&Made);
  }

  Watch Signals;
  kjit_bench_options Options = toBenchOptions(How);
  Options.observer = Watch::observe;
  Options.observer_state = &Signals;
  Report Found;
  Subject::perform(Subjects, [&] {
    kjit_report *Made = nullptr;
    kjit_status Status =
        kjit_benchmark(Pointers.data(), Pointers.size(), &Options, &Made);
    Found = Report(Made);
    return Signals.Raised ? KJIT_OK : Status;
  });
  if (Signals.Raised)
    throw std::move(*Signals.Raised);
  return Found;
}

static nb::object lendTimer(Subject *Of, const nb::dict &How,
                            const nb::callable &Use) {
  struct User : Interruption {
    Function Body;
    nb::object Timer = nb::cast(TimerObject{nullptr}), Result{};
  } State{{}, Function(Use)};
  auto Relay = [](void *Address, kjit_timer *Timer) {
    auto &Own = *static_cast<User *>(Address);
    Own.check([&] {
      nb::inst_ptr<TimerObject>(Own.Timer)->Handle = Timer;
      return (Own.Result = Own.Body(Own.Timer)).is_valid();
    });
    nb::inst_ptr<TimerObject>(Own.Timer)->Handle = nullptr;
    return KJIT_OK;
  };
  const kjit_bench_case Call = toC(*Of);
  const kjit_bench_options Options = toBenchOptions(How);
  Subject::perform({&Of, 1}, [&] {
    kjit_status Status = kjit_with_timer(&Call, &Options, Relay, &State);
    return State.Raised ? KJIT_OK : Status;
  });
  if (State.Raised)
    throw std::move(*State.Raised);
  return State.Result;
}

static nb::object orNone(double Figure) {
  return std::isnan(Figure) ? nb::none() : nb::cast(Figure);
}

/// The fields of kjit.Measurement.
static nb::dict rowOf(const Report &Rows, size_t Index) {
  const Measurement M = Rows[Index];
  nb::dict Fields;
  for (auto [Name, Text] : {std::pair("label", &M.label),
                            {"kernel", &M.kernel},
                            {"device", &M.device},
                            {"sweep", &M.sweep},
                            {"at", &M.at},
                            {"memory_level", &M.memoryLevel},
                            {"occupancy_limit", &M.occupancyLimit}})
    Fields[Name] = toText(*Text);
  for (auto [Name, Figure] : {std::pair("median", M.median),
                              {"minimum", M.minimum},
                              {"spread", M.spread},
                              {"low", M.low},
                              {"high", M.high},
                              {"bytes", M.bytes},
                              {"flops", M.flops},
                              {"peak_bandwidth", M.peakBandwidth},
                              {"peak_flops", M.peakFlops},
                              {"registers", M.registers},
                              {"spill_bytes", M.spillBytes},
                              {"local_bytes", M.localBytes},
                              {"shared_bytes", M.sharedBytes},
                              {"occupancy", M.occupancy}})
    Fields[Name] = orNone(Figure);
  Fields["samples"] = nb::tuple(nb::cast(M.samples));
  Fields["batch"] = M.batch;
  Fields["is_noisy"] = M.isNoisy;
  Fields["limit"] = M.limit == KJIT_LIMIT_MEMORY    ? nb::cast("memory")
                    : M.limit == KJIT_LIMIT_COMPUTE ? nb::cast("compute")
                                                    : nb::none();
  for (auto [Name, Texts] :
       {std::pair("warnings", &M.warnings), {"notes", &M.notes}}) {
    nb::list All;
    for (const std::string &Text : *Texts)
      All.append(toText(Text));
    Fields[Name] = nb::tuple(All);
  }
  nb::list Loops;
  for (const Loop &L : M.loops)
    Loops.append(helper("_report", "Loop")(toText(L.file), L.line, L.column,
                                           L.isVectorized, L.width,
                                           toText(L.reason)));
  Fields["loops"] = nb::tuple(Loops);
  return Fields;
}

static void bindRows(nb::module_ &M) {
  using Self = const Report &;
  nb::class_<Report>(M, "Rows")
      .def_static(
          "parse",
          [](const nb::bytes &Text) { return Report::parse(viewOf(Text)); },
          nb::arg("text"))
      .def_static("join", Report::join, nb::arg("parts"))
      .def("__len__", &Report::size)
      .def("row", rowOf, nb::arg("index"))
      .def(
          "compare",
          [](Self R, size_t Row, Self Baseline, size_t BaselineRow) {
            Comparison C = R.compare(Row, Baseline, BaselineRow);
            return nb::make_tuple(C.ratio, C.low, C.high, C.isInterleaved);
          },
          nb::arg("row"), nb::arg("baseline"), nb::arg("baseline_row"))
      .def("find_baseline", &Report::findBaseline, nb::arg("row"),
           nb::arg("earlier"))
      .def(
          "format",
          [](Self R, int As) { return toText(R.format(kjit_format(As))); },
          nb::arg("code"));
}

void python::bindBench(nb::module_ &M) {
  nb::class_<Subject>(M, "Subject")
      .def(nb::init<nb::handle, const nb::tuple &, const nb::dict &>(),
           nb::arg("kernel"), nb::arg("args"), nb::arg("keywords"));
  bindRows(M);
  nb::class_<TimerObject>(
      M, "Timer",
      "A call that is checked, has its arrays in place, and is warm.")
      .def(
          "run",
          [](const TimerObject &T, uint64_t Runs) {
            return withoutGIL([&] { return Timer(T.get()).run(Runs); });
          },
          nb::arg("runs") = 1,
          "Run the kernel, and give the seconds of those runs alone.")
      .def_prop_ro(
          "bytes",
          [](const TimerObject &T) { return orNone(Timer(T.get()).bytes()); },
          "That one run reads and writes, if that is known.");
  M.def("benchmark", timeCases, nb::arg("cases"), nb::arg("options"));
  M.def("with_timer", lendTimer, nb::arg("subject"), nb::arg("options"),
        nb::arg("use"));

  nb::borrow<nb::class_<KernelObject>>(M.attr("Kernel"))
      .def(
          "bench",
          [](nb::handle Self, const nb::args &Args,
             const nb::kwargs &Keywords) {
            return helper("_bench", "bench")(Self, nb::handle(Args),
                                             nb::handle(Keywords));
          },
          "Time this call, and leave its arrays as they were.");
}
