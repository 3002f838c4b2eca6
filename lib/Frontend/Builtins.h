//===- Builtins.h - Clang's builtins, registered on first use ---*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_BUILTINS_H
#define KJIT_LIB_FRONTEND_BUILTINS_H

#include "Frontend/PredefinedMacros.h"
#include "Support/Lazy.h"
#include "clang/Basic/IdentifierTable.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace kjit {

/// The names of the builtins under one set of options, once a compile has
/// listed them. Threads may share it.
class BuiltinNames : public Lazy<clang::IdentifierTable> {};

/// Makes an identifier a builtin or a predefined macro when a source first
/// spells it. Clang would register all of them, several thousand, before each
/// compile, which takes longer than parsing a kernel.
class LazyBuiltins : public clang::IdentifierInfoLookup {
public:
  /// It must live for as long as \p PP looks up identifiers.
  LazyBuiltins(clang::Preprocessor &PP, BuiltinNames &Names);
  ~LazyBuiltins() override { Table.setExternalIdentifierLookup(nullptr); }

  /// Lets a preamble say what became of the names that it has.
  void deferTo(clang::IdentifierInfoLookup &Earlier) {
    Precompiled = &Earlier;
    Table.setExternalIdentifierLookup(this);
  }

private:
  clang::IdentifierInfo *get(llvm::StringRef Name) override;

  const clang::IdentifierTable &Known;
  clang::IdentifierTable &Table;
  PredefinedMacros Macros;
  clang::IdentifierInfoLookup *Precompiled = nullptr;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_BUILTINS_H
