//===- SignalStacks.cpp - Room to report a stack overflow -----------------===//
#include "SignalStacks.h"

#include <cerrno>
#include <csignal>
#include <dlfcn.h>
#include <memory>
#include <pthread.h>
#include <sys/mman.h>

namespace kjit::run {

static constexpr size_t SignalStackSize = 128 << 10;

/// An address on this thread's stack, above all of a kernel's frames.
static thread_local uintptr_t StackTop = 0;

SignalStack::SignalStack()
    : Memory(mmap(nullptr, SignalStackSize, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
  StackTop = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (Memory == MAP_FAILED)
    return;
  stack_t Stack{};
  Stack.ss_sp = Memory;
  Stack.ss_size = SignalStackSize;
  sigaltstack(&Stack, nullptr);
}

SignalStack::~SignalStack() {
  if (Memory == MAP_FAILED)
    return;
  stack_t None{};
  None.ss_flags = SS_DISABLE;
  sigaltstack(&None, nullptr);
  munmap(Memory, SignalStackSize);
}

bool isStackOverflow(uintptr_t Address, uintptr_t StackPointer) {
  // A push or a probe faults before the pointer moves.
  constexpr uintptr_t Reach = 4096;
  return Address < StackTop && Address + Reach >= StackPointer;
}

namespace {
struct ThreadStart {
  void *(*Function)(void *);
  void *Argument;
};
} // namespace

static void *startThread(void *Opaque) {
  const ThreadStart Start =
      *std::unique_ptr<ThreadStart>(static_cast<ThreadStart *>(Opaque));
  const SignalStack Stack;
  return Start.Function(Start.Argument);
}

} // namespace kjit::run

// NOLINTNEXTLINE(readability-identifier-naming): it stands in for libc's.
extern "C" int pthread_create(pthread_t *Thread,
                              const pthread_attr_t *Attributes,
                              void *(*Function)(void *),
                              void *Argument) noexcept {
  using namespace kjit::run;
  static const auto Create = reinterpret_cast<decltype(&pthread_create)>(
      dlsym(RTLD_NEXT, "pthread_create"));
  auto *Start = new (std::nothrow) ThreadStart{Function, Argument};
  if (!Start)
    return EAGAIN;
  const int Status = Create(Thread, Attributes, startThread, Start);
  if (Status != 0)
    delete Start;
  return Status;
}
