//===- DeviceProbes.cpp - Kernels that run at a GPU's peaks ---------------===//

#include "Backend/CPU/Processor.h"
#include "Measure/Analysis/MemoryLevels.h"
#include "Measure/Analysis/OwnCode.h"
#include "Measure/Analysis/Probes.h"

using namespace kjit;
using namespace kjit::measure;
using namespace llvm;

/// The text is both CUDA and OpenCL C.
static constexpr const char *Common = R"c(
#define JOIN(a, b) a##b
#define VECTOR(real, width) JOIN(real, width)
#ifdef __OPENCL_VERSION__
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef VECTOR(REAL, WIDTH) vec;
#define PROBE(name) kernel void name(global vec *p, uint n, uint rounds)
#define GROUP (uint)get_group_id(0)
#define LANE (uint)get_local_id(0)
#define LANES (uint)get_local_size(0)
#else
typedef REAL vec __attribute__((ext_vector_type(WIDTH)));
#define PROBE(name) \
  extern "C" __global__ void name(vec *p, unsigned n, unsigned rounds)
#define GROUP blockIdx.x
#define LANE threadIdx.x
#define LANES blockDim.x
#endif
#define TIMES(count, k) _Pragma("unroll") for (unsigned k = 0; k < count; k++)
)c";

static constexpr const char *Arithmetic = R"c(
PROBE(fused) {
  vec x[CHAINS], a = p[LANE % 2];
  TIMES(CHAINS, k) x[k] = p[k + LANE % 2];
  for (unsigned r = 0; r < rounds; r++)
    TIMES(STEPS, i) TIMES(CHAINS, k) x[k] = x[k] * a + a;
  TIMES(CHAINS, k) a += x[k];
  p[2 * CHAINS + GROUP * LANES + LANE] = a;
}
)c";

/// The grid goes round the `n` vectors, a power of two, once for each round.
static constexpr const char *Streams = R"c(
#define SUM2(v) (v.x + v.y)
#define SUM4(v) SUM2((v.lo + v.hi))
#define SUM8(v) SUM4((v.lo + v.hi))
#define SUM16(v) SUM8((v.lo + v.hi))
#define SUM VECTOR(SUM, WIDTH)
#define LOAD(count)                                                            \
  vec v[STEPS];                                                                \
  unsigned at = (GROUP * STEPS * LANES + LANE) & ((count) - 1);                \
  TIMES(STEPS, i) v[i] = p[at + i * LANES]

PROBE(load) {
  LOAD(n);
  TIMES(STEPS - 1, i) v[0] += v[i + 1];
  // It is never so, but the compiler cannot know that without the loads.
  if (SUM(v[0]) < 0) *p = v[0];
}
PROBE(copy) {
  LOAD(n / 2);
  TIMES(STEPS, i) p[n / 2 + at + i * LANES] = v[i];
}
PROBE(update) {
  LOAD(n);
  TIMES(STEPS, i) p[at + i * LANES] = v[i] + 1;
}
)c";

namespace {

class Prober {
public:
  Prober(Queue &Q, const Peak &Wanted);

  Expected<double> run(kjit_session &Session);

private:
  Expected<double> bestOf(const Callee &Probe);

  Queue &Q;
  DeviceContext &Device;
  const Peak &Wanted;
  const bool Streaming;
  /// Of a vector.
  uint32_t Bytes = 16, Lanes;
  /// What a thread has in flight, and does between two branches.
  uint32_t Chains = 4, Steps;
  /// Whole waves of them, whether a multiprocessor holds 4, 6 or 8.
  uint32_t Blocks;
  uint32_t Vectors;
  Ref<Buffer> Memory;
};

} // namespace

static constexpr uint32_t MaxThreads = 256;

Prober::Prober(Queue &Q, const Peak &Wanted)
    : Q(Q), Device(Q.context()), Wanted(Wanted),
      Streaming(Wanted.What == Peak::Bandwidth), Steps(Streaming ? 4 : 16),
      Blocks(24 * std::max(Device.capacity().ComputeUnits, 1u)) {
  if (isProcessor(Device)) {
    Bytes = 64;
    Chains = Processor::host().Features.lookup("avx512f") ? 12 : 6;
    Steps = 2;
  }
  Lanes = Bytes / (Wanted.What == Peak::DoubleFlops ? 8 : 4);
  Vectors = Streaming ? std::max<uint32_t>(bit_floor(Wanted.Bytes / Bytes),
                                           2 * Steps * MaxThreads)
                      : 2 * Chains + Blocks * MaxThreads;
}

Expected<double> Prober::bestOf(const Callee &Probe) {
  Launcher &Start = *Probe.Entry.Launch;
  const LaunchLimits &Limits = Start.limits();
  uint32_t Threads = bit_floor(
      std::min({MaxThreads, Limits.PreferredThreads, Limits.MaxBlock[0]}));
  // A round loads as many vectors as there are, and all but `load` store them.
  uint32_t BlocksPerRound = Vectors / (Steps * Threads);
  double Work =
      Streaming ? double(Vectors) * Bytes * (Probe.Sig.Symbol == "load" ? 1 : 2)
                : 2.0 * Blocks * Threads * Steps * Chains * Lanes;

  Expected<double> Rate = bestRate([&](uint32_t Rounds) -> Expected<double> {
    // Devices may number their threads in 32 bits.
    uint32_t Done =
        Streaming ? std::min<uint32_t>(Rounds, INT32_MAX / Vectors) : Rounds;
    Geometry G;
    G.Block[0] = Threads;
    G.Grid[0] = Streaming ? Done * BlocksPerRound : Blocks;
    G.Threads[0] = size_t(G.Grid[0]) * Threads;
    void *Data = Memory->data();
    void *Args[] = {static_cast<void *>(&Data), &Vectors, &Done};
    Expected<Ref<Event>> Timed = Start.launchTimed(Q, G, Args);
    if (!Timed)
      return Timed.takeError();
    Expected<double> Seconds = (*Timed)->seconds();
    return Seconds ? *Seconds * Rounds / Done : std::move(Seconds);
  });
  return Rate ? *Rate * Work : std::move(Rate);
}

Expected<double> Prober::run(kjit_session &Session) {
  const std::string Flags[] = {
      Wanted.What == Peak::DoubleFlops ? "-DREAL=double" : "-DREAL=float",
      formatv("-DWIDTH={0}", Lanes), formatv("-DCHAINS={0}", Chains),
      formatv("-DSTEPS={0}", Steps)};
  Expected<Ref<kjit_module>> Probes = compileOwn(
      Session, Device, std::string(Common) + (Streaming ? Streams : Arithmetic),
      Flags);
  if (!Probes)
    return Probes.takeError();
  size_t Size = size_t(Vectors) * Bytes;
  if (Error E = Device.allocate(Size, Q).moveInto(Memory))
    return E;
  if (Error E = Q.zero(Memory->data(), Size))
    return E;

  double Best = 0;
  for (const Invoker &Probe : (*Probes)->Code->Kernels) {
    Expected<double> Rate = bestOf(Probe.callee());
    if (!Rate)
      return Rate.takeError();
    Best = std::max(Best, *Rate);
  }
  return Best;
}

Expected<double> measure::probeDevice(kjit_session &Session, Queue &Q,
                                      const Peak &Wanted) {
  return Prober(Q, Wanted).run(Session);
}
