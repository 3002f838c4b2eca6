//===- Stream.h - The timeline of a CUDA stream -----------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CUDA_STREAM_H
#define KJIT_LIB_BACKEND_CUDA_STREAM_H

#include "Backend/CUDA/Context.h"

namespace kjit::cuda {

/// Watches a stream that it does not own.
///
/// The per-thread handle is another stream on each thread, and no thread can
/// name another's. But the legacy stream waits for them all, so it is watched
/// in their place whenever work has come from a thread other than the caller.
class Stream final : public Timeline {
public:
  Stream(Context &In, CUstream Handle);

  /// Has \p Calls put work on the handle that it is given.
  template <typename Fn> CUresult enqueue(Fn Calls) {
    if (LLVM_UNLIKELY(Handle == SpecialStream::PerThread))
      noteThread();
    CUresult Result = In.enter([&] { return Calls(Handle); });
    tick();
    return Result;
  }

  /// Whether what is enqueued goes into a graph instead of running.
  bool isCapturing() const;
  /// Records a timed event after this thread's work, or with \p AfterAll
  /// after every thread's.
  CUresult record(std::shared_ptr<OpaqueEvent> &Out, bool AfterAll);
  /// Waits for all its work. It must be open, and not capturing.
  CUresult synchronize();
  /// Makes its last use of the handle.
  void close();

  bool poll(Time T) override;
  llvm::Error wait(Time T) override;
  llvm::Error orderBefore(Time T, Timeline &Next) override;
  bool isBusy() override;
  bool isInOrder() const override;
  bool hasEnded() override;

  Context &In;
  const CUstream Handle;

private:
  struct Marker {
    Time After;
    /// Shared with those who wait for it.
    std::shared_ptr<OpaqueEvent> Event;
    /// Whether anybody has asked for it. If not, a later one may replace it.
    bool IsWanted = true;
  };

  /// The stream on which an event comes after all the work so far.
  CUstream watched() const { return isInOrder() ? Handle : nullptr; }
  void noteThread();
  CUresult markerAfter(Time T, Marker &Out);
  CUresult waitUntil(Time T);
  // These need the mutex.
  void retireMarkers();
  const Marker *markerFor(Time T);
  CUresult mark(Time T);

  static constexpr uint64_t NoThread = 0, ManyThreads = UINT64_MAX;
  /// Who has put work on the per-thread handle.
  std::atomic<uint64_t> Thread = NoThread;
  /// The capture that was under way when it was made.
  std::optional<uint64_t> FirstCapture;

  std::mutex Mutex;
  bool IsClosed = false;
  /// The oldest is first.
  llvm::SmallVector<Marker, 1> Markers;
};

} // namespace kjit::cuda

#endif // KJIT_LIB_BACKEND_CUDA_STREAM_H
