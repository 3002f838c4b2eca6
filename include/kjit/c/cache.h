/*===- cache.h - What a session keeps between compiles ------------*- C -*-===*/
#ifndef KJIT_C_CACHE_H
#define KJIT_C_CACHE_H

#include "kjit/c/base.h"

KJIT_BEGIN_C

typedef struct kjit_cache_info {
  size_t struct_size;
  /** "" if the session has no disk cache. Valid while the session is. */
  const char *directory;
  /**
   * Why the folder is not used, or cannot be written; otherwise "". Valid until
   * this thread next asks.
   */
  const char *problem;
  uint64_t disk_limit; /**< In bytes. */
  uint64_t disk_bytes;
  uint64_t disk_modules;
  uint64_t disk_preambles;
  uint64_t memory_modules;
  /** Of this session so far. A wait for another thread is a memory hit. */
  uint64_t memory_hits;
  uint64_t disk_hits;
  uint64_t misses;
} kjit_cache_info;

/** It reads the whole folder. */
KJIT_API kjit_status kjit_session_cache_info(kjit_session *session,
                                             kjit_cache_info *out);
/**
 * Empties the session's memory cache and its folder, of which it removes only
 * kjit's own files. Modules, and other processes, go on working.
 */
KJIT_API kjit_status kjit_session_clear_cache(kjit_session *session);

/*===- Where the time went ------------------------------------------------===*/

typedef enum kjit_cache_result {
  /** No cache was asked: it is off, or the module is a loaded artifact. */
  KJIT_CACHE_OFF = 0,
  KJIT_CACHE_MISS = 1,
  KJIT_CACHE_MEMORY_HIT = 2,
  KJIT_CACHE_DISK_HIT = 3
} kjit_cache_result;

typedef enum kjit_preamble_use {
  KJIT_PREAMBLE_NONE = 0,
  KJIT_PREAMBLE_BUILT = 1,
  KJIT_PREAMBLE_REUSED = 2
} kjit_preamble_use;

/** In seconds. The phases do not overlap, and add up to nearly the total. */
typedef struct kjit_timing {
  size_t struct_size;
  kjit_cache_result cache_result;
  kjit_preamble_use preamble_use;
  double total;    /**< From source to module. */
  double device;   /**< Starting the driver and opening a context. */
  double cache;    /**< Looking up, waiting for another thread, storing. */
  double preamble; /**< Finding, checking and building preambles. */
  double frontend; /**< Clang, and the analysis of directions. */
  double optimize;
  double codegen;
  /** Linking and constructors; on a GPU, the driver's own compile too. */
  double load;
} kjit_timing;

KJIT_API kjit_status kjit_module_timing(const kjit_module *module,
                                        kjit_timing *out);

KJIT_END_C

#endif /* KJIT_C_CACHE_H */
