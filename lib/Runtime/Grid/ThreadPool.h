//===- ThreadPool.h - The threads that run grids ----------------*- C++ -*-===//
#ifndef KJIT_LIB_RUNTIME_GRID_THREADPOOL_H
#define KJIT_LIB_RUNTIME_GRID_THREADPOOL_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace kjit::runtime::grid {

/// How many threads a launch may use: KJIT_NUM_THREADS, or else one for each
/// processor of the caller's affinity mask, as far as the CPU quota reaches.
llvm::Expected<unsigned> countThreads();

/// Calls \p Work with 0 on this thread, and meanwhile with each other number
/// below \p Threads on a thread of the process's pool. It waits only for those
/// that have started by the time that its own call ends, and the others never
/// start. None does while the pool serves another caller.
///
/// A number goes to the same thread each time.
void runWithHelpers(unsigned Threads, llvm::function_ref<void(unsigned)> Work);

} // namespace kjit::runtime::grid

#endif // KJIT_LIB_RUNTIME_GRID_THREADPOOL_H
