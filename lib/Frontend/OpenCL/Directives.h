//===- Directives.h - The preprocessor's lines in a text --------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_OPENCL_DIRECTIVES_H
#define KJIT_LIB_FRONTEND_OPENCL_DIRECTIVES_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <string>
#include <vector>

namespace clang {
class Preprocessor;
} // namespace clang

namespace kjit {

struct Directive {
  /// Of its `#`, and of the newline that ends it.
  clang::SourceLocation Begin, End;
  /// Its tokens after the `#`. A header's name is one, with its delimiters.
  llvm::SmallVector<std::string, 4> Words;

  llvm::StringRef word(size_t I) const {
    return I < Words.size() ? llvm::StringRef(Words[I]) : "";
  }
  bool isOneOf(std::initializer_list<llvm::StringRef> Names) const {
    return llvm::is_contained(Names, word(0));
  }
  bool opensConditional() const { return isOneOf({"if", "ifdef", "ifndef"}); }
  bool continuesConditional() const {
    return isOneOf({"else", "elif", "elifdef", "elifndef"});
  }
  bool closesConditional() const { return word(0) == "endif"; }
  bool isInclude() const {
    return isOneOf({"include", "include_next", "import"});
  }
};

/// Those of \p File, whether or not a conditional skips them.
std::vector<Directive> scanDirectives(const clang::Preprocessor &PP,
                                      clang::FileID File);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_OPENCL_DIRECTIVES_H
