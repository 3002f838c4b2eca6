//===- Format.h - An Artifact as bytes --------------------------*- C++ -*-===//
#ifndef KJIT_LIB_ARTIFACT_FORMAT_H
#define KJIT_LIB_ARTIFACT_FORMAT_H

#include "Artifact/Artifact.h"

namespace kjit {

bool isArtifact(llvm::StringRef Bytes);

/// In the latest version of the format. Equal artifacts give equal bytes.
std::string writeArtifact(const Artifact &A);

/// Reads every version so far. The error says what is wrong with the bytes, and
/// can follow "cannot load 'k.kjit': ".
llvm::Expected<Artifact> readArtifact(llvm::StringRef Bytes);

/// Its types point to each other, so this goes by way of the bytes, and fails
/// for an artifact that could not be loaded.
inline llvm::Expected<Artifact> copyArtifact(const Artifact &A) {
  return readArtifact(writeArtifact(A));
}

} // namespace kjit

#endif // KJIT_LIB_ARTIFACT_FORMAT_H
