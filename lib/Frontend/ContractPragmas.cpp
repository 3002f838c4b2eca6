//===- ContractPragmas.cpp - #pragma kjit ---------------------------------===//

#include "Frontend/ContractPragmas.h"
#include "Frontend/ContractScope.h"
#include "Signature/ContractChecker.h"
#include "Signature/ContractParser.h"
#include "clang/AST/DeclFriend.h"
#include "clang/Lex/Pragma.h"
#include "clang/Parse/Parser.h"

using namespace clang;
using namespace kjit;

class ContractPragmas::Handler : public PragmaHandler {
public:
  explicit Handler(ContractPragmas &Owner)
      : PragmaHandler("kjit"), Owner(Owner) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer, Token &Name) override {
    SmallVector<Token, 32> Written;
    do
      PP.LexUnexpandedToken(Written.emplace_back());
    while (!Written.back().isOneOf(tok::eod, tok::eof));
    SourceContract Text(PP, Written);
    Owner.Pragmas.push_back({std::move(Text), Name.getLocation()});
  }

private:
  ContractPragmas &Owner;
};

ContractPragmas::ContractPragmas(Preprocessor &PP) : PP(PP) {
  // The preprocessor owns its handlers.
  PP.AddPragmaHandler(new Handler(*this));
}

void ContractPragmas::extendOpen(const Token &Tok) {
  bool OpensLinkage =
      std::exchange(FollowsString, Tok.is(tok::string_literal)) &&
      Tok.is(tok::l_brace);
  if (Tok.isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::eof) &&
      !OpensLinkage)
    FirstOpen = Pragmas.size();
  else
    OpenAt[Tok.getLocation()] = {FirstOpen, Pragmas.size()};
}

void ContractPragmas::attach(const DeclContext &Scope) {
  // A preamble has no pragmas, and need not be read.
  for (const Decl *D : Scope.noload_decls()) {
    if (const auto *Friend = dyn_cast<FriendDecl>(D))
      D = Friend->getFriendDecl();
    if (const auto *Template = dyn_cast_if_present<TemplateDecl>(D))
      D = Template->getTemplatedDecl();
    if (!D || D->isImplicit())
      continue;
    if (isa<LinkageSpecDecl, NamespaceDecl, CXXRecordDecl>(D))
      attach(*cast<DeclContext>(D));
    const auto *Function = dyn_cast<FunctionDecl>(D);
    if (!Function)
      continue;
    // Braces come between the two in `struct R { int x; } f(void)`.
    for (SourceLocation At : {Function->getBeginLoc(), Function->getLocation()})
      for (auto [I, End] = OpenAt.lookup(At); I != End; ++I)
        if (!Pragmas[I].Before) {
          Pragmas[I].Before = Function;
          ByFunction[Function->getCanonicalDecl()].push_back(I);
        }
  }
}

void ContractPragmas::finish(Parser &P) {
  if (Pragmas.empty())
    return;
  attach(*P.getActions().getASTContext().getTranslationUnitDecl());
  for (size_t I = 0, End = Pragmas.size(); I != End; ++I) {
    Pragmas[I].Text.evaluateConstants(P);
    if (!Pragmas[I].Before)
      PP.Diag(Pragmas[I].Loc,
              PP.getDiagnostics().getCustomDiagID(
                  DiagnosticsEngine::Error,
                  "'#pragma kjit' must stand before the declaration of a "
                  "function, outside any body"));
  }
}

void ContractPragmas::report(llvm::Error E, const FunctionDecl &Function) {
  if (!E)
    return;
  ContractMistake Mistake = ContractMistake::take(std::move(E));
  if (!Reported.emplace(Mistake.Where, Mistake.Message).second)
    return;
  DiagnosticsEngine &Diags = PP.getDiagnostics();
  Diags.Report(SourceLocation::getFromRawEncoding(Mistake.Where),
               Diags.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
      << Mistake.Message;
  if (Function.getTemplateSpecializationKind() != TSK_Undeclared)
    Diags.Report(Function.getLocation(),
                 Diags.getCustomDiagID(DiagnosticsEngine::Note,
                                       "in the contract for %0"))
        << &Function;
}

static bool spellsTheSame(const ContractTokens &L, const ContractTokens &R) {
  auto Text = std::mem_fn(&ContractToken::Text);
  return llvm::equal(llvm::map_range(L, Text), llvm::map_range(R, Text));
}

void ContractPragmas::apply(const FunctionDecl &Function, Signature &Sig) {
  SmallVector<size_t, 1> Own = ByFunction.lookup(Function.getCanonicalDecl());
  if (Own.empty())
    if (const FunctionDecl *Pattern =
            Function.getTemplateInstantiationPattern(/*ForDefinition=*/false))
      Own = ByFunction.lookup(Pattern->getCanonicalDecl());
  if (Own.empty())
    return;

  ContractTokens Level;
  SmallVector<std::pair<const FunctionDecl *, ContractTokens>, 1> Bound;
  for (size_t I : Own) {
    Pragma &P = Pragmas[I];
    P.IsChecked = true;
    ContractTokens Tokens =
        P.Text.bind(ContractScope(Function, Sig, *P.Before));
    // A definition may repeat the pragma of its prototype.
    if (llvm::none_of(Bound, [&](const auto &Earlier) {
          return Earlier.first != P.Before &&
                 spellsTheSame(Earlier.second, Tokens);
        }))
      llvm::append_range(Level, Tokens);
    Bound.emplace_back(P.Before, std::move(Tokens));
  }
  report(Function.isTemplated() ? syntax::parse(Level).takeError()
                                : applyContractTokens(Sig, Level),
         Function);
}

std::vector<const FunctionDecl *> ContractPragmas::unchecked() const {
  std::vector<const FunctionDecl *> Functions;
  for (const auto &[Function, Own] : ByFunction)
    if (!Pragmas[Own.front()].IsChecked)
      Functions.push_back(Function->getDefinition()
                              ? Function->getDefinition()
                              : Pragmas[Own.front()].Before);
  return Functions;
}
