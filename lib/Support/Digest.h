//===- Digest.h - 128 bits that stand for some bytes ------------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_DIGEST_H
#define KJIT_LIB_SUPPORT_DIGEST_H

#include "llvm/ADT/StringRef.h"

#include <compare>
#include <string>

namespace kjit {

/// It guards against accidents, not against someone who seeks a collision.
struct Digest {
  uint64_t Low = 0, High = 0;

  static Digest of(llvm::StringRef Bytes);
  /// 32 digits.
  std::string hex() const;

  auto operator<=>(const Digest &) const = default;
};

/// Tells this build of kjit from every other.
llvm::StringRef buildID();

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_DIGEST_H
