//===- Accelerator.h - A device with memory of its own ----------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_ACCELERATOR_H
#define KJIT_LIB_BACKEND_ACCELERATOR_H

#include "llvm/Support/Error.h"

#include <array>

namespace kjit {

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

/// A device's memory. Copies are ordered with the launches on that device.
class DeviceMemory {
public:
  virtual ~DeviceMemory() = default;

  /// The result is aligned to Alignment. \p Bytes must not be 0.
  virtual llvm::Expected<void *> allocate(size_t Bytes) = 0;
  virtual void deallocate(void *Address) = 0;
  virtual llvm::Error write(void *To, const void *From, size_t Bytes) = 0;
  /// Returns when the bytes are there.
  virtual llvm::Error read(void *To, const void *From, size_t Bytes) = 0;
  /// Whether a kernel may use \p Address as it is.
  virtual bool isReachable(const void *Address) = 0;

  static constexpr size_t Alignment = 256;
};

/// Starts one kernel.
class Launcher {
public:
  virtual ~Launcher() = default;

  virtual const LaunchLimits &limits() const = 0;
  /// Enqueues it. \p Args points to each argument's value.
  virtual llvm::Error launch(const Geometry &G, void **Args) = 0;
  /// Waits for what was enqueued, and reports a fault in it.
  virtual llvm::Error wait() = 0;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_ACCELERATOR_H
