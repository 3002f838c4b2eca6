//===- SignalStacks.h - Room to report a stack overflow ---------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_SIGNALSTACKS_H
#define KJIT_TOOLS_KJIT_RUN_SIGNALSTACKS_H

/// \file
/// A thread that has overflowed its stack can run a signal handler only on
/// another. Linking this into a program gives one to every thread that starts,
/// OpenMP's among them.

#include <cstdint>

namespace kjit::run {

/// Gives the calling thread a signal stack for as long as the object lives.
class SignalStack {
public:
  SignalStack();
  ~SignalStack();
  SignalStack(const SignalStack &) = delete;
  SignalStack &operator=(const SignalStack &) = delete;

private:
  void *Memory;
};

/// Whether a fault at \p Address means that this thread's stack is full.
bool isStackOverflow(uintptr_t Address, uintptr_t StackPointer);

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_SIGNALSTACKS_H
