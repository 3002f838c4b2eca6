//===- FeatureMaps.cpp - Remembering what a target's features imply -------===//
//
// Clang works out the features of a function with a `target` attribute each
// time that it asks for them, several times for each call of an intrinsic. With
// the hundred that -march=native spells out, that was half of the front end's
// time for a kernel with <immintrin.h>. Clang has no hook for it, so the linker
// sends X86TargetInfo::initFeatureMap here. This can go once Clang caches it.
//
//===----------------------------------------------------------------------===//

#include "Support/PerThread.h"
#include "llvm/ADT/StringMap.h"

#include <string>
#include <vector>

using namespace llvm;

namespace clang {
class DiagnosticsEngine;
class TargetInfo;
} // namespace clang

namespace kjit {

using InitFeatureMap = bool(const clang::TargetInfo *, StringMap<bool> &,
                            clang::DiagnosticsEngine &, StringRef,
                            const std::vector<std::string> &);
InitFeatureMap computeFeatures asm("__real_" KJIT_INIT_FEATURE_MAP);
InitFeatureMap recallFeatures asm("__wrap_" KJIT_INIT_FEATURE_MAP);

} // namespace kjit

namespace {
struct KnownMaps : StringMap<StringMap<bool>> {};
} // namespace

static constexpr unsigned MaxKnown = 64;

bool kjit::recallFeatures(const clang::TargetInfo *Target,
                          StringMap<bool> &Features,
                          clang::DiagnosticsEngine &Diags, StringRef CPU,
                          const std::vector<std::string> &Written) {
  bool IsPlain = Features.empty();
  std::string Key = CPU.str();
  for (StringRef Feature : Written) {
    // Clang warns about any other.
    IsPlain &= Feature.starts_with("+") || Feature.starts_with("-");
    Key.append(1, '\0').append(Feature);
  }
  if (!IsPlain)
    return computeFeatures(Target, Features, Diags, CPU, Written);

  KnownMaps &Known = perThread<KnownMaps>();
  if (auto It = Known.find(Key); It != Known.end()) {
    Features = It->second;
    return true;
  }
  if (!computeFeatures(Target, Features, Diags, CPU, Written))
    return false;
  if (Known.size() >= MaxKnown)
    Known.clear();
  Known.try_emplace(Key, Features);
  return true;
}
