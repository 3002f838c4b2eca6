//===- CUDADriver.cpp - The CUDA driver, loaded on demand -----------------===//

#include "Backend/CUDA/CUDADriver.h"
#include "Support/Error.h"
#include "Support/SharedLibrary.h"

using namespace kjit;
using namespace kjit::cuda;
using namespace llvm;

Expected<CUDADriver> CUDADriver::load() {
  Expected<SharedLibrary> Library = SharedLibrary::open("libcuda.so.1");
  if (!Library)
    return fail(KJIT_ERROR_DEVICE,
                "no CUDA device: the NVIDIA driver is not installed ({0})",
                toString(Library.takeError()));

  CUDADriver Driver;
  const char *Missing = nullptr;
  auto Bind = [&]<typename F>(F *&Slot, const char *Symbol) {
    Slot = reinterpret_cast<F *>(Library->find(Symbol));
    if (!Slot)
      Missing = Symbol;
  };
#define CUDA_CALL(Name, Version, ...) Bind(Driver.Name, #Name Version);
#include "Backend/CUDA/CUDADriver.def"
  if (Missing)
    return fail(KJIT_ERROR_DEVICE,
                "no CUDA device: the NVIDIA driver is too old to have {0}",
                Missing);

  if (Error E = Driver.check(Driver.cuInit(0), "no CUDA device"))
    return E;
  int Version = 0;
  Driver.cuDriverGetVersion(&Version);
  Driver.Version = Version;
  return Driver;
}

unsigned CUDADriver::attribute(CUdevice Device, DeviceAttribute Which,
                               unsigned Axis) const {
  int Value = 0;
  cuDeviceGetAttribute(
      &Value, static_cast<DeviceAttribute>(static_cast<int>(Which) + Axis),
      Device);
  return Value;
}

bool cuda::isFault(CUresult Result) {
  return Result == CUresult::IllegalAddress ||
         Result == CUresult::LaunchTimeout || Result == CUresult::Assert ||
         (Result >= CUresult::HardwareStackError &&
          Result <= CUresult::LaunchFailed);
}

static const char *adviceFor(CUresult Result) {
  if (Result == CUresult::NotInitialized)
    return "; a process that was forked after CUDA started cannot use it";
  if (isFault(Result))
    return "; CUDA stays unusable until the process restarts";
  return "";
}

Error CUDADriver::describe(CUresult Result, const Twine &What) const {
  const char *Name = nullptr, *Text = nullptr;
  cuGetErrorName(Result, &Name);
  cuGetErrorString(Result, &Text);
  return fail(KJIT_ERROR_DEVICE, "{0}: {1} ({2}){3}", What,
              Text ? Text : "unknown error",
              Name ? Name : std::to_string(static_cast<int>(Result)),
              adviceFor(Result));
}
