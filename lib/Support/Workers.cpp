//===- Workers.cpp - Threads for work in the background -------------------===//

#include "Support/Workers.h"
#include "Support/GatedLock.h"
#include "llvm/Support/Threading.h"

#include <deque>
#include <pthread.h>
#include <unistd.h>

using namespace kjit;

struct Workers::State {
  /// Runs tasks until there are none.
  void drain() {
    while (std::function<void()> Task = next())
      Task();
  }

  std::function<void()> next() {
    GatedLock Lock(Mutex);
    if (Tasks.empty()) {
      // A task that forks leaves a thread that the child has not counted.
      NumThreads -= NumThreads != 0;
      return nullptr;
    }
    std::function<void()> First = std::move(Tasks.front());
    Tasks.pop_front();
    return First;
  }

  size_t MaxThreads = 0;
  std::mutex Mutex;
  std::deque<std::function<void()>> Tasks;
  /// Of the threads that Process has.
  size_t NumThreads = 0;
  pid_t Process = 0;
};

Workers::Workers(size_t MaxThreads) : Shared(std::make_shared<State>()) {
  Shared->MaxThreads = MaxThreads;
}

void Workers::submit(std::function<void()> Task) {
  {
    State &S = *Shared;
    GatedLock Lock(S.Mutex);
    if (!S.MaxThreads)
      S.MaxThreads = llvm::hardware_concurrency().compute_thread_count();
    if (std::exchange(S.Process, getpid()) != getpid())
      S.NumThreads = 0;
    S.Tasks.push_back(std::move(Task));
    if (S.NumThreads == S.MaxThreads)
      return;
    ++S.NumThreads;
  }
  auto Run = [](void *Given) -> void * {
    std::unique_ptr<std::shared_ptr<State>> Held(
        static_cast<std::shared_ptr<State> *>(Given));
    (*Held)->drain();
    return nullptr;
  };
  auto *Held = new std::shared_ptr(Shared);
  pthread_t Thread;
  if (pthread_create(&Thread, nullptr, Run, Held) == 0)
    pthread_detach(Thread);
  else
    Run(Held);
}
