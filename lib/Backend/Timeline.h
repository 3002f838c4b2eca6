//===- Timeline.h - How far a queue's work has come -------------*- C++ -*-===//
//
// A launch records no event. It only counts itself on its queue's Timeline, and
// what it uses remembers that timeline in a UseList. The device is asked only
// when such a thing has been dropped, and somebody wants it back.
//
//===----------------------------------------------------------------------===//
#ifndef KJIT_LIB_BACKEND_TIMELINE_H
#define KJIT_LIB_BACKEND_TIMELINE_H

#include "Support/Ref.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <array>
#include <atomic>
#include <mutex>

namespace kjit {

/// It outlives its queue for as long as something remembers it, but is not used
/// once its context has ended. Thread-safe.
class Timeline : public Counted<Timeline> {
public:
  /// Stands for the work that had been enqueued when the clock reached it.
  using Time = uint64_t;
  static constexpr Time End = UINT64_MAX;

  virtual ~Timeline() = default;

  /// After all that kjit has enqueued.
  Time now() const { return Clock; }
  /// After what others have put on the native queue as well.
  Time next() const { return Clock + 1; }

  /// From what is known already, without asking the device.
  bool hasPassed(Time T) const { return T <= Passed; }
  /// Notes that the work up to \p T is done, or will never run.
  void advanceTo(Time T);

  /// Asks the device, and never waits. If the work is not done, this may put a
  /// marker behind it, so that later work does not hide its end.
  virtual bool poll(Time T) = 0;
  /// Waits for the work up to \p T, and reports a fault in it.
  virtual llvm::Error wait(Time T) = 0;
  /// Makes the later work of \p Next, of the same context, start after \p T.
  virtual llvm::Error orderBefore(Time T, Timeline &Next) = 0;
  /// Whether it is known to have work that is not done, from anybody.
  virtual bool isBusy() = 0;
  /// Whether what this thread enqueues next runs after all earlier work.
  virtual bool isInOrder() const = 0;
  /// Whether its queue is gone and its work is done.
  virtual bool hasEnded() = 0;

protected:
  /// Call this after enqueueing.
  void tick() { ++Clock; }

private:
  std::atomic<Time> Clock = 0, Passed = 0;
};

/// Work on any number of timelines.
class Fence {
public:
  void add(Ref<Timeline> On, Timeline::Time Until);

  /// Whether it is known to be done, or to run before what this thread puts on
  /// \p Next, which may be null.
  bool precedes(const Timeline *Next) const;
  /// As those of Timeline.
  bool poll() const;
  llvm::Error wait() const;
  llvm::Error orderBefore(Timeline &Next) const;

private:
  llvm::SmallVector<std::pair<Ref<Timeline>, Timeline::Time>, 2> Points;
};

/// A set of timelines that forgets those that have ended.
class TimelineSet {
public:
  /// Calls \p Forget for each one that it drops to make room.
  void insert(Timeline &T,
              llvm::function_ref<void(Timeline &)> Forget = nullptr);

  auto begin() const { return Members.begin(); }
  auto end() const { return Members.end(); }

private:
  static constexpr size_t FirstPruning = 8;

  llvm::SmallVector<Ref<Timeline>, 2> Members;
  size_t PruneAt = FirstPruning;
};

/// The timelines that a buffer or an image was used on. Thread-safe.
class UseList {
public:
  /// \p First may be null.
  explicit UseList(Timeline *First = nullptr);

  void note(Timeline &T) {
    for (const std::atomic<Timeline *> &Slot : Recent)
      if (Slot.load(std::memory_order_relaxed) == &T)
        return;
    add(T);
  }

  /// What kjit has enqueued on them.
  Fence workSoFar();
  /// What anybody has. No other thread may be using the list.
  Fence allWorkSoFar() const;

private:
  void add(Timeline &T);

  /// Some of All, to be found without the lock.
  std::array<std::atomic<Timeline *>, 8> Recent = {};
  std::mutex Mutex;
  unsigned NextSlot = 0;
  TimelineSet All;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_TIMELINE_H
