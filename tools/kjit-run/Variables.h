//===- Variables.h - --global, --save and --expect --------------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_VARIABLES_H
#define KJIT_TOOLS_KJIT_RUN_VARIABLES_H

#include "Options.h"

#include <list>

namespace kjit::run {

/// Applies every `--global`, or throws a Failure.
void setGlobals(const Module &Owner, const Options &Opts);

/// What is to be saved and compared after a run. All that can be wrong with the
/// request is found beforehand, by the constructor.
class Checks {
public:
  /// A name is one of \p Arrays, or else a variable of \p Owner.
  Checks(const Module &Owner, llvm::ArrayRef<NamedArray> Arrays,
         const Options &Opts);

  /// Writes the files, and returns a line for each expectation not met.
  std::string finish();

private:
  NamedArray resolve(llvm::StringRef Option, const std::string &Name);

  struct Variable {
    Global Source;
    Array Copy;
  };
  struct Expectation {
    NamedArray Got;
    Array Want;
  };

  Module Owner;
  llvm::ArrayRef<NamedArray> Arrays;
  Tolerance Allowed;
  std::list<Variable> Variables;
  std::vector<std::pair<NamedArray, std::string>> Saves;
  std::vector<Expectation> Expectations;
};

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_VARIABLES_H
