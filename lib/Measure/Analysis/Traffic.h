//===- Traffic.h - The memory that a call goes through ----------*- C++ -*-===//
#ifndef KJIT_LIB_MEASURE_ANALYSIS_TRAFFIC_H
#define KJIT_LIB_MEASURE_ANALYSIS_TRAFFIC_H

#include "Invoke/ResidentCall.h"

namespace kjit::measure {

/// The bytes of a call's arrays. One that several of them have counts once.
struct Traffic {
  /// What one run reads and writes. Nothing if an extent is not known.
  std::optional<double> moved() const {
    return Unknown.empty() ? std::optional(Read + Written) : std::nullopt;
  }

  double Read = 0, Written = 0;
  /// Read, written or both: the working set.
  double Touched = 0;
  /// The pointers that the kernel uses, and whose extents are not known.
  std::vector<llvm::StringRef> Unknown = {};
};

Traffic trafficOf(const ResidentCall &Subject);

} // namespace kjit::measure

#endif // KJIT_LIB_MEASURE_ANALYSIS_TRAFFIC_H
