//===- CUDADriver.h - The CUDA driver, loaded on demand ---------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CUDA_CUDADRIVER_H
#define KJIT_LIB_BACKEND_CUDA_CUDADRIVER_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace kjit::cuda {

// The little of cuda.h that kjit needs, so that it builds without a toolkit.

enum class CUresult : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  Deinitialized = 4,
  NoDevice = 100,
  InvalidPTX = 218,
  UnsupportedPTXVersion = 222,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchTimeout = 702,
  Assert = 710,
  HardwareStackError = 714,
  LaunchFailed = 719,
  CaptureUnsupported = 900, // The other errors of graph capture follow.
  CaptureImplicit = 906,
  CaptureWrongThread = 908
};
using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = struct OpaqueContext *;
using CUmodule = struct OpaqueModule *;
using CUfunction = struct OpaqueFunction *;
using CUstream = struct OpaqueStream *;
using CUevent = struct OpaqueEvent *;

/// Whether a kernel has faulted, after which the context runs nothing more.
bool isFault(CUresult Result);

inline CUdeviceptr onDevice(const void *Address) {
  return reinterpret_cast<CUdeviceptr>(Address);
}

/// Handles that stand for a stream of the current context. So does null, for
/// the legacy one.
enum class SpecialStream : uintptr_t { Legacy = 1, PerThread = 2 };

inline bool operator==(CUstream Handle, SpecialStream Special) {
  return reinterpret_cast<uintptr_t>(Handle) == static_cast<uintptr_t>(Special);
}

enum class DeviceAttribute : int {
  MaxBlockX = 2, // y and z follow.
  MaxGridX = 5,  // Likewise.
  MaxSharedBytes = 8,
  WarpSize = 10,
  MaxPitch = 11,
  Multiprocessors = 16,
  L2Bytes = 38,
  MaxThreadsPerMultiprocessor = 39,
  ComputeMajor = 75,
  ComputeMinor = 76,
  RegistersPerMultiprocessor = 82,
  MaxSharedBytesOptIn = 97,
  UsesHostPageTables = 100,
  MaxBlocksPerMultiprocessor = 106
};
enum class FunctionAttribute : int {
  MaxThreads = 0,
  StaticSharedBytes = 1,
  LocalBytes = 3,
  Registers = 4,
  MaxDynamicSharedBytes = 8
};
enum class PointerAttribute : int {
  MemoryType = 2,
  DevicePointer = 3,
  RangeStart = 11,
  RangeSize = 12
};
enum class JITOption : int { ErrorLog = 5, ErrorLogSize = 6, LineInfo = 13 };
enum class CaptureStatus : int { None = 0, Active = 1 };
enum class CaptureMode : int { Global = 0, Relaxed = 2 };
enum class EventKind : unsigned { Timed = 0, Untimed = 2 };
enum class MemoryType : int { Host = 1, Device = 2 };

/// CUDA_MEMCPY2D
struct Copy2D {
  struct Side {
    size_t X, Y;
    MemoryType Type;
    const void *Host;
    CUdeviceptr Device;
    void *Array;
    size_t Pitch;
  };
  Side From, To;
  size_t Width, Height;
};

struct CUDADriver {
  // NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)
#define CUDA_CALL(Name, Version, ...) CUresult (*Name)(__VA_ARGS__) = nullptr;
#include "Backend/CUDA/CUDADriver.def"
  // NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

  /// As 13000 for CUDA 13.0.
  unsigned Version = 0;
  /// As "580.65.06", if the name of the driver's file tells it.
  llvm::StringRef Release;
  /// compileToCubin(), unless the driver is simulated.
  std::string (*Compile)(const std::string &PTX,
                         llvm::StringRef Arch) = nullptr;
  /// Likewise compileForLog().
  std::string (*CompileForLog)(const std::string &PTX,
                               llvm::StringRef Arch) = nullptr;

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
  /// As "sm_90".
  std::string archOf(CUdevice Device) const;

private:
  llvm::Error describe(CUresult Result, const llvm::Twine &What) const;
};

} // namespace kjit::cuda

#endif // KJIT_LIB_BACKEND_CUDA_CUDADRIVER_H
