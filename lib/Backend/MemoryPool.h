//===- MemoryPool.h - Blocks that are kept for reuse ------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_MEMORYPOOL_H
#define KJIT_LIB_BACKEND_MEMORYPOOL_H

#include "Backend/Timeline.h"

#include <map>
#include <optional>
#include <vector>

namespace kjit {

/// Holds whole allocations and never splits one, so a handle need not be an
/// address. It allocates and frees nothing itself. Thread-safe.
class MemoryPool {
public:
  struct Block {
    void *Handle;
    size_t Bytes;
    /// The work that may still use it.
    Fence LastUse;
  };

  /// \p Cap is the most that it should keep.
  explicit MemoryPool(size_t Cap) : Cap(Cap) {}

  /// The size to allocate for \p Bytes, which must not exceed MaxBytes.
  static size_t sizeClass(size_t Bytes);
  static constexpr size_t MaxBytes = size_t(1) << 62;

  /// A block of at least \p Bytes that the next work on \p For may use. It is
  /// at most an eighth larger.
  std::optional<Block> take(size_t Bytes, const Timeline *For);
  void put(Block Unused);

  bool isOverCap() const { return KeptBytes > Cap; }
  /// Takes the blocks that have lain longest, until it is well under its cap.
  std::vector<Block> takeExcess();
  std::vector<Block> takeAll();

private:
  /// By size, then by when it was put.
  using BlockMap = std::map<std::pair<size_t, uint64_t>, Block>;

  Block remove(BlockMap::iterator Position);

  const size_t Cap;
  std::atomic<size_t> KeptBytes = 0;
  std::mutex Mutex;
  BlockMap Blocks;
  uint64_t Puts = 0;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_MEMORYPOOL_H
