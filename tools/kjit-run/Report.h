//===- Report.h - What kjit-run prints --------------------------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_REPORT_H
#define KJIT_TOOLS_KJIT_RUN_REPORT_H

#include "Array.h"
#include "Console.h"
#include "kjit/kjit.hpp"

namespace kjit::run {

struct RunReport {
  llvm::StringRef KernelName;
  llvm::StringRef Device;
  llvm::ArrayRef<NamedArray> Arrays;
  double CompileMilliseconds;
  /// The expectations that were not met.
  std::string Unmet;
};

void reportRun(Console &Out, const RunReport &Run);
void reportSignatures(Console &Out, llvm::ArrayRef<Kernel> Kernels);
void reportDevices(Console &Out, llvm::ArrayRef<DeviceInfo> Devices);
/// Prints \p Text as it is, or as the one member \p Key of an object.
void reportText(Console &Out, llvm::StringRef Key, llvm::StringRef Text);

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_REPORT_H
