//===- ForkGate.cpp - Keeping fork() away from held locks -----------------===//

#include "Support/ForkGate.h"

#include <pthread.h>

// Gates are the readers and fork() is the writer. Preferring the writer keeps
// overlapping compiles from starving it.
static constexpr pthread_rwlock_t Unlocked =
    PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static pthread_rwlock_t Lock = Unlocked;

/// The gates that this thread holds. Only the outermost takes the lock.
static thread_local unsigned Depth;

// A module's destructor may itself fork, under a gate.
static void beforeFork() {
  if (Depth)
    pthread_rwlock_unlock(&Lock);
  pthread_rwlock_wrlock(&Lock);
}

static void afterFork(bool InChild) {
  if (InChild)
    Lock = Unlocked;
  else
    pthread_rwlock_unlock(&Lock);
  if (Depth)
    pthread_rwlock_rdlock(&Lock);
}

// At load time, since a fork could interrupt the guard of a local static.
__attribute__((constructor)) static void registerForkHandlers() {
  pthread_atfork(
      beforeFork, [] { afterFork(/*InChild=*/false); },
      [] { afterFork(/*InChild=*/true); });
}

kjit::ForkGate::ForkGate() {
  if (!Depth++)
    pthread_rwlock_rdlock(&Lock);
}

kjit::ForkGate::~ForkGate() {
  if (!--Depth)
    pthread_rwlock_unlock(&Lock);
}
