//===- Reach.h - The functions that a kernel can get to ---------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_REACH_H
#define KJIT_LIB_TRANSFORMS_REACH_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace llvm {
class Constant;
class Function;
} // namespace llvm

namespace kjit {

/// \p From, and the definitions that it calls or names, however indirectly. It
/// leaves out those for which \p IsOpaque holds, and what only they lead to.
std::vector<llvm::Function *>
reachedFrom(llvm::Function &From,
            llvm::function_ref<bool(const llvm::Function &)> IsOpaque = {});

/// The same, with the variables, declarations and other constants on the way.
std::vector<llvm::Constant *> constantsReachedFrom(
    llvm::Function &From,
    llvm::function_ref<bool(const llvm::Function &)> IsOpaque = {});

/// The reverse: \p Of, and all that call or name one of them, however
/// indirectly.
std::vector<llvm::Function *> withCallers(llvm::ArrayRef<llvm::Function *> Of);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_REACH_H
