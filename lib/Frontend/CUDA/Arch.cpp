//===- Arch.cpp - GPU architectures and PTX versions ----------------------===//

#include "Frontend/CUDA/Arch.h"
#include "Support/Error.h"
#include "clang/Basic/OffloadArch.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace llvm;

static bool isKnown(StringRef Arch) {
  return clang::IsNVIDIAOffloadArch(clang::StringToOffloadArch(Arch));
}

Expected<std::string> kjit::chooseArch(const Target &For) {
  if (isKnown(For.Arch))
    return For.Arch;
  unsigned Number = 0;
  if (For.AcceptsOlderArch && to_integer(For.Arch.substr(3), Number))
    while (Number--)
      if (std::string Older = "sm_" + utostr(Number); isKnown(Older))
        return Older;
  return fail(KJIT_ERROR_USAGE,
              "unknown GPU architecture '{0}': they are spelled like sm_90",
              For.Arch);
}

unsigned kjit::ptxVersionFor(unsigned CUDAVersion) {
  // A driver refuses newer PTX even within one major release.
  static constexpr std::pair<unsigned, unsigned> Newest[] = {
      {13000, 90}, {12090, 88}, {12080, 87}, {12050, 85}, {12040, 84},
      {12030, 83}, {12020, 82}, {12010, 81}, {12000, 80}, {11080, 78},
      {11070, 77}, {11060, 76}, {11050, 75}, {11040, 74}, {11030, 73},
      {11020, 72}, {11010, 71}, {11000, 70}};
  for (auto [Version, PTX] : Newest)
    if (CUDAVersion >= Version)
      return PTX;
  return 63;
}
