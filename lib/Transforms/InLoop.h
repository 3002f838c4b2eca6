//===- InLoop.h - A loop's instructions and hints ---------------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_INLOOP_H
#define KJIT_LIB_TRANSFORMS_INLOOP_H

#include "llvm/Analysis/LoopInfo.h"

namespace kjit {

inline bool hasAny(const llvm::Loop &L,
                   llvm::function_ref<bool(const llvm::Instruction &)> Is) {
  return any_of(L.blocks(), [&](const llvm::BasicBlock *Block) {
    return any_of(*Block, Is);
  });
}

/// For a hint without a value, which LLVM's addStringMetadataToLoop() lacks.
inline void addHint(llvm::Loop &L, llvm::StringRef Name) {
  llvm::LLVMContext &Context = L.getHeader()->getContext();
  L.setLoopID(makePostTransformationMetadata(
      Context, L.getLoopID(), /*RemovePrefixes=*/{},
      llvm::MDNode::get(Context, llvm::MDString::get(Context, Name))));
}

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_INLOOP_H
