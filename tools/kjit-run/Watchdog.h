//===- Watchdog.h - A limit on time -----------------------------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_WATCHDOG_H
#define KJIT_TOOLS_KJIT_RUN_WATCHDOG_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/types.h>

namespace kjit::run {

/// Calls a function unless it is destroyed in time. It has a thread to itself,
/// since alarms and signals are the kernel's to use.
class Watchdog {
public:
  /// \p Expire must outlive it. Throws a Failure if no thread can be started.
  Watchdog(double Seconds, llvm::function_ref<void()> Expire);
  Watchdog(const Watchdog &) = delete;
  Watchdog &operator=(const Watchdog &) = delete;
  /// Waits for the function, if that has been called.
  ~Watchdog();

private:
  static void *watch(void *Self);

  llvm::function_ref<void()> Expire;
  timespec Deadline{};
  pid_t Process;
  sem_t CalledOff{};
  pthread_t Thread{};
};

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_WATCHDOG_H
