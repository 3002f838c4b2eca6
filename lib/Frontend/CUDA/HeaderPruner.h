//===- HeaderPruner.h - Cuts a prelude down to size -------------*- C++ -*-===//
//
// Parsing all of the CUDA prelude takes longer than compiling a small kernel,
// so the compiler is given only the declarations that the source may need.
//
// The headers are ordinary C++, read without preprocessing:
//  - A declaration at namespace scope is kept if something that is kept
//    mentions a name that it declares. One that is not understood is always
//    kept.
//  - `MACRO(x, ...);` is a declaration if MACRO's first parameter is called
//    NAME. It declares whatever the macro spells with NAME, such as
//    make_##NAME, and x itself if the macro has no use for NAME.
//  - Directives are kept, except for the definitions of function-like macros
//    that start with __KJIT_, which are private to the headers.
//
//===----------------------------------------------------------------------===//

#ifndef KJIT_LIB_FRONTEND_CUDA_HEADERPRUNER_H
#define KJIT_LIB_FRONTEND_CUDA_HEADERPRUNER_H

#include "Frontend/CUDA/HeaderIndex.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <memory>
#include <string>
#include <vector>

namespace kjit {

/// The headers as one source needs them.
class PrunedHeaders {
public:
  struct File {
    std::string Path;
    /// What is left, on the lines where it was.
    std::string Text;
  };

  /// In the order of the paths given to HeaderPruner::create.
  llvm::ArrayRef<File> files() const { return Files; }

  /// Whether a declaration of \p Identifier was dropped. If this holds for any
  /// identifier or keyword that the parser sees, prune again with it.
  bool omits(llvm::StringRef Identifier) const;

private:
  friend class HeaderPruner;

  std::shared_ptr<const HeaderIndex> Index;
  llvm::BitVector Kept;
  std::vector<File> Files;
};

/// Immutable, so threads may share one.
class HeaderPruner {
public:
  static llvm::Expected<HeaderPruner>
  create(llvm::ArrayRef<std::string> Paths,
         llvm::vfs::FileSystem &Disk = *llvm::vfs::getRealFileSystem());

  /// Keeps what the identifiers in \p Texts need. If they include a large
  /// header of the C++ library or of the toolkit, it keeps everything.
  PrunedHeaders prune(llvm::ArrayRef<llvm::StringRef> Texts) const;

private:
  explicit HeaderPruner(std::shared_ptr<const HeaderIndex> Index)
      : Index(std::move(Index)) {}

  std::shared_ptr<const HeaderIndex> Index;
};

/// The headers that kjit_cuda_thin.h includes, directly or not.
std::vector<std::string> thinPreludeFiles(llvm::StringRef PreludeDir,
                                          llvm::StringRef ClangIncludeDir);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_CUDA_HEADERPRUNER_H
