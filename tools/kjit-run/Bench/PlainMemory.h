//===- PlainMemory.h - Arguments in memory fit for timing -------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_BENCH_PLAINMEMORY_H
#define KJIT_TOOLS_KJIT_RUN_BENCH_PLAINMEMORY_H

#include "Call.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"

#include <span>

namespace kjit::run {

/// Holds copies of the arguments of calls. Arrays that end flush against guard
/// pages are misaligned, and alias each other in the cache; these are not.
///
/// Calls whose arrays hold the same bytes get the same memory, so that where it
/// happens to lie favours neither.
class PlainMemory {
public:
  /// Copies a call that is prepared and has not run. The case is valid while
  /// this and the kernel's module are.
  BenchCase copy(Call &Prepared, const Kernel &Callee, const Launch &Geometry);

private:
  struct Block {
    std::span<char> Bytes;
    bool IsReadOnly;
    /// The last call that has it. A call's own arrays stay apart.
    size_t User;
  };
  /// From the address that a kernel was to be given to that of the copy.
  using Moves = llvm::DenseMap<const void *, char *>;

  std::span<char> place(const Operand &Original);
  char *allocate(size_t Size, size_t Align);
  kjit_arg copy(kjit_arg Arg, const Moves &Moved);

  /// Apart from the heap, which a kernel that overruns would else damage.
  std::vector<GuardedMemory> Slabs;
  /// The bytes of the last slab that are taken.
  size_t Used = 0;
  /// Names, shapes and lists.
  llvm::BumpPtrAllocator Descriptions;
  std::vector<Block> Blocks;
  size_t NumCalls = 0;
  unsigned NumStaggered = 0;
};

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_BENCH_PLAINMEMORY_H
