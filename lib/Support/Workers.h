//===- Workers.h - Threads for work in the background -----------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_WORKERS_H
#define KJIT_LIB_SUPPORT_WORKERS_H

#include <functional>
#include <memory>

namespace kjit {

/// Unlike those of an llvm::ThreadPool, its threads end as soon as there is no
/// work, and nobody joins them. So a task may drop the pool's owner, and a
/// forked child starts threads of its own. Thread-safe.
class Workers {
public:
  /// 0 is one for each core that the process may use.
  explicit Workers(size_t MaxThreads);

  /// Tasks start in order. If the system has no thread to give, \p Task may run
  /// before this returns.
  void submit(std::function<void()> Task);

private:
  struct State;
  std::shared_ptr<State> Shared;
};

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_WORKERS_H
