//===- Relay.cpp - Large copies of pageable memory ------------------------===//

#include "Backend/CUDA/Relay.h"
#include "Backend/CUDA/Stream.h"
#include "llvm/Support/Threading.h"

#include <cstring>
#include <pthread.h>

using namespace kjit::cuda;
using namespace llvm;

static constexpr size_t ChunkBytes = 1 << 20;
static constexpr size_t MaxLanes = 8;

namespace {

struct Copy {
  Stream &On;
  char *To;
  const char *From;
  size_t Bytes;
  bool IsToDevice;
  /// The first byte that no lane has taken.
  std::atomic<size_t> Next = 0;
};

/// One thread's share of a copy. It fills or empties one of its two chunks
/// while the other is on the bus.
struct Lane {
  struct Chunk {
    char *Pinned;
    size_t Offset = 0, Bytes = 0;
    /// Null unless it is under way.
    PooledEvent Done = nullptr;
  };

  CUresult start(Chunk &C);
  CUresult finish(Chunk &C);
  void run();

  Copy &Whole;
  std::array<Chunk, 2> Chunks;
  CUresult Result = CUresult::Success;
  std::optional<pthread_t> Thread = std::nullopt;
};

} // namespace

CUresult Lane::start(Chunk &C) {
  Context &In = Whole.On.In;
  if (Whole.IsToDevice)
    std::memcpy(C.Pinned, Whole.From + C.Offset, C.Bytes);
  return Whole.On.enqueue([&](CUstream Handle) {
    CUresult R =
        Whole.IsToDevice
            ? In.Driver.cuMemcpyHtoDAsync(onDevice(Whole.To + C.Offset),
                                          C.Pinned, C.Bytes, Handle)
            : In.Driver.cuMemcpyDtoHAsync(
                  C.Pinned, onDevice(Whole.From + C.Offset), C.Bytes, Handle);
    return R == CUresult::Success
               ? In.record(C.Done, EventKind::Untimed, Handle)
               : R;
  });
}

CUresult Lane::finish(Chunk &C) {
  if (!C.Done)
    return CUresult::Success;
  CUresult R = Whole.On.In.Driver.cuEventSynchronize(C.Done.get());
  C.Done = nullptr;
  if (R == CUresult::Success && !Whole.IsToDevice)
    std::memcpy(Whole.To + C.Offset, C.Pinned, C.Bytes);
  return R;
}

void Lane::run() {
  Result = Whole.On.In.run([&] {
    for (size_t Turn = 0;; ++Turn) {
      Chunk &C = Chunks[Turn % 2];
      if (CUresult R = finish(C); R != CUresult::Success)
        return R;
      C.Offset = Whole.Next.fetch_add(ChunkBytes);
      if (C.Offset >= Whole.Bytes)
        return finish(Chunks[++Turn % 2]);
      C.Bytes = std::min(ChunkBytes, Whole.Bytes - C.Offset);
      if (CUresult R = start(C); R != CUresult::Success)
        return R;
    }
  });
}

std::optional<CUresult> Relay::copy(Stream &On, char *To, const char *From,
                                    size_t Bytes, bool IsToDevice) {
  // The per-thread stream would be another one on each lane.
  if (Bytes < MinBytes || On.Handle == SpecialStream::PerThread)
    return std::nullopt;
  size_t NumLanes =
      std::min<size_t>({MaxLanes, Bytes / (2 * ChunkBytes),
                        hardware_concurrency().compute_thread_count()});
  std::unique_lock Lock(Mutex, std::try_to_lock);
  if (NumLanes < 2 || !Lock)
    return std::nullopt;
  if (!Pinned && On.In.run([&] {
        return On.In.Driver.cuMemHostAlloc(&Pinned, MaxLanes * 2 * ChunkBytes,
                                           0);
      }) != CUresult::Success) {
    Pinned = nullptr;
    return std::nullopt;
  }

  Copy Whole{On, To, From, Bytes, IsToDevice};
  std::vector<Lane> Lanes;
  Lanes.reserve(NumLanes);
  for (char *Own = static_cast<char *>(Pinned); Lanes.size() != NumLanes;
       Own += 2 * ChunkBytes)
    Lanes.push_back({Whole, {{{Own}, {Own + ChunkBytes}}}});
  // A thread that cannot be started leaves its share to the others.
  for (Lane &L : drop_begin(Lanes)) {
    auto Run = [](void *Self) -> void * {
      static_cast<Lane *>(Self)->run();
      return nullptr;
    };
    if (pthread_t Thread; !pthread_create(&Thread, nullptr, Run, &L))
      L.Thread = Thread;
  }
  Lanes.front().run();

  CUresult Result = CUresult::Success;
  for (Lane &L : Lanes) {
    if (L.Thread)
      pthread_join(*L.Thread, nullptr);
    if (Result == CUresult::Success)
      Result = L.Result;
  }
  // After a failure, chunks may still be under way.
  if (Result != CUresult::Success)
    On.synchronize();
  return Result;
}

void Relay::release(const Context &In) {
  std::unique_lock Lock(Mutex, std::try_to_lock);
  if (Lock && Pinned)
    In.run([&] {
      return In.Driver.cuMemFreeHost(std::exchange(Pinned, nullptr));
    });
}
