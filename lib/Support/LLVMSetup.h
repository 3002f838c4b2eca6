//===- LLVMSetup.h - LLVM's process-wide state ------------------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_LLVMSETUP_H
#define KJIT_LIB_SUPPORT_LLVMSETUP_H

namespace kjit {

/// Registers the targets, and makes LLVM's fatal errors abandon the compile.
/// Only the first call does anything. kjit's LLVM is private to it, so none of
/// this touches another LLVM in the process.
void initializeLLVM();

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_LLVMSETUP_H
