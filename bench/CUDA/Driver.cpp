//===- Driver.cpp - The CUDA driver, as the peers use it ------------------===//

#include "CUDA/Driver.h"

#include <cstdlib>
#include <dlfcn.h>
#include <stdexcept>

using namespace kjit::bench;

static void *driverLibrary() {
  static void *const Library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return Library;
}

void *kjit::bench::findDriverSymbol(const char *Name) {
  if (void *Address = dlsym(driverLibrary(), Name))
    return Address;
  throw std::runtime_error(std::string("the CUDA driver has no ") + Name +
                           ": it is older than the toolkit");
}

static std::string describe(CUresult Result) {
  const char *Text = nullptr;
  if (DRIVER_FUNCTION(cuGetErrorString)(Result, &Text) != CUDA_SUCCESS)
    return "error " + std::to_string(Result);
  return Text;
}

void kjit::bench::throwDriverError(CUresult Result, const char *Function) {
  throw std::runtime_error(Function + (" failed: " + describe(Result)));
}

std::optional<std::string> kjit::bench::startDriver() {
  setenv("CUDA_CACHE_DISABLE", "1", /*overwrite=*/1);
  setenv("CUDA_MODULE_LOADING", "EAGER", /*overwrite=*/1);
  if (!driverLibrary())
    return std::string("no CUDA driver: ") + dlerror();
  const CUresult Result = DRIVER_FUNCTION(cuInit)(0);
  if (Result == CUDA_ERROR_NO_DEVICE || Result == CUDA_ERROR_STUB_LIBRARY)
    return "no GPU: " + describe(Result);
  checkDriver(Result, "cuInit");
  return std::nullopt;
}

GPU kjit::bench::useFirstGPU() {
  CUdevice Device = 0;
  CUcontext Context = nullptr;
  DRIVER_CALL(cuDeviceGet, &Device, 0);
  DRIVER_CALL(cuDevicePrimaryCtxRetain, &Context, Device);
  DRIVER_CALL(cuCtxSetCurrent, Context);

  char Name[256];
  int Major = 0, Minor = 0;
  DRIVER_CALL(cuDeviceGetName, Name, sizeof Name, Device);
  DRIVER_CALL(cuDeviceGetAttribute, &Major,
              CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, Device);
  DRIVER_CALL(cuDeviceGetAttribute, &Minor,
              CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, Device);
  return {Name, "sm_" + std::to_string(Major * 10 + Minor)};
}

void kjit::bench::waitForGPU() { DRIVER_CALL(cuStreamSynchronize, nullptr); }

static auto createEvent() {
  auto *Destroy = DRIVER_FUNCTION(cuEventDestroy);
  CUevent Event = nullptr;
  DRIVER_CALL(cuEventCreate, &Event, CU_EVENT_DEFAULT);
  return std::unique_ptr<CUevent_st, decltype(Destroy)>(Event, Destroy);
}

double kjit::bench::timeOnGPU(const std::function<void()> &Enqueue) {
  const auto Start = createEvent(), Stop = createEvent();
  // An idle GPU would start the clock and then wait for the host to launch.
  Enqueue();
  DRIVER_CALL(cuEventRecord, Start.get(), nullptr);
  Enqueue();
  DRIVER_CALL(cuEventRecord, Stop.get(), nullptr);
  DRIVER_CALL(cuEventSynchronize, Stop.get());
  float Milliseconds = 0;
  DRIVER_CALL(cuEventElapsedTime, &Milliseconds, Start.get(), Stop.get());
  return Milliseconds * 1e-3;
}

DeviceArray::DeviceArray(std::span<const float> Values) : Count(Values.size()) {
  auto *Free = DRIVER_FUNCTION(cuMemFree);
  CUdeviceptr Address = 0;
  DRIVER_CALL(cuMemAlloc, &Address, Values.size_bytes());
  Memory.reset(reinterpret_cast<float *>(Address),
               [=](float *) { Free(Address); });
  DRIVER_CALL(cuMemcpyHtoD, Address, Values.data(), Values.size_bytes());
}

std::vector<float> DeviceArray::download() const {
  std::vector<float> Values(Count);
  waitForGPU();
  DRIVER_CALL(cuMemcpyDtoH, Values.data(),
              reinterpret_cast<CUdeviceptr>(data()), Count * sizeof(float));
  return Values;
}
