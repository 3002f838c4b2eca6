//===- CPUQuota.h - The time that a container may use -----------*- C++ -*-===//
#ifndef KJIT_LIB_RUNTIME_GRID_CPUQUOTA_H
#define KJIT_LIB_RUNTIME_GRID_CPUQUOTA_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace kjit::runtime::grid {

/// The processors' worth of time, rounded up, that the tightest of this
/// process's control groups allows, if any has a quota. `proc` and `sys` are
/// looked for in \p Root.
std::optional<uint64_t> readCPUQuota(llvm::StringRef Root = "");

} // namespace kjit::runtime::grid

#endif // KJIT_LIB_RUNTIME_GRID_CPUQUOTA_H
