//===- OpenCLBackend.cpp - Devices behind the ICD loader ------------------===//

#include "Backend/OpenCL/Identity.h"
#include "Backend/OpenCL/OpenCLImage.h"
#include "Support/Error.h"
#include "Support/GatedLock.h"
#include "llvm/ADT/DenseMap.h"

using namespace kjit;
using namespace kjit::opencl;
using namespace llvm;

namespace {

class OpenCLDevice : public Device {
public:
  /// Without \p In, it opens kjit's own context when one is needed.
  OpenCLDevice(const DeviceFacts &Facts, Tie To, Ref<Context> In = nullptr)
      : Facts(Facts), To(To), In(std::move(In)) {}

private:
  kjit::Target target() const override {
    kjit::Target For;
    For.Kind = DeviceKind::OpenCL;
    For.OpenCL = Facts.Profile;
    return For;
  }

  std::string identity() const override { return identityOf(Facts); }

  Expected<std::shared_ptr<LoadedImage>> load(const Artifact &A,
                                              Imports From) override {
    if (!From.empty() || !A.Link.Inputs.empty())
      return fail(KJIT_ERROR_USAGE, "an OpenCL module cannot link against the "
                                    "host's symbols, modules or libraries");
    Expected<Ref<Context>> Home = open();
    if (!Home)
      return Home.takeError();
    return loadProgram(*Home, To, A.Program, machineCodeIn(A));
  }

  Expected<Ref<DeviceContext>> context() override { return open(); }

  Expected<Ref<Context>> open() {
    if (To == Tie::Context)
      return In;
    Expected<Ref<Context>> Own = Context::own(Facts);
    if (Own) {
      GatedLock Lock(Mutex);
      In = *Own;
    }
    return Own;
  }

  const DeviceFacts &Facts;
  const Tie To;
  std::mutex Mutex;
  /// Kept between modules: creating it takes a good part of a second.
  Ref<Context> In;
};

class OpenCLBackend : public Backend {
  std::vector<DeviceInfo> devices() override {
    std::vector<DeviceInfo> Infos;
    if (auto All = expectedToOptional(allDevices()))
      for (const DeviceFacts &D : *All)
        Infos.push_back(
            {D.Name, D.Description,
             formatv("OpenCL {0}.{1}", D.Profile.DeviceVersion / 100,
                     D.Profile.DeviceVersion / 10 % 10)});
    return Infos;
  }

  Expected<std::shared_ptr<Device>> open(ArrayRef<unsigned> Indices) override {
    Expected<const DeviceFacts &> Facts = findDevice(Indices);
    if (!Facts)
      return Facts.takeError();
    // What the name says is never replaced.
    constexpr Tie Ties[] = {Tie::Nothing, Tie::Platform, Tie::Device};
    GatedLock Lock(Mutex);
    std::shared_ptr<Device> &Slot = Opened[{&*Facts, Indices.size()}];
    if (!Slot)
      Slot = std::make_shared<OpenCLDevice>(*Facts, Ties[Indices.size()]);
    return Slot;
  }

  std::shared_ptr<Device> openIn(DeviceContext &Given) override {
    Context *In = asOpenCL(Given);
    return std::make_shared<OpenCLDevice>(In->Facts, Tie::Context, In);
  }

  std::mutex Mutex;
  DenseMap<std::pair<const DeviceFacts *, size_t>, std::shared_ptr<Device>>
      Opened;
};

} // namespace

std::unique_ptr<Backend> kjit::createOpenCLBackend() {
  return std::make_unique<OpenCLBackend>();
}
