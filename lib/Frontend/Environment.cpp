//===- Environment.cpp - The variables that a compile reads ---------------===//

#include "Frontend/Environment.h"
#include "Frontend/CUDA/Toolkit.h"
#include "llvm/ADT/ArrayRef.h"

#include <cstdlib>

using namespace kjit;
using namespace llvm;

void kjit::describeEnvironment(DeviceKind Kind, ByteWriter &Out) {
  auto Describe = [&](ArrayRef<const char *> Names) {
    for (const char *Name : Names)
      Out.text(std::getenv(Name));
  };
  Describe(
      {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "SOURCE_DATE_EPOCH"});
  if (Kind == DeviceKind::CUDA)
    Describe(ToolkitEnvironment::Names);
  // These platforms add flags of the user's to every build.
  if (Kind == DeviceKind::OpenCL)
    Describe({"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS",
              "AMD_OCL_BUILD_OPTIONS_APPEND"});
}
