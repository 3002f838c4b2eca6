//===- DiskCacheTest.cpp - The cache's folder, and what befalls it --------===//

#include "Cache/DiskCache.h"
#include "Frontend/ScratchFolder.h"
#include "Support/Outcome.h"
#include "llvm/Support/SaveAndRestore.h"

#include <filesystem>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

using namespace kjit;
using namespace kjit::test;
using namespace llvm;
using namespace std::chrono_literals;
using testing::HasSubstr;
namespace fs = std::filesystem;

static constexpr auto Module = DiskCache::Kind::Module;
static constexpr uid_t Nobody = 65534;

/// The errno that read() fails with, or write() of more than a tally's bytes.
static int ReadError, WriteError;
static bool DiesInWrite;

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
ssize_t __real_read(int, void *, size_t);
ssize_t __real_write(int, const void *, size_t);

ssize_t __wrap_read(int File, void *Bytes, size_t Size) {
  if (!ReadError)
    return __real_read(File, Bytes, Size);
  errno = ReadError;
  return -1;
}

ssize_t __wrap_write(int File, const void *Bytes, size_t Size) {
  if (Size < 32 || !(WriteError || DiesInWrite))
    return __real_write(File, Bytes, Size);
  __real_write(File, Bytes, Size / 2);
  if (DiesInWrite)
    raise(SIGKILL);
  errno = WriteError;
  return -1;
}
}
// NOLINTEND(bugprone-reserved-identifier)

static pid_t startChild(function_ref<void()> Body) {
  fflush(stdout);
  pid_t Child = fork();
  if (Child == 0) {
    Body();
    fflush(stdout);
    _exit(testing::Test::HasFailure());
  }
  return Child;
}

static int statusOf(pid_t Child) {
  int Status = -1;
  waitpid(Child, &Status, 0);
  return Status;
}

static void expectInChild(function_ref<void()> Body) {
  EXPECT_EQ(statusOf(startChild(Body)), 0);
}

static std::string find(DiskCache &Cache, uint64_t Key,
                        DiskCache::Kind Of = Module) {
  std::unique_ptr<MemoryBuffer> Bytes = Cache.lookup(Of, {Key});
  return Bytes ? Bytes->getBuffer().str() : "(miss)";
}

namespace {

class DiskCacheTest : public testing::Test {
protected:
  std::string find(uint64_t Key) { return ::find(Cache, Key); }
  void store(uint64_t Key, StringRef Bytes) {
    Cache.store(Module, {Key}, Bytes);
  }

  std::string entry(uint64_t Key) const {
    return Private + "/" + Digest{Key}.hex() + ".module";
  }

  std::vector<fs::path> filesWith(StringRef Extension) const {
    std::vector<fs::path> Paths;
    for (const fs::path &Path : fs::directory_iterator(Private))
      if (Path.extension() == Extension.str())
        Paths.push_back(Path);
    return Paths;
  }

  static void age(const fs::path &Path, std::chrono::seconds By) {
    fs::last_write_time(Path, fs::file_time_type::clock::now() - By);
  }

  /// Room for ten small entries.
  static constexpr uint64_t Limit = 10 * 4096;

  ScratchFolder Folder;
  std::string Root = Folder.path("home/cache");
  std::string Private = Root + "/user-" + std::to_string(geteuid());
  DiskCache Cache{Root, Limit};
};

TEST_F(DiskCacheTest, GivesBackWhatWasStored) {
  Cache.store(Module, {1}, {"ab", "", StringRef("\0c", 2)});
  Cache.store(DiskCache::Kind::Preamble, {1}, {"preamble"});
  Cache.store(DiskCache::Kind::Note, {1}, {});
  DiskCache Other(Root, 0);
  EXPECT_EQ(::find(Other, 1), std::string("ab\0c", 4));
  EXPECT_EQ(::find(Other, 1, DiskCache::Kind::Preamble), "preamble");
  EXPECT_EQ(::find(Other, 1, DiskCache::Kind::Note), "");
  EXPECT_EQ(find(2), "(miss)");
  EXPECT_TRUE(
      isAddrAligned(Align(16), Cache.lookup(Module, {1})->getBufferStart()));
  store(1, "newer");
  EXPECT_EQ(::find(Other, 1), "newer");

  DiskCache::Summary Found = Cache.inspect();
  EXPECT_EQ(Found.Problem, "");
  EXPECT_EQ(Found.Limit, Limit);
  EXPECT_EQ(Found.Modules, 1u);
  EXPECT_EQ(Found.Preambles, 1u);
  EXPECT_GT(Found.Bytes, fs::file_size(entry(1)));
}

TEST_F(DiskCacheTest, OnlyAStoreCreatesTheFolder) {
  EXPECT_EQ(find(1), "(miss)");
  EXPECT_EQ(Cache.inspect().Problem, "");
  EXPECT_EQ(toString(Cache.clear()), "");
  EXPECT_TRUE(fs::is_empty(Folder.path("")));
}

TEST_F(DiskCacheTest, TheEnvironmentChoosesTheFolder) {
  expectInChild([&] {
    auto Default = [] { return DiskCache("", 0).directory(); };
    unsetenv("KJIT_CACHE_DIR");
    setenv("HOME", "/home/me", 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    EXPECT_EQ(Default(), "/home/me/.cache/kjit");
    setenv("XDG_CACHE_HOME", "/xdg", 1);
    setenv("KJIT_CACHE_DIR", "", 1);
    EXPECT_EQ(Default(), "/xdg/kjit");
    setenv("KJIT_CACHE_DIR", "./here/", 1);
    fs::current_path(Folder.path(""));
    EXPECT_EQ(Default(), Folder.path("here"));
    EXPECT_EQ(DiskCache("/given", 0).directory(), "/given");
  });
}

TEST_F(DiskCacheTest, TheEnvironmentChoosesTheLimit) {
  expectInChild([&] {
    auto With = [&](const char *Setting, uint64_t Given = 0) {
      setenv("KJIT_CACHE_LIMIT", Setting, 1);
      return DiskCache(Root, Given).inspect();
    };
    EXPECT_EQ(With("").Limit, 1u << 30);
    EXPECT_EQ(With("0").Limit, 0u);
    EXPECT_EQ(With("5000").Limit, 5000u);
    EXPECT_EQ(With("3k").Limit, 3u << 10);
    EXPECT_EQ(With("3M").Limit, 3u << 20);
    EXPECT_EQ(With("3G").Limit, 3u << 30);
    EXPECT_EQ(With("3G", 7).Limit, 7u);
    for (const char *Bad : {"-1", "G", "1.5G", "3KM", "3X"})
      EXPECT_THAT(With(Bad).Problem, HasSubstr("KJIT_CACHE_LIMIT is '"));
  });
}

TEST_F(DiskCacheTest, DamageAnywhereIsAMiss) {
  DiskCache Roomy(Root, 0);
  Roomy.store(Module, {1}, {"some code"});
  std::string Good = (*MemoryBuffer::getFile(entry(1)))->getBuffer().str();
  auto FindIn = [&](const std::string &Bytes) {
    std::ofstream(entry(1)) << Bytes;
    return find(1);
  };
  for (size_t At = 0; At != Good.size(); ++At) {
    std::string Flipped = Good;
    Flipped[At] ^= 0x10;
    EXPECT_EQ(FindIn(Flipped), "(miss)") << At;
    EXPECT_EQ(FindIn(Good.substr(0, At)), "(miss)") << At;
  }
  EXPECT_EQ(FindIn(Good), "some code");
  EXPECT_EQ(FindIn(Good + "x"), "(miss)");
  store(1, "again");
  EXPECT_EQ(find(1), "again");
}

TEST_F(DiskCacheTest, AnEntryUnderAnotherNameIsAMiss) {
  store(1, "one");
  fs::copy_file(entry(1), entry(2));
  EXPECT_EQ(find(2), "(miss)");
}

TEST_F(DiskCacheTest, WhatIsNoFileIsAMiss) {
  store(1, "one");
  fs::rename(entry(1), Folder.path("moved"));
  fs::create_symlink(Folder.path("moved"), entry(1));
  ASSERT_EQ(mkfifo(entry(2).c_str(), 0600), 0);
  fs::create_directory(entry(3));
  for (uint64_t Key : {1, 2, 3}) {
    EXPECT_EQ(find(Key), "(miss)");
    store(Key, "again");
  }
  EXPECT_EQ(find(1), "again");
  EXPECT_EQ(find(2), "again");
  EXPECT_THAT(filesWith(".tmp"), testing::IsEmpty());
}

TEST_F(DiskCacheTest, AStaleHandleIsAMiss) {
  store(1, "one");
  {
    SaveAndRestore Fault(ReadError, ESTALE);
    EXPECT_EQ(find(1), "(miss)");
  }
  EXPECT_EQ(find(1), "one");
}

TEST_F(DiskCacheTest, AFullDiskLeavesNothingBehind) {
  store(1, "one");
  {
    SaveAndRestore Fault(WriteError, ENOSPC);
    store(1, "newer");
  }
  EXPECT_EQ(find(1), "one");
  EXPECT_THAT(filesWith(".tmp"), testing::IsEmpty());
  EXPECT_THAT(Cache.inspect().Problem, HasSubstr("No space left"));
  store(1, "newer");
  EXPECT_EQ(Cache.inspect().Problem, "");
}

TEST_F(DiskCacheTest, ALimitOnFileSizeKillsNobody) {
  for (rlim_t Size : {0, 100})
    expectInChild([&] {
      rlimit Before;
      getrlimit(RLIMIT_FSIZE, &Before);
      rlimit Small = {Size, Before.rlim_max};
      setrlimit(RLIMIT_FSIZE, &Small);
      store(1, std::string(200, 'x'));
      setrlimit(RLIMIT_FSIZE, &Before);
      EXPECT_EQ(find(1), "(miss)");
      EXPECT_THAT(Cache.inspect().Problem, HasSubstr("too large"));
    });
}

TEST_F(DiskCacheTest, AReadOnlyFolderStillGivesHits) {
  fs::permissions(Folder.path(""), fs::perms::all);
  expectInChild([&] {
    // Permissions do not bind root.
    if (geteuid() == 0 && setuid(Nobody) != 0)
      return;
    Private = Root + "/user-" + std::to_string(geteuid());
    store(1, "one");
    chmod(Private.c_str(), 0500);
    store(2, "two");
    EXPECT_EQ(find(1), "one");
    EXPECT_EQ(find(2), "(miss)");
    EXPECT_THAT(Cache.inspect().Problem, HasSubstr("Permission denied"));
    EXPECT_THAT(messageOf(Cache.clear(), KJIT_ERROR_USAGE),
                HasSubstr("Permission denied"));
    chmod(Private.c_str(), 0700);
  });
}

TEST_F(DiskCacheTest, AFolderThatCannotBeMadeIsReported) {
  Folder.write("home");
  store(1, "one");
  EXPECT_EQ(find(1), "(miss)");
  EXPECT_THAT(Cache.inspect().Problem, HasSubstr("Not a directory"));
}

TEST_F(DiskCacheTest, ADeletedFolderComesBack) {
  store(1, "one");
  fs::remove_all(Folder.path("home"));
  EXPECT_EQ(find(1), "(miss)");
  store(1, "again");
  EXPECT_EQ(find(1), "again");
}

TEST_F(DiskCacheTest, WhatItMakesIsPrivate) {
  expectInChild([&] {
    umask(0);
    store(1, "one");
  });
  EXPECT_EQ(find(1), "one");
  for (const auto &Made : fs::recursive_directory_iterator(Folder.path("")))
    EXPECT_EQ(int(Made.status().permissions()),
              Made.is_directory() ? 0700 : 0600)
        << Made;
}

TEST_F(DiskCacheTest, WhatOthersCouldHaveWrittenIsAMiss) {
  store(1, "one");
  for (const std::string &Path : {Root, Private, entry(1)})
    fs::permissions(Path, fs::perms::all);
  EXPECT_EQ(find(1), "(miss)");
  store(1, "again");
  EXPECT_EQ(find(1), "again");
  EXPECT_EQ(fs::status(Private).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(Root).permissions(), fs::perms::all);
}

TEST_F(DiskCacheTest, WhatOthersOwnIsAMiss) {
  store(1, "one");
  for (const std::string &Path : {entry(1), Private, Root}) {
    if (geteuid() == Nobody || chown(Path.c_str(), Nobody, -1) != 0)
      GTEST_SKIP() << "only root can give a file away";
    EXPECT_EQ(find(1), "(miss)") << Path;
    if (fs::is_directory(Path)) {
      store(2, "two");
      EXPECT_FALSE(fs::exists(entry(2)));
      EXPECT_EQ(Cache.inspect().Problem,
                "'" + Path + "' belongs to another user");
    }
    ASSERT_EQ(chown(Path.c_str(), geteuid(), -1), 0);
    EXPECT_EQ(find(1), "one");
  }
}

TEST_F(DiskCacheTest, TheLeastRecentlyUsedGoFirst) {
  for (uint64_t Key = 0; Key != 10; ++Key) {
    store(Key, "old");
    age(entry(Key), 100s - Key * 1s);
  }
  EXPECT_EQ(Cache.inspect().Modules, 10u);
  EXPECT_EQ(find(0), "old");
  store(10, "new");
  for (uint64_t Key = 0; Key <= 10; ++Key)
    EXPECT_EQ(fs::exists(entry(Key)), Key == 0 || Key > 3) << Key;
}

TEST_F(DiskCacheTest, TheLimitHoldsAcrossShortLivedUsers) {
  for (uint64_t Key = 0; Key != 200; ++Key) {
    if (Key % 37 == 0)
      fs::remove(Private + "/tally");
    std::string Bytes(Key * 7919 % 20000, 'x');
    DiskCache(Root, Limit).store(Module, {Key}, {Bytes});
    ASSERT_EQ(find(Key), Bytes);
    ASSERT_LE(Cache.inspect().Bytes, Limit);
  }
}

TEST_F(DiskCacheTest, AnEntryOverTheLimitEvictsNothing) {
  store(1, "one");
  store(2, std::string(Limit, 'x'));
  EXPECT_EQ(find(1), "one");
  EXPECT_EQ(find(2), "(miss)");
}

TEST_F(DiskCacheTest, AKilledWritersFileIsNeverReadAndLaterRemoved) {
  store(1, "one");
  EXPECT_EQ(statusOf(startChild([&] {
              DiesInWrite = true;
              store(1, "newer");
            })),
            SIGKILL);
  EXPECT_EQ(find(1), "one");
  ASSERT_EQ(filesWith(".tmp").size(), 1u);
  age(filesWith(".tmp").front(), 1h);
  age(entry(1), 2h);
  for (int I = 0; I != 10; ++I)
    store(2, "two");
  EXPECT_THAT(filesWith(".tmp"), testing::IsEmpty());
  EXPECT_EQ(find(1), "one");
}

TEST_F(DiskCacheTest, ClearingSparesOtherFiles) {
  store(1, "one");
  Cache.store(DiskCache::Kind::Note, {2}, {"two"});
  std::vector<std::string> Others = {Root + "/thesis.tex",
                                     Private + "/mine.module"};
  for (const std::string &Path : Others)
    std::ofstream(Path) << "keep";
  EXPECT_EQ(toString(Cache.clear()), "");
  EXPECT_EQ(find(1), "(miss)");
  EXPECT_EQ(Cache.inspect().Bytes, 0u);
  for (const std::string &Path : Others)
    EXPECT_TRUE(fs::exists(Path)) << Path;
}

TEST_F(DiskCacheTest, ProcessesSeeWholeEntriesWhileOthersWriteAndEvict) {
  std::vector<pid_t> Children;
  for (uint64_t Child = 0; Child != 8; ++Child)
    Children.push_back(startChild([&] {
      for (uint64_t I = 0; I != 100; ++I) {
        uint64_t Key = (I + Child) % 13;
        std::string Bytes(1000 * Key, char(Key));
        EXPECT_THAT(find(Key), testing::AnyOf(Bytes, "(miss)"));
        store(Key, Bytes);
        if (I == 50)
          EXPECT_EQ(toString(Cache.clear()), "");
      }
    }));
  for (pid_t Child : Children)
    EXPECT_EQ(statusOf(Child), 0);
  EXPECT_THAT(filesWith(".tmp"), testing::IsEmpty());
}

} // namespace
