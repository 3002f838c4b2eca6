//===- PooledContext.cpp - Buffers and their ends, on any device ----------===//

#include "Backend/PooledContext.h"
#include "Support/Error.h"
#include "Support/GatedLock.h"
#include "llvm/ADT/STLExtras.h"

using namespace kjit;
using namespace llvm;

/// How much of the list a drop or an allocation looks at. It is more than a
/// drop adds, so the list shrinks, and yet a long one slows neither.
static constexpr size_t BriefSweep = 4;

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

class PooledContext::TrackedBuffer : public Buffer {
public:
  TrackedBuffer(PooledContext &Owner, void *Data, Timeline *FirstUse)
      : Owner(&Owner), Data(Data), Uses(FirstUse) {}

  DeviceContext &context() const final { return *Owner; }
  void *data() const final { return Data; }

  void noteUse(Queue &Q) final {
    if (Q.timeline() && Q.context().isSameAs(*Owner))
      Uses.note(*Q.timeline());
  }

  Error wait() final {
    Error Outcome = Uses.workSoFar().wait();
    Owner->collect();
    return Outcome;
  }

  Error orderBefore(Queue &Q) final {
    if (Q.timeline() && Q.context().isSameAs(*Owner))
      return Uses.workSoFar().orderBefore(*Q.timeline());
    return wait();
  }

protected:
  Ref<PooledContext> Owner;
  void *Data;
  UseList Uses;
};

class PooledContext::PooledBuffer : public TrackedBuffer {
public:
  PooledBuffer(PooledContext &Owner, void *Data, size_t Bytes, Queue &Q)
      : TrackedBuffer(Owner, Data, Q.timeline()), Bytes(Bytes) {}

  // The caller may have given the address to kernels of its own.
  ~PooledBuffer() override {
    Owner->recycle({Data, Bytes, Uses.allWorkSoFar()});
  }

private:
  size_t Bytes;
};

class PooledContext::BorrowedBuffer : public TrackedBuffer {
public:
  BorrowedBuffer(PooledContext &Owner, void *Data, Action GiveBack,
                 std::shared_ptr<void> Handle)
      : TrackedBuffer(Owner, Data, nullptr), GiveBack(std::move(GiveBack)),
        Handle(std::move(Handle)) {}
  ~BorrowedBuffer() override {
    Handle.reset();
    if (GiveBack)
      Owner->whenDone(Uses.workSoFar(), std::move(GiveBack));
  }

private:
  void *handle() const override { return Handle.get(); }

  Action GiveBack;
  std::shared_ptr<void> Handle;
};

Ref<Buffer> PooledContext::borrow(void *Address, Action Release,
                                  std::shared_ptr<void> Handle) {
  return makeIntrusiveRefCnt<BorrowedBuffer>(*this, Address, std::move(Release),
                                             std::move(Handle));
}

//===----------------------------------------------------------------------===//
// The pool
//===----------------------------------------------------------------------===//

Expected<Ref<Buffer>> PooledContext::allocate(size_t Bytes, Queue &Q) {
  assert(Q.context().isSameAs(*this) && "the queue is of another context");
  sweep(Waiting, BriefSweep);
  if (Bytes <= MemoryPool::MaxBytes) {
    size_t Size = MemoryPool::sizeClass(Bytes);
    if (std::optional<MemoryPool::Block> Kept = Pool.take(Size, Q.timeline()))
      return makeIntrusiveRefCnt<PooledBuffer>(*this, Kept->Handle, Kept->Bytes,
                                               Q);
    Expected<void *> New = allocateOrTrim(Size);
    if (!New)
      return New.takeError();
    if (*New)
      return makeIntrusiveRefCnt<PooledBuffer>(*this, *New, Size, Q);
  }
  return fail(isHost() ? KJIT_ERROR_ARGUMENT : KJIT_ERROR_DEVICE,
              "cannot allocate {0} bytes on '{1}': out of memory", Bytes,
              name());
}

Expected<void *> PooledContext::allocateOrTrim(size_t Bytes) {
  if (Pool.isOverCap())
    collect();
  Expected<void *> New = allocateBlock(Bytes);
  if (!New || *New)
    return New;
  // If it fails, it has still freed what it could.
  consumeError(trim());
  return allocateBlock(Bytes);
}

void PooledContext::recycle(MemoryPool::Block Unused) {
  if (mayReuse(Unused.Handle))
    Pool.put(std::move(Unused));
  else
    freeBlock(Unused.Handle);
  if (isHost() && Pool.isOverCap())
    freeIfDone(Pool.takeExcess());
  sweep(Waiting, BriefSweep);
}

void PooledContext::freeIfDone(std::vector<MemoryPool::Block> Blocks) {
  for (MemoryPool::Block &B : Blocks)
    if (B.LastUse.poll())
      freeBlock(B.Handle);
    else
      Pool.put(std::move(B));
}

Error PooledContext::runDeferred() {
  Error First = Error::success();
  for (DeferredList *List : {&Waiting, &WaitingForIdle}) {
    std::vector<Fence> Pending;
    {
      GatedLock Lock(Mutex);
      for (const Deferred &Item : List->Items)
        Pending.push_back(Item.Work);
    }
    for (const Fence &Work : Pending)
      keepFirst(First, Work.wait());
    sweep(*List, SIZE_MAX);
  }
  return First;
}

Error PooledContext::trim() {
  // This comes first, since an action may drop a buffer.
  Error First = runDeferred();
  std::vector<MemoryPool::Block> Blocks = Pool.takeAll();
  for (const MemoryPool::Block &B : Blocks)
    keepFirst(First, B.LastUse.wait());
  freeIfDone(std::move(Blocks));
  return First;
}

//===----------------------------------------------------------------------===//
// What waits for work to end
//===----------------------------------------------------------------------===//

void PooledContext::defer(DeferredList &List, Deferred Item) {
  GatedLock Lock(Mutex);
  List.Items.push_back(std::move(Item));
  List.IsEmpty = false;
}

void PooledContext::whenDone(Fence Work, Action Then) {
  sweep(Waiting, BriefSweep);
  if (Work.poll())
    Then();
  else
    defer(Waiting, {std::move(Work), std::move(Then)});
}

void PooledContext::whenIdle(Fence Work, Action Then) {
  defer(WaitingForIdle, {std::move(Work), std::move(Then)});
  sweep(Waiting, BriefSweep);
}

void PooledContext::sweep(DeferredList &List, size_t MaxLooks) {
  if (List.IsEmpty)
    return;
  SmallVector<Action> Due;
  {
    GatedLock Lock(Mutex);
    std::deque<Deferred> &Items = List.Items;
    for (size_t Left = std::min(MaxLooks, Items.size()); Left; --Left) {
      Deferred Item = std::move(Items.front());
      Items.pop_front();
      if (Item.Work.poll())
        Due.push_back(std::move(Item.Then));
      else
        Items.push_back(std::move(Item));
    }
    List.IsEmpty = Items.empty();
  }
  for (Action &Then : Due)
    Then();
}

void PooledContext::collect() {
  sweep();
  if ((WaitingForIdle.IsEmpty && !Pool.isOverCap()) ||
      any_of(timelines(), [](const Ref<Timeline> &T) { return T->isBusy(); }))
    return;
  sweep(WaitingForIdle, SIZE_MAX);
  freeIfDone(Pool.takeExcess());
}

void PooledContext::track(Timeline &T) {
  GatedLock Lock(Mutex);
  Timelines.insert(T);
}

SmallVector<Ref<Timeline>> PooledContext::timelines() {
  GatedLock Lock(Mutex);
  return to_vector(Timelines);
}

void PooledContext::waitForTracked() {
  for (const Ref<Timeline> &T : timelines())
    consumeError(T->wait(T->now()));
}

void PooledContext::shutDown() {
  waitForTracked();
  consumeError(trim());
  // What could not be waited for has no later chance.
  for (const Ref<Timeline> &T : Timelines)
    T->advanceTo(Timeline::End);
  consumeError(trim());
  Timelines = {};
}

void PooledContext::letGo() {
  waitForTracked();
  Timelines = {};
  consumeError(runDeferred());
  for (const MemoryPool::Block &B : Pool.takeAll())
    freeBlock(B.Handle);
}
