//===- PooledContext.h - Buffers and their ends, on any device --*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_POOLEDCONTEXT_H
#define KJIT_LIB_BACKEND_POOLEDCONTEXT_H

#include "Backend/DeviceContext.h"
#include "Backend/MemoryPool.h"

#include <deque>

namespace kjit {

/// What every context shares: the pool, and the list of what was dropped while
/// work still used it. No thread watches that list; later calls sweep it.
class PooledContext : public DeviceContext {
public:
  using Action = llvm::unique_function<void()>;

  llvm::Expected<Ref<Buffer>> allocate(size_t Bytes, Queue &Q) final;
  Ref<Buffer> borrow(void *Address, Action Release) final {
    return borrow(Address, std::move(Release), nullptr);
  }
  llvm::Error trim() final;

  /// Runs \p Then, with no lock held, once \p Work is done: at once if it is.
  void whenDone(Fence Work, Action Then);
  /// Leaves \p Then to a later collect(), for what waits for the whole device.
  void whenIdle(Fence Work, Action Then);

  /// Runs what whenDone() has put off and is due. It never waits.
  void sweep() { sweep(Waiting, SIZE_MAX); }
  /// Sweeps, and if no queue is busy, frees what is to be freed. That may wait
  /// for work that kjit does not know of, so no drop calls this.
  void collect();

  /// Makes a timeline known, so that collect() and the end wait for it.
  void track(Timeline &T);

protected:
  /// \p Cap is the most unused memory to keep.
  PooledContext(DeviceKind Kind, std::string Name, size_t Cap,
                const void *Shared = nullptr)
      : DeviceContext(Kind, std::move(Name), Shared), Pool(Cap) {}

  /// \p Handle is dropped with the buffer, whatever work there is.
  Ref<Buffer> borrow(void *Address, Action Release,
                     std::shared_ptr<void> Handle);

  /// Waits for all work and frees everything, while the subclass still lives.
  void shutDown();
  /// In its place, where the driver keeps a freed block for the work on it: it
  /// waits for no timeline that is not known, unless an action has to.
  void letGo();
  /// Waits for the timelines that are known.
  void waitForTracked();

private:
  class TrackedBuffer;
  class PooledBuffer;
  class BorrowedBuffer;

  struct Deferred {
    Fence Work;
    Action Then;
  };
  struct DeferredList {
    std::deque<Deferred> Items;
    /// Read without the lock.
    std::atomic<bool> IsEmpty = true;
  };

  /// Null if the device is out of memory.
  virtual llvm::Expected<void *> allocateBlock(size_t Bytes) = 0;
  /// On a GPU, this may wait for all the work of the device.
  virtual void freeBlock(void *Handle) = 0;
  /// If not, the block is freed when it is dropped, whatever work there is.
  virtual bool mayReuse(void *) { return true; }

  llvm::Expected<void *> allocateOrTrim(size_t Bytes);
  llvm::Error runDeferred();
  void recycle(MemoryPool::Block Unused);
  void freeIfDone(std::vector<MemoryPool::Block> Blocks);
  void defer(DeferredList &List, Deferred Item);
  void sweep(DeferredList &List, size_t MaxLooks);
  llvm::SmallVector<Ref<Timeline>> timelines();

  MemoryPool Pool;
  std::mutex Mutex;
  DeferredList Waiting, WaitingForIdle;
  TimelineSet Timelines;
};

} // namespace kjit

#endif // KJIT_LIB_BACKEND_POOLEDCONTEXT_H
