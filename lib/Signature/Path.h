//===- Path.h - Names for the parts of a parameter --------------*- C++ -*-===//
#ifndef KJIT_LIB_SIGNATURE_PATH_H
#define KJIT_LIB_SIGNATURE_PATH_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace kjit {

struct Signature;
struct Type;

/// One `.field` or `[index]`.
struct PathStep {
  /// The type of what it leads to.
  const Type *Ty;
  /// Whether it starts by following a pointer.
  bool IsIndirect;
  /// From the start of the value before, or of that pointer's pointee.
  uint64_t BitOffset;
  /// 0 unless it leads to a bit-field.
  unsigned BitWidth;
  /// How much of Path::Name names the value before.
  size_t PrefixLength;
};

/// A parameter, or a part of one such as "m.rows[2].v".
struct Path {
  /// With `.` for `->`, and indices in decimal.
  std::string Name;
  size_t Param;
  llvm::SmallVector<PathStep, 2> Steps;
  const Type *Ty;

  /// The error is a sentence: "'struct M' has no field 'w'". A field of an
  /// anonymous struct or union is found as in C.
  static llvm::Expected<Path> resolve(const Signature &Sig,
                                      llvm::StringRef Text);

  /// The same for any two Names of one place, such as "m[0].v" and "m.v".
  static std::string keyOf(llvm::StringRef Name);
};

} // namespace kjit

#endif // KJIT_LIB_SIGNATURE_PATH_H
