//===- BuildLogTest.cpp - A device's log, in the user's terms -------------===//

#include "Backend/OpenCL/BuildLog.h"

#include "gtest/gtest.h"

using kjit::opencl::restorePositions;

namespace {

constexpr const char *Unit = "#define N 4\n"
                             "#line 1 \"my k.cl\"\n"
                             "first\n"
                             "second\n"
                             "#line 1 \"inner.h\"\n"
                             "inner\n"
                             "#line 40\n"
                             "renumbered\n"
                             "#line 4 \"my k.cl\"\n"
                             "fourth";

TEST(BuildLog, NamesTheUsersLines) {
  EXPECT_EQ(restorePositions("<kernel>:4:2: error: no\n  second\n"
                             "<kernel>:6:1: note: a\n<kernel>:8:1: note: b\n"
                             "<kernel>:10:7: note: c",
                             Unit),
            "my k.cl:2:2: error: no\n  second\ninner.h:1:1: note: a\n"
            "inner.h:40:1: note: b\nmy k.cl:4:7: note: c");
}

TEST(BuildLog, LeavesTheRestAlone) {
  for (const char *Log : {"<kernel>:1:1: error: before any file", "",
                          "<kernel>: error", "k.cl:4:2: error: x\n"})
    EXPECT_EQ(restorePositions(Log, Unit), Log);
}

} // namespace
