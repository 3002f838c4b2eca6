//===- LibrarySearch.h - Finding what -l names ------------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CPU_LIBRARYSEARCH_H
#define KJIT_LIB_BACKEND_CPU_LIBRARYSEARCH_H

#include "Support/SharedLibrary.h"
#include "Support/Target.h"
#include "llvm/Support/MemoryBuffer.h"

#include <variant>

namespace kjit {

struct ObjectInput {
  std::unique_ptr<llvm::MemoryBuffer> Bytes;
};
struct ArchiveInput {
  std::unique_ptr<llvm::MemoryBuffer> Bytes;
};
using LinkInput = std::variant<ObjectInput, ArchiveInput, SharedLibrary>;

/// Finds the inputs of \p Link as ld would, and loads the shared libraries.
llvm::Expected<std::vector<LinkInput>> openLinkInputs(const LinkOptions &Link);

} // namespace kjit

#endif // KJIT_LIB_BACKEND_CPU_LIBRARYSEARCH_H
