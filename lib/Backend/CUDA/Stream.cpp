//===- Stream.cpp - The timeline of a CUDA stream -------------------------===//

#include "Backend/CUDA/Stream.h"
#include "Support/Error.h"
#include "Support/GatedLock.h"
#include "llvm/ADT/STLExtras.h"

using namespace kjit;
using namespace kjit::cuda;
using namespace llvm;

/// Whether an answer about some work means that it touches memory no more: it
/// is done, or has faulted, or the driver is gone, as at exit or after a fork.
static bool isOver(CUresult Answer) {
  return Answer != CUresult::NotReady && Answer != CUresult::OutOfMemory &&
         (Answer < CUresult::CaptureUnsupported ||
          Answer > CUresult::CaptureWrongThread);
}

/// The capture that a query or a marker on \p Handle would spoil. For the
/// legacy stream, that is one on any blocking stream.
static std::optional<uint64_t> captureOn(const Context &In, CUstream Handle) {
  CaptureStatus Status = CaptureStatus::None;
  uint64_t ID = 0;
  CUresult R = In.enter(
      [&] { return In.Driver.cuStreamGetCaptureInfo(Handle, &Status, &ID); });
  if (R == CUresult::CaptureImplicit ||
      (R == CUresult::Success && Status != CaptureStatus::None))
    return ID;
  return std::nullopt;
}

/// Unlike a thread's ID, it is never used again.
static uint64_t threadNumber() {
  static std::atomic<uint64_t> Last = 0;
  static thread_local uint64_t Own = ++Last;
  return Own;
}

Stream::Stream(Context &In, CUstream Handle)
    : In(In), Handle(Handle), FirstCapture(captureOn(In, Handle)) {}

void Stream::noteThread() {
  uint64_t Earlier = NoThread;
  if (!Thread.compare_exchange_strong(Earlier, threadNumber()) &&
      Earlier != threadNumber())
    Thread = ManyThreads;
}

bool Stream::isInOrder() const {
  uint64_t User = Thread;
  return User == NoThread || User == threadNumber();
}

bool Stream::isCapturing() const { return captureOn(In, Handle).has_value(); }

void Stream::retireMarkers() {
  auto *Pending = Markers.begin();
  for (; Pending != Markers.end(); ++Pending) {
    if (!hasPassed(Pending->After) && !isOver(In.run([&] {
          return In.Driver.cuEventQuery(Pending->Event.get());
        })))
      break;
    advanceTo(Pending->After);
  }
  Markers.erase(Markers.begin(), Pending);
}

const Stream::Marker *Stream::markerFor(Time T) {
  Marker *Found =
      partition_point(Markers, [&](const Marker &M) { return M.After < T; });
  if (Found == Markers.end())
    return nullptr;
  Found->IsWanted = true;
  return Found;
}

/// Finds that \p T has passed, or puts a marker after it, or says why not.
CUresult Stream::mark(Time T) {
  if (T > now() && T != End)
    tick();
  // The clock is read first, so that all it counts is before the marker.
  Time After = std::max(T, now());
  CUstream On = watched();
  if (captureOn(In, On))
    return CUresult::CaptureUnsupported;

  PooledEvent New;
  CUresult R = In.run([&] {
    // A marker would not be done at once, even on an idle stream.
    if (On == Handle)
      if (CUresult Idle = In.Driver.cuStreamQuery(On);
          Idle != CUresult::NotReady)
        return Idle;
    return In.record(New, EventKind::Untimed, On);
  });
  if (R == CUresult::Success && New)
    Markers.push_back({After, std::move(New)});
  else if (isOver(R))
    advanceTo(After);
  return R;
}

CUresult Stream::record(std::shared_ptr<OpaqueEvent> &Out, bool AfterAll) {
  Time After = now();
  CUstream Watched = watched(), On = AfterAll ? Watched : Handle;
  PooledEvent New;
  CUresult R = In.enter([&] { return In.record(New, EventKind::Timed, On); });
  Out = std::move(New);
  if (R != CUresult::Success || On != Watched || captureOn(In, On))
    return R;

  // As a marker, it lets a wait for it release what its work used. A marker of
  // our own would lie just behind it, and might not be done yet.
  GatedLock Lock(Mutex);
  if (Markers.empty() || Markers.back().After < After) {
    if (!Markers.empty() && !Markers.back().IsWanted)
      Markers.pop_back();
    Markers.push_back({After, Out, /*IsWanted=*/false});
  }
  return R;
}

bool Stream::poll(Time T) {
  GatedLock Lock(Mutex);
  retireMarkers();
  if (!hasPassed(T) && !IsClosed && !markerFor(T))
    mark(T);
  return hasPassed(T);
}

/// Leaves \p Out as it is if \p T has passed, or no marker can follow it.
CUresult Stream::markerAfter(Time T, Marker &Out) {
  GatedLock Lock(Mutex);
  if (!hasPassed(T) && !IsClosed && !markerFor(T))
    if (CUresult R = mark(T); R != CUresult::Success)
      return R;
  if (const Marker *Found = markerFor(T); Found && !hasPassed(T))
    Out = *Found;
  return CUresult::Success;
}

CUresult Stream::waitUntil(Time T) {
  Marker Awaited = {End, nullptr};
  if (CUresult R = markerAfter(T, Awaited); R != CUresult::Success)
    return R;
  if (hasPassed(T))
    return In.fault();
  // A stream that was closed during a capture has no last marker.
  CUresult R = In.run([&] {
    return Awaited.Event ? In.Driver.cuEventSynchronize(Awaited.Event.get())
                         : In.Driver.cuCtxSynchronize();
  });
  if (isOver(R))
    advanceTo(Awaited.After);
  return R;
}

Error Stream::wait(Time T) {
  return In.Driver.check(waitUntil(T), "cannot wait for the work on '" +
                                           Twine(In.name()) + "'");
}

Error Stream::orderBefore(Time T, Timeline &Next) {
  Marker Awaited = {End, nullptr};
  CUresult R = markerAfter(T, Awaited);
  if (Awaited.Event)
    R = static_cast<Stream &>(Next).enqueue([&](CUstream Later) {
      return In.Driver.cuStreamWaitEvent(Later, Awaited.Event.get(), 0);
    });
  else if (R == CUresult::Success)
    R = waitUntil(T);
  return In.Driver.check(R, "cannot make the queue wait for another");
}

CUresult Stream::synchronize() {
  Time Now = now();
  if (!isInOrder())
    return waitUntil(next());
  CUresult R = In.run([&] { return In.Driver.cuStreamSynchronize(Handle); });
  if (isOver(R))
    advanceTo(Now);
  return R;
}

void Stream::close() {
  GatedLock Lock(Mutex);
  IsClosed = true;
  if (mark(End) != CUresult::CaptureUnsupported)
    return;
  // Work that has only gone into a graph is not running.
  if (hasPassed(now()) ||
      (FirstCapture && FirstCapture == captureOn(In, Handle)))
    advanceTo(End);
}

bool Stream::isBusy() {
  GatedLock Lock(Mutex);
  retireMarkers();
  if (IsClosed)
    return !hasPassed(End) && !Markers.empty();
  CUstream On = watched();
  return captureOn(In, On) ||
         !isOver(In.run([&] { return In.Driver.cuStreamQuery(On); }));
}

bool Stream::hasEnded() {
  GatedLock Lock(Mutex);
  if (IsClosed)
    retireMarkers();
  return hasPassed(End);
}
