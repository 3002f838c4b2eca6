//===- Processor.cpp - What this machine's processor can do ---------------===//

#include "Backend/CPU/Processor.h"
#include "Support/Error.h"
#include "Support/Lazy.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Host.h"

using namespace kjit;
using namespace llvm;

static std::unique_ptr<Processor> askProcessor() {
  auto Host = std::make_unique<Processor>();
  Host->Name = sys::getHostCPUName();
  Host->Features = sys::getHostCPUFeatures();
  SmallVector<StringRef> Present;
  for (const auto &[Feature, IsPresent] : Host->Features)
    if (IsPresent)
      Present.push_back(Feature);
  sort(Present);
  Host->Identity = Host->Name + " " + join(Present, ",");
  return Host;
}

const Processor &Processor::host() {
  static Lazy<Processor> Host;
  return cantFail(Host.get(askProcessor));
}

Error Processor::checkHas(ArrayRef<std::string> Needed) const {
  SmallVector<StringRef> Missing;
  for (StringRef Feature : Needed)
    if (!Features.lookup(Feature))
      Missing.push_back(Feature);
  if (Missing.empty())
    return Error::success();
  return fail(KJIT_ERROR_DEVICE,
              "the code needs CPU features that this machine ({0}) lacks: {1}\n"
              "note: compile it with a -march= that every machine that is to "
              "run it has, such as x86-64-v2",
              Name, join(Missing, ", "));
}
