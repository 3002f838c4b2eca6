//===- FileStamp.cpp - Telling that a file is unchanged, unread -----------===//

#include "Cache/FileStamp.h"
#include "llvm/ADT/STLExtras.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

using namespace kjit;
using namespace llvm;
using namespace std::chrono;

static constexpr uint64_t Second = 1'000'000'000;

/// How far behind ours a file server's clock may be: a wrong time zone.
static constexpr hours MaxSkew(24);

static FileKind kindOf(mode_t Mode) {
  return S_ISREG(Mode)   ? FileKind::Regular
         : S_ISDIR(Mode) ? FileKind::Folder
                         : FileKind::Special;
}

template <typename T> static uint64_t inNanoseconds(const T &Time) {
  return Time.tv_sec * Second + Time.tv_nsec;
}

FileStamp FileStamp::of(const std::string &Path) {
  // NFS answers a plain stat from what it learnt up to a minute ago, while a
  // compile, which opens the file, would ask the server.
  struct statx Fresh;
  if (statx(AT_FDCWD, Path.c_str(), AT_STATX_FORCE_SYNC, STATX_BASIC_STATS,
            &Fresh) == 0)
    return {kindOf(Fresh.stx_mode),
            {makedev(Fresh.stx_dev_major, Fresh.stx_dev_minor), Fresh.stx_ino},
            Fresh.stx_size,
            inNanoseconds(Fresh.stx_mtime),
            inNanoseconds(Fresh.stx_ctime)};
  // Old kernels and some containers refuse statx.
  struct stat Plain;
  if (errno == ENOENT || stat(Path.c_str(), &Plain) != 0)
    return {};
  return {kindOf(Plain.st_mode),
          {Plain.st_dev, Plain.st_ino},
          uint64_t(Plain.st_size),
          inNanoseconds(Plain.st_mtim),
          inNanoseconds(Plain.st_ctim)};
}

/// More than a tick of the clock that made \p Stamp.
static nanoseconds tickOf(const FileStamp &Stamp) {
  return Stamp.Changed % Second ? 25ms : 2025ms;
}

/// sys::fs::is_local() would take Lustre, GPFS and anything on FUSE for local.
static bool usesOurClock(const std::string &Path) {
  constexpr long ZFS = 0x2fc12fc1;
  struct statfs System;
  return statfs(Path.c_str(), &System) == 0 &&
         is_contained<long>({EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,
                             BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, ZFS,
                             TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC},
                            System.f_type);
}

Sighting Sighting::again(const std::string &Path) const {
  FileStamp Now = FileStamp::of(Path);
  if (IsSettled && Now == Stamp)
    return *this;

  steady_clock::time_point Time = steady_clock::now();
  Sighting Next{Now, false, Now == Stamp ? std::min(Since, Time) : Time};
  nanoseconds Tick = tickOf(Now);
  nanoseconds Age =
      system_clock::now().time_since_epoch() - nanoseconds(Now.Changed);
  // Having watched a stamp for a tick settles it whatever its clock says.
  Next.IsSettled = Age > MaxSkew || Time - Next.Since > Tick ||
                   (Age > Tick && usesOurClock(Path));
  return Next;
}
