//===- Harness.cpp - What the conformance tests share ---------------------===//

#include "Conformance/Harness.h"

#include <filesystem>
#include <fstream>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace kjit::test {

const Session &session() {
  static const Session Shared;
  return Shared;
}

CompileOptions optionsFor(std::string Lang, Strings Flags) {
  CompileOptions Options;
  Options.lang = std::move(Lang);
  Options.flags = std::move(Flags);
  return Options;
}

Module compileC(std::string_view Source, Strings Flags) {
  return session().compile(Source, optionsFor("c", std::move(Flags)));
}

Module compileCXX(std::string_view Source, Strings Flags) {
  return session().compile(Source, optionsFor("c++", std::move(Flags)));
}

int runF(const Module &M) { return M.kernel("f").call<int>(); }

Strings kernelNames(const Module &M) {
  Strings Names;
  for (const Kernel &K : M.kernels())
    Names.emplace_back(K.name());
  return Names;
}

void skipTest(const std::string &Reason) {
  [&] { GTEST_SKIP() << Reason; }();
  throw testing::AssertionException(
      {testing::TestPartResult::kSkip, __FILE__, __LINE__, Reason.c_str()});
}

Error errorOf(const Action &Fails) {
  try {
    Fails();
  } catch (const Error &E) {
    return E;
  }
  return {KJIT_OK, "nothing failed"};
}

testing::AssertionResult contains(std::string_view Text,
                                  std::string_view Part) {
  if (Text.find(Part) != std::string_view::npos)
    return testing::AssertionSuccess() << '"' << Part << "\" is there";
  return testing::AssertionFailure() << '"' << Part << "\" is not in:\n"
                                     << Text.substr(0, 2000);
}

testing::AssertionResult failsWith(const Action &Fails, kjit_status Status,
                                   const Strings &Parts) {
  Error E = errorOf(Fails);
  if (E.status() != Status)
    return testing::AssertionFailure()
           << "the status is " << E.status() << ", not " << Status << ": "
           << E.what();
  for (const std::string &Part : Parts)
    if (testing::AssertionResult Found = contains(E.what(), Part); !Found)
      return Found;
  return testing::AssertionSuccess();
}

/// Not 0 or 1, which a library that gives up might pass to exit().
constexpr int ReachedTheEnd = 42;

[[noreturn]] static void runAndExit(const Action &Body) {
  // Turns a deadlock into a failure.
  alarm(60);
  // GoogleTest shows the parent only standard error.
  std::fflush(stdout);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  EXPECT_NO_THROW(Body());
  const testing::TestResult &Result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int I = 0; I != Result.total_part_count(); ++I)
    std::cerr << Result.GetTestPartResult(I);
  std::exit(ReachedTheEnd);
}

void expectInNewProcess(const Action &Body, const std::string &Output) {
  // This style starts the program afresh, where the default only forks.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(runAndExit(Body), testing::ExitedWithCode(ReachedTheEnd),
              testing::Matcher<const std::string &>(Output));
}

TempDir::TempDir() : Path(fs::temp_directory_path() / "kjit-test-XXXXXX") {
  if (!mkdtemp(Path.data()))
    throw std::system_error(errno, std::generic_category(), Path);
}

TempDir::~TempDir() {
  std::error_code Ignored;
  fs::remove_all(Path, Ignored);
}

void TempDir::write(const std::string &Name, std::string_view Text) const {
  const fs::path File = *this / Name;
  fs::create_directories(File.parent_path());
  if (!(std::ofstream(File) << Text << std::flush))
    throw std::runtime_error("cannot write " + File.string());
}

Strings TempDir::list() const {
  Strings Names;
  for (const fs::directory_entry &Entry : fs::directory_iterator(Path))
    Names.push_back(Entry.path().filename());
  return Names;
}

void TempDir::run(Strings Command) const {
  std::vector<char *> Argv;
  for (std::string &Word : Command)
    Argv.push_back(Word.data());
  Argv.push_back(nullptr);

  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_addchdir_np(&Actions, Path.c_str());
  pid_t Child = 0;
  const int Failure =
      posix_spawnp(&Child, Argv[0], &Actions, nullptr, Argv.data(), environ);
  posix_spawn_file_actions_destroy(&Actions);
  if (Failure)
    throw std::system_error(Failure, std::generic_category(), Command[0]);

  int Status = 0;
  if (waitpid(Child, &Status, 0) != Child || Status != 0)
    throw std::runtime_error("failed: " + testing::PrintToString(Command));
}

} // namespace kjit::test
