//===- CPUQuotaTest.cpp - Control groups in a scratch folder --------------===//

#include "Runtime/Grid/CPUQuota.h"
#include "Frontend/ScratchFolder.h"

using namespace kjit;

namespace {

class CPUQuotaTest : public testing::Test, protected test::ScratchFolder {
protected:
  std::optional<uint64_t> quotaIn(const std::string &Groups) const {
    write("proc/self/cgroup", Groups);
    return runtime::grid::readCPUQuota(path(""));
  }
};

TEST_F(CPUQuotaTest, TheTightestGroupOnTheWayToTheRootCounts) {
  write("sys/fs/cgroup/a/cpu.max", "250000 100000\n");
  write("sys/fs/cgroup/a/wide/cpu.max", "800000 100000\n");
  write("sys/fs/cgroup/a/free/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/a/free/half/cpu.max", "50000 100000\n");
  EXPECT_EQ(quotaIn("0::/a\n"), 3u);
  EXPECT_EQ(quotaIn("0::/a/wide\n"), 3u);
  EXPECT_EQ(quotaIn("0::/a/free\n"), 3u);
  EXPECT_EQ(quotaIn("0::/a/free/half\n"), 1u);
  EXPECT_EQ(quotaIn("0::/b\n"), std::nullopt);
}

TEST_F(CPUQuotaTest, AContainerHasItsGroupAsTheRoot) {
  write("sys/fs/cgroup/cpu.max", "400000 100000\n");
  EXPECT_EQ(quotaIn("0::/\n"), 4u);
  EXPECT_EQ(quotaIn("0::/docker/1f\n"), 4u);
  EXPECT_EQ(quotaIn("0::/../other\n"), std::nullopt);
}

TEST_F(CPUQuotaTest, ReadsVersion1) {
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "100000\n");
  write("sys/fs/cgroup/cpu/a/cpu.cfs_period_us", "50000\n");
  EXPECT_EQ(quotaIn("4:cpuset:/\n3:cpu,cpuacct:/a\n0::/\n"), 2u);
  EXPECT_EQ(quotaIn("4:cpuset:/a\n3:cpu,cpuacct:/\n0::/\n"), std::nullopt);
}

TEST_F(CPUQuotaTest, WhatCannotBeReadSetsNoLimit) {
  EXPECT_EQ(runtime::grid::readCPUQuota(path("")), std::nullopt);
  for (const char *Text : {"", "100000", "100000 0", "0 100000"}) {
    write("sys/fs/cgroup/cpu.max", Text);
    EXPECT_EQ(quotaIn("0::/\n"), std::nullopt) << Text;
  }
}

} // namespace
