//===- NumberText.h - Numbers to and from text ------------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_NUMBERTEXT_H
#define KJIT_LIB_INVOKE_NUMBERTEXT_H

#include "kjit/c/dtype.h"
#include "llvm/Support/Error.h"

namespace kjit {

/// Reads \p Text as a \p T, which must be a valid number type. The error is a
/// clause that can follow "but".
llvm::Error parseNumber(const kjit_dtype &T, void *Out, llvm::StringRef Text);

/// The shortest text that parseNumber() reads back as the same value. A float
/// always looks like one: "3.0", "1e+20".
std::string formatNumber(const kjit_dtype &T, const void *In);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_NUMBERTEXT_H
