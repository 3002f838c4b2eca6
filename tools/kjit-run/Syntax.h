//===- Syntax.h - A VALUE, before it meets a type ---------------*- C++ -*-===//
#ifndef KJIT_TOOLS_KJIT_RUN_SYNTAX_H
#define KJIT_TOOLS_KJIT_RUN_SYNTAX_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace kjit::run {

/// A parsed VALUE. It refers to the text that it came from.
struct Syntax {
  enum Form {
    /// A number, a name or a character such as `'a'`.
    Word,
    String,
    /// `[...]`
    List,
    /// `{...}`
    Record,
    /// `iota:4`. `Contents` is its name, and `Items` are what follows it.
    Generator,
    /// `@path`
    File
  };

  Form Kind = Word;
  /// As it was written.
  llvm::StringRef Text;
  /// A string with its escapes resolved, or a file's path.
  std::string Contents;
  std::vector<Syntax> Items;
  /// The `x` of an item written `x: 1`, `x = 1` or `.x = 1`.
  llvm::StringRef Label;
};

/// Throws BadValue for text that is not one whole VALUE.
Syntax parseSyntax(llvm::StringRef Text);

bool isGeneratorName(llvm::StringRef Name);
/// Whether \p Text is an identifier, with or without C++ qualifiers.
bool isName(llvm::StringRef Text);
/// Adds the names in a `[NAME=]VALUE` that the source may have to define.
void collectNames(llvm::StringRef Text, std::vector<std::string> &Names);

} // namespace kjit::run

#endif // KJIT_TOOLS_KJIT_RUN_SYNTAX_H
