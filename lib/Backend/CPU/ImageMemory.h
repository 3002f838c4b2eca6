//===- ImageMemory.h - One module's share of an arena -----------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CPU_IMAGEMEMORY_H
#define KJIT_LIB_BACKEND_CPU_IMAGEMEMORY_H

#include "Backend/CPU/PageArena.h"
#include "llvm/ExecutionEngine/JITLink/JITLinkMemoryManager.h"

namespace kjit {

/// JITLink's memory for one module and the archive members that it pulls in,
/// which are placed together. Unlike LLVM's own managers it leaves zero-filled
/// pages untouched, so a large static array costs nothing until it is used.
class ImageMemory : public llvm::jitlink::JITLinkMemoryManager {
public:
  explicit ImageMemory(std::shared_ptr<PageArena> Arena)
      : Arena(std::move(Arena)) {}
  /// Frees all of it.
  ~ImageMemory() override;

  void allocate(const llvm::jitlink::JITLinkDylib *,
                llvm::jitlink::LinkGraph &G,
                OnAllocatedFunction OnAllocated) override;
  void deallocate(std::vector<FinalizedAlloc> Allocs,
                  OnDeallocatedFunction OnDeallocated) override;

  bool hasVariableAt(const void *Address) const;

private:
  class Pending;

  llvm::Expected<std::unique_ptr<InFlightAlloc>>
  place(llvm::jitlink::LinkGraph &G);

  std::shared_ptr<PageArena> Arena;
  std::vector<PageArena::Block> Blocks;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CPU_IMAGEMEMORY_H
