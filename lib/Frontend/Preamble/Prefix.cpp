//===- Prefix.cpp - The directives that a source starts with --------------===//

#include "Frontend/Preamble/Prefix.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;
using namespace kjit;

static bool isPlainName(StringRef Text) {
  return isValidAsciiIdentifier(Text, /*AllowDollar=*/true);
}

namespace {

class Scanner {
public:
  /// \p Symbolic are the macros so far that may expand to other macros.
  Scanner(StringRef Source, const LangOptions &Lang, llvm::StringSet<> Symbolic)
      : Source(Source), Terminated(Source), Symbolic(std::move(Symbolic)),
        Raw(SourceLocation::getFromRawEncoding(1), Lang, Terminated.data(),
            Terminated.data(), Terminated.data() + Terminated.size()) {}

  /// Gives nothing at the end of the prefix.
  std::optional<LeadingDirective> next();

private:
  bool readLine();
  bool staysInSource() const;
  bool addLine(LeadingDirective &D);
  void addCondition(LeadingDirective &D);

  StringRef Source;
  std::string Terminated;
  llvm::StringSet<> Symbolic;
  Lexer Raw;
  /// The tokens of the current directive, from its `#`.
  SmallVector<StringRef, 16> Line;
  /// Of the conditionals that are open.
  unsigned Depth = 0;
  bool CanMove = true;
};

} // namespace

bool Scanner::readLine() {
  Token Tok;
  Raw.LexFromRawLexer(Tok);
  if (Tok.isNot(tok::hash))
    return false;
  Raw.setParsingPreprocessorDirective(true);
  for (Line.clear(); !Tok.isOneOf(tok::eod, tok::eof);) {
    StringRef Text =
        Source.substr(Tok.getLocation().getRawEncoding() - 1, Tok.getLength());
    if (Tok.is(tok::raw_identifier) && !isPlainName(Text))
      return false;
    Line.push_back(Text);
    if (Line.size() == 2 && Text == "include")
      Raw.LexIncludeFilename(Tok);
    else
      Raw.LexFromRawLexer(Tok);
  }
  return Line.size() > 1;
}

/// Whether the line has no bearing on any header.
bool Scanner::staysInSource() const {
  if (Line.size() < 3)
    return false;
  if (Line[1] == "line")
    return isDigit(Line[2].front()) &&
           llvm::none_of(ArrayRef(Line).drop_front(2), isPlainName);
  // Clang ignores the two of gcc.
  return Line[1] == "pragma" &&
         (Line[2] == "once" ||
          (Line[2] == "GCC" && Line.size() > 3 &&
           (Line[3] == "optimize" || Line[3] == "target")));
}

void Scanner::addCondition(LeadingDirective &D) {
  bool Expands = !Line[1].ends_with("def");
  for (StringRef Word : ArrayRef(Line).drop_front(2)) {
    if (Word == "defined" || !isPlainName(Word))
      continue;
    D.Names.push_back(Word);
    // Such as __has_include and __COUNTER__.
    CanMove &= !Expands || !(Word.starts_with("__") || Symbolic.contains(Word));
    D.LooksNearby |= Word.starts_with("__has_include") ||
                     Word == "__has_embed" ||
                     (Expands && Symbolic.contains(Word));
  }
}

bool Scanner::addLine(LeadingDirective &D) {
  StringRef Verb = Line[1];
  if (Verb == "include") {
    if (Line.size() != 3 || !StringRef("<\"").contains(Line[2].front()))
      return false;
    D.Is = LeadingDirective::Includes;
    D.LooksNearby |= Line[2].front() == '"';
    CanMove = false;
    return true;
  }
  if (Verb == "define" || Verb == "undef") {
    if (Line.size() < 3 || !isPlainName(Line[2]))
      return false;
    D.Names.push_back(Line[2]);
    if (llvm::any_of(ArrayRef(Line).drop_front(3), isPlainName))
      Symbolic.insert(Line[2]);
    return true;
  }
  if (llvm::is_contained({"if", "ifdef", "ifndef"}, Verb)) {
    ++Depth;
    addCondition(D);
    return true;
  }
  if (!Depth)
    return false;
  if (Verb == "elif")
    addCondition(D);
  Depth -= Verb == "endif";
  return llvm::is_contained({"elif", "else", "endif", "error"}, Verb);
}

std::optional<LeadingDirective> Scanner::next() {
  do {
    if (!readLine())
      return std::nullopt;
  } while (staysInSource());

  LeadingDirective D;
  CanMove = true;
  const char *Begin = Line.front().begin();
  do {
    if (!addLine(D))
      return std::nullopt;
  } while (Depth && readLine());
  if (Depth)
    return std::nullopt;
  D.Text = StringRef(Begin, Line.back().end() - Begin);
  if (!CanMove)
    D.Names.clear();
  return D;
}

StringRef kjit::macroNameIn(StringRef Definition) {
  return Definition.substr(0, Definition.find_first_of("=( "));
}

std::optional<std::vector<LeadingDirective>>
kjit::scanPrefix(ArrayRef<std::pair<std::string, bool>> MacroFlags,
                 StringRef Source, const LangOptions &Lang) {
  std::vector<LeadingDirective> Prefix;
  llvm::StringSet<> Symbolic;
  for (const auto &[Value, Undefines] : MacroFlags) {
    StringRef Name = macroNameIn(Value);
    StringRef Body = StringRef(Value).drop_front(Name.size());
    // Each of these could make it reach into the next flag's line.
    if (!isPlainName(Name) || Body.find_first_of("\r\n") != StringRef::npos ||
        Body.contains("/*") || Body.contains("??") ||
        Body.rtrim().ends_with("\\"))
      return std::nullopt;
    if (!llvm::all_of(Body,
                      [](char C) { return isDigit(C) || isPunctuation(C); }) ||
        Body.contains('_'))
      Symbolic.insert(Name);
    Prefix.push_back({Undefines ? LeadingDirective::UndefineFlag
                                : LeadingDirective::DefineFlag,
                      Value,
                      {Name}});
  }

  Scanner Lines(Source, Lang, std::move(Symbolic));
  while (std::optional<LeadingDirective> D = Lines.next())
    Prefix.push_back(std::move(*D));
  Prefix.resize(shorten(Prefix, countIncludes(Prefix)).size());
  return Prefix;
}

unsigned kjit::countIncludes(ArrayRef<LeadingDirective> Prefix) {
  return llvm::count_if(Prefix, [](const LeadingDirective &D) {
    return D.Is == LeadingDirective::Includes;
  });
}

ArrayRef<LeadingDirective> kjit::shorten(ArrayRef<LeadingDirective> Prefix,
                                         unsigned Includes) {
  return Prefix.take_while([&](const LeadingDirective &D) {
    bool IsKept = D.isFlag() || Includes;
    Includes -= IsKept && D.Is == LeadingDirective::Includes;
    return IsKept;
  });
}
