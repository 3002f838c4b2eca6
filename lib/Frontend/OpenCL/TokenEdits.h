//===- TokenEdits.h - Changes to tokens, even in macros ---------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_OPENCL_TOKENEDITS_H
#define KJIT_LIB_FRONTEND_OPENCL_TOKENEDITS_H

#include "clang/Lex/Token.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Error.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace kjit {

class Splicer;

struct TokenEdit {
  std::string Before, After;
  bool IsDropped = false;
};

/// By the location of the token after expansion.
using TokenEdits = llvm::DenseMap<clang::SourceLocation, TokenEdit>;

/// Makes \p Edits in \p Text. Only a use of a macro that has an edit inside is
/// replaced by its tokens. The error is a clause.
llvm::Error applyEdits(const TokenEdits &Edits,
                       llvm::ArrayRef<clang::Token> Tokens,
                       const clang::Preprocessor &PP, Splicer &Text);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_OPENCL_TOKENEDITS_H
