//===- ParallelRegions.h - Constants for OpenMP's regions -------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_PARALLELREGIONS_H
#define KJIT_LIB_TRANSFORMS_PARALLELREGIONS_H

namespace llvm {
class Function;
} // namespace llvm

namespace kjit {

/// Gives \p F, as Clang has made it, copies of its parallel regions that know
/// the constants among what they capture. LLVM does not see those through the
/// run time's call.
void foldIntoParallelRegions(llvm::Function &F);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_PARALLELREGIONS_H
