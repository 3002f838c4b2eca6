//===- LinkPlugin.h - A JITLink plug-in that only adds passes ---*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CPU_LINKPLUGIN_H
#define KJIT_LIB_BACKEND_CPU_LINKPLUGIN_H

#include "llvm/ExecutionEngine/Orc/LinkGraphLinkingLayer.h"

namespace kjit {

/// An image is linked once and removed whole, so its plug-ins have no resources
/// to track.
class LinkPlugin : public llvm::orc::LinkGraphLinkingLayer::Plugin {
  llvm::Error notifyFailed(llvm::orc::MaterializationResponsibility &) final {
    return llvm::Error::success();
  }
  llvm::Error notifyRemovingResources(llvm::orc::JITDylib &,
                                      llvm::orc::ResourceKey) final {
    return llvm::Error::success();
  }
  void notifyTransferringResources(llvm::orc::JITDylib &,
                                   llvm::orc::ResourceKey,
                                   llvm::orc::ResourceKey) final {}
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CPU_LINKPLUGIN_H
