//===- Declarations.cpp - Finding and naming what a source defines --------===//

#include "Frontend/Declarations.h"
#include "Frontend/OpenCL/Spelling.h"
#include "Frontend/Preamble/Reader.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

bool kjit::isInSystemHeader(const Decl &D) {
  return D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation());
}

void kjit::forEachWrittenDeclaration(
    const DeclContext &Scope, llvm::function_ref<void(NamedDecl &)> Visit) {
  for (Decl *D : Scope.noload_decls()) {
    if (D->isInvalidDecl() || D->isImplicit() || D->isFromASTFile())
      continue;
    if (isa<FunctionTemplateDecl>(D) ||
        (isa<FunctionDecl, VarDecl>(D) && !D->isTemplated()))
      Visit(*cast<NamedDecl>(D));
    else if (isa<LinkageSpecDecl, NamespaceDecl, CXXRecordDecl>(D) &&
             !D->isTemplated() && !isInSystemHeader(*D))
      forEachWrittenDeclaration(*cast<DeclContext>(D), Visit);
  }
}

void kjit::forEachDeclaration(const DeclContext &Scope,
                              llvm::function_ref<void(NamedDecl &)> Visit) {
  auto WithInstances = [&](NamedDecl &D) {
    Visit(D);
    if (auto *Template = dyn_cast<FunctionTemplateDecl>(&D);
        Template && Template->isFirstDecl())
      for (FunctionDecl *Instance : Template->specializations())
        Visit(*Instance);
  };
  if (Scope.isTranslationUnit())
    forEachPrecompiled(Scope.getParentASTContext(), WithInstances);
  forEachWrittenDeclaration(Scope, WithInstances);
}

PrintingPolicy kjit::printingPolicy(const ASTContext &Ctx) {
  PrintingPolicy Policy = Ctx.getPrintingPolicy();
  Policy.Bool = true;
  Policy.SuppressUnwrittenScope = true;
  Policy.AnonymousTagLocations = false;
  return Policy;
}

std::string kjit::typeText(const ASTContext &Ctx, QualType T, StringRef Name) {
  if (Ctx.getLangOpts().OpenCL)
    return spellOpenCL(Ctx, T, SpellingFor::Reader, Name);
  std::string Text = Name.str();
  T.getAsStringInternal(Text, printingPolicy(Ctx));
  return Text;
}

static std::string printParams(const ASTContext &Ctx,
                               ArrayRef<QualType> Types) {
  auto Print = [&](QualType T) { return kjit::typeText(Ctx, T); };
  return "(" + llvm::join(llvm::map_range(Types, Print), ", ") + ")";
}

std::string kjit::resolvedParams(const ASTContext &Ctx,
                                 ArrayRef<QualType> Types) {
  return printParams(Ctx, llvm::map_to_vector(Types, [](QualType T) {
                       return T.getCanonicalType().getUnqualifiedType();
                     }));
}

kjit::SourceName kjit::sourceNameOf(const NamedDecl &D) {
  PrintingPolicy Policy = printingPolicy(D.getASTContext());
  SourceName Name;
  llvm::raw_string_ostream OS(Name.Qualified);
  D.getNameForDiagnostic(OS, Policy, /*Qualified=*/true);

  if (const auto *Function = dyn_cast<FunctionDecl>(&D)) {
    auto Types =
        llvm::map_to_vector(Function->parameters(),
                            [](const ParmVarDecl *P) { return P->getType(); });
    Name.Overloads = {resolvedParams(D.getASTContext(), Types),
                      printParams(D.getASTContext(), Types)};
  }
  return Name;
}

std::string kjit::declarationText(const FunctionDecl &Function) {
  PrintingPolicy Policy = printingPolicy(Function.getASTContext());
  std::string Declarator;
  llvm::raw_string_ostream OS(Declarator);
  Function.getNameForDiagnostic(OS, Policy, /*Qualified=*/true);
  OS << '(';
  llvm::ListSeparator Comma;
  for (const ParmVarDecl *Param : Function.parameters())
    OS << Comma
       << typeText(Function.getASTContext(), Param->getOriginalType(),
                   Param->getName());
  if (Function.isVariadic())
    OS << Comma << "...";
  else if (Function.param_empty() && Policy.UseVoidForZeroParams)
    OS << "void";
  OS << ')';
  Function.getReturnType().getAsStringInternal(Declarator, Policy);
  return Declarator;
}
