//===- Identity.h - What a device's binaries depend on ----------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_OPENCL_IDENTITY_H
#define KJIT_LIB_BACKEND_OPENCL_IDENTITY_H

#include "Backend/OpenCL/Platforms.h"

namespace kjit::opencl {

/// The names and versions of a platform and its device, for DeviceFacts.
std::string describeCompiler(CLPlatform Platform, CLDevice Device);

/// See Device::identity().
std::string identityOf(const DeviceFacts &Facts);

/// Whether asking for a program's binary makes the platform compile some more.
bool isBinaryCostly(const DeviceFacts &Facts);

} // namespace kjit::opencl

#endif // KJIT_LIB_BACKEND_OPENCL_IDENTITY_H
