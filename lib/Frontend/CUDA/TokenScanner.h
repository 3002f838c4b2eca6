//===- TokenScanner.h - A rough and fast C++ lexer --------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_CUDA_TOKENSCANNER_H
#define KJIT_LIB_FRONTEND_CUDA_TOKENSCANNER_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringRef.h"

namespace kjit {

inline bool isIdentifier(llvm::StringRef Token) {
  return !Token.empty() && (llvm::isAlpha(Token[0]) || Token[0] == '_');
}

/// Splits text into words, quoted literals and single characters, leaving out
/// space and comments. It accepts any bytes.
class TokenScanner {
public:
  explicit TokenScanner(llvm::StringRef Text)
      : Position(Text.begin()), End(Text.end()) {}

  /// Returns the empty string at the end.
  llvm::StringRef next() {
    skipTrivia();
    const char *Start = Position;
    if (Position == End)
      return {Start, 0};
    char First = *Position++;
    if (isWordCharacter(First)) {
      while (Position != End && isWordCharacter(*Position))
        ++Position;
    } else if (First == '"' || First == '\'') {
      skipUntil(First);
    }
    return {Start, size_t(Position - Start)};
  }

  llvm::StringRef peek() const { return TokenScanner(*this).next(); }

  bool consume(llvm::StringRef Token) {
    if (peek() != Token)
      return false;
    next();
    return true;
  }

  /// Skips to just after the \p Close that matches an \p Open already read.
  void skipGroup(char Open, char Close) {
    for (unsigned Depth = 1; Depth != 0;) {
      llvm::StringRef Token = next();
      if (Token.empty())
        return;
      Depth += (Token[0] == Open) - (Token[0] == Close);
    }
  }

  /// Skips to the end of a directive.
  void skipLine() {
    while (Position != End && *Position != '\n') {
      if (*Position == '"')
        next();
      else if (*Position != '/' || !skipComment())
        advance();
    }
  }

  const char *position() const { return Position; }
  llvm::StringRef rest() const { return {Position, size_t(End - Position)}; }

private:
  static bool isWordCharacter(char C) { return llvm::isAlnum(C) || C == '_'; }

  /// Steps over a character, or over a backslash and what it escapes.
  void advance() {
    Position += *Position == '\\' && End - Position > 1 ? 2 : 1;
  }

  /// An unterminated literal ends with its line.
  void skipUntil(char Quote) {
    while (Position != End && *Position != Quote && *Position != '\n')
      advance();
    if (Position != End && *Position == Quote)
      ++Position;
  }

  bool skipComment() {
    llvm::StringRef Rest = rest();
    if (Rest.starts_with("//"))
      Position += std::min(Rest.find('\n'), Rest.size());
    else if (Rest.starts_with("/*"))
      Position += std::min(Rest.find("*/", 2), Rest.size() - 2) + 2;
    else
      return false;
    return true;
  }

  void skipTrivia() {
    do {
      while (Position != End && (static_cast<unsigned char>(*Position) <= ' ' ||
                                 *Position == '\\'))
        ++Position;
    } while (Position != End && *Position == '/' && skipComment());
  }

  const char *Position;
  const char *End;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_CUDA_TOKENSCANNER_H
