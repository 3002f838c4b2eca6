//===- Harness.h - What the conformance tests share -------------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_CONFORMANCE_HARNESS_H
#define KJIT_UNITTESTS_CONFORMANCE_HARNESS_H

#include "kjit/kjit.hpp"

#include "gtest/gtest.h"

#include <functional>

/// Expects \p Expression to throw a kjit::Error with \p Status, whose message
/// has each of the remaining arguments in it.
#define EXPECT_ERROR(Expression, Status, ...)                                  \
  EXPECT_TRUE(::kjit::test::failsWith([&] { (void)(Expression); }, Status,     \
                                      {__VA_ARGS__}))

namespace kjit::test {

using Strings = std::vector<std::string>;
using Action = std::function<void()>;
using detail::Int128;
using detail::UInt128;

/// One for the whole program, so that every test also checks that those before
/// it left the session sound.
const Session &session();

CompileOptions optionsFor(std::string Lang, Strings Flags = {});
Module compileC(std::string_view Source, Strings Flags = {});
Module compileCXX(std::string_view Source, Strings Flags = {});

/// Calls the module's `int f(void)`.
int runF(const Module &M);

Strings kernelNames(const Module &M);

/// Joins strings and numbers.
template <class... Ts> std::string cat(const Ts &...Parts) {
  std::ostringstream Text;
  (Text << ... << Parts);
  return Text.str();
}

/// Ends the test as skipped. GTEST_SKIP only returns from one function.
[[noreturn]] void skipTest(const std::string &Reason);

/// What \p Fails throws; an Error with KJIT_OK if it throws nothing.
Error errorOf(const Action &Fails);

testing::AssertionResult contains(std::string_view Text, std::string_view Part);
testing::AssertionResult failsWith(const Action &Fails, kjit_status Status,
                                   const Strings &Parts);

/// Runs \p Body in a new process, which then exits normally. Expects it to get
/// that far, to meet its own expectations, and to print just \p Output.
///
/// The process runs the test again from its start, so make this the test's only
/// statement.
void expectInNewProcess(const Action &Body, const std::string &Output = "");

/// A folder that is removed with what it holds.
class TempDir {
public:
  TempDir();
  TempDir(const TempDir &) = delete;
  TempDir &operator=(const TempDir &) = delete;
  ~TempDir();

  const std::string &path() const { return Path; }
  std::string operator/(const std::string &Name) const {
    return Path + "/" + Name;
  }

  /// Makes the folders in \p Name too.
  void write(const std::string &Name, std::string_view Text) const;
  Strings list() const;
  /// Runs a program in this folder, and throws if it fails.
  void run(Strings Command) const;

private:
  std::string Path;
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_CONFORMANCE_HARNESS_H
