//===- FlagTable.h - Flags, as Clang's table reads them ---------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_FLAGTABLE_H
#define KJIT_LIB_FRONTEND_FLAGTABLE_H

#include "Frontend/Flags.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Option/ArgList.h"

namespace kjit {

/// Flags::Compiler, to be shared out further. It refers to \p F.
inline llvm::opt::InputArgList compilerArgsOf(const Flags &F) {
  unsigned MissingIndex = 0, MissingCount = 0;
  return clang::getDriverOptTable().ParseArgs(
      llvm::map_to_vector(F.Compiler,
                          [](const std::string &W) { return W.c_str(); }),
      MissingIndex, MissingCount,
      llvm::opt::Visibility(clang::options::ClangOption));
}

/// Each of \p IDs is an option or a group.
inline bool isOneOf(const llvm::opt::Arg &A,
                    llvm::ArrayRef<clang::options::ID> IDs) {
  return any_of(
      IDs, [&](clang::options::ID Id) { return A.getOption().matches(Id); });
}

/// The words that the driver takes for \p A, which is one of \p Args.
inline llvm::opt::ArgStringList wordsOf(const llvm::opt::Arg &A,
                                        const llvm::opt::ArgList &Args) {
  llvm::opt::ArgStringList Words;
  A.render(Args, Words);
  return Words;
}

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_FLAGTABLE_H
