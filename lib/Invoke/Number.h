//===- Number.h - Numbers of every C type -----------------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_NUMBER_H
#define KJIT_LIB_INVOKE_NUMBER_H

#include "kjit/c/dtype.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/Error.h"

namespace kjit {

/// Any value of a signed or unsigned integer type of up to 128 bits. It is not
/// an llvm::APSInt since checking an argument must not allocate.
struct Integer {
  unsigned __int128 Magnitude = 0;
  bool IsNegative = false;

  /// Gives nothing if \p Magnitude needs more than 128 bits.
  static std::optional<Integer> from(const llvm::APInt &Magnitude,
                                     bool IsNegative);
  static Integer load(const kjit_dtype &T, const void *In);
  static Integer smallest(const kjit_dtype &T);
  static Integer largest(const kjit_dtype &T);

  /// Returns false, and stores nothing, if it does not fit.
  bool store(const kjit_dtype &T, void *Out) const;
  std::string str() const;
};

/// Gives nothing if the integer at \p In does not fit.
std::optional<int64_t> loadInt64(const kjit_dtype &T, const void *In);
/// Returns false, and stores nothing, if \p Value does not fit.
bool storeInt64(const kjit_dtype &T, void *Out, int64_t Value);

const llvm::fltSemantics &semanticsOf(const kjit_dtype &T);
llvm::APFloat loadReal(const kjit_dtype &T, const void *In);
void storeReal(const kjit_dtype &T, void *Out, const llvm::APFloat &Value);

/// "300 is out of range (0 to 255)"
llvm::Error outOfRange(const llvm::Twine &Value, const kjit_dtype &T);

/// Converts one value, as kjit_convert() documents. The types must be valid.
/// The error is a clause that can follow "but".
llvm::Error convertValue(const kjit_dtype &To, void *Out,
                         const kjit_dtype &From, const void *In);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_NUMBER_H
