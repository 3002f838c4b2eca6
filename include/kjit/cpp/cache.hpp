//===- cache.hpp - What a session keeps, and what it saved ------*- C++ -*-===//
#ifndef KJIT_CPP_CACHE_HPP
#define KJIT_CPP_CACHE_HPP

#include "kjit/c/cache.h"

#include <string>

namespace kjit {

/// See kjit_cache_info.
struct CacheInfo {
  std::string directory;
  std::string problem;
  uint64_t diskLimit;
  uint64_t diskBytes;
  uint64_t diskModules;
  uint64_t diskPreambles;
  uint64_t memoryModules;
  uint64_t memoryHits;
  uint64_t diskHits;
  uint64_t misses;
};

/// Where the time to make a module went, in seconds. See kjit_timing.
struct Timing {
  kjit_cache_result cacheResult;
  kjit_preamble_use preambleUse;
  double total;
  double device;
  double cache;
  double preamble;
  double frontend;
  double optimize;
  double codegen;
  double load;

  bool isHit() const {
    return cacheResult == KJIT_CACHE_MEMORY_HIT ||
           cacheResult == KJIT_CACHE_DISK_HIT;
  }
};

} // namespace kjit

#endif // KJIT_CPP_CACHE_HPP
