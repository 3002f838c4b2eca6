//===- CUDADriver.h - The CUDA driver, loaded on demand ---------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CUDA_CUDADRIVER_H
#define KJIT_LIB_BACKEND_CUDA_CUDADRIVER_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace kjit::cuda {

// The little of cuda.h that kjit needs, so that it builds without a toolkit.

enum class CUresult : int {
  Success = 0,
  NotInitialized = 3,
  NoDevice = 100,
  InvalidPTX = 218,
  IllegalAddress = 700,
  Assert = 710,
  HardwareStackError = 714,
  LaunchFailed = 719
};
using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = struct OpaqueContext *;
using CUmodule = struct OpaqueModule *;
using CUfunction = struct OpaqueFunction *;
using CUstream = struct OpaqueStream *;

enum class DeviceAttribute : int {
  MaxBlockX = 2, // y and z follow.
  MaxGridX = 5,  // Likewise.
  MaxSharedBytes = 8,
  ComputeMajor = 75,
  ComputeMinor = 76,
  MaxSharedBytesOptIn = 97
};
enum class FunctionAttribute : int {
  MaxThreads = 0,
  StaticSharedBytes = 1,
  MaxDynamicSharedBytes = 8
};
enum class PointerAttribute : int { DevicePointer = 3 };
enum class JITOption : int { ErrorLog = 5, ErrorLogSize = 6 };

struct CUDADriver {
  // NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)
#define CUDA_CALL(Name, Version, ...) CUresult (*Name)(__VA_ARGS__) = nullptr;
#include "Backend/CUDA/CUDADriver.def"
  // NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

  /// As 13000 for CUDA 13.0.
  unsigned Version = 0;

  /// Loads and initialises the driver. The error is one line.
  static llvm::Expected<CUDADriver> load();

  /// Turns a failure into a device error that starts with \p What.
  llvm::Error check(CUresult Result, const llvm::Twine &What) const {
    return Result == CUresult::Success ? llvm::Error::success()
                                       : describe(Result, What);
  }

  /// 0 if the driver does not know it.
  unsigned attribute(CUdevice Device, DeviceAttribute Which,
                     unsigned Axis = 0) const;

private:
  llvm::Error describe(CUresult Result, const llvm::Twine &What) const;
};

} // namespace kjit::cuda

#endif // KJIT_LIB_BACKEND_CUDA_CUDADRIVER_H
