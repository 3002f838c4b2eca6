//===- DiskCache.h - Bytes that are kept between runs -----------*- C++ -*-===//
#ifndef KJIT_LIB_CACHE_DISKCACHE_H
#define KJIT_LIB_CACHE_DISKCACHE_H

#include "Support/Digest.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace kjit {

/// One file for each key, in a folder that threads, processes and machines may
/// share. Nothing that goes wrong with it is an error: we can compile again.
class DiskCache {
public:
  enum class Kind {
    Module,
    Preamble,
    /// A few bytes about a preamble, such as that it has been wanted before.
    Note
  };

  /// It touches no file yet. An empty \p Dir is the user's default, and a
  /// \p Limit of 0 likewise.
  DiskCache(llvm::StringRef Dir, uint64_t Limit);
  ~DiskCache();

  /// Gives the bytes that were stored, aligned to 16, or null on a miss. A
  /// damaged entry is a miss.
  std::unique_ptr<llvm::MemoryBuffer> lookup(Kind Of, Digest Key);
  /// Stores \p Parts as one. Readers see a whole entry or none.
  void store(Kind Of, Digest Key, llvm::ArrayRef<llvm::StringRef> Parts);

  /// See kjit_cache_info.
  struct Summary {
    std::string Problem;
    uint64_t Limit = 0, Bytes = 0, Modules = 0, Preambles = 0;
  };
  /// Absolute; empty if there is no home folder to put it in.
  const std::string &directory() const;
  Summary inspect();
  llvm::Error clear();

private:
  struct State;
  std::unique_ptr<State> Own;
};

} // namespace kjit

#endif // KJIT_LIB_CACHE_DISKCACHE_H
