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
    : Known(listBuiltins(PP, Names)), Table(PP.getIdentifierTable()),
      Macros(PP) {
  // The keywords, for example, are there already.
  SmallVector<StringRef, 512> Present;
  for (const auto &Entry : Table)
    Present.push_back(Entry.getKey());
  Table.setExternalIdentifierLookup(this);
  for (StringRef Name : Present)
    get(Name);
}

IdentifierInfo *LazyBuiltins::get(StringRef Name) {
  if (IdentifierInfo *Saved = Precompiled ? Precompiled->get(Name) : nullptr)
    return Saved;
  auto It = Known.find(Name);
  unsigned ID = It == Known.end() ? 0 : It->second->getBuiltinID();
  if (!ID && !Macros.contains(Name))
    return nullptr;
  IdentifierInfo &Own = Table.getOwn(Name);
  if (ID)
    Own.setBuiltinID(ID);
  Macros.define(Own);
  return &Own;
}
