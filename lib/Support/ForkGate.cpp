//===- ForkGate.cpp - Keeping fork() away from held locks -----------------===//

#include "Support/ForkGate.h"

#include <pthread.h>

// Gates are the readers and fork() is the writer. Preferring the writer keeps
// overlapping compiles from starving it.
static constexpr pthread_rwlock_t Unlocked =
    PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static pthread_rwlock_t Lock = Unlocked;

// At load time, since a fork could interrupt the guard of a local static.
__attribute__((constructor)) static void registerForkHandlers() {
  pthread_atfork([] { pthread_rwlock_wrlock(&Lock); },
                 [] { pthread_rwlock_unlock(&Lock); }, [] { Lock = Unlocked; });
}

kjit::ForkGate::ForkGate() { pthread_rwlock_rdlock(&Lock); }

kjit::ForkGate::~ForkGate() { pthread_rwlock_unlock(&Lock); }
