//===- Options.h - The command line -----------------------------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_OPTIONS_H
#define KJIT_TOOLS_KJIT_RUN_OPTIONS_H

#include "Compare.h"
#include "kjit/kjit.hpp"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace kjit::run {

/// The `NAME=VALUE` of an option.
struct Assignment {
  std::string Name;
  std::string Value;
};

struct Options {
  enum class Action {
    Run,
    Explain,
    Describe,
    Emit,
    /// Write the artifact, and no more.
    Write,
    ListDevices,
    ShowCache,
    ClearCache,
    Help,
    Version
  };

  Action What = Action::Run;
  std::vector<std::string> Sources;
  /// Objects and libraries. They are among `Compile.flags` too, in order.
  std::vector<std::string> LinkInputs;
  CompileOptions Compile;
  std::vector<Assignment> Constants;
  /// Where to write an artifact, if anywhere.
  std::string Output;
  bool PrintsTime = false;
  Launch Geometry;
  std::vector<std::string> Values;
  /// The generator for arrays that are left out, if any.
  std::string Fill;
  std::vector<Assignment> Globals;
  std::vector<Assignment> Saves;
  std::vector<Assignment> Expectations;
  Tolerance Allowed;
  uint64_t Seed = 0;
  /// In seconds; 0 for none.
  double TimeLimit = 0;
};

/// Parses the words after the program's name, or throws a Failure.
Options parseOptions(llvm::ArrayRef<const char *> Words);

/// Whether `--json` is given, even on a command line that does not parse.
bool asksForJSON(llvm::ArrayRef<const char *> Words);

llvm::StringRef helpText();

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_OPTIONS_H
