//===- Store.cpp - Preambles in memory and on disk ------------------------===//

#include "Frontend/Preamble/Store.h"
#include "Cache/DiskCache.h"
#include "Support/Bytes.h"
#include "Support/GatedLock.h"

using namespace kjit;
using namespace llvm;

/// A sweep over flags or macros must not grow these for ever.
static constexpr size_t MaxFamilies = 256, MaxWanted = 64;

/// A build that was abandoned never says that it has stopped.
static constexpr std::chrono::minutes LongestBuild(2);

std::optional<PreambleStore::Family> PreambleStore::readFamily(Digest Key) {
  std::unique_ptr<MemoryBuffer> Note =
      Disk ? Disk->lookup(DiskCache::Kind::Note, Key) : nullptr;
  if (!Note)
    return std::nullopt;
  ByteReader In(Note->getBuffer());
  Family Known;
  for (size_t Left = In.count(); Left; --Left)
    Known.Relevant.emplace(In.text());
  for (size_t Left = In.count(); Left; --Left)
    Known.Wanted.push_back({In.number(), In.number()});
  if (In.hasFailed())
    return std::nullopt;
  return Known;
}

static std::string noteOf(const PreambleStore::Family &Known) {
  ByteWriter Out;
  Out.number(Known.Relevant.size());
  for (StringRef Name : Known.Relevant)
    Out.text(Name);
  Out.number(Known.Wanted.size());
  for (Digest Key : Known.Wanted) {
    Out.number(Key.Low);
    Out.number(Key.High);
  }
  return std::move(Out.Bytes);
}

PreambleStore::Family PreambleStore::family(Digest Key) {
  {
    GatedLock Lock(Mutex);
    if (auto It = Families.find(Key); It != Families.end())
      return It->second;
  }
  Family Known = readFamily(Key).value_or(Family());
  GatedLock Lock(Mutex);
  if (Families.size() >= MaxFamilies)
    Families.clear();
  return Families.try_emplace(Key, std::move(Known)).first->second;
}

void PreambleStore::updateFamily(Digest Key,
                                 function_ref<void(Family &)> Change) {
  Family OnDisk = readFamily(Key).value_or(Family());
  std::string Old = noteOf(OnDisk), New;
  {
    GatedLock Lock(Mutex);
    Family &Known = Families[Key];
    Known.Relevant.merge(OnDisk.Relevant);
    erase_if(Known.Wanted,
             [&](Digest Own) { return is_contained(OnDisk.Wanted, Own); });
    append_range(Known.Wanted, OnDisk.Wanted);
    Change(Known);
    Known.Wanted = ArrayRef(Known.Wanted).take_back(MaxWanted).vec();
    New = noteOf(Known);
  }
  if (Disk && New != Old)
    Disk->store(DiskCache::Kind::Note, Key, {New});
}

std::shared_ptr<const Preamble> PreambleStore::lookupInMemory(Digest Key) {
  GatedLock Lock(Mutex);
  auto It = find_if(Recent, [&](const Entry &E) { return E.first == Key; });
  if (It == Recent.end())
    return nullptr;
  Recent.splice(Recent.begin(), Recent, It);
  return It->second;
}

/// Null drops the one that it has.
void PreambleStore::keep(Digest Key, std::shared_ptr<const Preamble> P) {
  GatedLock Lock(Mutex);
  Recent.remove_if([&](const Entry &E) { return E.first == Key; });
  if (P)
    Recent.emplace_front(Key, std::move(P));
  // The latest stays even if it is too large alone.
  size_t Total = 0;
  Recent.remove_if([&](const Entry &E) {
    bool IsFirst = Total == 0;
    Total += E.second->size();
    return !IsFirst && Total > MemoryLimit;
  });
}

void PreambleStore::write(Digest Key, const Preamble &P) {
  // One without inputs would never go out of date.
  if (Disk && !P.Inputs.empty())
    Disk->store(DiskCache::Kind::Preamble, Key, {P.AST, P.trailer()});
}

std::shared_ptr<const Preamble> PreambleStore::lookup(Digest Key) {
  std::shared_ptr<const Preamble> P = lookupInMemory(Key);
  if (P && P->Inputs.isCurrent())
    return P;
  if (P)
    keep(Key, nullptr);

  std::unique_ptr<MemoryBuffer> Bytes =
      Disk ? Disk->lookup(DiskCache::Kind::Preamble, Key) : nullptr;
  P = Bytes ? Preamble::read(std::move(Bytes)) : nullptr;
  if (!P || !P->Inputs.isCurrent())
    return nullptr;
  if (P->Inputs.isWorthRewriting())
    write(Key, *P);
  keep(Key, P);
  return P;
}

void PreambleStore::store(Digest Key, std::shared_ptr<const Preamble> Built) {
  write(Key, *Built);
  keep(Key, std::move(Built));
}

bool PreambleStore::startBuilding(Digest Family) {
  Clock::time_point Now = Clock::now();
  GatedLock Lock(Mutex);
  std::erase_if(BuildingSince,
                [&](const auto &B) { return Now - B.second > LongestBuild; });
  return BuildingSince.try_emplace(Family, Now).second;
}

void PreambleStore::stopBuilding(Digest Family) {
  GatedLock Lock(Mutex);
  BuildingSince.erase(Family);
}

void PreambleStore::forget() {
  GatedLock Lock(Mutex);
  Families.clear();
  Recent.clear();
}
