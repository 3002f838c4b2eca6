//===- Build.h - From the command line to a kernel --------------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_BUILD_H
#define KJIT_TOOLS_KJIT_RUN_BUILD_H

#include "Options.h"

namespace kjit::run {

/// The sources of a command line, compiled as it asks.
class Build {
public:
  /// Prints the warnings, and runs the module's static constructors.
  explicit Build(const Options &Opts);

  const Module &module() const { return Compiled; }
  /// From source to callable.
  double milliseconds() const { return Milliseconds; }

  /// The `main` to run as a program, if the command line means that.
  Kernel findProgram() const;
  /// The kernel that is named, or else the only one. Throws a Failure.
  Kernel chooseKernel() const;

private:
  Session Jit;
  std::vector<Source> Sources;
  CompileOptions How;
  Module Compiled;
  double Milliseconds = 0;
};

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_BUILD_H
