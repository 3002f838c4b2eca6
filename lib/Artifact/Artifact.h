//===- Artifact.h - A compiled module, as plain data ------------*- C++ -*-===//
#ifndef KJIT_LIB_ARTIFACT_ARTIFACT_H
#define KJIT_LIB_ARTIFACT_ARTIFACT_H

#include "Artifact/OpenCLProgram.h"
#include "Signature/Interface.h"
#include "Support/Target.h"

namespace kjit {

/// What a compile makes and a back end loads. It refers to nothing in this
/// process, and loading it never starts Clang.
struct Artifact {
  kjit::Interface Interface;
  /// An object file or PTX; or the IR or assembly that was asked for instead.
  std::string Image;
  /// For OpenCL, in place of an image.
  OpenCLProgram Program;
  LinkOptions Link;
  DiagnosticList Warnings;
};

} // namespace kjit

#endif // KJIT_LIB_ARTIFACT_ARTIFACT_H
