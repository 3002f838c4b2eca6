//===- ForkGate.h - Keeping fork() away from held locks ---------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_FORKGATE_H
#define KJIT_LIB_SUPPORT_FORKGATE_H

namespace kjit {

/// While one of these lives, fork() in another thread waits. So a child never
/// inherits a lock of kjit's, LLVM's or libc's that it cannot release.
/// Any number of threads may hold any number.
class ForkGate {
public:
  ForkGate();
  ForkGate(const ForkGate &) = delete;
  ~ForkGate();
};

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_FORKGATE_H
