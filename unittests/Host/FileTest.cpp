//===- FileTest.cpp - Files that are replaced whole -----------------------===//

#include "Conformance/Harness.h"

#include <fcntl.h>
#include <fstream>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace kjit;
using namespace kjit::test;

namespace {

class FileTest : public testing::Test {
protected:
  FileTest() { Dir.write("a", "old"); }

  std::string contents() const { return cat(std::ifstream(Path).rdbuf()); }

  const TempDir Dir;
  const std::string Path = Dir / "a";
};

TEST_F(FileTest, ChangesOnlyWithTheCommit) {
  Draft(Path).write("dropped");
  EXPECT_EQ(Dir.list(), Strings{"a"});
  Draft Next(Path);
  Next.write("ne").write("w");
  EXPECT_EQ(contents(), "old");
  Next.commit();
  EXPECT_ERROR(Next.write("er"), KJIT_ERROR_USAGE, Path);
  EXPECT_ERROR(Next.commit(), KJIT_ERROR_USAGE, Path);
  EXPECT_EQ(contents(), "new");
  Draft(Path).commit();
  EXPECT_EQ(contents(), "");
}

TEST_F(FileTest, AFailedWriteIsNeverCommitted) {
  Draft Next(Path);
  rlimit Usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &Usual), 0);
  const rlimit Small{2, Usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &Small), 0);
  const kjit_status Status = kjit_draft_write(Next.handle(), "new", 3);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &Usual), 0);
  EXPECT_EQ(Status, KJIT_ERROR_USAGE);
  EXPECT_ERROR(Next.commit(), KJIT_ERROR_USAGE, "too large");
  EXPECT_EQ(contents(), "old");
}

TEST_F(FileTest, WhatCannotBeWrittenIsKnownInAdvance) {
  EXPECT_ERROR(Draft{Dir.path()}, KJIT_ERROR_USAGE, "Is a directory");
  EXPECT_ERROR(Draft{Dir / "none/a"}, KJIT_ERROR_USAGE, "none/a", "No such");
  EXPECT_ERROR(Draft{""}, KJIT_ERROR_USAGE, "No such");
}

TEST_F(FileTest, APipeIsWrittenThrough) {
  const std::string Pipe = Dir / "pipe";
  ASSERT_EQ(mkfifo(Pipe.c_str(), 0600), 0);
  // It has no reader yet, so opening it would block.
  Draft Next(Pipe);
  const int Reader = open(Pipe.c_str(), O_RDONLY | O_NONBLOCK);
  Next.write("abc").commit();
  char Got[8] = {};
  EXPECT_EQ(read(Reader, Got, sizeof Got), 3);
  EXPECT_STREQ(Got, "abc");
  close(Reader);
}

TEST_F(FileTest, AnArtifactGoesThroughADescriptor) {
  const Module M = compileC("int f(void) { return 1; }");
  const int Log = open(Path.c_str(), O_WRONLY | O_APPEND);
  M.saveFile(cat("/dev/fd/", Log));
  EXPECT_EQ(write(Log, "end", 3), 3);
  close(Log);
  EXPECT_EQ(contents(), "old" + M.save() + "end");
}

} // namespace
