//===- DependenciesTest.cpp - When the disk's answers still hold ----------===//

#include "Cache/Dependencies.h"
#include "Cache/FileStamp.h"
#include "Frontend/ScratchFolder.h"
#include "Support/Bytes.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <filesystem>
#include <sys/stat.h>
#include <thread>

using namespace kjit;
using namespace kjit::test;
using namespace llvm;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

static void waitUntilSettled(const std::string &Path) {
  for (Sighting S = Sighting::of(Path); !S.IsSettled; S = S.again(Path))
    std::this_thread::sleep_for(5ms);
}

static std::string bytesOf(const Dependencies &D) {
  ByteWriter Out;
  D.write(Out);
  return Out.Bytes;
}

static Dependencies reread(const Dependencies &D) {
  std::string Bytes = bytesOf(D);
  ByteReader In(Bytes);
  Dependencies Copy = Dependencies::read(In);
  EXPECT_FALSE(In.hasFailed());
  EXPECT_TRUE(In.isAtEnd());
  return Copy;
}

namespace {

/// Files are recorded either at once, when their contents must decide, or when
/// their stamps can be trusted.
class DependenciesTest : public testing::TestWithParam<bool> {
protected:
  std::string path(const Twine &Name) const { return Folder.path(Name); }

  void settle() const {
    if (!GetParam())
      return;
    waitUntilSettled(path(""));
    for (const fs::path &Path : fs::recursive_directory_iterator(path("")))
      waitUntilSettled(Path);
  }

  /// "" if it cannot be read.
  std::string read(const Twine &Name) const {
    settle();
    auto Bytes = Disk->getBufferForFile(path(Name));
    return Bytes ? (*Bytes)->getBuffer().str() : "";
  }

  bool exists(const Twine &Name) const {
    settle();
    return Disk->exists(path(Name));
  }

  /// The answer must survive being written, and being merged.
  bool isCurrent() const {
    Dependencies Copy = reread(Known), Merged;
    Merged.merge(Known);
    bool Answer = Known.isCurrent();
    EXPECT_EQ(Copy.isCurrent(), Answer);
    EXPECT_EQ(Merged.isCurrent(), Answer);
    EXPECT_EQ(Known.isCurrent(), Answer);
    return Answer;
  }

  void link(const std::string &Name, const std::string &Target) const {
    fs::remove(path(Name));
    fs::create_symlink(Target, Folder.prepare(Name));
  }

  ScratchFolder Folder;
  Dependencies Known;
  IntrusiveRefCntPtr<vfs::FileSystem> Disk =
      Known.recording(vfs::getRealFileSystem());
};

INSTANTIATE_TEST_SUITE_P(, DependenciesTest, testing::Bool(),
                         [](const auto &Info) {
                           return Info.param ? "settled" : "fresh";
                         });

TEST_P(DependenciesTest, NothingAskedAlwaysHolds) {
  EXPECT_TRUE(Known.empty());
  EXPECT_TRUE(isCurrent());
  Known.markVolatile();
  EXPECT_FALSE(isCurrent());
  EXPECT_TRUE(reread(Known).isVolatile());
}

TEST_P(DependenciesTest, AnEditThatKeepsSizeAndTimeIsSeen) {
  std::string Path = Folder.write("k.h", "one");
  fs::file_time_type Time = fs::last_write_time(Path);
  EXPECT_EQ(read("k.h"), "one");
  EXPECT_FALSE(Known.empty());
  EXPECT_TRUE(isCurrent());
  Folder.write("k.h", "two");
  fs::last_write_time(Path, Time);
  EXPECT_FALSE(isCurrent());
  Folder.write("k.h", "one");
  EXPECT_TRUE(isCurrent());
}

TEST_P(DependenciesTest, ATouchedFileIsReadOnlyUntilItSettles) {
  Folder.write("k.h", "one");
  EXPECT_EQ(read("k.h"), "one");
  fs::rename(Folder.write("new.h", "one"), path("k.h"));
  waitUntilSettled(path("k.h"));
  EXPECT_TRUE(isCurrent());
  EXPECT_TRUE(Known.isWorthRewriting());

  Dependencies Rewritten = reread(Known);
  EXPECT_TRUE(Rewritten.isCurrent());
  EXPECT_FALSE(Rewritten.isWorthRewriting());
}

TEST_P(DependenciesTest, AFileThatGoesOrBecomesAFolderIsSeen) {
  Folder.write("k.h", "one");
  EXPECT_TRUE(exists("k.h"));
  fs::remove(path("k.h"));
  EXPECT_FALSE(isCurrent());
  fs::create_directory(path("k.h"));
  EXPECT_FALSE(isCurrent());
}

TEST_P(DependenciesTest, ANameThatWasMissingIsSeen) {
  Folder.write("a/other.h");
  EXPECT_EQ(read("a/k.h"), "");
  EXPECT_TRUE(isCurrent());
  Folder.write("a/unrelated.h");
  EXPECT_TRUE(isCurrent());
  Folder.write("a/k.h");
  EXPECT_FALSE(isCurrent());
}

TEST_P(DependenciesTest, ANameInAMissingFolderIsSeen) {
  Folder.write("file");
  for (const char *Name : {"a/b/k.h", "file/k.h", "c/../file", "d/"})
    EXPECT_FALSE(exists(Name));
  for (const char *Name : {"a/b/k.h", "c/x", "d/x"}) {
    EXPECT_TRUE(isCurrent());
    Folder.write(Name);
    EXPECT_FALSE(isCurrent()) << Name;
    fs::remove_all(path(StringRef(Name).take_front()));
  }
  fs::remove(path("file"));
  Folder.write("file/k.h");
  EXPECT_FALSE(isCurrent());
}

TEST_P(DependenciesTest, ALinkThatComesToLifeIsSeen) {
  fs::create_directory(path("far"));
  link("a/k.h", "../far/k.h");
  link("a/sub", "../far/sub");
  EXPECT_FALSE(exists("a/k.h"));
  EXPECT_FALSE(exists("a/sub/k.h"));
  EXPECT_TRUE(isCurrent());
  Folder.write("far/k.h");
  EXPECT_FALSE(isCurrent());
  fs::remove(path("far/k.h"));
  Folder.write("far/sub/k.h");
  EXPECT_FALSE(isCurrent());
}

TEST_P(DependenciesTest, ARetargetedLinkIsFollowed) {
  Folder.write("v1/k.h", "one");
  Folder.write("v2/k.h", "two");
  Folder.write("v3/k.h", "one");
  Folder.write("v4/k.h", "one");
  Folder.write("v4/extra.h");
  link("now", "v1");
  EXPECT_EQ(read("now/k.h"), "one");
  EXPECT_FALSE(exists("now/extra.h"));
  for (StringRef Version : {"v2", "v3", "v4", "v1"}) {
    link("now", Version.str());
    EXPECT_EQ(isCurrent(), Version == "v1" || Version == "v3") << Version.str();
  }
}

TEST_P(DependenciesTest, TwoNamesOfOneFileMustStaySo) {
  Folder.write("a.h", "#pragma once");
  link("b.h", "a.h");
  EXPECT_EQ(read("a.h"), read("b.h"));
  EXPECT_TRUE(isCurrent());
  fs::remove(path("b.h"));
  Folder.write("b.h", "#pragma once");
  EXPECT_FALSE(isCurrent());
}

TEST_P(DependenciesTest, ARealPathIsChecked) {
  Folder.write("v1/nvcc");
  link("now", "v1");
  settle();
  SmallString<128> Real;
  EXPECT_FALSE(Disk->getRealPath(path("now/nvcc"), Real));
  EXPECT_TRUE(isCurrent());
  fs::rename(path("v1"), path("v2"));
  link("now", "v2");
  EXPECT_FALSE(isCurrent());
}

TEST_P(DependenciesTest, AListingIsChecked) {
  Folder.write("gcc/12/crt.o");
  settle();
  std::error_code EC;
  vfs::directory_iterator It = Disk->dir_begin(path("gcc"), EC);
  ASSERT_FALSE(EC);
  EXPECT_EQ(It->path(), path("gcc/12"));
  EXPECT_EQ(It.increment(EC), vfs::directory_iterator());
  Disk->dir_begin(path("opt"), EC);
  EXPECT_EQ(EC, std::errc::no_such_file_or_directory);

  for (const char *Name : {"gcc/13", "opt"}) {
    EXPECT_TRUE(isCurrent());
    fs::create_directory(path(Name));
    EXPECT_FALSE(isCurrent());
    fs::remove(path(Name));
  }
}

TEST_P(DependenciesTest, RelativePathsFollowTheWorkingDirectory) {
  Folder.write("a/k.h", "one");
  Folder.write("b/k.h", "two");
  Folder.write("c/k.h", "one");
  Folder.write("d/k.h", "one");
  Folder.write("d/extra.h");
  settle();
  scope_exit Return([Start = fs::current_path()] { fs::current_path(Start); });
  fs::current_path(path("a"));
  EXPECT_TRUE(Disk->getBufferForFile("k.h"));
  EXPECT_FALSE(Disk->exists("extra.h"));
  for (StringRef Name : {"b", "c", "d", "a"}) {
    fs::current_path(path(Name));
    EXPECT_EQ(isCurrent(), Name == "a" || Name == "c") << Name.str();
  }
}

TEST_P(DependenciesTest, WhatWasReadCountsAndNotWhatWasOpened) {
  Folder.write("k.h", "one");
  settle();
  auto File = Disk->openFileForRead(path("k.h"));
  fs::rename(Folder.write("new.h", "two"), path("k.h"));
  EXPECT_EQ((*(*File)->getBuffer("k.h"))->getBuffer(), "one");
  EXPECT_FALSE(isCurrent());
}

TEST_P(DependenciesTest, AFileThatChangesBetweenTwoReadsNeverHolds) {
  Folder.write("k.h", "one");
  EXPECT_EQ(read("k.h"), "one");
  Folder.write("k.h", "two");
  EXPECT_EQ(read("k.h"), "two");
  EXPECT_TRUE(Known.isVolatile());
}

TEST_P(DependenciesTest, AFileThatAppearsBetweenTwoLooksNeverHolds) {
  EXPECT_FALSE(exists("k.h"));
  Folder.write("k.h");
  EXPECT_TRUE(exists("k.h"));
  EXPECT_FALSE(isCurrent());
  fs::remove(path("k.h"));
  EXPECT_FALSE(isCurrent());
}

TEST_P(DependenciesTest, MergingKeepsBothAndFindsContradictions) {
  Folder.write("a.h", "one");
  Folder.write("b.h", "one");
  EXPECT_EQ(read("a.h"), "one");
  auto Reading = [&](const char *Name) {
    Dependencies Other;
    EXPECT_TRUE(Other.recording(vfs::getRealFileSystem())
                    ->getBufferForFile(path(Name)));
    return Other;
  };
  Known.merge(Reading("b.h"));
  Known.merge(Reading("a.h"));
  EXPECT_TRUE(isCurrent());
  Folder.write("b.h", "two");
  EXPECT_FALSE(isCurrent());
  EXPECT_FALSE(Known.isVolatile());
  Known.merge(Reading("b.h"));
  EXPECT_TRUE(Known.isVolatile());
}

TEST_P(DependenciesTest, OnlyRegularFilesAreKept) {
  ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
  EXPECT_TRUE(exists("pipe"));
  EXPECT_TRUE(Known.isVolatile());
}

TEST_P(DependenciesTest, AFileOfUnknownLengthIsNotKept) {
  EXPECT_TRUE(Disk->getBufferForFile("/dev/null"));
  EXPECT_TRUE(Known.isVolatile());
}

TEST_P(DependenciesTest, BytesThatAreCutShortFail) {
  Folder.write("k.h", "one");
  EXPECT_EQ(read("k.h"), "one");
  EXPECT_FALSE(exists("other.h"));
  std::string Bytes = bytesOf(Known);
  for (size_t Size = 0; Size != Bytes.size(); ++Size) {
    ByteReader In(StringRef(Bytes).take_front(Size));
    EXPECT_FALSE(Dependencies::read(In).isCurrent());
    EXPECT_TRUE(In.hasFailed());
  }
}

TEST_P(DependenciesTest, ThreadsMayCheckWhileAFileIsTouched) {
  std::string Path = Folder.write("k.h", "one");
  EXPECT_EQ(read("k.h"), "one");
  std::vector<std::jthread> Threads(4);
  for (std::jthread &T : Threads)
    T = std::jthread([&] {
      for (int I = 0; I != 100; ++I) {
        fs::last_write_time(Path, fs::file_time_type::clock::now());
        EXPECT_TRUE(isCurrent());
      }
    });
}

TEST(FileStampTest, WatchingAStampSettlesIt) {
  ScratchFolder Folder;
  std::string Path = Folder.write("k.h");
  Sighting Watched{FileStamp::of(Path), false,
                   std::chrono::steady_clock::now() - 1min};
  EXPECT_FALSE(Watched.vouchesFor(Watched));
  Sighting Later = Watched.again(Path);
  EXPECT_TRUE(Later.vouchesFor(Sighting::of(Path)));
  Folder.write("k.h", "more");
  EXPECT_FALSE(Later.vouchesFor(Sighting::of(Path)));
}

} // namespace
