//===- Scratch.h - A working folder for one test ----------------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_TOOLS_SCRATCH_H
#define KJIT_UNITTESTS_TOOLS_SCRATCH_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include "gmock/gmock.h"

namespace kjit::test {

/// Runs each test in a new, empty current folder.
class Scratch : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::current_path(Previous));
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("kjit-test", Folder));
    ASSERT_FALSE(llvm::sys::fs::set_current_path(Folder));
  }

  void TearDown() override {
    EXPECT_FALSE(llvm::sys::fs::set_current_path(Previous));
    EXPECT_FALSE(llvm::sys::fs::remove_directories(Folder));
  }

  static void write(llvm::StringRef Path, llvm::StringRef Bytes) {
    std::error_code EC;
    llvm::raw_fd_ostream OS(Path, EC);
    ASSERT_FALSE(EC) << Path.str();
    OS << Bytes;
  }

  static std::string read(llvm::StringRef Path) {
    const auto File = llvm::MemoryBuffer::getFile(Path);
    return File ? (*File)->getBuffer().str() : "(no such file)";
  }

private:
  llvm::SmallString<128> Previous;
  llvm::SmallString<128> Folder;
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_TOOLS_SCRATCH_H
