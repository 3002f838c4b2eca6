//===- PageArena.cpp - Address space for many modules ---------------------===//

#include "Backend/CPU/PageArena.h"
#include "Support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"

#include <numeric>
#include <sys/mman.h>

using namespace kjit;
using namespace llvm;

/// What a new slab has to spare of each kind: room for 2,048 small modules.
static constexpr size_t SpareBytes = 8 << 20;
/// The parts of a larger slab may be too far apart for other modules.
static constexpr size_t MaxSharedSlab = 1 << 30;

static Error outOfMemory() {
  return fail(KJIT_ERROR_LINK, "no memory for the module's code and data: {0}",
              sys::StrError());
}

std::optional<PageArena::Block>
PageArena::Slab::take(const std::array<size_t, NumKinds> &Sizes) {
  Block Found;
  for (auto [Runs, Size, Part] : zip_equal(Free, Sizes, Found)) {
    size_t Wanted = Size;
    auto Run = find_if(Runs, [&](const auto &R) { return R.second >= Wanted; });
    if (Run == Runs.end())
      return std::nullopt;
    Part = {Run->first, Size};
  }
  for (auto [Runs, Part] : zip_equal(Free, Found)) {
    size_t Left = Runs.extract(Part.Start).mapped() - Part.Size;
    if (Left)
      Runs[Part.Start + Part.Size] = Left;
  }
  ++NumBlocks;
  return Found;
}

void PageArena::Slab::putBack(const Block &B) {
  for (auto [Runs, Part] : zip_equal(Free, B)) {
    if (!Part.Size)
      continue;
    auto Next = Runs.extract(Part.Start + Part.Size);
    size_t Size = Part.Size + (Next ? Next.mapped() : 0);
    auto After = Runs.lower_bound(Part.Start);
    if (After != Runs.begin() &&
        std::prev(After)->first + std::prev(After)->second == Part.Start)
      std::prev(After)->second += Size;
    else
      Runs[Part.Start] = Size;
  }
  --NumBlocks;
}

PageArena::~PageArena() {
  for (const Slab &S : Slabs)
    munmap(S.Whole.Start, S.Whole.Size);
}

Expected<PageArena::Block>
PageArena::reserve(const std::array<size_t, NumKinds> &Sizes,
                   const void *Near) {
  std::lock_guard Lock(Mutex);
  for (bool OnlyNear : {true, false})
    for (Slab &S : Slabs)
      if (OnlyNear ? S.Whole.contains(Near) : S.Whole.Size <= MaxSharedSlab)
        if (std::optional<Block> B = S.take(Sizes))
          return *B;

  size_t Total = std::reduce(Sizes.begin(), Sizes.end(), NumKinds * SpareBytes);
  void *Mapped = mmap(nullptr, Total, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Mapped == MAP_FAILED)
    return outOfMemory();
  Slab &S = Slabs.emplace_back();
  S.Whole = {static_cast<char *>(Mapped), Total};
  char *Next = S.Whole.Start;
  for (auto [Runs, Size] : zip_equal(S.Free, Sizes))
    Next += Runs[Next] = Size + SpareBytes;
  return *S.take(Sizes);
}

Expected<PageArena::Block>
PageArena::allocate(const std::array<size_t, NumKinds> &Sizes,
                    const void *Near) {
  Expected<Block> B = reserve(Sizes, Near);
  if (!B)
    return B;
  for (const Pages &Part : *B)
    if (Part.Size && mprotect(Part.Start, Part.Size, PROT_READ | PROT_WRITE)) {
      Error E = outOfMemory();
      deallocate(*B);
      return E;
    }
  return B;
}

void PageArena::deallocate(const Block &B) {
  // This zeroes them. They keep their protection, and so their mapping.
  for (const Pages &Part : B)
    if (Part.Size && madvise(Part.Start, Part.Size, MADV_DONTNEED) &&
        !mprotect(Part.Start, Part.Size, PROT_READ | PROT_WRITE))
      std::memset(Part.Start, 0, Part.Size); // The host has locked its memory.

  std::lock_guard Lock(Mutex);
  auto S = find_if(
      Slabs, [&](const Slab &S) { return S.Whole.contains(B[Code].Start); });
  S->putBack(B);
  if (!S->NumBlocks && (S != Slabs.begin() || S->Whole.Size > MaxSharedSlab)) {
    munmap(S->Whole.Start, S->Whole.Size);
    Slabs.erase(S);
  }
}
