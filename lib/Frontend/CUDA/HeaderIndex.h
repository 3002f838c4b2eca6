//===- HeaderIndex.h - What some headers declare, and where -----*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_CUDA_HEADERINDEX_H
#define KJIT_LIB_FRONTEND_CUDA_HEADERINDEX_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/MemoryBuffer.h"
#include <memory>
#include <vector>

namespace kjit {

/// Headers cut into declarations and directives, by the rules in
/// HeaderPruner.h.
class HeaderIndex {
public:
  struct Piece {
    llvm::StringRef Text;
    /// The part of Text whose identifiers the piece needs.
    llvm::StringRef Uses;
    /// The macro that the piece is a call of, if any.
    llvm::StringRef Generator;
    unsigned File = 0;
    unsigned FirstLine = 0;
    unsigned LastLine = 0;
    unsigned FirstName = 0;
    unsigned NumNames = 0;
    /// It is needed whatever the source says.
    bool IsRoot = false;
    /// It stays in the text, but its uses count only if it is needed.
    bool IsAlwaysWritten = false;
  };

  explicit HeaderIndex(std::vector<std::unique_ptr<llvm::MemoryBuffer>> Files);

  llvm::ArrayRef<std::unique_ptr<llvm::MemoryBuffer>> files() const {
    return Files;
  }

  /// In the order of the text.
  llvm::ArrayRef<Piece> pieces() const { return Pieces; }

  llvm::ArrayRef<llvm::StringRef> namesOf(const Piece &P) const {
    return llvm::ArrayRef(Names).slice(P.FirstName, P.NumNames);
  }

  /// The indices of the pieces that declare \p Name.
  llvm::ArrayRef<unsigned> lookup(llvm::StringRef Name) const {
    auto It = Declarers.find(Name);
    return It == Declarers.end() ? llvm::ArrayRef<unsigned>() : It->second;
  }

private:
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> Files;
  std::vector<Piece> Pieces;
  llvm::SmallVector<llvm::StringRef, 0> Names;
  llvm::DenseMap<llvm::StringRef, llvm::SmallVector<unsigned, 2>> Declarers;
  /// Holds the names that macros paste together.
  llvm::BumpPtrAllocator Allocator;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_CUDA_HEADERINDEX_H
