//===- Query.h - Names looked up as the source would ------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_QUERY_H
#define KJIT_LIB_FRONTEND_QUERY_H

#include "clang/AST/Decl.h"

namespace clang {
class Parser;
class Preprocessor;
class Token;
} // namespace clang

namespace kjit {

/// The tokens of \p Text, then an end of file. Macros are not yet expanded.
llvm::SmallVector<clang::Token, 0> lexQuery(clang::Preprocessor &PP,
                                            llvm::StringRef Text);

/// Reads \p Text as an expression at the end of the file that \p P has just
/// parsed, with its macros. Gives null, and no diagnostic, if it is not one.
clang::Expr *parseQuery(clang::Parser &P, llvm::StringRef Text);

/// The functions that a name with template arguments stands for, one for each
/// overload. They are declared, and instantiated only once they are used.
llvm::SmallVector<clang::FunctionDecl *> specialize(clang::Parser &P,
                                                    llvm::StringRef Name);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_QUERY_H
