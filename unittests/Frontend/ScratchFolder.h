//===- ScratchFolder.h - Files for one test ---------------------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_FRONTEND_SCRATCHFOLDER_H
#define KJIT_UNITTESTS_FRONTEND_SCRATCHFOLDER_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "gtest/gtest.h"
#include <fstream>

namespace kjit::test {

/// A folder that is removed with what it holds.
class ScratchFolder {
public:
  ScratchFolder() {
    llvm::SmallString<128> Made;
    EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("kjit-test", Made));
    EXPECT_FALSE(llvm::sys::fs::real_path(Made, Root));
  }
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder() { EXPECT_FALSE(llvm::sys::fs::remove_directories(Root)); }

  std::string path(const llvm::Twine &Name) const {
    return (Root + "/" + Name).str();
  }

  /// Makes the folders on the way, and returns the whole path.
  std::string prepare(const llvm::Twine &Name) const {
    std::string Path = path(Name);
    EXPECT_FALSE(
        llvm::sys::fs::create_directories(llvm::sys::path::parent_path(Path)));
    return Path;
  }

  std::string write(const llvm::Twine &Name,
                    const std::string &Text = "") const {
    std::string Path = prepare(Name);
    std::ofstream(Path) << Text;
    return Path;
  }

private:
  llvm::SmallString<128> Root;
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_FRONTEND_SCRATCHFOLDER_H
