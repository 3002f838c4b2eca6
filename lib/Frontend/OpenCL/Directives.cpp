//===- Directives.cpp - The preprocessor's lines in a text ----------------===//

#include "Frontend/OpenCL/Directives.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace kjit;

std::vector<Directive> kjit::scanDirectives(const Preprocessor &PP,
                                            FileID File) {
  const SourceManager &SM = PP.getSourceManager();
  Lexer Raw(File, SM.getBufferOrFake(File), SM, PP.getLangOpts());
  std::vector<Directive> Found;
  Token Tok;
  for (Raw.LexFromRawLexer(Tok); Tok.isNot(tok::eof);
       Raw.LexFromRawLexer(Tok)) {
    if (Tok.isNot(tok::hash) || !Tok.isAtStartOfLine())
      continue;
    Directive &D = Found.emplace_back();
    D.Begin = Tok.getLocation();
    Raw.setParsingPreprocessorDirective(true);
    for (Raw.LexFromRawLexer(Tok); Tok.isNot(tok::eod);) {
      D.Words.push_back(PP.getSpelling(Tok));
      if (D.Words.size() == 1 && D.isInclude())
        Raw.LexIncludeFilename(Tok);
      else
        Raw.LexFromRawLexer(Tok);
    }
    D.End = Tok.getLocation();
  }
  return Found;
}
