//===- BuildFlags.h - What the flags mean for OpenCL C ----------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_OPENCL_BUILDFLAGS_H
#define KJIT_LIB_FRONTEND_OPENCL_BUILDFLAGS_H

#include "Frontend/Flags.h"

namespace kjit {

/// The caller's flags, shared out between the two compilers of a source.
struct BuildFlags {
  /// Of OpenCL C, as 120.
  unsigned Version = 0;
  /// It has no macros: those are in Preamble.
  Flags ForClang;
  /// For clBuildProgram.
  std::vector<std::string> ForDevice;
  /// The flags that both read as lines before the source. Options could not
  /// carry them all, since devices disagree on how to quote.
  std::string Preamble;
  bool Optimizes = true;

  /// Refuses, by name, what cannot apply to \p Device. Without one, any version
  /// will do.
  static llvm::Expected<BuildFlags>
  sort(const Flags &Given, const std::optional<OpenCLProfile> &Device);
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_OPENCL_BUILDFLAGS_H
