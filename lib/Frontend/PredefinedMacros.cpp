//===- PredefinedMacros.cpp - Macros defined on first use -----------------===//

#include "Frontend/PredefinedMacros.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using kjit::PredefinedMacros;

PredefinedMacros::PredefinedMacros(Preprocessor &PP) : PP(PP), Bodies(512) {
  SourceManager &SM = PP.getSourceManager();
  File = SM.createFileID(
      llvm::MemoryBuffer::getMemBufferCopy(PP.getPredefines(), "<built-in>"),
      SrcMgr::C_System);

  // A line marker, then Clang's own definitions, then those of the flags.
  auto [Marker, Rest] = SM.getBufferData(File).split('\n');
  std::string Kept = Marker.str() + '\n';
  for (;
       Rest.starts_with("#define ") || Rest.starts_with("#pragma push_macro(");
       Rest = Rest.split('\n').second) {
    StringRef Line = Rest.split('\n').first;
    StringRef Name = Line.split(' ').second.split(' ').first;
    if (Name.contains('('))
      Kept.append(Line).push_back('\n');
    else
      Bodies[Name] = Name.end();
  }
  PP.setPredefines(Kept.append(Rest));
}

void PredefinedMacros::define(IdentifierInfo &Name) {
  const char *Body = Bodies.lookup(Name.getName());
  if (!Body)
    return;
  Bodies.erase(Name.getName());

  SourceManager &SM = PP.getSourceManager();
  StringRef Text = SM.getBufferData(File);
  SourceLocation Start = SM.getLocForStartOfFile(File);
  Lexer Raw(Start, PP.getLangOpts(), Text.begin(), Body, Text.end());
  Raw.setParsingPreprocessorDirective(true);
  SmallVector<Token> Tokens;
  for (Token Tok; !Raw.LexFromRawLexer(Tok) && Tok.isNot(tok::eod);) {
    if (Tok.is(tok::raw_identifier))
      PP.LookUpIdentifierInfo(Tok);
    Tok.clearFlag(Token::StartOfLine);
    Tokens.push_back(Tok);
  }

  SourceLocation Loc =
      Start.getLocWithOffset(Body - Text.begin() - Name.getLength());
  MacroInfo *Macro = PP.AllocateMacroInfo(Loc);
  Macro->setTokens(Tokens, PP.getPreprocessorAllocator());
  Macro->setDefinitionEndLoc(Tokens.empty() ? Loc
                                            : Tokens.back().getLocation());
  PP.appendDefMacroDirective(&Name, Macro);
}
