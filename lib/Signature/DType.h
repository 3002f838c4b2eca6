//===- DType.h - Comparing the caller's types with a kernel's ---*- C++ -*-===//
#ifndef KJIT_LIB_SIGNATURE_DTYPE_H
#define KJIT_LIB_SIGNATURE_DTYPE_H

#include "kjit/c/dtype.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace kjit {

/// bool, char and the integers.
bool isInteger(const kjit_dtype &T);
bool isSigned(const kjit_dtype &T);
/// Of an integer: its size, unless it is a bit-field or a `_BitInt`.
unsigned bitWidth(const kjit_dtype &T);
/// The floating-point types.
bool isReal(const kjit_dtype &T);
bool isNumber(const kjit_dtype &T);

/// The type of each half of a complex number.
const kjit_dtype &complexPart(const kjit_dtype &T);

/// Refuses a description that no type has, such as a float of three bytes.
llvm::Error validate(const kjit_dtype &T);

/// In C's words, for messages: "const float *", "struct of 8 bytes {int, int}".
std::string spell(const kjit_dtype &T);

/// Whether the bytes of a \p Given may be read as a \p Wanted.
bool sameLayout(const kjit_dtype &Wanted, const kjit_dtype &Given);

/// Whether a pointer to \p Given may stand for a pointer to \p Wanted, const
/// aside.
bool samePointee(const kjit_dtype &Wanted, const kjit_dtype &Given);

/// Whether a function that takes or returns a \p Wanted may be passed a
/// \p Given, in the same registers, by code compiled for that.
bool sameInCall(const kjit_dtype &Wanted, const kjit_dtype &Given);

/// A copy of a valid kjit_dtype, with its parts.
class OwnedDType {
public:
  explicit OwnedDType(const kjit_dtype &T);
  OwnedDType(OwnedDType &&) = default;

  const kjit_dtype &operator*() const { return Root; }

private:
  void copyParts(kjit_dtype &T);

  kjit_dtype Root;
  std::vector<std::vector<kjit_dtype>> PartLists;
};

} // namespace kjit

#endif // KJIT_LIB_SIGNATURE_DTYPE_H
