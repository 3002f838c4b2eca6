//===- ImageMemory.h - One module's share of an arena -----------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CPU_IMAGEMEMORY_H
#define KJIT_LIB_BACKEND_CPU_IMAGEMEMORY_H

#include "Backend/CPU/PageArena.h"
#include "llvm/ExecutionEngine/JITLink/JITLinkMemoryManager.h"

namespace kjit {

/// JITLink's memory for one module and the archive members that it pulls in,
/// which are placed together. Unlike LLVM's own managers it leaves zero-filled
/// pages untouched, so a large static array costs nothing until it is used.
class ImageMemory {
public:
  explicit ImageMemory(std::shared_ptr<PageArena> Arena)
      : Arena(std::move(Arena)) {}
  ImageMemory(const ImageMemory &) = delete;
  /// Withdraws the unwind tables, and frees all of it.
  ~ImageMemory();

  /// What this allocates outlives it, and so the linker that owns it.
  std::unique_ptr<llvm::jitlink::JITLinkMemoryManager> makeManager();

  bool hasVariableAt(const void *Address) const;

private:
  class Manager;
  class Pending;

  llvm::Expected<std::unique_ptr<Pending>> place(llvm::jitlink::LinkGraph &G);

  std::shared_ptr<PageArena> Arena;
  std::vector<PageArena::Block> Blocks;
  /// What undoes the finalisation of each object.
  std::vector<llvm::orc::shared::WrapperFunctionCall> Cleanups;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CPU_IMAGEMEMORY_H
