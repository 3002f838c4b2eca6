//===- LongBlocks.h - Keeping generated formulas affordable -----*- C++ -*-===//
//
// Parts of LLVM take time that grows with the square of a block's length,
// or of the number of a function's branches.
//
//===----------------------------------------------------------------------===//
#ifndef KJIT_LIB_TRANSFORMS_LONGBLOCKS_H
#define KJIT_LIB_TRANSFORMS_LONGBLOCKS_H

namespace llvm {
class Function;
class PassInstrumentationCallbacks;
} // namespace llvm

namespace kjit {

/// Whether LLVM would take minutes to do its best for \p F.
bool isHuge(const llvm::Function &F);

/// Keeps the optimiser's quadratic passes away from such functions.
void spareHugeBlocks(llvm::PassInstrumentationCallbacks &Callbacks);

/// Clang ends a chain of `else if` with a chain of empty blocks, which LLVM
/// folds in quadratic time. If \p F has many branches, they go round those.
void bypassEmptyBlocks(llvm::Function &F);

/// For the CPU's code generator, which undoes it unless \p F is `optnone`.
void shortenBlocks(llvm::Function &F);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_LONGBLOCKS_H
