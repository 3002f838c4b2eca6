//===- Hazards.cpp - What a preamble cannot carry -------------------------===//

#include "Frontend/Preamble/Hazards.h"
#include "clang/Basic/SourceManagerInternals.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaOpenMP.h"
#include "llvm/ADT/Sequence.h"

using namespace clang;
using kjit::Hazards;

/// Saving an expression recurses once for each of its levels.
static constexpr unsigned MaxTokensInStatement = 100'000;

void Hazards::sawToken(const Token &Tok) {
  if (Tok.isOneOf(tok::semi, tok::comma, tok::eod))
    TokensInStatement = 0;
  Found |= ++TokensInStatement > MaxTokensInStatement;
  if (!IsInPragma)
    return;

  if (Tok.is(tok::eod) || Tok.isAnnotation())
    return judgePragma();
  if (Tok.isLiteral() && Tok.getLiteralData())
    Pragma.emplace_back(Tok.getLiteralData(), Tok.getLength());
  else if (!Tok.isLiteral() && Tok.isNot(tok::raw_identifier) &&
           Tok.getIdentifierInfo())
    Pragma.push_back(Tok.getIdentifierInfo()->getName());
  if (Pragma.size() == 3)
    judgePragma();
}

void Hazards::PragmaDirective(SourceLocation Loc, PragmaIntroducerKind) {
  if (IsInPragma)
    judgePragma();
  // Each compile runs Clang's own again.
  IsInPragma = !PP.getSourceManager().isWrittenInBuiltinFile(Loc);
}

void Hazards::judgePragma() {
  IsInPragma = false;
  Pragma.resize(3);
  auto [First, Second, Third] = std::tuple(Pragma[0], Pragma[1], Pragma[2]);
  Pragma.clear();
  if (First == "GCC" || First == "clang") {
    First = Second;
    Second = Third;
  }

  if (First == "push_macro" || First == "pop_macro") {
    int &Depth = Pushed[Second];
    Depth += First == "push_macro" ? 1 : -1;
  } else if (First == "omp") {
    Found |= Second == "requires" || Third == "target";
  } else {
    static constexpr llvm::StringLiteral Unsaved[] = {"kjit",
                                                      "weak",
                                                      "redefine_extname",
                                                      "section",
                                                      "deprecated",
                                                      "final",
                                                      "restrict_expansion",
                                                      "dependency",
                                                      "include_alias",
                                                      "max_tokens_here",
                                                      "max_tokens_total",
                                                      "comment",
                                                      "unsafe_buffer_usage"};
    Found |= llvm::is_contained(Unsaved, First);
  }
}

void Hazards::MacroExpands(const Token &Name, const MacroDefinition &Macro,
                           SourceRange, const MacroArgs *) {
  if (!Macro.getMacroInfo() || !Macro.getMacroInfo()->isBuiltinMacro())
    return;
  StringRef Spelling = Name.getIdentifierInfo()->getName();
  const SourceManager &SM = PP.getSourceManager();
  Found |= llvm::is_contained(
               {"__BASE_FILE__", "__DATE__", "__TIME__", "__TIMESTAMP__"},
               Spelling) ||
           (Spelling == "__LINE__" &&
            SM.isWrittenInMainFile(SM.getExpansionLoc(Name.getLocation())));
}

/// Clang would make absolute the name that a #line gives.
static bool hasRelativeLineNames(SourceManager &SM) {
  if (!SM.hasLineTable())
    return false;
  const LineTableInfo &Table = SM.getLineTable();
  return llvm::any_of(llvm::seq(Table.getNumFilenames()), [&](unsigned I) {
    StringRef Name = Table.getFilename(I);
    return Name != "<built-in>" && Name != "<command line>" &&
           (!Name.starts_with("/") || Name.contains("/./") ||
            Name.contains("//"));
  });
}

bool Hazards::leftState(Sema &S) const {
  const SemaOpenMP &OpenMP = S.OpenMP();
  return llvm::any_of(Pushed, [](auto &Entry) { return Entry.second > 0; }) ||
         !S.PragmaAttributeStack.empty() || S.VisContext ||
         S.AlignPackStack.hasValue() || !S.AlignPackStack.Stack.empty() ||
         S.FpPragmaStack.hasValue() || !S.FpPragmaStack.Stack.empty() ||
         !S.UnusedPrivateFields.empty() || OpenMP.isInOpenMPAssumeScope() ||
         OpenMP.hasGlobalOpenMPAssumes() ||
         OpenMP.isInOpenMPDeclareVariantScope() ||
         hasRelativeLineNames(S.getSourceManager());
}
