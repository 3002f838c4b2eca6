//===- EachDevice.h - Tests of memory on every device -----------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_CONFORMANCE_EACHDEVICE_H
#define KJIT_UNITTESTS_CONFORMANCE_EACHDEVICE_H

#include "Conformance/Harness.h"

namespace kjit::test {

/// Opens the device that its parameter names, or skips if there is none.
class EachDevice : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    const Error Absent = errorOf([&] { On = session().device(GetParam()); });
    if (On)
      return;
    for (const DeviceInfo &Info : session().devices())
      ASSERT_FALSE(Info.name.starts_with(GetParam())) << Absent.what();
    GTEST_SKIP() << Absent.what();
  }

  static bool isCPU() { return GetParam() == "cpu"; }

  Device On;
};

#define INSTANTIATE_FOR_EACH_DEVICE(Suite)                                     \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cpu", "cuda"),            \
                           [](const auto &Info) { return Info.param; })

} // namespace kjit::test

#endif // KJIT_UNITTESTS_CONFORMANCE_EACHDEVICE_H
