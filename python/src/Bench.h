//===- Bench.h - Timing kernels ---------------------------------*- C++ -*-===//
#ifndef KJIT_PYTHON_BENCH_H
#define KJIT_PYTHON_BENCH_H

#include "Support.h"

#include <kjit/cpp/bench.hpp>

namespace kjit::python {

/// Takes what kjit._bench has made of a caller's options.
kjit_bench_options toBenchOptions(const nb::dict &Given);

} // namespace kjit::python

#endif // KJIT_PYTHON_BENCH_H
