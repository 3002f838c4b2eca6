//===- Identity.cpp - What a device's binaries depend on ------------------===//

#include "Backend/OpenCL/Identity.h"
#include "Backend/CPU/Processor.h"
#include "llvm/ADT/StringExtras.h"

#include <unistd.h>

using namespace kjit;
using namespace kjit::opencl;
using namespace llvm;

std::string opencl::describeCompiler(CLPlatform Platform, CLDevice Device) {
  SmallVector<std::string> Lines;
  for (Query What : {Query::PlatformName, Query::PlatformVersion})
    Lines.push_back(askText(CL.clGetPlatformInfo, What, Platform));
  for (Query What :
       {Query::DeviceName, Query::DeviceVersion, Query::DriverVersion})
    Lines.push_back(askText(CL.clGetDeviceInfo, What, Device));
  return join(Lines, "\n");
}

/// Whether some platform's compiler heeds this variable.
static bool changesBuilds(StringRef Setting) {
  static constexpr StringLiteral Prefixes[] = {"AMD_OCL_",
                                               "CL_CONFIG_",
                                               "IGC_",
                                               "POCL_CUDA_GPU_ARCH=",
                                               "POCL_EXTRA_BUILD_FLAGS=",
                                               "POCL_FULL_REPLICATION_",
                                               "POCL_KERNELLIB_NAME=",
                                               "POCL_LLVM_CPU_NAME=",
                                               "POCL_VECTORIZER_",
                                               "POCL_WILOOPS_",
                                               "POCL_WORK_GROUP_",
                                               "RUSTICL_FEATURES="};
  return any_of(Prefixes,
                [&](StringRef Prefix) { return Setting.starts_with(Prefix); });
}

std::string opencl::identityOf(const DeviceFacts &Facts) {
  SmallVector<StringRef> Lines;
  for (char **Setting = environ; Setting && *Setting; ++Setting)
    if (changesBuilds(*Setting))
      Lines.emplace_back(*Setting);
  sort(Lines);
  Lines.insert(Lines.begin(), Facts.Compiler);
  // A processor's name does not tell which features a hypervisor hides.
  if (!Facts.IsGPU)
    Lines.emplace_back(Processor::host().Identity);
  return join(Lines, "\n");
}

/// PoCL builds only bitcode, and makes machine code for every kernel when it is
/// asked for the binary.
bool opencl::isBinaryCostly(const DeviceFacts &Facts) {
  return StringRef(Facts.Compiler).starts_with("Portable Computing Language");
}
