//===- Addresses.h - Where a GPU's accesses go ------------------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_PTX_ADDRESSES_H
#define KJIT_LIB_TRANSFORMS_PTX_ADDRESSES_H

namespace llvm {
class Loop;
class ScalarEvolution;
class Value;
} // namespace llvm

namespace kjit::ptx {

/// The address space of all that \p Pointer may point into, or the generic one.
unsigned spaceOf(const llvm::Value *Pointer);

/// False if it is known to point into another address space.
bool mayBeGlobal(const llvm::Value *Pointer);

/// Gives each array that \p L walks through a pointer of its own, unless those
/// would take too many registers. This stands in for LLVM's strength reduction,
/// which cannot follow an index of 32 bits, and rewrites a loop's counter until
/// the assembler no longer knows it. \p L is in simplified form.
void stepPointers(llvm::Loop &L, llvm::ScalarEvolution &SE);

} // namespace kjit::ptx

#endif // KJIT_LIB_TRANSFORMS_PTX_ADDRESSES_H
