//===- Query.cpp - Names looked up as the source would --------------------===//

#include "Frontend/Query.h"
#include "clang/Parse/Parser.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"
#include "clang/Sema/TemplateDeduction.h"

using namespace clang;

SmallVector<Token, 0> kjit::lexQuery(Preprocessor &PP, StringRef Text) {
  SourceManager &SM = PP.getSourceManager();
  FileID File =
      SM.createFileID(llvm::MemoryBuffer::getMemBufferCopy(Text, "<request>"));
  Lexer Raw(File, SM.getBufferOrFake(File), SM, PP.getLangOpts());
  SmallVector<Token, 0> Tokens;
  do {
    Token &Tok = Tokens.emplace_back();
    Raw.LexFromRawLexer(Tok);
    if (Tok.is(tok::raw_identifier))
      PP.LookUpIdentifierInfo(Tok);
  } while (Tokens.back().isNot(tok::eof));
  return Tokens;
}

/// Makes the tokens of \p Text, then an end of file, the parser's next ones.
static void injectTokens(Parser &P, StringRef Text) {
  Preprocessor &PP = P.getPreprocessor();
  SmallVector<Token, 0> Tokens = kjit::lexQuery(PP, Text);
  // A macro call left open takes the first; the parser must still find one.
  Tokens.push_back(Token(Tokens.back()));

  PP.EnterTokenStream(ArrayRef(Tokens).copy(PP.getPreprocessorAllocator()),
                      /*DisableMacroExpansion=*/false, /*IsReinject=*/false);
  P.ConsumeAnyToken();
}

Expr *kjit::parseQuery(Parser &P, StringRef Text) {
  Sema &S = P.getActions();
  DiagnosticsEngine &Diags = S.getDiagnostics();
  // The trap also catches a name that Clang corrects to a similar one.
  DiagnosticErrorTrap Trap(Diags);
  Diags.setSuppressAllDiagnostics(true);
  EnterExpressionEvaluationContext Constant(
      S, Sema::ExpressionEvaluationContext::ConstantEvaluated);

  injectTokens(P, Text);
  ExprResult Result = P.ParseExpression();
  bool IsWhole = P.getCurToken().is(tok::eof);
  while (P.getCurToken().isNot(tok::eof))
    P.ConsumeAnyToken();

  Diags.setSuppressAllDiagnostics(false);
  if (!Result.isUsable() || !IsWhole || Trap.hasErrorOccurred() ||
      Result.get()->containsErrors())
    return nullptr;
  return Result.get()->IgnoreParens();
}

SmallVector<FunctionDecl *> kjit::specialize(Parser &P, StringRef Name) {
  Expr *E = parseQuery(P, Name);
  if (auto *Ref = dyn_cast_if_present<DeclRefExpr>(E))
    if (auto *Function = dyn_cast<FunctionDecl>(Ref->getDecl()))
      return {Function};

  SmallVector<FunctionDecl *> Found;
  auto *Overloads = dyn_cast_if_present<OverloadExpr>(E);
  if (!Overloads)
    return Found;
  TemplateArgumentListInfo Args;
  Overloads->copyTemplateArgumentsInto(Args);
  for (NamedDecl *D : Overloads->decls()) {
    auto *Function = dyn_cast<FunctionDecl>(D->getUnderlyingDecl());
    if (Overloads->hasExplicitTemplateArgs())
      Function = nullptr;
    if (auto *Template =
            dyn_cast<FunctionTemplateDecl>(D->getUnderlyingDecl())) {
      sema::TemplateDeductionInfo Info(E->getExprLoc());
      if (P.getActions().DeduceTemplateArguments(
              Template, &Args, Function, Info, /*IsAddressOfFunction=*/true) !=
          TemplateDeductionResult::Success)
        continue;
    }
    if (Function)
      Found.push_back(Function);
  }
  return Found;
}
