//===- Launcher.h - Starting a kernel on a grid -----------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_LAUNCHER_H
#define KJIT_LIB_BACKEND_LAUNCHER_H

#include "llvm/Support/Error.h"

#include <array>

namespace kjit {

class Queue;

/// In x, y and z.
using Extents = std::array<uint32_t, 3>;

struct Geometry {
  Extents Grid = {1, 1, 1};
  Extents Block = {1, 1, 1};
  uint32_t SharedBytes = 0;

  bool isEmpty() const { return !Grid[0] || !Grid[1] || !Grid[2]; }
};

/// What one kernel may be launched with, on its device.
struct LaunchLimits {
  Extents MaxGrid;
  Extents MaxBlock;
  uint32_t MaxThreads;
  /// Beyond the kernel's static shared memory.
  uint32_t MaxSharedBytes;
  /// The threads a block that give the best occupancy.
  uint32_t PreferredThreads;
};

/// Starts one kernel. It must not outlive its image.
class Launcher {
public:
  virtual ~Launcher() = default;

  virtual const LaunchLimits &limits() const = 0;
  /// Puts it on \p Q, a queue of the image's context, and notes that the image
  /// is in use there. \p Args points to each argument's value.
  virtual llvm::Error launch(Queue &Q, const Geometry &G, void **Args) = 0;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_LAUNCHER_H
