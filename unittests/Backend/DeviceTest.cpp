//===- DeviceTest.cpp - Code that a real device must not take -------------===//

#include "Backend/Backend.h"
#include "Support/Outcome.h"

using namespace kjit;
using namespace kjit::test;
using testing::HasSubstr;

namespace {

TEST(DeviceTest, ACPUFeatureOfALaterReleaseIsMissing) {
  Artifact A;
  A.NeededFeatures = {"avx99", "sse2"};
  std::shared_ptr<Device> CPU = valueOf(createCPUBackend()->open({}));
  EXPECT_THAT(messageOf(CPU->load(A, {}).takeError(), KJIT_ERROR_DEVICE),
              HasSubstr("lacks: avx99\n"));
  EXPECT_THAT(CPU->identity(), HasSubstr(",sse2,"));
}

TEST(DeviceTest, OpenCLTakesItsOwnBinaryAndNoOther) {
  auto Opened = createOpenCLBackend()->open({});
  if (!Opened)
    GTEST_SKIP() << toString(Opened.takeError());
  Device &On = **Opened;
  Artifact A;
  A.Program.Units = {"kernel void k(void) {}"};
  A.Native = {On.identity(), std::string(4096, '?')};
  std::shared_ptr<LoadedImage> FromSource = valueOf(On.load(A, {}));
  ASSERT_TRUE(FromSource);

  A.Native.Bytes = FromSource->machineCode(/*IsReused=*/true);
  A.Program.Units = {"#error the source was built"};
  Signature Kernel;
  Kernel.Symbol = "k";
  std::shared_ptr<LoadedImage> FromBinary = valueOf(On.load(A, {}));
  ASSERT_TRUE(FromBinary);
  EXPECT_TRUE(valueOf(FromBinary->entryPoint(Kernel)).Launch);

  A.Native.For += " of another";
  EXPECT_THAT(messageOf(On.load(A, {}).takeError(), KJIT_ERROR_COMPILE),
              HasSubstr("the source was built"));
}

} // namespace
