//===- Processor.h - What this machine's processor can do -------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CPU_PROCESSOR_H
#define KJIT_LIB_BACKEND_CPU_PROCESSOR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace kjit {

struct Processor {
  /// It is asked once, since each CPUID traps in a virtual machine.
  static const Processor &host();

  /// Names those of \p Needed that it lacks, or that this release does not
  /// know.
  llvm::Error checkHas(llvm::ArrayRef<std::string> Needed) const;

  /// As -march spells it.
  std::string Name;
  /// Every feature that a processor can be asked about, and whether it has it.
  llvm::StringMap<bool> Features;
  /// The name and the features that it has.
  std::string Identity;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CPU_PROCESSOR_H
