//===- OpenCLImage.cpp - A module, in every context it runs in ------------===//

#include "Backend/OpenCL/OpenCLImage.h"
#include "Backend/OpenCL/Addresses.h"
#include "Backend/OpenCL/Identity.h"
#include "Backend/OpenCL/ImageHandles.h"
#include "Backend/OpenCL/OpenCLLauncher.h"
#include "Support/Error.h"
#include "Support/GatedLock.h"

#include <list>

using namespace kjit;
using namespace kjit::opencl;
using namespace llvm;

namespace {

class OpenCLImage : public LoadedImage {
public:
  OpenCLImage(Ref<Context> Home, Tie To, OpenCLProgram Source)
      : Home(std::move(Home)), To(To), Source(std::move(Source)) {}

  bool mayRunOn(const Context &Other) const;
  Build &buildFor(const Context &In);

private:
  Expected<EntryPoint> entryPoint(const Signature &Kernel) override;
  Expected<void *> variable(const std::string &Symbol) override {
    return fail(KJIT_ERROR_USAGE,
                "OpenCL gives the host no way to the variable '{0}'", Symbol);
  }
  std::string machineCode(bool IsReused) override {
    return IsReused || !isBinaryCostly(Home->Facts) ? buildFor(*Home).binary()
                                                    : "";
  }
  DeviceContext &context() const override { return *Home; }

  const Ref<Context> Home;
  const Tie To;
  const OpenCLProgram Source;
  std::mutex Mutex;
  std::list<Build> Builds;
};

class OpenCLKernel : public PortableKernel {
public:
  OpenCLKernel(OpenCLImage &Of, const Signature &Sig) : Of(Of), Sig(Sig) {}
  ~OpenCLKernel() override {
    for (Instance *Next = Instances; Next;)
      delete std::exchange(Next, Next->Older);
  }

  Expected<Launcher &> launcherFor(DeviceContext &Device) override;

private:
  struct Instance {
    const Build &From;
    std::unique_ptr<Launcher> Launch;
    Instance *Older;
  };

  bool mayRunOn(DeviceContext &Device) const override {
    return asOpenCL(Device) && Of.mayRunOn(*asOpenCL(Device));
  }
  Ref<DeviceContext> deviceOf(const Type &Param, void *Handle) const override;
  Expected<bool> checkHandle(const Type &Param, void *Handle,
                             DeviceContext &Device) const override;

  OpenCLImage &Of;
  const Signature &Sig;
  /// It only grows, so a launch looks through it without a lock.
  std::atomic<Instance *> Instances = nullptr;
};

} // namespace

bool OpenCLImage::mayRunOn(const Context &Other) const {
  switch (To) {
  case Tie::Nothing:
    return true;
  case Tie::Platform:
    return Other.Facts.Platform == Home->Facts.Platform;
  case Tie::Device:
    return &Other.Facts == &Home->Facts;
  case Tie::Context:
    return Other.isSameAs(*Home) && Other.Device == Home->Device;
  }
  llvm_unreachable("every tie has a case");
}

Build &OpenCLImage::buildFor(const Context &In) {
  GatedLock Lock(Mutex);
  auto Found = find_if(Builds, [&](const Build &B) { return B.isFor(In); });
  return Found != Builds.end() ? *Found : Builds.emplace_back(Source, In);
}

Expected<EntryPoint> OpenCLImage::entryPoint(const Signature &Kernel) {
  EntryPoint Entry;
  Entry.Portable = std::make_unique<OpenCLKernel>(*this, Kernel);
  if (Error E = makeLauncher(buildFor(*Home), Kernel).moveInto(Entry.Launch))
    return E;
  return Entry;
}

Expected<Launcher &> OpenCLKernel::launcherFor(DeviceContext &Device) {
  const Context &In = *asOpenCL(Device);
  for (Instance *Known = Instances; Known; Known = Known->Older)
    if (Known->From.isFor(In))
      return *Known->Launch;
  // Threads that race here share the build, and each add a kernel object.
  Build &From = Of.buildFor(In);
  Expected<std::unique_ptr<Launcher>> Launch = makeLauncher(From, Sig);
  if (!Launch)
    return Launch.takeError();
  auto *New = new Instance{From, std::move(*Launch), Instances};
  while (!Instances.compare_exchange_weak(New->Older, New)) {
  }
  return *New->Launch;
}

Ref<DeviceContext> OpenCLKernel::deviceOf(const Type &Param,
                                          void *Handle) const {
  CLContext In = Param.isDataPointer() ? contextOfAddress(Handle)
                                       : contextOfHandle(Param.Kind, Handle);
  if (!In)
    return nullptr;
  return expectedToOptional(Context::anyOf(In)).value_or(nullptr);
}

Expected<bool> OpenCLKernel::checkHandle(const Type &Param, void *Handle,
                                         DeviceContext &Device) const {
  CLContext In = contextOfHandle(Param.Kind, Handle);
  if (!In)
    return fail(KJIT_ERROR_ARGUMENT, "the handle is not a {0}",
                Param.Kind == KJIT_TYPE_IMAGE ? "cl_mem" : "cl_sampler");
  if (Param.Kind == KJIT_TYPE_IMAGE)
    if (Error E = checkImage(Param, static_cast<CLMem>(Handle)))
      return E;
  return In == Device.native();
}

Expected<std::shared_ptr<LoadedImage>>
opencl::loadProgram(const Ref<Context> &Home, Tie To, OpenCLProgram Source,
                    StringRef Binary) {
  auto Image = std::make_shared<OpenCLImage>(Home, To, std::move(Source));
  Build &First = Image->buildFor(*Home);
  if (!Binary.empty())
    First.adopt(Binary);
  if (Error E = First.ensure())
    return E;
  return Image;
}
