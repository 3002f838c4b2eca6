//===- OffloadRows.cpp - Plain C against hand-written CUDA ----------------===//

#include "CUDA/OffloadRows.h"
#include "CUDA/OffloadKernels.h"
#include "CUDA/Problem.h"

using namespace kjit;
using namespace kjit::bench;

/// Each vector is several times as large as any GPU's cache.
constexpr int Length = 1 << 26;

static CompileOptions offloading(bool IsChecked = false) {
  CompileOptions Options = optionsForGPU();
  Options.lang = "c";
  Options.check = IsChecked;
  return Options;
}

static DeviceArray randomArray(size_t Count, unsigned Seed) {
  constexpr size_t MostSeeds = 8;
  static const std::vector<float> Values = [] {
    std::vector<float> Made(Length + MostSeeds);
    fillRandom<float>(Made, 0);
    return Made;
  }();
  return DeviceArray(std::span(Values).subspan(Seed % MostSeeds, Count));
}

static DeviceSpan<float> spanOf(const DeviceArray &A) {
  return {A.data(), A.size()};
}

static CUdeviceptr addressOf(const DeviceArray &A) {
  return reinterpret_cast<CUdeviceptr>(A.data());
}

namespace {

/// The builds of two twins.
struct Builds {
  Builds(const Session &JIT, const GPU &Device, const Twins &Sources,
         bool IsChecked = false)
      : Ours(build(JIT, offloading(IsChecked), Sources.C)),
        Theirs(compileWithNVRTC(Device, Sources.CUDA)) {}

  using Triple = std::array<unsigned, 3>;

  template <class... Ts>
  void launchPeer(Triple Grid, Triple Block, Ts... Args) const {
    void *Params[] = {&Args...};
    DRIVER_CALL(cuLaunchKernel, Theirs.get(), Grid[0], Grid[1], Grid[2],
                Block[0], Block[1], Block[2], /*sharedMemBytes=*/0,
                /*hStream=*/nullptr, Params, /*extra=*/nullptr);
  }

  /// Gives what the peer adds to its last parameter.
  template <class... Ts>
  float reduceByPeer(Triple Grid, Triple Block, Ts... Args) const {
    DRIVER_CALL(cuMemsetD32Async, addressOf(Total), 0, 1, nullptr);
    launchPeer(Grid, Block, Args..., Total.data());
    float Sum = 0;
    DRIVER_CALL(cuMemcpyDtoH, &Sum, addressOf(Total), sizeof Sum);
    return Sum;
  }

  Kernel Ours;
  LoadedFunction Theirs;
  DeviceArray Total = randomArray(1, 0);
};

using Writer = std::function<void(const DeviceArray &)>;
using MakeContest = Contest (*)(const Builds &);

} // namespace

/// Of two sides that enqueue writes to an array of \p Count elements.
static Contest byEvents(size_t Count, const Writer &Ours,
                        const Writer &Theirs) {
  const DeviceArray Out = randomArray(Count, 7), Wanted = randomArray(Count, 7);
  Ours(Out);
  Theirs(Wanted);
  checkAgreement<float>(Out.download(), Wanted.download());
  return {running([=] { Ours(Out); }), running([=] { Theirs(Out); })};
}

static Contest saxpyTime(const Builds &B) {
  const DeviceArray X = randomArray(Length, 0);
  return byEvents(
      Length,
      [=](const DeviceArray &Y) { B.Ours(Length, 2.0f, spanOf(X), spanOf(Y)); },
      [=](const DeviceArray &Y) {
        B.launchPeer({Length / 256, 1, 1}, {256, 1, 1}, Length, 2.0f, X.data(),
                     Y.data());
      });
}

static Contest stencilTime(const Builds &B) {
  static constexpr int N = 384;
  const DeviceArray U = randomArray(N * N * N, 0);
  return byEvents(
      U.size(), [=](const DeviceArray &V) { B.Ours(N, spanOf(U), spanOf(V)); },
      [=](const DeviceArray &V) {
        B.launchPeer({N / 32, N / 4, N / 2}, {32, 4, 2}, N, U.data(), V.data());
      });
}

static Contest nbodyTime(const Builds &B) {
  static constexpr int N = 1 << 16;
  const DeviceArray X = randomArray(N, 0), Y = randomArray(N, 1),
                    Z = randomArray(N, 2), Mass = randomArray(N, 3);
  return byEvents(
      3 * N,
      [=](const DeviceArray &A) {
        B.Ours(N, spanOf(X), spanOf(Y), spanOf(Z), spanOf(Mass), spanOf(A));
      },
      [=](const DeviceArray &A) {
        B.launchPeer({N / 128, 1, 1}, {128, 1, 1}, N, X.data(), Y.data(),
                     Z.data(), Mass.data(), A.data());
      });
}

/// Both sides bring the sum to the host, so its clock times them.
static Contest dotTime(const Builds &B) {
  const DeviceArray X = randomArray(Length, 0), Y = randomArray(Length, 1);
  auto Ours = [=] { return B.Ours.call<float>(Length, spanOf(X), spanOf(Y)); };
  auto Theirs = [=] {
    return B.reduceByPeer({4096, 1, 1}, {256, 1, 1}, Length, X.data(),
                          Y.data());
  };
  checkAgreement<float>(std::array{Ours()}, std::array{Theirs()});
  return {[=] { return timeEach(4, Ours); },
          [=] { return timeEach(4, Theirs); }, "until the host has the sum"};
}

static Contest jacobiTime(const Builds &B) {
  static constexpr int N = 512, Limit = 200;
  // It is tested at each step, but never met.
  static constexpr float Tolerance = 0;
  auto Ours = [=](const DeviceArray &U, const DeviceArray &V) {
    return B.Ours.call<int>(N, Limit, Tolerance, spanOf(U), spanOf(V));
  };
  auto Theirs = [=](const DeviceArray &First, const DeviceArray &Second) {
    float *U = First.data(), *V = Second.data();
    int Steps = 0;
    for (float Change = Tolerance; Change >= Tolerance && Steps < Limit;
         ++Steps) {
      Change = B.reduceByPeer({N / 32, N / 8, 1}, {32, 8, 1}, N, U, V);
      std::swap(U, V);
    }
    return Steps;
  };
  const DeviceArray U = randomArray(N * N, 0), V = randomArray(N * N, 0),
                    Wanted = randomArray(N * N, 0);
  checkAgreement<int>(std::array{Ours(U, V)}, std::array{Theirs(Wanted, V)});
  checkAgreement<float>(U.download(), Wanted.download());
  return {[=] { return timeToMake([&] { return Ours(U, V); }) / Limit; },
          [=] { return timeToMake([&] { return Theirs(U, V); }) / Limit; }};
}

/// Replaces the peer by a copy that reads and writes as many bytes in all as
/// \p Vectors passes over a vector do. The speed-up is then the share of the
/// copy's bandwidth.
static Contest againstCopy(Contest Sides, int Vectors) {
  const size_t Count = size_t(Length) * Vectors / 2;
  const std::vector<float> Ones(Count, 1);
  const DeviceArray From(Ones), To(Ones);
  Sides.Peer = running([=] {
    DRIVER_CALL(cuMemcpyDtoDAsync, addressOf(To), addressOf(From),
                Count * sizeof(float), nullptr);
  });
  const double Rate = 2 * Count * sizeof(float) / Sides.Peer();
  Sides.Note =
      "the copy moves " + std::to_string(std::lround(Rate / 1e9)) + " GB/s";
  return Sides;
}

void kjit::bench::addOffloadRows(Suite &S, const Session &JIT,
                                 const GPU &Device) {
  Row &Run = S.addRow({.Name = "offload_run",
                       .Title = "C with OpenMP, on device arrays",
                       .Peer = "the hand-written CUDA kernel, by NVRTC",
                       .Target = Target::each(within(15)),
                       .Rounds = 15});
  Row &Bandwidth = S.addRow({.Name = "offload_bandwidth",
                             .Title = "The same as a share of the bandwidth",
                             .Peer = "cuMemcpyDtoD with the same traffic",
                             .Target = Target::each(0.8),
                             .Rounds = 15});
  Row &Compile =
      S.addRow({.Name = "offload_compile",
                .Title = "C source to loaded function, driver cache off",
                .Peer = "NVRTC to cubin + cuModuleLoadData, of the CUDA kernel",
                .Target = Target::each(Level),
                .Rounds = 9});
  Row &Checked = S.addRow({.Name = "offload_checked",
                           .Title = "A checked call of C with OpenMP",
                           .Peer = "the same without checks",
                           .Target = Target::mean(1.0 / 3),
                           .Rounds = 9});
  Row &Solver = S.addRow(
      {.Name = "offload_solver",
       .Title = "A step of a 512 x 512 solver, with its convergence test",
       .Peer = "cuMemsetD32Async + cuLaunchKernel + cuMemcpyDtoH",
       .Rounds = 15});

  // The last is the passes over a vector, where bandwidth is the limit.
  const std::tuple<Twins, MakeContest, int> Cases[] = {
      {saxpyTwins(), saxpyTime, 3},
      {stencilTwins(), stencilTime, 0},
      {dotTwins(), dotTime, 2},
      {nbodyTwins(), nbodyTime, 0}};
  for (const auto &Entry : Cases) {
    const Twins Sources = std::get<Twins>(Entry);
    const auto Prepare = [=](bool IsChecked = false) {
      return std::get<MakeContest>(Entry)(
          Builds(JIT, Device, Sources, IsChecked));
    };
    Run.addCase(Sources.C.Name, Prepare);
    Checked.addCase(Sources.C.Name, [=] {
      return Contest{Prepare(/*IsChecked=*/true).Kjit, Prepare().Kjit};
    });
    if (const int Vectors = std::get<int>(Entry))
      Bandwidth.addCase(Sources.C.Name,
                        [=] { return againstCopy(Prepare(), Vectors); });
    Compile.addCase(Sources.C.Name, [=] {
      return misses(
          JIT, offloading(), Sources.C,
          compiling(Sources.CUDA, std::bind_front(compileWithNVRTC, Device)));
    });
  }
  Solver.addCase(
      "jacobi", [=] { return jacobiTime(Builds(JIT, Device, jacobiTwins())); });
}
