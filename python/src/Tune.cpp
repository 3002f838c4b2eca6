//===- Tune.cpp - Finding a kernel's fastest variant ----------------------===//

#include "Bench.h"
#include "Communicator.h"
#include "Compile.h"
#include "Errors.h"
#include "Subject.h"

#include <kjit/cpp/tune.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

using namespace kjit;
using namespace kjit::python;

namespace {

/// kjit._core.Search: a tuning that is ready to start. All that may be refused
/// has been read, so that no rank fails while the others wait.
struct Search {
  /// None if no variant compiles, so that there is nothing to call.
  nb::object Call;
  std::vector<Source> Sources;
  TuneOptions How;
  kjit_bench_options Bench;
};

using Names = std::vector<std::string>;

} // namespace

static nb::object toPython(const std::optional<Variant> &V) {
  if (!V)
    return nb::none();
  nb::dict Params;
  for (const auto &[Name, Value] : V->params)
    Params[toText(Name)] = toText(Value);
  return nb::make_tuple(Params, kjit_variant_status_name(V->status),
                        toText(V->message), V->median, V->samples, V->sameAs,
                        V->isResumed);
}

static void create(Search *Self, const Files &Sources, const Options &Compile,
                   nb::pointer_and_handle<Subject> Call, std::string_view Name,
                   const std::vector<std::pair<std::string, Names>> &Params,
                   Names Where, std::string_view Strategy, size_t MaxTrials,
                   double MaxSeconds, uint64_t Seed, double Timeout,
                   const nb::dict &Bench, const nb::dict &Expected,
                   std::optional<double> Relative, double Absolute,
                   const nb::dict &Globals, const nb::dict &Fixed,
                   const nb::bytes &Results) {
  TuneOptions How;
  How.compile = Compile.Of;
  How.kernel = toCString(Name);
  for (const auto &[Macro, Values] : Params)
    How.params.emplace_back(toCString(Macro), toCStrings(Values));
  How.restrictions = toCStrings(std::move(Where));
  How.strategy = toCString(Strategy);
  How.maxTrials = MaxTrials;
  How.maxSeconds = MaxSeconds;
  How.seed = Seed;
  How.timeout = Timeout;
  How.rtol = Relative;
  How.atol = Absolute;
  if (Call.p) {
    How.expected = Call.p->readNamed(Expected, "expect");
    How.globals = Call.p->readNamed(Globals, "set");
    How.fixed = Call.p->readNamed(Fixed, "fix");
  }
  How.results = toCString(viewOf(Results));
  new (Self) Search{nb::borrow(Call.h), toSources(Sources), std::move(How),
                    toBenchOptions(Bench)};
}

/// Gives the tuning, and the exception that has cut it short or else None.
static nb::tuple run(Search &S, const Session &In, nb::handle Observer,
                     nb::handle Comm) {
  Interruption Signals;
  S.How.observer = [&](const TuneProgress &Now) {
    return Signals.check([&] {
      return Observer.is_none() ||
             !Function(Observer)(Now.done, Now.total, Now.seconds,
                                 ::toPython(Now.latest), ::toPython(Now.best))
                  .is(Py_False);
    });
  };
  if (!Comm.is_none())
    S.How.comm = toCommunicator(Comm);
  const std::vector<kjit_source> Texts = detail::toC(S.Sources);
  const detail::CCompileOptions Compile(S.How.compile);
  const kjit_request Request{Texts.data(), Texts.size(), Compile.get()};
  const detail::CTuneOptions Translated(S.How);
  kjit_tune_options How = *Translated.get();
  How.bench = &S.Bench;

  kjit_tuning *Made = nullptr;
  kjit_status Status = KJIT_OK;
  auto Tune = [&](std::span<const kjit_arg> Args, const kjit_launch *Launch) {
    Status = kjit_tune(In.handle(), &Request, Args.data(), Args.size(), Launch,
                       &How, &Made);
    return KJIT_OK;
  };
  if (S.Call.is_none()) {
    withoutGIL([&] { return Tune({}, nullptr); });
  } else {
    Subject *Call = nb::inst_ptr<Subject>(S.Call);
    Subject::perform({&Call, 1},
                     [&] { return Tune(Call->arguments(), &Call->launch()); });
  }
  Tuning Found(Made);
  if (Signals.Raised && Status != KJIT_OK)
    throw std::move(*Signals.Raised);
  Translated.check(Status);
  return nb::make_tuple(Found, Signals.Raised ? Signals.Raised->value()
                                              : nb::handle(Py_None));
}

static Tuning find(const Session &In, const nb::bytes &Results,
                   const Files &Given, const Options &Compile,
                   std::string_view Name, Subject *Call) {
  TuneOptions How;
  How.compile = Compile.Of;
  How.kernel = toCString(Name);
  How.results = toCString(viewOf(Results));
  const std::vector<Source> Sources = toSources(Given);
  if (!Call)
    return withoutGIL(
        [&] { return findTuningList(In, Sources, How, nullptr, 0); });

  Tuning Found;
  std::optional<Error> Failed;
  Subject::perform({&Call, 1}, [&] {
    try {
      Found = findTuningList(In, Sources, How, Call->arguments().data(),
                             Call->arguments().size());
    } catch (const Error &E) {
      Failed = E;
    }
    return KJIT_OK;
  });
  if (Failed)
    raise(*Failed);
  return Found;
}

void python::bindTune(nb::module_ &M) {
  using Self = const Tuning &;
  nb::class_<Tuning>(M, "Trials")
      .def("variants",
           [](Self T) {
             nb::list All;
             for (size_t I = 0; I != T.size(); ++I)
               All.append(::toPython(T[I]));
             return All;
           })
      .def("best", [](Self T) { return kjit_tuning_best(T.handle()); })
      .def(
          "format",
          [](Self T, int As) { return toText(T.format(kjit_format(As))); },
          nb::arg("code"));

  nb::class_<Search>(M, "Search")
      .def("__init__", create, nb::kw_only(), nb::arg("sources"),
           nb::arg("options"), nb::arg("subject").none(), nb::arg("kernel"),
           nb::arg("params"), nb::arg("where"), nb::arg("strategy"),
           nb::arg("max_trials"), nb::arg("max_seconds"), nb::arg("seed"),
           nb::arg("timeout"), nb::arg("bench"), nb::arg("expect"),
           nb::arg("rtol").none(), nb::arg("atol"), nb::arg("globals"),
           nb::arg("fixed"), nb::arg("results"))
      .def("run", run, nb::arg("session"), nb::arg("observer").none(),
           nb::arg("comm").none());
  M.def("find_tuning", find, nb::arg("session"), nb::arg("results"),
        nb::arg("sources"), nb::arg("options"), nb::arg("kernel"),
        nb::arg("subject").none());
}
