//===- HeaderIndex.cpp - What some headers declare, and where -------------===//

#include "Frontend/CUDA/HeaderIndex.h"
#include "Frontend/CUDA/TokenScanner.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace kjit {
namespace {

using Piece = HeaderIndex::Piece;

StringRef between(const char *Begin, const char *End) {
  return {Begin, size_t(End - Begin)};
}

bool isTagKeyword(StringRef Token) {
  return Token == "struct" || Token == "class" || Token == "union" ||
         Token == "enum";
}

/// Skips the rest of `namespace x {` or `extern "C" {`, if \p First starts one.
bool skipScopeOpening(StringRef First, TokenScanner &Scanner) {
  if (First != "namespace" && First != "extern")
    return false;
  TokenScanner Ahead = Scanner;
  if (Ahead.next() != "{" && Ahead.next() != "{")
    return false;
  Scanner = Ahead;
  return true;
}

/// Skips the rest of the declaration that starts with \p Token. Returns false
/// if there is a directive in it.
bool skipDeclaration(StringRef Token, TokenScanner &Scanner) {
  bool HasDirective = false;
  bool NeedsSemicolon = false;
  unsigned Depth = 0;
  for (StringRef Previous; !Token.empty();
       Previous = Token, Token = Scanner.next()) {
    switch (Token[0]) {
    case '#':
      HasDirective = true;
      Scanner.skipLine();
      break;
    case '{':
      // Anything but a function's body may be followed by declarators.
      if (Depth == 0)
        NeedsSemicolon |= Previous != ")" && Previous != "noexcept";
      [[fallthrough]];
    case '(':
      ++Depth;
      break;
    case ')':
      Depth -= Depth != 0;
      break;
    case '}':
      Depth -= Depth != 0;
      if (Depth == 0 && !NeedsSemicolon) {
        Scanner.consume(";");
        return !HasDirective;
      }
      break;
    case ';':
      if (Depth == 0)
        return !HasDirective;
      break;
    default:
      break;
    }
  }
  return false;
}

void splitIntoPieces(StringRef Text, unsigned File,
                     std::vector<Piece> &Pieces) {
  TokenScanner Scanner(Text);
  const char *Counted = Text.begin();
  unsigned Line = 0;
  auto LineAt = [&](const char *Position) {
    return Line += std::count(std::exchange(Counted, Position), Position, '\n');
  };
  for (StringRef First; !(First = Scanner.next()).empty();) {
    Piece &P = Pieces.emplace_back();
    if (First == "#") {
      Scanner.skipLine();
      P.IsAlwaysWritten = true;
    } else if (First == "}" || skipScopeOpening(First, Scanner)) {
      P.IsAlwaysWritten = true;
    } else {
      P.IsRoot = !skipDeclaration(First, Scanner);
    }
    P.Text = P.Uses = between(First.begin(), Scanner.position());
    P.File = File;
    P.FirstLine = LineAt(P.Text.begin());
    P.LastLine = LineAt(P.Text.end());
  }
}

/// Tells which names a piece declares.
class NameFinder {
public:
  NameFinder(SmallVectorImpl<StringRef> &Names, BumpPtrAllocator &Allocator)
      : Names(Names), Saver(Allocator) {}

  void addDirective(Piece &P) {
    TokenScanner Scanner(P.Text);
    if (!Scanner.consume("#") || !Scanner.consume("define"))
      return;
    StringRef Name = Scanner.next();
    Names.push_back(Name);
    if (!Scanner.rest().starts_with("("))
      return;
    Scanner.next();
    Macro &M = Macros[Name];
    M.IsGenerator = Scanner.peek() == "NAME";
    Scanner.skipGroup('(', ')');
    M.Body = P.Uses = Scanner.rest();
    P.IsAlwaysWritten = !Name.starts_with("__KJIT_");
  }

  /// All directives must have been added. Returns whether \p P is understood.
  bool addDeclaration(Piece &P) {
    TokenScanner Scanner(P.Text);
    auto It = Macros.find(Scanner.peek());
    if (It == Macros.end())
      return addDeclarator(Scanner);

    Scanner.next();
    if (!It->second.IsGenerator || !Scanner.consume("("))
      return false;
    StringRef Argument = Scanner.peek();
    Scanner.skipGroup('(', ')');
    if (Scanner.next() != ";")
      return false;
    P.Uses = between(Argument.end(), P.Text.end());
    P.Generator = It->first;
    for (const auto &[Prefix, Suffix] : spellingsOf(It->second))
      Names.push_back(Saver.save(Prefix + Argument + Suffix));
    return true;
  }

private:
  /// What a macro pastes before and after NAME.
  using Spelling = std::pair<std::string, std::string>;

  struct Macro {
    StringRef Body;
    bool IsGenerator = false;
    SmallVector<Spelling, 0> Spellings;
  };

  ArrayRef<Spelling> spellingsOf(Macro &M) {
    if (!M.Spellings.empty())
      return M.Spellings;
    // The answer for a macro without NAME in its body, and the end of
    // recursion.
    M.Spellings.emplace_back();

    SmallVector<Spelling, 0> Found;
    TokenScanner Scanner(M.Body);
    StringRef Callee, Previous;
    for (StringRef Token; !(Token = Scanner.next()).empty(); Previous = Token) {
      if (Token == "(") {
        Callee = Previous;
        continue;
      }
      std::string Pasted = Token.str();
      while (Scanner.consume("#") && Scanner.consume("#"))
        Pasted += Scanner.next();
      if (StringRef(Pasted).contains("NAME")) {
        auto [Prefix, Suffix] = StringRef(Pasted).split("NAME");
        auto Inner = Macros.find(Callee);
        if (Inner == Macros.end() || !Inner->second.IsGenerator)
          Found.emplace_back(Prefix, Suffix);
        else
          for (const auto &[Before, After] : spellingsOf(Inner->second))
            Found.emplace_back(Before + Prefix.str(), Suffix.str() + After);
      }
      Callee = {};
    }
    sort(Found);
    Found.erase(unique(Found), Found.end());
    if (!Found.empty())
      M.Spellings = std::move(Found);
    return M.Spellings;
  }

  /// Whether `Token(...)` is a specifier rather than a function's declarator.
  bool isSpecifier(StringRef Token) const {
    return Token == "__attribute__" || Token == "alignas" ||
           Token == "decltype" || Macros.contains(Token);
  }

  /// Reads a declaration of one function, variable or type.
  bool addDeclarator(TokenScanner Scanner) {
    bool IsUsing = Scanner.consume("using");
    bool IsEnum = false;
    StringRef Name, Tag;
    bool IsQualified = false;
    for (StringRef Previous, Token; !(Token = Scanner.next()).empty();
         Previous = Token) {
      if (Token == "operator") {
        Name = Scanner.next();
        Names.push_back(Name);
        return Name == "new" || Name == "delete";
      }
      if (isIdentifier(Token)) {
        if (Token == "namespace" || Token == "static_assert")
          return false;
        if (Scanner.rest().starts_with("(") && isSpecifier(Token)) {
          Scanner.next();
          Scanner.skipGroup('(', ')');
          continue;
        }
        if (isTagKeyword(Name) && !isTagKeyword(Token))
          Names.push_back(Tag = Token);
        IsEnum |= Token == "enum";
        IsQualified = Previous == ":" && !IsUsing;
        Name = Token;
        continue;
      }
      switch (Token[0]) {
      case '<':
        Scanner.skipGroup('<', '>');
        break;
      case '{':
        if (IsEnum)
          addEnumerators(Scanner);
        else
          Scanner.skipGroup('{', '}');
        return !Tag.empty() && Scanner.next() == ";";
      case '(':
        if (Scanner.peek() == "*" || Scanner.peek() == "&")
          return false;
        Scanner.skipGroup('(', ')');
        [[fallthrough]];
      case '=':
      case '[':
      case ';':
        Names.push_back(Name);
        return !Name.empty() && !IsQualified && !hasMoreDeclarators(Scanner);
      case ',':
        return false;
      default:
        break;
      }
    }
    return false;
  }

  static bool hasMoreDeclarators(TokenScanner Scanner) {
    for (StringRef Token; !(Token = Scanner.next()).empty();) {
      if (Token == ",")
        return true;
      if (Token == "(")
        Scanner.skipGroup('(', ')');
      else if (Token == "{")
        return !Scanner.rest().ends_with("}") &&
               !Scanner.rest().ends_with("};");
    }
    return false;
  }

  void addEnumerators(TokenScanner &Scanner) {
    for (StringRef Previous = ",", Token;
         !(Token = Scanner.next()).empty() && Token != "}"; Previous = Token)
      if (Previous == ",")
        Names.push_back(Token);
  }

  SmallVectorImpl<StringRef> &Names;
  StringSaver Saver;
  /// The function-like macros.
  DenseMap<StringRef, Macro> Macros;
};

} // namespace

HeaderIndex::HeaderIndex(std::vector<std::unique_ptr<MemoryBuffer>> Buffers)
    : Files(std::move(Buffers)) {
  for (auto [Id, File] : enumerate(Files))
    splitIntoPieces(File->getBuffer(), Id, Pieces);

  // A file may use the macros of a later one, so the directives go first.
  NameFinder Finder(Names, Allocator);
  for (bool Directives : {true, false}) {
    for (Piece &P : Pieces) {
      if (P.Text.starts_with("#") != Directives)
        continue;
      P.FirstName = Names.size();
      if (Directives)
        Finder.addDirective(P);
      else if (!P.IsAlwaysWritten && !P.IsRoot)
        P.IsRoot = !Finder.addDeclaration(P);
      P.NumNames = Names.size() - P.FirstName;
    }
  }

  Declarers.reserve(Names.size());
  for (auto [Id, P] : enumerate(Pieces))
    for (StringRef Name : namesOf(P))
      Declarers[Name].push_back(Id);
}

} // namespace kjit
