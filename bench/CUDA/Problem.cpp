//===- Problem.cpp - A workload on the GPU, built both ways ---------------===//

#include "CUDA/Problem.h"

using namespace kjit;
using namespace kjit::bench;

CompileOptions kjit::bench::optionsForGPU() {
  CompileOptions Options;
  Options.device = "cuda:0";
  Options.lang = "cuda";
  return Options;
}

template <class T> kjit_arg Problem::makeArg(Array<T> Wanted) {
  std::vector<float> Values(Wanted.Count);
  fillRandom<float>(Values, Arrays.size());
  const DeviceArray &Made = Arrays.emplace_back(Values);
  if constexpr (!std::is_const_v<T>)
    Results.push_back(Made);
  return toArg(DeviceSpan<T>(Made.data(), Made.size()));
}

void Problem::reset() {
  Arrays.clear();
  Results.clear();
  Args.clear();
  Params.clear();
  for (const Workload::Operand &Op : W.Args)
    Args.push_back(std::visit([&](auto Value) { return makeArg(Value); }, Op));
  for (kjit_arg &Arg : Args)
    Params.push_back(&Arg.value);
}

std::vector<std::vector<float>> Problem::downloadResults() const {
  std::vector<std::vector<float>> Values;
  Values.reserve(Results.size());
  for (const DeviceArray &Result : Results)
    Values.push_back(Result.download());
  return Values;
}

Problem::Problem(const Session &JIT, const GPU &Device, const Workload &W)
    : W(W), General(build(JIT, optionsForGPU(), W.Source)),
      Ours(W.Fixed.empty() ? General : specializeFor(General, W.Fixed)),
      Theirs(compileWithNVRTC(Device, W.Source)) {
  Geometry.grid({W.Grid.X, W.Grid.Y}).block({W.Block.X, W.Block.Y});

  reset();
  launchKjit();
  const auto FromKjit = downloadResults();
  reset();
  launchPeer();
  const auto FromPeer = downloadResults();

  size_t Different = 0, Total = 0;
  for (size_t I = 0; I != FromPeer.size(); ++I) {
    Different += checkAgreement<float>(FromKjit[I], FromPeer[I]);
    Total += FromPeer[I].size();
  }
  Differing = double(Different) / Total;
}
