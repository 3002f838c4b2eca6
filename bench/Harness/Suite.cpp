//===- Suite.cpp - kjit and its peers, side by side -----------------------===//

#include "Harness/Suite.h"
#include "Harness/Table.h"

#include <benchmark/benchmark.h>
#include <charconv>

using namespace kjit::bench;

static void measure(benchmark::State &State, Case &C) {
  const Contest Sides = C.Prepare();
  Sides.Kjit();
  Sides.Peer();

  std::vector<double> Kjit, Peer;
  while (State.KeepRunning()) {
    // Each side inherits the other's caches, so they take turns to go first.
    const bool PeerFirst = Kjit.size() % 2 != 0;
    if (PeerFirst)
      Peer.push_back(Sides.Peer());
    Kjit.push_back(Sides.Kjit());
    if (!PeerFirst)
      Peer.push_back(Sides.Peer());
    State.SetIterationTime(Kjit.back());
  }

  State.counters["kjit"] = median(Kjit);
  State.counters["peer"] = median(Peer);
  State.counters["speedup"] = median(Peer) / median(Kjit);
  State.SetLabel(Sides.Note);
  C.KjitSamples.insert(C.KjitSamples.end(), Kjit.begin(), Kjit.end());
  C.PeerSamples.insert(C.PeerSamples.end(), Peer.begin(), Peer.end());
  C.Note = Sides.Note;
}

/// Takes any `--rounds=N` out of the arguments, and gives N, or else 0.
static int takeRounds(int &Argc, char **Argv) {
  int Rounds = 0;
  auto Reads = [&](std::string_view Word) {
    constexpr std::string_view Flag = "--rounds=";
    return Word.starts_with(Flag) &&
           std::from_chars(Word.data() + Flag.size(), Word.data() + Word.size(),
                           Rounds)
                   .ec == std::errc() &&
           Rounds > 0;
  };
  Argc = std::remove_if(Argv + 1, Argv + Argc, Reads) - Argv;
  return Rounds;
}

int Suite::run(int Argc, char **Argv) {
  benchmark::Initialize(&Argc, Argv);
  const int Rounds = takeRounds(Argc, Argv);
  if (benchmark::ReportUnrecognizedArguments(Argc, Argv))
    return 2;

  bool Failed = false;
  for (Row &R : Rows) {
    for (Case &C : R.Cases) {
      auto Body = [&C, &Failed](benchmark::State &State) {
        try {
          measure(State, C);
        } catch (const std::exception &E) {
          State.SkipWithError(E.what());
          C.Failure = E.what();
          Failed = true;
        }
      };
      benchmark::RegisterBenchmark((R.Name + "/" + C.Name).c_str(), Body)
          ->Iterations(Rounds ? Rounds : R.Rounds)
          ->UseManualTime();
    }
  }

  benchmark::BenchmarkReporter *Reporter =
      benchmark::CreateDefaultDisplayReporter();
  benchmark::RunSpecifiedBenchmarks(Reporter);
  benchmark::Shutdown();

  // JSON and CSV keep standard output to themselves.
  std::FILE *Out =
      dynamic_cast<benchmark::ConsoleReporter *>(Reporter) ? stdout : stderr;
  for (const Row &R : Rows)
    printRow(Out, R);
  return Failed ? 1 : 0;
}
