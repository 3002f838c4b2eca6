//===- Builtins.cpp - Clang's builtins, registered on first use -----------===//

#include "Frontend/Builtins.h"
#include "clang/Basic/Builtins.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using kjit::LazyBuiltins;

static const IdentifierTable &listBuiltins(Preprocessor &PP,
                                           kjit::BuiltinNames &Names) {
  return llvm::cantFail(Names.get([&] {
    auto Table = std::make_unique<IdentifierTable>();
    PP.getBuiltinInfo().initializeBuiltins(*Table, PP.getLangOpts());
    return Table;
  }));
}

LazyBuiltins::LazyBuiltins(Preprocessor &PP, BuiltinNames &Names)
    : Known(listBuiltins(PP, Names)), Table(PP.getIdentifierTable()) {
  // The keywords, for example, are there already. This adds no entry.
  for (const auto &Entry : Table)
    get(Entry.getKey());
  Table.setExternalIdentifierLookup(this);
}

IdentifierInfo *LazyBuiltins::get(StringRef Name) {
  auto It = Known.find(Name);
  if (It == Known.end() || !It->second->getBuiltinID())
    return nullptr;
  IdentifierInfo &Own = Table.getOwn(Name);
  Own.setBuiltinID(It->second->getBuiltinID());
  return &Own;
}
