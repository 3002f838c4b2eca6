//===- Language.h - The languages that kjit reads ---------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_LANGUAGE_H
#define KJIT_LIB_FRONTEND_LANGUAGE_H

#include "Support/Target.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace kjit {

enum class Language { C, CXX, CUDA, OpenCL };

/// Reads "c", "c++", "cuda" or "opencl".
llvm::Expected<Language> parseLanguage(llvm::StringRef Name);
/// The spelling that parseLanguage() takes.
const char *nameOf(Language Lang);

/// The language that the extension of \p FileName stands for, if any.
std::optional<Language> languageOfFile(llvm::StringRef FileName);

Language ownLanguage(DeviceKind Kind);
DeviceKind ownDevice(Language Lang);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_LANGUAGE_H
