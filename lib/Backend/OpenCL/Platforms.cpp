//===- Platforms.cpp - The OpenCL devices of this machine -----------------===//

#include "Backend/OpenCL/Platforms.h"
#include "Backend/OpenCL/Identity.h"
#include "Support/Error.h"
#include "Support/Lazy.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace kjit::opencl;
using namespace llvm;

/// 120 for "OpenCL C 1.2 and the vendor's words".
static unsigned parseVersion(StringRef Text) {
  unsigned Major = 1, Minor = 2;
  Text = Text.drop_until(isDigit);
  if (!Text.consumeInteger(10, Major) && Text.consume_front("."))
    Text.consumeInteger(10, Minor);
  return Major * 100 + Minor * 10;
}

namespace {

/// cl_name_version
struct NamedVersion {
  uint32_t Version;
  char Name[64];

  unsigned number() const {
    return (Version >> 22) * 100 + (Version >> 12 & 0x3FF) * 10;
  }
};

} // namespace

static OpenCLProfile profileOf(CLDevice Handle) {
  auto *Get = CL.clGetDeviceInfo;
  OpenCLProfile P;
  P.DeviceVersion = parseVersion(askText(Get, Query::DeviceVersion, Handle));
  P.HasImages = ask<uint32_t>(Get, Query::DeviceHasImages, Handle);
  std::string Extensions = askText(Get, Query::DeviceExtensions, Handle);
  for (StringRef Name : split(Extensions, ' '))
    if (!Name.empty())
      P.Extensions.push_back(Name.str());

  unsigned Latest =
      parseVersion(askText(Get, Query::DeviceLanguageVersion, Handle));
  for (unsigned Version : {100, 110, 120, 200})
    if (Version <= Latest)
      P.LanguageVersions.push_back(Version);
  if (P.DeviceVersion < 300)
    return P;
  for (const NamedVersion &Language :
       askList<NamedVersion>(Get, Query::DeviceLanguageVersions, Handle))
    if (!is_contained(P.LanguageVersions, Language.number()))
      P.LanguageVersions.push_back(Language.number());
  sort(P.LanguageVersions);
  for (const NamedVersion &Feature :
       askList<NamedVersion>(Get, Query::DeviceFeatures, Handle))
    P.Extensions.emplace_back(Feature.Name,
                              strnlen(Feature.Name, sizeof(Feature.Name)));
  return P;
}

static LaunchLimits limitsOf(CLDevice Handle) {
  auto *Get = CL.clGetDeviceInfo;
  auto Narrow = [](uint64_t Limit) -> uint32_t {
    return std::min<uint64_t>(Limit, UINT32_MAX);
  };
  LaunchLimits Limits{};
  std::vector<size_t> Block =
      askList<size_t>(Get, Query::DeviceMaxBlock, Handle);
  Block.resize(3, 1);
  transform(Block, Limits.MaxBlock.begin(), Narrow);
  Limits.MaxGrid.fill(UINT32_MAX);
  Limits.MaxThreads = Narrow(ask<size_t>(Get, Query::DeviceMaxThreads, Handle));
  Limits.MaxSharedBytes =
      Narrow(ask<uint64_t>(Get, Query::DeviceLocalBytes, Handle));
  Limits.MaxConstantBytes =
      ask<uint64_t>(Get, Query::DeviceConstantBytes, Handle);
  Limits.ChoosesBlock = true;
  return Limits;
}

/// What a call that takes a capacity, an array and a place for a count lists.
template <typename T, typename Fn> static std::vector<T> listOf(Fn Get) {
  uint32_t Count = 0;
  if (Get(0, nullptr, &Count) != Status::Success || !Count)
    return {};
  std::vector<T> Handles(Count);
  return Get(Count, Handles.data(), nullptr) == Status::Success
             ? Handles
             : std::vector<T>();
}

static Expected<std::unique_ptr<std::vector<DeviceFacts>>> discover() {
  std::vector<CLPlatform> Platforms = listOf<CLPlatform>(CL.clGetPlatformIDs);
  auto All = std::make_unique<std::vector<DeviceFacts>>();
  auto *Get = CL.clGetDeviceInfo;
  for (auto [P, Platform] : enumerate(Platforms))
    for (auto [D, Handle] : enumerate(listOf<CLDevice>(
             std::bind_front(CL.clGetDeviceIDs, Platform, AllDevices))))
      All->push_back(
          {Platform, Handle, unsigned(P), unsigned(D), unsigned(All->size()),
           formatv("opencl:{0}:{1}", P, D),
           askText(Get, Query::DeviceName, Handle),
           bool(ask<uint64_t>(Get, Query::DeviceType, Handle) & GPUDevices),
           bool(ask<uint64_t>(Get, Query::DeviceType, Handle) & CPUDevices),
           profileOf(Handle),
           ask<uint64_t>(Get, Query::DeviceGlobalBytes, Handle),
           limitsOf(Handle), describeCompiler(Platform, Handle)});
  if (All->empty())
    return noPlatform(Platforms.empty() ? "there is no platform"
                                        : "no platform has one");
  return All;
}

Expected<ArrayRef<DeviceFacts>> opencl::allDevices() {
  if (Error E = loadDriver())
    return E;
  static auto &Known = *new Lazy<std::vector<DeviceFacts>>;
  // Some platforms start up in their first call, and not safely in two at once.
  static std::mutex Mutex;
  std::lock_guard Lock(Mutex);
  Expected<const std::vector<DeviceFacts> &> All = Known.get(discover);
  if (!All)
    return All.takeError();
  return *All;
}

Expected<const DeviceFacts &> opencl::findDevice(ArrayRef<unsigned> Indices) {
  Expected<ArrayRef<DeviceFacts>> All = allDevices();
  if (!All)
    return All.takeError();
  const DeviceFacts *Best = nullptr;
  for (const DeviceFacts &D : *All) {
    unsigned Own[] = {D.PlatformIndex, D.Index};
    if (ArrayRef(Own).take_front(Indices.size()) == Indices &&
        (!Best || (D.IsGPU && !Best->IsGPU)))
      Best = &D;
  }
  if (Best)
    return *Best;
  return fail(KJIT_ERROR_DEVICE,
              "there is no device 'opencl:{0:$[:]}': OpenCL has {1}",
              make_range(Indices.begin(), Indices.end()),
              join(map_range(*All, std::mem_fn(&DeviceFacts::Name)), ", "));
}

Expected<const DeviceFacts &> opencl::factsOf(CLDevice Handle) {
  Expected<ArrayRef<DeviceFacts>> All = allDevices();
  if (!All)
    return All.takeError();
  for (; Handle;
       Handle = ask<CLDevice>(CL.clGetDeviceInfo, Query::DeviceParent, Handle))
    for (const DeviceFacts &D : *All)
      if (D.Handle == Handle)
        return D;
  return fail(KJIT_ERROR_DEVICE,
              "the OpenCL device is none of those that the ICD loader lists");
}
