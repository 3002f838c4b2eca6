//===- ArchTest.cpp - GPU architectures and PTX versions ------------------===//

#include "Frontend/CUDA/Arch.h"
#include "Support/Outcome.h"

using namespace kjit;
using namespace kjit::test;

namespace {

llvm::Expected<std::string> named(const char *Arch) {
  return chooseArch({DeviceKind::CUDA, Arch, /*AcceptsOlderArch=*/false, 0});
}

std::string ofDevice(const char *Arch) {
  return valueOf(
      chooseArch({DeviceKind::CUDA, Arch, /*AcceptsOlderArch=*/true, 13000}));
}

TEST(ArchTest, KeepsAKnownArchitecture) {
  for (const char *Arch : {"sm_52", "sm_80", "sm_90", "sm_90a", "sm_120"})
    EXPECT_EQ(valueOf(named(Arch)), Arch);
  EXPECT_EQ(ofDevice("sm_90"), "sm_90");
}

TEST(ArchTest, AnUnknownDeviceGetsTheLatestBeforeIt) {
  EXPECT_EQ(ofDevice("sm_76"), "sm_75");
  EXPECT_EQ(ofDevice("sm_99"), "sm_90");
  EXPECT_EQ(ofDevice("sm_150"), "sm_121");
}

TEST(ArchTest, NeverReplacesAnArchitectureThatWasAskedFor) {
  for (const char *Arch : {"sm_99", "sm_150", "90", "", "gfx906", "generic"})
    EXPECT_EQ(messageOf(named(Arch).takeError(), KJIT_ERROR_USAGE),
              std::string("unknown GPU architecture '") + Arch +
                  "': they are spelled like sm_90");
}

TEST(ArchTest, PTXIsNoNewerThanTheDriverTakes) {
  constexpr std::pair<unsigned, unsigned> Releases[] = {
      {10000, 63}, {11000, 70}, {11040, 74}, {11080, 78},
      {12000, 80}, {12020, 82}, {12040, 84}, {12050, 85},
      {12060, 85}, {12080, 87}, {12090, 88}, {13000, 90}};
  for (auto [CUDA, PTX] : Releases)
    EXPECT_EQ(ptxVersionFor(CUDA), PTX) << CUDA;
}

TEST(ArchTest, AFutureDriverGetsTheNewestPTXThatLLVMWrites) {
  EXPECT_EQ(ptxVersionFor(20000), 90u);
}

} // namespace
