//===- Environment.h - The variables that a compile reads -------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_ENVIRONMENT_H
#define KJIT_LIB_FRONTEND_ENVIRONMENT_H

#include "Support/Bytes.h"
#include "Support/Target.h"

namespace kjit {

/// Writes the environment variables that can change what is compiled for a
/// device of this kind. It touches no file and does not start Clang.
void describeEnvironment(DeviceKind Kind, ByteWriter &Out);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_ENVIRONMENT_H
