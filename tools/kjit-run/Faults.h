//===- Faults.h - A crash, told in a sentence -------------------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_FAULTS_H
#define KJIT_TOOLS_KJIT_RUN_FAULTS_H

/// \file
/// Kernels run in this process. When one crashes, throws or exits, the handlers
/// here report it and end the process with the status of a fault.

#include "Console.h"
#include "Operand.h"

namespace kjit::run {

/// Sends reports to \p Out from now until the process ends.
void installFaultHandlers(Console &Out);

/// Code that is about to run, for a report to blame.
struct Suspect {
  /// The subject of the sentence: "kernel 'saxpy'".
  std::string Name;
  llvm::ArrayRef<Operand> Arrays = {};
  /// Whether calling `exit` is a proper way for it to end.
  bool MayExit = false;
  /// Takes the place of exit handlers when it calls `_exit`, and gives the
  /// status to end with.
  llvm::function_ref<int(int)> OnBareExit = nullptr;
};

/// Runs \p Code, which may throw kjit's own errors. Throws a Failure if it has
/// written next to one of the arrays, whose slack must have been marked.
void runSuspect(const Suspect &Who, llvm::function_ref<void()> Code);

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_FAULTS_H
