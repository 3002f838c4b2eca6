//===- Timeline.cpp - How far a queue's work has come ---------------------===//

#include "Backend/Timeline.h"
#include "Support/GatedLock.h"
#include "llvm/ADT/STLExtras.h"

using namespace kjit;
using namespace llvm;

void Timeline::advanceTo(Time T) {
  Time Known = Passed;
  while (Known < T && !Passed.compare_exchange_weak(Known, T)) {
  }
}

void Fence::add(Ref<Timeline> On, Timeline::Time Until) {
  Points.emplace_back(std::move(On), Until);
}

bool Fence::precedes(const Timeline *Next) const {
  return all_of(Points, [&](const auto &Point) {
    const auto &[On, Until] = Point;
    return On->hasPassed(Until) || (On.get() == Next && On->isInOrder());
  });
}

bool Fence::poll() const {
  // Each needs its marker now, so the first that is not done is not the last.
  bool IsDone = true;
  for (const auto &[On, Until] : Points)
    IsDone &= On->hasPassed(Until) || On->poll(Until);
  return IsDone;
}

Error Fence::wait() const {
  for (const auto &[On, Until] : Points)
    if (Error E = On->wait(Until))
      return E;
  return Error::success();
}

Error Fence::orderBefore(Timeline &Next) const {
  for (const auto &[On, Until] : Points)
    if (On != &Next || !On->isInOrder())
      if (Error E = On->orderBefore(Until, Next))
        return E;
  return Error::success();
}

void TimelineSet::insert(Timeline &T, function_ref<void(Timeline &)> Forget) {
  if (is_contained(Members, &T))
    return;
  if (Members.size() >= PruneAt) {
    erase_if(Members, [&](const Ref<Timeline> &Member) {
      bool HasEnded = Member->hasEnded();
      if (HasEnded && Forget)
        Forget(*Member);
      return HasEnded;
    });
    PruneAt = std::max(FirstPruning, 2 * Members.size());
  }
  Members.emplace_back(&T);
}

UseList::UseList(Timeline *First) {
  if (!First)
    return;
  All.insert(*First);
  Recent[NextSlot++].store(First, std::memory_order_relaxed);
}

void UseList::add(Timeline &T) {
  GatedLock Lock(Mutex);
  // A new timeline may come to have the address of one that is forgotten.
  All.insert(T, [&](Timeline &Ended) {
    for (std::atomic<Timeline *> &Slot : Recent)
      if (Slot == &Ended)
        Slot = nullptr;
  });
  Recent[NextSlot++ % Recent.size()] = &T;
}

Fence UseList::workSoFar() {
  GatedLock Lock(Mutex);
  Fence Work;
  for (const Ref<Timeline> &On : All)
    Work.add(On, On->now());
  return Work;
}

Fence UseList::allWorkSoFar() const {
  Fence Work;
  for (const Ref<Timeline> &On : All)
    Work.add(On, On->next());
  return Work;
}
