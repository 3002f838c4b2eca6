//===- LinkerFlagsTest.cpp - The words meant for a linker -----------------===//

#include "Frontend/LinkerFlags.h"
#include "Support/Outcome.h"

using namespace kjit;
using namespace kjit::test;
using testing::ElementsAre;
using testing::IsEmpty;

namespace {

using Words = std::vector<std::string>;

LinkOptions parse(const Words &Flags) {
  return valueOf(parseLinkerFlags(Flags));
}

Words inputs(const Words &Flags) {
  Words Result;
  for (const LinkOptions::Input &Input : parse(Flags).Inputs)
    Result.push_back((Input.IsPath       ? "path "
                      : Input.StaticOnly ? "static "
                                         : "any ") +
                     Input.Name);
  return Result;
}

std::string refusal(const Words &Flags) {
  return messageOf(parseLinkerFlags(Flags).takeError(), KJIT_ERROR_USAGE);
}

TEST(LinkerFlagsTest, KeepsInputsInOrder) {
  EXPECT_THAT(inputs({"a.o", "-lz", "d/libb.a", "-l", "fftw3", "libc.so",
                      "libd.so.1.2", "-l:libe.a"}),
              ElementsAre("path a.o", "any z", "path d/libb.a", "any fftw3",
                          "path libc.so", "path libd.so.1.2", "any :libe.a"));
}

TEST(LinkerFlagsTest, BstaticLastsUntilBdynamic) {
  EXPECT_THAT(inputs({"-la", "-Bstatic", "-lb", "-ld", "--Bdynamic", "-le"}),
              ElementsAre("any a", "static b", "static d", "any e"));
}

TEST(LinkerFlagsTest, DropsTheLibrariesThatEveryModuleHas) {
  EXPECT_THAT(inputs({"-lm", "-lstdc++", "-lmpi", "-lgomp", "-l", "pthread"}),
              ElementsAre("any mpi"));
}

TEST(LinkerFlagsTest, ReadsFoldersInEverySpelling) {
  LinkOptions Link =
      parse({"-L/a", "-L", "/b", "-rpath", "/c:/d", "--rpath=/e", "-R/f", "-R",
             "/g", "-rpath-link", "/h", "--rpath-link=/i"});
  EXPECT_THAT(Link.SearchDirs, ElementsAre("/a", "/b"));
  EXPECT_THAT(Link.RPaths,
              ElementsAre("/c", "/d", "/e", "/f", "/g", "/h", "/i"));
  EXPECT_THAT(Link.Inputs, IsEmpty());
}

TEST(LinkerFlagsTest, SkipsWhatShapesAnOutputFileWithItsValue) {
  EXPECT_THAT(inputs({"--as-needed", "-z", "now", "-zrelro", "-soname",
                      "libk.so", "--soname=libk.so", "-O1", "-lz"}),
              ElementsAre("any z"));
}

TEST(LinkerFlagsTest, RefusesByName) {
  for (const char *Flag : {"--wrap=malloc", "-T", "-rpathx", "--"})
    EXPECT_EQ(refusal({Flag}),
              std::string("the linker flag '") + Flag +
                  "' is refused: it does not apply to a link in memory");
  for (const char *Flag : {"-l", "-L", "--rpath", "-rpath=", "-z"})
    EXPECT_EQ(refusal({Flag}),
              std::string("the linker flag '") + Flag + "' needs a value");
  EXPECT_EQ(refusal({"kernel.c"}),
            "'kernel.c' is neither a flag nor a .o, .a or .so file");
}

TEST(LinkerFlagsTest, LongOptionsAreNotShortOnes) {
  EXPECT_THAT(parse({"--library-path=d"}).SearchDirs, ElementsAre("d"));
  EXPECT_THAT(inputs({"--library=z"}), ElementsAre("any z"));
  EXPECT_THAT(refusal({"--lto-O3"}), testing::HasSubstr("--lto-O3"));
}

} // namespace
