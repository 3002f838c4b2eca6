//===- RunRows.cpp - How long kernels take to run -------------------------===//

#include "CPU/GCC.h"
#include "CPU/Rows.h"
#include "CPU/Workload.h"

using namespace kjit;
using namespace kjit::bench;

/// An address that keeps its kernel alive.
static std::shared_ptr<void> addressOf(const Kernel &Built) {
  return {std::make_shared<Kernel>(Built), Built.address()};
}

static Contest race(const Workload &W, const std::shared_ptr<void> &Ours,
                    const std::shared_ptr<void> &Theirs) {
  W.checkBuilds(Ours.get(), Theirs.get());
  // Both sides work on the same arrays, since addresses decide cache conflicts.
  const auto Ops = std::make_shared<Operands>();
  const Workload::Caller Call = W.Bind(*Ops);
  auto Running = [&](const std::shared_ptr<void> &Build) {
    return batched([Ops, Call, Build] { Call(Build.get()); });
  };
  return {Running(Ours), Running(Theirs)};
}

static Contest runTime(const Session &JIT, const Workload &W) {
  const KernelSource Source = W.Source.fresh();
  return race(W, addressOf(build(JIT, {}, Source)), compileWithGCC(Source));
}

static Contest fixedTime(const Session &JIT, const Workload &W,
                         const Sizes &Fixed) {
  const Kernel General = build(JIT, {}, W.Source.fresh());
  return race(W, addressOf(specializeFor(General, Fixed)), addressOf(General));
}

void kjit::bench::addRunRows(Suite &S, const Session &JIT) {
  Row &Run = S.addRow({.Name = "run",
                       .Title = "Run time",
                       .Peer = GCCRecipe,
                       .Target = Target::mean(Level),
                       .Rounds = 201});
  for (const Workload &W : workloads())
    Run.addCase(W.Source.Name, std::bind_front(runTime, JIT, W));

  Row &Fixed = S.addRow({.Name = "fixed",
                         .Title = "Run time with the sizes fixed",
                         .Peer = "the general kernel",
                         .Target = Target::each(2),
                         .Rounds = 201});
  for (const SmallWorkload &Each : smallWorkloads())
    Fixed.addCase(Each.Name,
                  std::bind_front(fixedTime, JIT, Each.Work, Each.Fixed));
}
