//===- Platforms.h - The OpenCL devices of this machine ---------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_OPENCL_PLATFORMS_H
#define KJIT_LIB_BACKEND_OPENCL_PLATFORMS_H

#include "Backend/Launcher.h"
#include "Backend/OpenCL/CLDriver.h"
#include "Support/Target.h"
#include "llvm/ADT/ArrayRef.h"

namespace kjit::opencl {

/// What a device says of itself. It lives as long as the process.
struct DeviceFacts {
  CLPlatform Platform;
  CLDevice Handle;
  unsigned PlatformIndex;
  unsigned Index;
  /// Among the devices of all platforms.
  unsigned Number;
  /// "opencl:0:1"
  std::string Name;
  std::string Description;
  bool IsGPU;
  bool IsCPU;

  OpenCLProfile Profile;
  uint64_t GlobalBytes;
  /// Before any kernel's own are taken into account.
  LaunchLimits Limits;
  /// See describeCompiler().
  std::string Compiler;
};

/// All of them, in the loader's order. There is at least one.
llvm::Expected<llvm::ArrayRef<DeviceFacts>> allDevices();

/// Takes no index, a platform's, or a platform's and a device's. Of those that
/// fit, it gives the first GPU, or else the first.
llvm::Expected<const DeviceFacts &>
findDevice(llvm::ArrayRef<unsigned> Indices);

/// Of \p Handle, or of the device that it is a part of.
llvm::Expected<const DeviceFacts &> factsOf(CLDevice Handle);

} // namespace kjit::opencl

#endif // KJIT_LIB_BACKEND_OPENCL_PLATFORMS_H
