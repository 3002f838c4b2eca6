//===- PageArena.h - Address space for many modules -------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CPU_PAGEARENA_H
#define KJIT_LIB_BACKEND_CPU_PAGEARENA_H

#include "llvm/Support/Error.h"

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace kjit {

/// Hands out zeroed pages for code, constants and variables. Thread-safe.
///
/// A process may have only 65,530 mappings, and a module laid out like a shared
/// library takes three. Here the pages of one kind are neighbours, whichever
/// module has them, so the kernel merges them into one mapping.
class PageArena {
public:
  enum Kind { Code, Constants, Variables, NumKinds };

  struct Pages {
    char *Start = nullptr;
    size_t Size = 0;

    bool contains(const void *Address) const {
      return reinterpret_cast<uintptr_t>(Address) -
                 reinterpret_cast<uintptr_t>(Start) <
             Size;
    }
  };
  /// Pages of each kind, close enough to each other for 32-bit offsets.
  using Block = std::array<Pages, NumKinds>;

  ~PageArena();

  /// Gives writable pages, as near to \p Near as it can if that is not null.
  /// \p Sizes must be multiples of the page size.
  llvm::Expected<Block> allocate(const std::array<size_t, NumKinds> &Sizes,
                                 const void *Near);
  void deallocate(const Block &B);

private:
  /// One reservation, with a part for each kind.
  struct Slab {
    Pages Whole;
    /// The size of each free run, by its start.
    std::array<std::map<char *, size_t>, NumKinds> Free;
    size_t NumBlocks = 0;

    std::optional<Block> take(const std::array<size_t, NumKinds> &Sizes);
    void putBack(const Block &B);
  };

  llvm::Expected<Block> reserve(const std::array<size_t, NumKinds> &Sizes,
                                const void *Near);

  std::mutex Mutex;
  std::vector<Slab> Slabs;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CPU_PAGEARENA_H
