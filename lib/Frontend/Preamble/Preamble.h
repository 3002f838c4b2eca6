//===- Preamble.h - Headers, precompiled ------------------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_PREAMBLE_PREAMBLE_H
#define KJIT_LIB_FRONTEND_PREAMBLE_PREAMBLE_H

#include "Cache/Dependencies.h"
#include "Frontend/Preamble/Prefix.h"
#include "llvm/Support/MemoryBuffer.h"

namespace kjit {

/// The name of the file that a preamble's directives are put in.
inline constexpr llvm::StringLiteral PreambleFileName = "<preamble>";

/// What came of some directives: Clang's state after them, or why that cannot
/// stand in for them. Threads may share one.
struct Preamble {
  /// One that forEachDeclaration() visits.
  struct Declaration {
    uint64_t ID;
    std::string Name;
    /// It may be part of an interface although the source never names it.
    bool AlwaysMatters;
  };

  Dependencies Inputs;
  /// Sorted hashes of each identifier that was read, and of each file's name.
  std::vector<uint64_t> Mentions;

  /// Clang's precompiled header. Empty if it was refused.
  llvm::StringRef AST;
  std::vector<Declaration> Declarations;
  /// Functions that must be read at once: Clang generates only what it has
  /// read, and code may call these without a declaration that leads to them.
  std::vector<uint64_t> ReachedBySymbol;
  /// CUDA functions with diagnostics that are due if device code calls them.
  std::vector<uint64_t> DeferredErrors;
  /// Names of headers, such as "./a.h", that Clang does not save as they are.
  std::vector<std::string> UntidyPaths;
  /// What __has_include did not find.
  std::vector<std::string> Missed;
  /// The next value of __COUNTER__.
  uint64_t Counter = 0;
  bool SkipsUserBodies = false;

  /// If it was refused: how many of the includes came before the trouble, or
  /// nothing if that came before them all.
  std::optional<unsigned> SoundIncludes;
  /// If the trouble was an error in one of the includes, Clang's number for it.
  unsigned ErrorID = 0;

  /// What AST refers to.
  std::unique_ptr<llvm::MemoryBuffer> Storage;

  static uint64_t hashOfName(llvm::StringRef Identifier);
  static uint64_t hashOfFile(llvm::StringRef Path);
  bool mentions(llvm::StringRef Identifier) const;
  /// Whether it read a file with the same last component as \p Path.
  bool mayInclude(llvm::StringRef Path) const;

  bool isRefused() const { return AST.empty(); }
  /// Roughly, in bytes.
  size_t size() const;

  /// Its serial form is AST, and then this.
  std::string trailer() const;
  /// Null if \p Bytes are damaged.
  static std::unique_ptr<Preamble>
  read(std::unique_ptr<llvm::MemoryBuffer> Bytes);
};

/// A preamble, as it applies to one source.
struct PreambleUse {
  std::shared_ptr<const Preamble> Headers;
  /// The parts of the source's text that it stands in for, in order.
  std::vector<llvm::StringRef> Covered;
  /// Of the files of -include, it stands in for the first and no other.
  bool IsOfFirstForcedOnly = false;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_PREAMBLE_PREAMBLE_H
