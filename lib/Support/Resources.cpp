//===- Resources.cpp - The files that ship with the library ---------------===//

#include "Support/Resources.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace llvm;

static std::string findResourceDir() {
  Dl_info Info;
  SmallString<256> Path;
  if (dladdr(reinterpret_cast<void *>(&findResourceDir), &Info) &&
      sys::fs::real_path(Info.dli_fname, Path))
    Path = Info.dli_fname;
  sys::path::remove_filename(Path);
  sys::path::append(Path, "kjit");
  return std::string(Path);
}

// Found at load time: the library's path may be relative, and the host may
// change its working directory before it compiles.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
static const std::string ResourceDir = findResourceDir();

std::string kjit::resourcePath(const Twine &Name) {
  SmallString<256> Path(ResourceDir);
  if (!Name.isTriviallyEmpty())
    sys::path::append(Path, Name);
  return std::string(Path);
}
