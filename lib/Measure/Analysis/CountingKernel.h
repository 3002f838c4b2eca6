//===- CountingKernel.h - A copy of a kernel that counts --------*- C++ -*-===//
#ifndef KJIT_LIB_MEASURE_ANALYSIS_COUNTINGKERNEL_H
#define KJIT_LIB_MEASURE_ANALYSIS_COUNTINGKERNEL_H

#include "Invoke/ResidentCall.h"
#include "Measure/Measurement.h"

#include <memory>

struct kjit_kernel;

namespace kjit::measure {

struct Tally {
  Operations Counted;
  bool UsesTensorCores = false;
  /// Of the largest OpenMP team, or 1.
  unsigned Threads = 1;
  /// What has run and could not be looked into: "'dgemm_'", "inline assembly".
  std::vector<std::string> Unseen = {};
};

/// It must not outlive the kernel's module. One thread at a time.
class CountingKernel {
public:
  virtual ~CountingKernel() = default;

  /// Runs once in the kernel's place.
  virtual llvm::Expected<Tally> run(ResidentCall &Subject) = 0;
};

// Each error is a clause that says why there is no counting \p Kernel.

/// On the CPU and CUDA. It runs with blocks of up to \p BlockThreads threads.
llvm::Expected<std::unique_ptr<CountingKernel>>
instrumentIR(const kjit_kernel &Kernel, unsigned BlockThreads);

llvm::Expected<std::unique_ptr<CountingKernel>>
instrumentOpenCL(const kjit_kernel &Kernel, DeviceContext &Device);

} // namespace kjit::measure

#endif // KJIT_LIB_MEASURE_ANALYSIS_COUNTINGKERNEL_H
