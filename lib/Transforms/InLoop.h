//===- InLoop.h - Searching a loop's instructions ---------------*- C++ -*-===//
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

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_INLOOP_H
