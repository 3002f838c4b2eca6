//===- KernelRows.cpp - Compile time and run time against gcc -------------===//

#include "CPU/GCC.h"
#include "CPU/Rows.h"
#include "CPU/Workload.h"

using namespace kjit;
using namespace kjit::bench;

/// Goes from source to an address, which keeps its kernel alive.
static std::shared_ptr<void> compileWithKjit(const Session &JIT,
                                             const KernelSource &Source) {
  const auto Held =
      std::make_shared<Kernel>(JIT.compile(Source.Text).kernel(Source.Name));
  return {Held, Held->address()};
}

/// Builds \p W both ways, and checks that the builds agree.
static auto buildBoth(const Session &JIT, const Workload &W) {
  const KernelSource Source = W.Source.fresh();
  std::pair Builds(compileWithKjit(JIT, Source), compileWithGCC(Source));
  Operands Ours, Theirs;
  W.Bind(Ours)(Builds.first.get());
  W.Bind(Theirs)(Builds.second.get());
  Ours.checkAgainst(Theirs);
  return Builds;
}

static Contest compileTime(const Session &JIT, const Workload &W) {
  buildBoth(JIT, W);
  return {compiling(W.Source, std::bind_front(compileWithKjit, JIT)),
          compiling(W.Source, compileWithGCC)};
}

static Contest firstCompileTime(const Session &JIT, const Workload &W) {
  Contest Sides = compileTime(JIT, W);
  Sides.Kjit = compiling(W.Source, [](const KernelSource &Source) {
    const Session New;
    return std::pair(New, compileWithKjit(New, Source));
  });
  return Sides;
}

static Contest runTime(const Session &JIT, const Workload &W) {
  // Both sides work on the same arrays, since addresses decide cache conflicts.
  const auto Ops = std::make_shared<Operands>();
  const Workload::Caller Call = W.Bind(*Ops);
  auto Running = [&](const std::shared_ptr<void> &Build) {
    return batched([Ops, Call, Build] { Call(Build.get()); });
  };
  const auto [Ours, Theirs] = buildBoth(JIT, W);
  return {Running(Ours), Running(Theirs)};
}

void kjit::bench::addKernelRows(Suite &S, const Session &JIT) {
  Row &Compile = S.addRow({.Name = "compile",
                           .Title = "Source to callable, C without headers",
                           .Peer = GCCRecipe,
                           .Target = Target::each(3.5),
                           .Rounds = 15});
  Row &First = S.addRow({.Name = "first_compile",
                         .Title = "A new Session and its first compile",
                         .Peer = GCCRecipe,
                         .Rounds = 15});
  Row &Run = S.addRow({.Name = "run",
                       .Title = "Run time",
                       .Peer = GCCRecipe,
                       .Target = Target::mean(Level),
                       .Rounds = 201});

  for (const Workload &W : workloads()) {
    const std::string &Name = W.Source.Name;
    if (!W.Source.hasHeaders())
      Compile.addCase(Name, std::bind_front(compileTime, JIT, W));
    if (Name == "saxpy")
      First.addCase(Name, std::bind_front(firstCompileTime, JIT, W));
    Run.addCase(Name, std::bind_front(runTime, JIT, W));
  }
}
