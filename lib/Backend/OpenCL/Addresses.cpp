//===- Addresses.cpp - Addresses for OpenCL's buffers ---------------------===//

#include "Backend/OpenCL/Addresses.h"
#include "Support/Error.h"
#include "Support/GatedLock.h"
#include "llvm/ADT/DenseMap.h"

#include <deque>

using namespace kjit;
using namespace kjit::opencl;
using namespace llvm;

/// Beyond x86-64's 57 bits, and positive as a signed number.
static constexpr uintptr_t FirstAddress = uintptr_t(1) << 62;
static constexpr size_t NumSlots = FirstAddress / MaxBufferBytes - 1;
static constexpr size_t SlotsInChunk = 1024;

namespace {

struct Slot {
  /// Null while the slot is free. It is set last, and cleared first.
  std::atomic<CLContext> In = nullptr;
  Owned<CLMem> Buffer;
  size_t Bytes = 0;
  uint64_t Serial = 0;
  size_t Holds = 0;
  std::atomic<bool> IsShared = false;
};

struct Table {
  std::mutex Mutex;
  DenseMap<CLMem, size_t> Held;
  /// The oldest is taken first, so that a stale address is mostly found out.
  std::deque<size_t> Free;
  size_t NumMade = 0;
  uint64_t LastSerial = 0;
};

} // namespace

/// A chunk is never freed.
static std::atomic<Slot *> Chunks[NumSlots / SlotsInChunk + 1];

static Table &table() {
  static Table &Only = *new Table;
  return Only;
}

static size_t indexOf(const void *Address) {
  return (reinterpret_cast<uintptr_t>(Address) - FirstAddress) / MaxBufferBytes;
}

static Slot *slotAt(size_t Index) {
  Slot *Chunk =
      Index < NumSlots ? Chunks[Index / SlotsInChunk].load() : nullptr;
  return Chunk ? Chunk + Index % SlotsInChunk : nullptr;
}

static bool addSlots(Table &T) {
  if (T.NumMade + SlotsInChunk > NumSlots)
    return false;
  Chunks[T.NumMade / SlotsInChunk] = new Slot[SlotsInChunk];
  for (size_t Left = SlotsInChunk; Left; --Left)
    T.Free.push_back(T.NumMade++);
  return true;
}

Expected<void *> opencl::holdBuffer(Owned<CLMem> Buffer, CLContext In,
                                    size_t Bytes) {
  if (Bytes >= MaxBufferBytes)
    return fail(KJIT_ERROR_ARGUMENT,
                "the buffer has {0} bytes, and kjit's limit is 1 TiB", Bytes);
  Table &T = table();
  GatedLock Lock(T.Mutex);
  if (T.Free.empty() && !addSlots(T))
    return fail(KJIT_ERROR_DEVICE, "kjit holds {0} OpenCL buffers, its limit",
                T.NumMade);
  auto [Entry, IsNew] = T.Held.try_emplace(Buffer.get(), T.Free.front());
  Slot &S = *slotAt(Entry->second);
  if (IsNew) {
    T.Free.pop_front();
    S.Buffer = std::move(Buffer);
    S.Bytes = Bytes;
    S.Serial = ++T.LastSerial;
    S.IsShared = false;
    S.In = In;
  }
  ++S.Holds;
  return reinterpret_cast<void *>(FirstAddress +
                                  Entry->second * MaxBufferBytes);
}

void opencl::dropBuffer(void *Address) {
  // It is released without the lock, since that may run the owner's callback.
  Owned<CLMem> Last;
  Table &T = table();
  GatedLock Lock(T.Mutex);
  Slot &S = *slotAt(indexOf(Address));
  if (--S.Holds)
    return;
  S.In = nullptr;
  Last = std::move(S.Buffer);
  T.Held.erase(Last.get());
  T.Free.push_back(indexOf(Address));
}

Location opencl::locate(const void *Address, CLContext In) {
  const Slot *S = slotAt(indexOf(Address));
  size_t Offset = reinterpret_cast<uintptr_t>(Address) % MaxBufferBytes;
  if (!S || S->In != In || Offset > S->Bytes)
    return {};
  return {S->Buffer.get(), Offset, S->Bytes, S->Serial};
}

void opencl::markShared(const void *Address) {
  slotAt(indexOf(Address))->IsShared = true;
}

bool opencl::isShared(const void *Address) {
  return slotAt(indexOf(Address))->IsShared;
}

CLContext opencl::contextOfAddress(const void *Address) {
  const Slot *S = slotAt(indexOf(Address));
  return S ? S->In.load() : nullptr;
}
