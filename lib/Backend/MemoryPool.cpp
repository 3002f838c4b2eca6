//===- MemoryPool.cpp - Blocks that are kept for reuse --------------------===//

#include "Backend/MemoryPool.h"
#include "Backend/DeviceContext.h"
#include "Support/GatedLock.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace kjit;
using namespace llvm;

size_t MemoryPool::sizeClass(size_t Bytes) {
  // Eight classes to a doubling, up to the page that a GPU maps memory by.
  constexpr size_t Page = 2 << 20;
  size_t Step =
      std::clamp(llvm::bit_floor(Bytes) / 8, DeviceContext::Alignment, Page);
  return alignToPowerOf2(std::max<size_t>(Bytes, 1), Step);
}

MemoryPool::Block MemoryPool::remove(BlockMap::iterator Position) {
  Block Removed = std::move(Position->second);
  Blocks.erase(Position);
  KeptBytes -= Removed.Bytes;
  return Removed;
}

std::optional<MemoryPool::Block> MemoryPool::take(size_t Bytes,
                                                  const Timeline *For) {
  // Past these, a search costs more than the allocation that it might save.
  constexpr unsigned MaxLooks = 64, MaxPolls = 8;

  GatedLock Lock(Mutex);
  auto First = Blocks.lower_bound({Bytes, 0});
  auto Last = Blocks.upper_bound({Bytes + Bytes / 8, UINT64_MAX});
  // The newest is the likeliest to be in a cache, and to be of this queue.
  auto Newest = Last;
  for (unsigned I = 0; I != MaxLooks && Newest != First; ++I)
    if ((--Newest)->second.LastUse.precedes(For))
      return remove(Newest);
  // The oldest is the likeliest to be done. Making the queue wait for one that
  // is not would tie it to work that has nothing to do with it.
  for (unsigned I = 0; I != MaxPolls && First != Last; ++I, ++First)
    if (First->second.LastUse.poll())
      return remove(First);
  return std::nullopt;
}

void MemoryPool::put(Block Unused) {
  GatedLock Lock(Mutex);
  size_t Bytes = Unused.Bytes;
  KeptBytes += Bytes;
  Blocks[{Bytes, Puts++}] = std::move(Unused);
}

std::vector<MemoryPool::Block> MemoryPool::takeExcess() {
  GatedLock Lock(Mutex);
  std::vector<Block> Excess;
  // One that can never stay must not push the others out first.
  while (!Blocks.empty() && Blocks.rbegin()->second.Bytes > Cap)
    Excess.push_back(remove(std::prev(Blocks.end())));
  if (!isOverCap())
    return Excess;

  auto ByAge = to_vector(make_first_range(Blocks));
  sort(ByAge, less_second());
  // Going well under the cap keeps this sort rare.
  for (auto *Key = ByAge.begin(); KeptBytes > Cap - Cap / 4; ++Key)
    Excess.push_back(remove(Blocks.find(*Key)));
  return Excess;
}

std::vector<MemoryPool::Block> MemoryPool::takeAll() {
  GatedLock Lock(Mutex);
  std::vector<Block> All;
  while (!Blocks.empty())
    All.push_back(remove(Blocks.begin()));
  return All;
}
