//===- Compile.cpp - Compiling and loading --------------------------------===//

#include "Compile.h"
#include "Communicator.h"
#include "Errors.h"
#include "Tokens.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

using namespace kjit;
using namespace kjit::python;

namespace {

/// kjit.Job
struct JobObject {
  Options For;
  Job Handle;
  /// The one Module of it, which keeps what its variables point to.
  nb::object Made{};
};

using Names = std::vector<std::string>;

} // namespace

std::vector<Source> python::toSources(const Files &Given) {
  std::vector<Source> Result;
  for (const auto &[Name, Text] : Given)
    Result.push_back({toCString(viewOf(Name)), std::string(viewOf(Text))});
  return Result;
}

static kjit_output toOutput(std::string_view Name) {
  static constexpr std::string_view Outputs[] = {
      "callable", "signatures", "ir", "asm", "ptx", "artifact"};
  const auto *Found = std::ranges::find(Outputs, Name);
  if (Found == std::end(Outputs))
    throw Error(KJIT_ERROR_USAGE,
                "there is no output '" + std::string(Name) +
                    "': use callable, signatures, ir, asm, ptx or artifact");
  return kjit_output(Found - Outputs);
}

static void
create(Options *Self, nb::handle On, std::string_view Lang,
       std::string_view Arch, std::string_view Output,
       const std::vector<nb::bytes> &Flags, const Files &Headers, Names Kernels,
       Names Globals, Names Constants, const nb::sequence &Symbols,
       const nb::sequence &Imports,
       const std::vector<std::pair<std::string, std::string>> &Contracts,
       bool UsesCache, bool UsesPreambles, bool IsLowLatency, bool IsChecked) {
  CompileOptions O;
  if (auto *Context = dynCast<Device>(On))
    O.context = *Context;
  else
    O.device = toCString(toString(On));
  O.lang = toCString(Lang);
  O.arch = toCString(Arch);
  O.output = toOutput(Output);
  for (const nb::bytes &Flag : Flags)
    O.flags.push_back(toCString(viewOf(Flag)));
  O.headers = toSources(Headers);
  O.kernels = toCStrings(std::move(Kernels));
  O.globals = toCStrings(std::move(Globals));
  O.constants = toCStrings(std::move(Constants));
  for (nb::handle Pair : Symbols)
    O.symbols.emplace_back(toCString(toString(Pair[0])),
                           nb::cast<PointerObject &>(Pair[1]).Address);
  for (nb::handle Import : Imports)
    O.imports.push_back(nb::cast<ModuleObject &>(Import).handle());
  for (const auto &[Kernel, Text] : Contracts)
    if (Kernel.empty())
      O.contract = toCString(Text);
    else
      O.contracts.push_back({toCString(Kernel), toCString(Text)});
  O.cache = UsesCache;
  O.preambles = UsesPreambles;
  O.lowLatency = IsLowLatency;
  O.check = IsChecked;
  new (Self)
      Options{std::move(O),
              {nb::tuple(Imports), nb::tuple(Symbols), nb::tuple(), {}, {}}};
}

static ModuleObject compile(const Session &In, const Files &Given,
                            const Options &O) {
  std::vector<Source> Sources = toSources(Given);
  return O.adopt(withoutGIL([&] { return In.compileFiles(Sources, O.Of); }));
}

static ModuleObject compileCollective(const Session &In, const Files &Given,
                                      const Options &O, nb::handle Comm) {
  std::vector<Source> Sources = toSources(Given);
  Communicator Ranks = toCommunicator(Comm);
  return O.adopt(withoutGIL(
      [&] { return In.compileFilesCollective(Ranks, Sources, O.Of); }));
}

static JobObject compileAsync(const Session &In, const Files &Given,
                              const Options &O) {
  std::vector<Source> Sources = toSources(Given);
  return {O, withoutGIL([&] { return In.compileFilesAsync(Sources, O.Of); })};
}

static nb::list
compileAll(const Session &In,
           const std::vector<std::pair<Files, const Options *>> &Given) {
  std::vector<CompileRequest> Requests;
  Requests.reserve(Given.size());
  for (const auto &[Sources, O] : Given)
    Requests.push_back({toSources(Sources), O->Of});
  nb::list Results;
  for (const CompileResult &R :
       withoutGIL([&] { return In.compileBatch(Requests); })) {
    const Options &O = *Given[Results.size()].second;
    Results.append(R.error ? toException(*R.error)
                           : nb::cast(O.adopt(R.module)));
  }
  return Results;
}

/// \p Artifact is its bytes, or else its path.
static ModuleObject load(const Session &In, nb::handle Artifact, Options O) {
  const LoadOptions How{O.Of.device, O.Of.context, O.Of.output,
                        O.Of.flags,  O.Of.symbols, O.Of.imports};
  nb::list Flags;
  for (const std::string &Flag : How.flags)
    Flags.append(nb::bytes(Flag.data(), Flag.size()));
  O.Linked.LinkerFlags = nb::tuple(Flags);

  bool IsPath = nb::isinstance<nb::str>(Artifact);
  nb::bytes Bytes(IsPath ? own(PyUnicode_EncodeFSDefault(Artifact.ptr()))
                         : nb::borrow(Artifact));
  std::string_view Given = viewOf(Bytes);
  return O.adopt(withoutGIL([&] {
    return IsPath ? In.loadFile(toCString(Given), How) : In.load(Given, How);
  }));
}

void python::bindCompile(nb::module_ &M) {
  nb::tuple Empty;
  nb::class_<Options>(M, "Options")
      .def("__init__", create, nb::kw_only(), nb::arg("device") = "",
           nb::arg("lang") = "", nb::arg("arch") = "",
           nb::arg("output") = "callable", nb::arg("flags") = Empty,
           nb::arg("headers") = Empty, nb::arg("kernels") = Empty,
           nb::arg("globals") = Empty, nb::arg("constants") = Empty,
           nb::arg("symbols") = Empty, nb::arg("imports") = Empty,
           nb::arg("contracts") = Empty, nb::arg("cache") = true,
           nb::arg("preambles") = true, nb::arg("low_latency") = false,
           nb::arg("check") = false);

  nb::class_<JobObject>(M, "Job", "A compile that may still be running.")
      .def("done", [](const JobObject &J) { return J.Handle.isDone(); })
      .def(
          "result",
          [](JobObject &J) {
            Module Done = withoutGIL([&] { return J.Handle.get(); });
            if (!J.Made)
              J.Made = nb::cast(J.For.adopt(std::move(Done)));
            return J.Made;
          },
          "Wait, then give the module or raise what the compile has.");

  M.def("compile", compile, nb::arg("session"), nb::arg("sources"),
        nb::arg("options"));
  M.def("compile_collective", compileCollective, nb::arg("session"),
        nb::arg("sources"), nb::arg("options"), nb::arg("comm"));
  M.def("fail_collective", announceFailure, nb::arg("comm"),
        nb::arg("is_of_device"), nb::arg("message"));
  M.def("compile_async", compileAsync, nb::arg("session"), nb::arg("sources"),
        nb::arg("options"));
  M.def("compile_all", compileAll, nb::arg("session"), nb::arg("requests"));
  M.def("load", load, nb::arg("session"), nb::arg("artifact"),
        nb::arg("options"));
}
