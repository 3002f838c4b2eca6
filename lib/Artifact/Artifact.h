//===- Artifact.h - A compiled module, as plain data ------------*- C++ -*-===//
#ifndef KJIT_LIB_ARTIFACT_ARTIFACT_H
#define KJIT_LIB_ARTIFACT_ARTIFACT_H

#include "Artifact/OpenCLProgram.h"
#include "Signature/Interface.h"
#include "Support/Target.h"

namespace kjit {

/// What a GPU's driver has made of an image. It only saves time.
struct MachineCode {
  /// The Device::identity() that it is for.
  std::string For;
  /// A cubin or an OpenCL binary.
  std::string Bytes;
};

/// What a compile makes and a back end loads. It refers to nothing in this
/// process, and loading it never starts Clang.
struct Artifact {
  DeviceKind Kind = DeviceKind::CPU;
  kjit::Interface Interface;
  /// An object file or PTX; or the IR or assembly that was asked for instead.
  std::string Image;
  /// For OpenCL, in place of an image.
  OpenCLProgram Program;
  MachineCode Native;
  /// Bitcode from before any pass, to specialise. Empty for OpenCL.
  std::string IR;
  CodeGenSettings Settings;
  /// The CPU features that the image may use without asking, as "avx2".
  std::vector<std::string> NeededFeatures;
  /// It has no writable data and no constructor, so one load can serve many.
  bool IsStateless = false;
  LinkOptions Link;
  DiagnosticList Warnings;
};

} // namespace kjit

#endif // KJIT_LIB_ARTIFACT_ARTIFACT_H
