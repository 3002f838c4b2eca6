//===- Rows.h - The rows of the CPU's table ---------------------*- C++ -*-===//
#ifndef KJIT_BENCH_CPU_ROWS_H
#define KJIT_BENCH_CPU_ROWS_H

#include "Harness/Suite.h"

#include <kjit/kjit.hpp>

namespace kjit::bench {

/// How long kernels take to compile, and to run.
void addKernelRows(Suite &S, const Session &JIT);

/// What each way to call a kernel costs.
void addCallRows(Suite &S, const Session &JIT);

} // namespace kjit::bench

#endif // KJIT_BENCH_CPU_ROWS_H
