//===- HeaderPrunerTest.cpp - What pruning keeps and drops ----------------===//

#include "Frontend/CUDA/HeaderPruner.h"
#include "Frontend/ScratchFolder.h"
#include "gmock/gmock.h"

using namespace kjit;
using namespace llvm;
using testing::HasSubstr;
using testing::Not;

namespace {

PrunedHeaders prune(const std::vector<std::string> &Headers, StringRef Source) {
  test::ScratchFolder Folder;
  std::vector<std::string> Paths;
  Paths.reserve(Headers.size());
  for (const std::string &Text : Headers)
    Paths.push_back(Folder.write(Twine(Paths.size()) + ".h", Text));
  return cantFail(HeaderPruner::create(Paths)).prune(Source);
}

/// What is left of \p Header, without spaces at the ends of lines.
std::string pruneText(const std::string &Header, StringRef Source) {
  std::string Text = prune({Header}, Source).files()[0].Text;
  for (size_t At; (At = Text.find(" \n")) != std::string::npos;)
    Text.erase(At, 1);
  return StringRef(Text).rtrim().str();
}

TEST(HeaderPrunerTest, KeepsWhatIsNeededOnItsLine) {
  EXPECT_EQ(pruneText("int a() { return 1; }\n"
                      "/* a\n comment */ int b() {\n  return 2;\n}\n"
                      "int c() {\n  return a(); }\n",
                      "c()"),
            "int a() { return 1; }\n\n\n\n\nint c() {\n  return a(); }");
}

TEST(HeaderPrunerTest, UnderstandsEachKindOfDeclaration) {
  for (const char *Declaration : {
           "int x(int a, int b);",
           "static inline void x() noexcept { if (1) { \"}\"; '}'; } }",
           "void x() {};",
           "__attribute__((const)) int *x(void) __attribute__((a, b));",
           "extern \"C\" int x();",
           "template <class A, class B> typename e<f(A), B>::t x(A, B) {}",
           "struct __attribute__((aligned(8))) x { int a, b; void f() {} };",
           "template <> struct x<1> {};",
           "enum x { a };",
           "enum e { a = 1, x, b };",
           "typedef short x __attribute__((vector_size(4)));",
           "typedef struct x *p;",
           "using x = int;",
           "using ::x;",
           "constexpr float x = f(1, 2);",
           "int x[4];",
       }) {
    EXPECT_EQ(pruneText(Declaration, "x"), Declaration);
    EXPECT_EQ(pruneText(Declaration, "xx \"x\" /* x */ 0x // x"), "")
        << Declaration;
    EXPECT_TRUE(prune({Declaration}, "").omits("x")) << Declaration;
    EXPECT_FALSE(prune({Declaration}, "x").omits("x")) << Declaration;
  }
}

TEST(HeaderPrunerTest, KeepsWhatItDoesNotUnderstand) {
  for (const char *Declaration : {
           "int a, b;",
           "int a(), b();",
           "int a = 1, b = 2;",
           "void (*p)(int);",
           "struct s { int m; } v;",
           "int s::f() { return 1; }",
           "s operator+(s, s);",
           "static_assert(true);",
           "using namespace n;",
           "namespace a = b;",
           "int f() {\n#if A\nreturn 1;\n#endif\n}",
           "#define M(x) int x\nM(a);",
           "int f() { unterminated",
           "int f(\"",
       })
    EXPECT_EQ(pruneText(Declaration, ""), Declaration);
}

TEST(HeaderPrunerTest, KeepsDirectivesAndScopes) {
  EXPECT_EQ(
      pruneText("#if A /* 1\n2 */\nextern \"C\" {\nint a();\n}\n"
                "namespace n {\nint b();\n}\n#endif",
                ""),
      "#if A /* 1\n2 */\nextern \"C\" {\n\n}\nnamespace n {\n\n}\n#endif");
}

TEST(HeaderPrunerTest, FollowsMacrosOnlyWhenTheyAreUsed) {
  const std::string Header = "int f();\n#define CALL() \\\n f()\n";
  EXPECT_TRUE(prune({Header}, "").omits("f"));
  EXPECT_FALSE(prune({Header}, "").omits("CALL"));
  EXPECT_FALSE(prune({Header}, "CALL()").omits("f"));
}

TEST(HeaderPrunerTest, KeepsAllOverloadsOfAKeptName) {
  EXPECT_FALSE(prune({"enum e { a, b };", "int b(int);"}, "a").omits("b"));
}

TEST(HeaderPrunerTest, DropsFamiliesByTheNamesTheyPaste) {
  // The macros come in the later file.
  const std::vector<std::string> Headers = {
      "struct t {};\n__KJIT_TWO(a, t);\n__KJIT_TWO(b, int);\n",
      "#define __KJIT_ONE(NAME, T) T make_##NAME();\n"
      "#define __KJIT_TWO(NAME, T) __KJIT_ONE(NAME##1, T) T NAME##2()\n"};
  PrunedHeaders Pruned = prune(Headers, "make_a1");
  for (const char *Name : {"make_a1", "a2", "t", "__KJIT_ONE"})
    EXPECT_FALSE(Pruned.omits(Name)) << Name;
  for (const char *Name : {"make_b1", "b2"})
    EXPECT_TRUE(Pruned.omits(Name)) << Name;

  Pruned = prune(Headers, "a b");
  EXPECT_EQ(Pruned.files()[0].Text, "");
  EXPECT_EQ(Pruned.files()[1].Text, "");
}

TEST(HeaderPrunerTest, KeepsEverythingForALargeHeader) {
  EXPECT_FALSE(prune({"int f();"}, "#include \"cuda_fp16.h\"").omits("f"));
  EXPECT_FALSE(prune({"int f();"}, "#  include <vector>").omits("f"));
  EXPECT_TRUE(prune({"int f();"}, "#include <cstdio>").omits("f"));
  EXPECT_TRUE(prune({"int f();"}, "#include <float.h>").omits("f"));
}

TEST(HeaderPrunerTest, NamesAMissingFile) {
  test::ScratchFolder Folder;
  auto Pruner = HeaderPruner::create(Folder.path("gone.h"));
  ASSERT_FALSE(Pruner);
  EXPECT_THAT(toString(Pruner.takeError()), HasSubstr("gone.h"));
}

TEST(HeaderPrunerTest, ListsEveryPartOfTheThinPrelude) {
  std::vector<std::string> Listed = thinPreludeFiles(KJIT_PRELUDE_DIR, "");
  std::error_code EC;
  for (sys::fs::directory_iterator It(KJIT_PRELUDE_DIR "/kjit_cuda", EC), End;
       It != End; It.increment(EC)) {
    if (!StringRef(It->path()).ends_with("/system_headers.h")) {
      EXPECT_THAT(Listed, testing::Contains(It->path()));
    }
  }
  EXPECT_FALSE(EC);
}

TEST(HeaderPrunerTest, LeavesLittleOfTheThinPrelude) {
  HeaderPruner Pruner = cantFail(HeaderPruner::create(
      thinPreludeFiles(KJIT_PRELUDE_DIR, KJIT_CLANG_INCLUDE_DIR)));
  PrunedHeaders Pruned =
      Pruner.prune({"__global__ void k(float4 *p) { atomicAdd(&p->x, "
                    "sinf(threadIdx.x)); }"});
  std::string All;
  for (const PrunedHeaders::File &File : Pruned.files())
    All += File.Text;
  for (const char *Name :
       {"__nv_sinf", "float4", "__cudaPushCallConfiguration"})
    EXPECT_THAT(All, HasSubstr(Name));
  for (const char *Name : {"cos", "__popc", "blockIdx", "atomicSub", "_block",
                           "__shfl", "cudaMalloc", "__muldc3", "_Znwm"})
    EXPECT_THAT(All, Not(HasSubstr(Name)));
}

} // namespace
