//===- ThreadLocals.cpp - The run time of emulated TLS --------------------===//

#include "Backend/CPU/ThreadLocals.h"
#include "Support/ForkGate.h"
#include "Support/PerThread.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <atomic>
#include <cstring>
#include <mutex>
#include <vector>

using namespace kjit;
using namespace llvm;

namespace {

/// One thread's copies, by slot. Only that thread reads it without the lock.
struct ThreadTable {
  ThreadTable();
  ~ThreadTable();

  std::vector<void *> Copies;
};

/// Threads belong to the process, and not to a session.
struct Registry {
  std::mutex Mutex;
  /// By slot; null for a free one. Slot 0 is never used.
  std::vector<const TLSControl *> Variables = {nullptr};
  DenseSet<ThreadTable *> Threads;
};

class LockedRegistry {
public:
  LockedRegistry() : Lock(get().Mutex) {}
  Registry *operator->() { return &get(); }

private:
  static Registry &get() {
    static Registry &Instance = *new Registry;
    return Instance;
  }

  ForkGate Gate;
  std::lock_guard<std::mutex> Lock;
};

} // namespace

ThreadTable::ThreadTable() { LockedRegistry()->Threads.insert(this); }

ThreadTable::~ThreadTable() {
  LockedRegistry()->Threads.erase(this);
  for (void *Copy : Copies)
    std::free(Copy);
}

static void *makeCopy(TLSControl &Control, ThreadTable &Table) {
  LockedRegistry All;
  if (!Control.Slot) {
    size_t Free =
        find(drop_begin(All->Variables), nullptr) - All->Variables.begin();
    All->Variables.resize(std::max(All->Variables.size(), Free + 1));
    All->Variables[Free] = &Control;
    std::atomic_ref(Control.Slot) = Free;
  }
  Table.Copies.resize(std::max(Table.Copies.size(), Control.Slot + 1));

  // With no memory this is null, and the kernel faults as it would on its
  // stack.
  size_t Align = std::max(Control.Align, sizeof(void *));
  void *Copy = std::aligned_alloc(Align, alignTo(Control.Size + 1, Align));
  if (Copy && Control.Initial)
    std::memcpy(Copy, Control.Initial, Control.Size);
  else if (Copy)
    std::memset(Copy, 0, Control.Size);
  return Table.Copies[Control.Slot] = Copy;
}

void *kjit::threadLocalAddress(TLSControl *Control) {
  if (Control->Size == ForeignTLSControl::Marker) {
    // dlsym gives the calling thread's copy.
    const auto &Foreign = static_cast<ForeignTLSControl &>(*Control);
    return Foreign.Library.find(Foreign.Name.c_str());
  }
  ThreadTable &Table = perThread<ThreadTable>();
  size_t Slot = std::atomic_ref(Control->Slot);
  if (Slot < Table.Copies.size() && Table.Copies[Slot])
    return Table.Copies[Slot];
  return makeCopy(*Control, Table);
}

void kjit::freeThreadLocals(function_ref<bool(const void *)> IsUnloading) {
  LockedRegistry All;
  for (auto [Slot, Control] : enumerate(All->Variables)) {
    if (!Control || !IsUnloading(Control))
      continue;
    Control = nullptr;
    for (ThreadTable *Table : All->Threads)
      if (Slot < Table->Copies.size())
        std::free(std::exchange(Table->Copies[Slot], nullptr));
  }
}
