//===- Library.h - What code without a body does to memory ------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_ACCESS_LIBRARY_H
#define KJIT_LIB_TRANSFORMS_ACCESS_LIBRARY_H

#include "Transforms/Access/FlowGraph.h"
#include "llvm/IR/InstrTypes.h"

namespace kjit::flow {

/// What a call does with its arguments.
struct Behavior {
  enum Kind {
    /// Anything, unless it has a body to say otherwise.
    Unknown,
    /// Nothing.
    Inert,
    /// It returns the first.
    Identity,
    /// It is memmove.
    Copy,
    /// It is memset or bzero.
    Fill,
    /// It accesses memory as Pointers says, and computes what it writes and
    /// returns from what it reads and from the other arguments. A pointer that
    /// it returns is into the first.
    Accessor,
    /// CUDA's vprintf, whose second is a struct of the values to print.
    DevicePrint,
    /// OpenMP: it calls the third with two of its own and those that follow.
    Fork,
    /// OpenMP: it returns a new task, with which the last will be called.
    NewTask
  };

  Kind Is = Unknown;
  /// For an Accessor, one for each argument that is a pointer.
  llvm::SmallVector<Uses, 4> Pointers = {};
};

/// For an intrinsic, inline assembly, or a well-known function of the C
/// library, libdevice, OpenCL C or the OpenMP run time.
Behavior behaviorOf(const llvm::CallBase &Call);

} // namespace kjit::flow

#endif // KJIT_LIB_TRANSFORMS_ACCESS_LIBRARY_H
