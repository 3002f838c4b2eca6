//===- ThreadPool.cpp - The threads that run grids ------------------------===//
//
// The threads never end, and use nothing that has a destructor, so `exit` need
// not wait for them. The library is never unloaded.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Grid/ThreadPool.h"
#include "Runtime/Grid/CPUQuota.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Threading.h"

#include <atomic>
#include <cfenv>
#include <chrono>
#include <climits>
#include <csignal>
#include <emmintrin.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace kjit;
using namespace kjit::runtime;
using namespace llvm;

static constexpr unsigned MaxThreads = 1024;

/// More threads would spend a period's time early, and the whole process would
/// then be stopped for the rest of it.
static unsigned threadsWithinQuota() {
  static std::atomic<unsigned> Known = 0;
  if (!Known)
    Known = std::min<uint64_t>(grid::readCPUQuota().value_or(MaxThreads),
                               MaxThreads);
  return Known;
}

Expected<unsigned> grid::countThreads() {
  StringRef Text = std::getenv("KJIT_NUM_THREADS");
  if (Text.empty())
    return std::min(hardware_concurrency().compute_thread_count(),
                    threadsWithinQuota());
  unsigned Count = 0;
  if (to_integer(Text.trim(), Count, 10) && Count && Count <= MaxThreads)
    return Count;
  return fail(KJIT_ERROR_USAGE,
              "KJIT_NUM_THREADS is '{0}', but must be a number from 1 to {1}",
              Text, MaxThreads);
}

/// It may return early.
static void sleepWhile(std::atomic<uint32_t> &Word, uint32_t Value) {
  syscall(SYS_futex, &Word, FUTEX_WAIT_PRIVATE, Value, nullptr);
}

static void wakeAll(std::atomic<uint32_t> &Word) {
  syscall(SYS_futex, &Word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

/// Gives false if \p IsOver has not come to hold within a millisecond or so.
/// After the first microseconds, it offers its core to whoever else wants it.
template <typename Fn> static bool spinUntil(Fn IsOver) {
  using Clock = std::chrono::steady_clock;
  std::optional<Clock::time_point> Start;
  while (true) {
    for (unsigned Left = Start ? 32 : 256; Left; --Left) {
      if (IsOver())
        return true;
      _mm_pause();
    }
    if (!Start)
      Start = Clock::now();
    else if (Clock::now() - *Start > std::chrono::milliseconds(1))
      return false;
    sched_yield();
  }
}

namespace {

/// What a caller and one thread share, in a cache line of its own.
class alignas(64) Helper {
public:
  bool start(unsigned Number);
  /// Gives whether it needs ringAlarm().
  bool offer(function_ref<void(unsigned)> Given) {
    Work = Given;
    return State.exchange(Offered) == Asleep;
  }
  /// Takes the offer back, or else waits until the work is done.
  void finish();

  /// All sleep on one word, so that one system call wakes them.
  static void ringAlarm() {
    ++Alarm;
    wakeAll(Alarm);
  }

private:
  enum : uint32_t { Idle, Asleep, Offered, Working, Awaited };

  bool change(uint32_t From, uint32_t To) {
    return State.compare_exchange_strong(From, To);
  }
  [[noreturn]] void serve();
  void sleep();

  static inline std::atomic<uint32_t> Alarm = 0;

  std::atomic<uint32_t> State = Idle;
  unsigned Seat = 0;
  function_ref<void(unsigned)> Work = nullptr;
};

struct Pool {
  /// Whoever sets it owns the rest.
  std::atomic<bool> IsTaken = false;
  unsigned NumHelpers = 0;
  std::array<Helper *, MaxThreads - 1> Helpers = {};

  /// Gives \p Wanted of them, or as many as the system allows.
  ArrayRef<Helper *> recruit(unsigned Wanted);
};

} // namespace

static constinit Pool ThePool;

// A child has none of the threads. At load time, so that no fork comes first.
__attribute__((constructor)) static void registerForkHandler() {
  pthread_atfork(nullptr, nullptr, [] {
    ThePool.NumHelpers = 0;
    ThePool.IsTaken = false;
  });
}

bool Helper::start(unsigned Number) {
  Seat = Number;
  // A thread inherits the mask. The host's signals are for its own threads.
  sigset_t Blocked, Before;
  sigfillset(&Blocked);
  for (int Fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT})
    sigdelset(&Blocked, Fault);
  pthread_sigmask(SIG_SETMASK, &Blocked, &Before);
  pthread_t Thread;
  int Problem = pthread_create(
      &Thread, nullptr,
      [](void *Self) -> void * { static_cast<Helper *>(Self)->serve(); }, this);
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  if (!Problem)
    pthread_detach(Thread);
  return !Problem;
}

void Helper::serve() {
  pthread_setname_np(pthread_self(), "kjit-grid");
  std::fesetenv(FE_DFL_ENV);
  while (true) {
    if (!spinUntil([&] { return State == Offered; })) {
      sleep();
    } else if (change(Offered, Working)) {
      Work(Seat);
      if (State.exchange(Idle) == Awaited)
        wakeAll(State);
    }
  }
}

void Helper::sleep() {
  if (!change(Idle, Asleep))
    return;
  for (uint32_t Seen = Alarm; State == Asleep; Seen = Alarm)
    sleepWhile(Alarm, Seen);
}

void Helper::finish() {
  if (change(Offered, Idle) || spinUntil([&] { return State != Working; }) ||
      !change(Working, Awaited))
    return;
  while (State == Awaited)
    sleepWhile(State, Awaited);
}

ArrayRef<Helper *> Pool::recruit(unsigned Wanted) {
  while (NumHelpers < Wanted) {
    auto New = std::make_unique<Helper>();
    if (!New->start(NumHelpers + 1))
      break;
    Helpers[NumHelpers++] = New.release();
  }
  return {Helpers.data(), std::min(NumHelpers, Wanted)};
}

void grid::runWithHelpers(unsigned Threads, function_ref<void(unsigned)> Work) {
  if (Threads < 2 || ThePool.IsTaken.exchange(true))
    return Work(0);
  ArrayRef<Helper *> Helpers = ThePool.recruit(Threads - 1);
  bool NeedsAlarm = false;
  for (Helper *H : Helpers)
    NeedsAlarm |= H->offer(Work);
  if (NeedsAlarm)
    Helper::ringAlarm();
  Work(0);
  for (Helper *H : Helpers)
    H->finish();
  ThePool.IsTaken.store(false, std::memory_order_release);
}
