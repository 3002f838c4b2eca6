//===- Options.h - kjit_compile's arguments, checked ------------*- C++ -*-===//
#ifndef KJIT_LIB_API_OPTIONS_H
#define KJIT_LIB_API_OPTIONS_H

#include "Backend/Backend.h"
#include "Compiler/Compiler.h"

namespace kjit {

/// "cuda:1", "opencl:0:1"
struct DeviceName {
  DeviceKind Kind = DeviceKind::CPU;
  llvm::SmallVector<unsigned, 2> Indices = {};

  static llvm::Expected<DeviceName> parse(llvm::StringRef Text);
  std::string str() const;
};

/// It refers to the caller's strings.
struct CompileOptions {
  /// Complete but for its target, which depends on the device.
  CompileJob Job;
  DeviceName Device;
  /// The context to load in, if the caller names one.
  DeviceContext *Context = nullptr;
  llvm::StringRef Arch;
  Imports From;

  /// Settles the device and each source's language.
  static llvm::Expected<CompileOptions>
  read(llvm::ArrayRef<kjit_source> Sources, const kjit_compile_options *Given);
};

} // namespace kjit

#endif // KJIT_LIB_API_OPTIONS_H
