//===- CUDABackend.cpp - NVIDIA's GPUs ------------------------------------===//

#include "Backend/CUDA/CUDAImage.h"
#include "Support/Error.h"
#include "llvm/ADT/DenseMap.h"

#include <mutex>

using namespace kjit;
using namespace kjit::cuda;
using namespace llvm;

static std::string archOf(const CUDADriver &Driver, CUdevice Device) {
  return formatv("sm_{0}{1}",
                 Driver.attribute(Device, DeviceAttribute::ComputeMajor),
                 Driver.attribute(Device, DeviceAttribute::ComputeMinor));
}

/// The calling thread's context and its device, if it has one.
static std::optional<std::pair<CUcontext, CUdevice>>
currentContext(const CUDADriver &Driver) {
  CUcontext Handle = nullptr;
  CUdevice Device = 0;
  if (Driver.cuCtxGetCurrent(&Handle) != CUresult::Success || !Handle ||
      Driver.cuCtxGetDevice(&Device) != CUresult::Success)
    return std::nullopt;
  return std::pair(Handle, Device);
}

namespace {

class CUDADevice : public Device {
public:
  CUDADevice(const CUDADriver &Driver, CUdevice Handle)
      : Driver(Driver), Handle(Handle) {}

private:
  kjit::Target target() const override {
    return {DeviceKind::CUDA, archOf(Driver, Handle), /*AcceptsOlderArch=*/true,
            Driver.Version};
  }

  Expected<std::shared_ptr<LoadedImage>> load(const Artifact &A,
                                              Imports From) override {
    if (!From.empty() || !A.Link.Inputs.empty())
      return fail(KJIT_ERROR_USAGE, "a CUDA module cannot link against the "
                                    "host's symbols, modules or libraries");
    Expected<std::shared_ptr<Context>> In = context();
    if (!In)
      return In.takeError();
    return loadPTX(std::move(*In), A.Image);
  }

  /// The caller's if it is on this device, since its memory is there; else the
  /// primary one, which the CUDA runtime and the libraries on top of it share.
  Expected<std::shared_ptr<Context>> context() {
    if (auto Current = currentContext(Driver);
        Current && Current->second == Handle)
      return std::make_shared<Context>(Driver, Handle, Current->first);
    std::lock_guard Lock(Mutex);
    if (!Primary)
      if (Error E = Context::primary(Driver, Handle).moveInto(Primary))
        return E;
    return Primary;
  }

  CUDADriver Driver;
  CUdevice Handle;
  std::mutex Mutex;
  /// Kept between modules: creating it takes a good part of a second.
  std::shared_ptr<Context> Primary;
};

class CUDABackend : public Backend {
  std::vector<DeviceInfo> devices() override;
  Expected<std::shared_ptr<Device>>
  open(std::optional<unsigned> Index) override;

  /// The devices by ordinal, loading the driver if need be. Hold the mutex.
  Expected<std::vector<CUdevice>> enumerate();

  std::mutex Mutex;
  std::optional<CUDADriver> Driver;
  DenseMap<CUdevice, std::shared_ptr<Device>> Opened;
};

} // namespace

Expected<std::vector<CUdevice>> CUDABackend::enumerate() {
  if (!Driver)
    if (Error E = CUDADriver::load().moveInto(Driver))
      return E;
  int Count = 0;
  CUresult R = Driver->cuDeviceGetCount(&Count);
  std::vector<CUdevice> Handles(Count);
  for (int I = 0; I != Count && R == CUresult::Success; ++I)
    R = Driver->cuDeviceGet(&Handles[I], I);
  if (Error E = Driver->check(R, "no CUDA device"))
    return E;
  return Handles;
}

std::vector<DeviceInfo> CUDABackend::devices() {
  std::lock_guard Lock(Mutex);
  std::vector<DeviceInfo> Infos;
  if (auto Handles = expectedToOptional(enumerate()))
    for (CUdevice Handle : *Handles) {
      char Name[256] = "";
      Driver->cuDeviceGetName(Name, sizeof(Name) - 1, Handle);
      Infos.push_back(
          {formatv("cuda:{0}", Infos.size()), Name, archOf(*Driver, Handle)});
    }
  return Infos;
}

Expected<std::shared_ptr<Device>>
CUDABackend::open(std::optional<unsigned> Index) {
  std::lock_guard Lock(Mutex);
  Expected<std::vector<CUdevice>> Handles = enumerate();
  if (!Handles)
    return Handles.takeError();
  if (Index.value_or(0) >= Handles->size())
    return fail(KJIT_ERROR_DEVICE,
                "there is no device 'cuda:{0}': the driver has {1}",
                Index.value_or(0), Handles->size());

  CUdevice Handle = (*Handles)[Index.value_or(0)];
  if (auto Current = currentContext(*Driver); Current && !Index)
    Handle = Current->second;
  std::shared_ptr<Device> &Slot = Opened[Handle];
  if (!Slot)
    Slot = std::make_shared<CUDADevice>(*Driver, Handle);
  return Slot;
}

std::unique_ptr<Backend> kjit::createCUDABackend() {
  return std::make_unique<CUDABackend>();
}
