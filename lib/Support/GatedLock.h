//===- GatedLock.h - A lock that fork() waits for ---------------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_GATEDLOCK_H
#define KJIT_LIB_SUPPORT_GATEDLOCK_H

#include "Support/ForkGate.h"

#include <mutex>

namespace kjit {

/// Holds a mutex that a forked child will find unlocked.
class GatedLock {
public:
  explicit GatedLock(std::mutex &Mutex) : Lock(Mutex) {}

private:
  ForkGate Gate;
  std::lock_guard<std::mutex> Lock;
};

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_GATEDLOCK_H
