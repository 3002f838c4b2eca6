//===- CPUQuota.cpp - The time that a container may use -------------------===//

#include "Runtime/Grid/CPUQuota.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace kjit::runtime;
using namespace llvm;

/// Empty if it cannot be read.
static std::string readText(const Twine &Path) {
  auto Text = MemoryBuffer::getFileAsStream(Path);
  return Text ? (*Text)->getBuffer().trim().str() : "";
}

/// For no quota, version 2 has "max" and version 1 has "-1".
static std::optional<uint64_t> quotaOf(const Twine &Group, bool IsVersion2) {
  std::string Text = IsVersion2 ? readText(Group + "/cpu.max")
                                : readText(Group + "/cpu.cfs_quota_us") + " " +
                                      readText(Group + "/cpu.cfs_period_us");
  auto [First, Second] = StringRef(Text).split(' ');
  uint64_t Time = 0, Period = 0;
  if (!to_integer(First, Time, 10) || !to_integer(Second, Period, 10) ||
      !Time || !Period)
    return std::nullopt;
  return divideCeil(Time, Period);
}

std::optional<uint64_t> grid::readCPUQuota(StringRef Root) {
  std::optional<uint64_t> Least;
  std::string Groups = readText(Root + "/proc/self/cgroup");
  // "0::/a/b", or in version 1 "3:cpu,cpuacct:/a/b"
  for (StringRef Line : split(Groups, '\n')) {
    auto [Controllers, Group] = Line.split(':').second.split(':');
    bool IsVersion2 = Controllers.empty();
    if (!IsVersion2 && !is_contained(split(Controllers, ','), "cpu"))
      continue;
    // A group that is outside the namespace is not below what is mounted.
    if (Group.starts_with("/.."))
      continue;
    StringRef Mount = IsVersion2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    // A container may have its own group mounted as the root, whatever its
    // name, so a group that is not there does not end the walk.
    for (; !Group.empty(); Group = sys::path::parent_path(Group))
      if (auto Quota = quotaOf(Root + Mount + Group, IsVersion2))
        Least = std::min(*Quota, Least.value_or(*Quota));
  }
  return Least;
}
