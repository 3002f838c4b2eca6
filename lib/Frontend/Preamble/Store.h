//===- Store.h - Preambles in memory and on disk ----------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_PREAMBLE_STORE_H
#define KJIT_LIB_FRONTEND_PREAMBLE_STORE_H

#include "Frontend/Preamble/Preamble.h"
#include "Support/Digest.h"

#include <chrono>
#include <list>
#include <map>
#include <mutex>
#include <set>

namespace kjit {

class DiskCache;

/// Keeps preambles, and knows which have been wanted. Thread-safe.
class PreambleStore {
public:
  /// What is known of the preambles that differ only in the source's macros.
  struct Family {
    /// The macros of sources that its headers have turned out to mention.
    std::set<std::string, std::less<>> Relevant;
    /// Those that were wanted and not built, the latest last.
    std::vector<Digest> Wanted;
  };

  /// \p Disk may be null. Beyond \p MemoryLimit bytes, it drops the preambles
  /// that were used longest ago.
  explicit PreambleStore(DiskCache *Disk, size_t MemoryLimit = 256 << 20)
      : Disk(Disk), MemoryLimit(MemoryLimit) {}

  Family family(Digest Key);
  /// Changes the latest that any process has noted.
  void updateFamily(Digest Key, llvm::function_ref<void(Family &)> Change);

  /// Null unless it has one whose headers are as they were.
  std::shared_ptr<const Preamble> lookup(Digest Key);
  void store(Digest Key, std::shared_ptr<const Preamble> Built);

  /// False while another thread is building one of \p Family. Nobody waits for
  /// that, since a plain parse is over sooner.
  bool startBuilding(Digest Family);
  void stopBuilding(Digest Family);

  /// Drops what it has in memory.
  void forget();

private:
  using Clock = std::chrono::steady_clock;
  using Entry = std::pair<Digest, std::shared_ptr<const Preamble>>;

  std::optional<Family> readFamily(Digest Key);
  std::shared_ptr<const Preamble> lookupInMemory(Digest Key);
  void keep(Digest Key, std::shared_ptr<const Preamble> P);
  void write(Digest Key, const Preamble &P);

  DiskCache *Disk;
  size_t MemoryLimit;
  std::mutex Mutex;
  std::map<Digest, Family> Families;
  /// The one that was used last comes first.
  std::list<Entry> Recent;
  std::map<Digest, Clock::time_point> BuildingSince;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_PREAMBLE_STORE_H
