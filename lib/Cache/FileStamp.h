//===- FileStamp.h - Telling that a file is unchanged, unread ---*- C++ -*-===//
#ifndef KJIT_LIB_CACHE_FILESTAMP_H
#define KJIT_LIB_CACHE_FILESTAMP_H

#include "llvm/Support/FileSystem/UniqueID.h"

#include <chrono>
#include <string>

namespace kjit {

enum class FileKind : uint8_t { Missing, Regular, Folder, Special };

/// What a path leads to, through any symbolic links.
struct FileStamp {
  FileKind Kind = FileKind::Missing;
  llvm::sys::fs::UniqueID ID = {0, 0};
  uint64_t Size = 0;
  /// In nanoseconds. A program can set the first, but not the second.
  uint64_t Modified = 0, Changed = 0;

  static FileStamp of(const std::string &Path);

  bool operator==(const FileStamp &) const = default;
};

/// A stamp, taken before its file or folder is read.
struct Sighting {
  FileStamp Stamp;
  /// Whether any later change must give another stamp. One within the same tick
  /// of the file system's clock need not.
  bool IsSettled = false;
  /// When this process first saw the stamp, if it has.
  std::chrono::steady_clock::time_point Since =
      std::chrono::steady_clock::time_point::max();

  static Sighting of(const std::string &Path) { return Sighting().again(Path); }
  Sighting again(const std::string &Path) const;

  /// Whether what was read after this sighting still holds at \p Later.
  bool vouchesFor(const Sighting &Later) const {
    return IsSettled && Stamp == Later.Stamp;
  }
};

} // namespace kjit

#endif // KJIT_LIB_CACHE_FILESTAMP_H
