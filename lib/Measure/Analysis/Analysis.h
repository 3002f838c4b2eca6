//===- Analysis.h - Why a kernel takes its time -----------------*- C++ -*-===//
#ifndef KJIT_LIB_MEASURE_ANALYSIS_ANALYSIS_H
#define KJIT_LIB_MEASURE_ANALYSIS_ANALYSIS_H

#include "Measure/Analysis/Traffic.h"
#include "Measure/Measurement.h"

namespace kjit::measure {

/// The flags that \p Kernel was compiled with, if that is known.
std::vector<std::string> flagsOf(const kjit_kernel &Kernel);

/// Gives \p Row, which has its samples, its operations, peaks, loops and
/// resources. What cannot be found becomes a note; only a fault of the device
/// is an error. \p Subject has been restored, and may be run.
llvm::Error analyze(const kjit_kernel &Kernel, ResidentCall &Subject,
                    const Traffic &Bytes, Measurement &Row);

} // namespace kjit::measure

#endif // KJIT_LIB_MEASURE_ANALYSIS_ANALYSIS_H
