//===- HostLinkage.h - Preparing CPU code to join a process -----*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_HOSTLINKAGE_H
#define KJIT_LIB_TRANSFORMS_HOSTLINKAGE_H

namespace llvm {
class Module;
} // namespace llvm

namespace kjit {

/// Does for \p M what a static linker and the dynamic loader would have done
/// for a shared library. \p LinksObjects says that objects or archives may be
/// linked in beside it.
void prepareForHost(llvm::Module &M, bool LinksObjects);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_HOSTLINKAGE_H
