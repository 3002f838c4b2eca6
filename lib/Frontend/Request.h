//===- Request.h - What a compile is given ----------------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_REQUEST_H
#define KJIT_LIB_FRONTEND_REQUEST_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <vector>

namespace kjit {

/// A named text in memory.
struct SourceFile {
  llvm::StringRef Name;
  llvm::StringRef Text;
};

/// See kjit_contract.
struct GivenContract {
  llvm::StringRef Kernel;
  llvm::StringRef Text;
};

/// What all sources of a module share. See kjit_compile_options.
struct Request {
  std::vector<SourceFile> Headers;
  std::vector<llvm::StringRef> Kernels;
  std::vector<llvm::StringRef> Globals;
  std::vector<llvm::StringRef> Constants;
  std::vector<GivenContract> Contracts;
  bool UsesPreambles = true;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_REQUEST_H
