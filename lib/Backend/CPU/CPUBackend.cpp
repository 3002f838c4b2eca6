//===- CPUBackend.cpp - The machine that kjit runs on ---------------------===//

#include "Backend/Backend.h"
#include "Backend/CPU/LinkedImage.h"
#include "Backend/CPU/Processor.h"
#include "Support/Error.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace kjit;
using namespace llvm;

static std::string processorName() {
  if (auto Info = MemoryBuffer::getFileAsStream("/proc/cpuinfo"))
    for (line_iterator Line(**Info); !Line.is_at_end(); ++Line)
      if (Line->starts_with("model name"))
        return Line->split(':').second.trim().str();
  return "this machine's processor";
}

namespace {

class CPUDevice : public Device {
  kjit::Target target() const override { return {}; }
  std::string identity() const override { return Processor::host().Identity; }

  Expected<Ref<DeviceContext>> context() override {
    return Ref<DeviceContext>(&DeviceContext::host());
  }

  Expected<std::shared_ptr<LoadedImage>> load(const Artifact &A,
                                              Imports From) override {
    if (Error E = Processor::host().checkHas(A.NeededFeatures))
      return E;
    return linkIntoProcess(A, std::move(From), Arena);
  }

  std::shared_ptr<PageArena> Arena = std::make_shared<PageArena>();
};

class CPUBackend : public Backend {
  std::vector<DeviceInfo> devices() override {
    return {{"cpu", processorName(), Processor::host().Name}};
  }

  Expected<std::shared_ptr<Device>> open(ArrayRef<unsigned> Indices) override {
    if (!Indices.empty() && Indices.front() != 0)
      return fail(KJIT_ERROR_DEVICE, "there is no device 'cpu:{0}', only 'cpu'",
                  Indices.front());
    return Only;
  }

  std::shared_ptr<Device> openIn(DeviceContext &) override { return Only; }

  std::shared_ptr<Device> Only = std::make_shared<CPUDevice>();
};

} // namespace

std::unique_ptr<Backend> kjit::createCPUBackend() {
  return std::make_unique<CPUBackend>();
}
