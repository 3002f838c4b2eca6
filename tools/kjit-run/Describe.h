//===- Describe.h - --describe ----------------------------------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_DESCRIBE_H
#define KJIT_TOOLS_KJIT_RUN_DESCRIBE_H

#include "Console.h"
#include "kjit/cpp/kernel.hpp"

namespace kjit::run {

/// Prints each signature, what is known of its parameters, and its contract.
void describeKernels(Console &Out, llvm::ArrayRef<Kernel> Kernels);

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_DESCRIBE_H
