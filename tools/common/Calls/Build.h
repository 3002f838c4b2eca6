//===- Build.h - From the command line to a kernel --------------*- C++ -*-===//
#ifndef KJIT_TOOLS_COMMON_CALLS_BUILD_H
#define KJIT_TOOLS_COMMON_CALLS_BUILD_H

#include "Cost.h"
#include "Workspace.h"

namespace kjit::run {

/// The sources of a command line, compiled as it asks, or its artifact, loaded.
class Build {
public:
  /// Prints the warnings and any times, and runs the module's static
  /// constructors.
  Build(Workspace &Space, const Options &Opts);

  /// All that the files define, which no `--const` has changed.
  const Module &module() const { return Compiled; }
  /// What there is to print or save: with `--const`, the specialised kernel.
  Module product() const { return Fixed ? Fixed.module() : Compiled; }
  /// The variables that the compile has been asked to keep.
  const std::vector<std::string> &keptVariables() const { return How.globals; }
  /// From source to callable.
  const Cost &cost() const { return Spent; }

  /// The `main` to run as a program, if the command line means that.
  Kernel findProgram() const;
  /// Throws a Failure if there is one, saying that it cannot be \p Verb.
  void refuseProgram(llvm::StringRef Verb) const;
  /// The kernel that is named, or else the only one. Throws a Failure.
  Kernel chooseKernel() const;
  /// Those to describe.
  std::vector<Kernel> kernels() const;

  /// The product as an artifact, with a GPU's machine code if that is here.
  Module toSave() const;
  /// Writes that to a file, or throws a Failure.
  void saveTo(const std::string &Path) const;

private:
  void specialize(const Options &Opts);
  void account(const Module &Made);
  Kernel findKernel() const;

  Workspace &Space;
  const Session &Jit;
  std::vector<Source> Sources;
  CompileOptions How;
  bool IsArtifact;
  Module Compiled;
  Kernel Fixed;
  Cost Spent;
};

/// Throws a Failure if one of \p Sources is an artifact, since \p User needs
/// its source.
void refuseArtifacts(llvm::ArrayRef<Source> Sources, llvm::StringRef User);

} // namespace kjit::run

#endif // KJIT_TOOLS_COMMON_CALLS_BUILD_H
