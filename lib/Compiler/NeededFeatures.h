//===- NeededFeatures.h - What a CPU must have to run a module --*- C++ -*-===//
#ifndef KJIT_LIB_COMPILER_NEEDEDFEATURES_H
#define KJIT_LIB_COMPILER_NEEDEDFEATURES_H

#include <string>
#include <vector>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace kjit {

/// For Artifact::NeededFeatures, in order; empty for a GPU. These are the
/// features of \p Machine that the code for \p M may use. Those that only a
/// `target` attribute adds are for the source itself to test.
std::vector<std::string> neededFeatures(const llvm::TargetMachine &Machine,
                                        const llvm::Module &M);

} // namespace kjit

#endif // KJIT_LIB_COMPILER_NEEDEDFEATURES_H
