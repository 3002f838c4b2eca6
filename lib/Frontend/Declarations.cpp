//===- Declarations.cpp - Finding and naming what a source defines --------===//

#include "Frontend/Declarations.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

void kjit::forEachDeclaration(const DeclContext &Scope,
                              llvm::function_ref<void(NamedDecl &)> Visit) {
  const SourceManager &SM = Scope.getParentASTContext().getSourceManager();
  for (Decl *D : Scope.decls()) {
    if (D->isInvalidDecl() || D->isImplicit())
      continue;
    if (isa<FunctionDecl, VarDecl>(D)) {
      if (!D->isTemplated())
        Visit(*cast<NamedDecl>(D));
    } else if (auto *Template = dyn_cast<FunctionTemplateDecl>(D)) {
      Visit(*Template);
      if (Template->isFirstDecl())
        for (FunctionDecl *Instance : Template->specializations())
          Visit(*Instance);
    } else if (isa<LinkageSpecDecl, NamespaceDecl, CXXRecordDecl>(D) &&
               !D->isTemplated() && !SM.isInSystemHeader(D->getLocation())) {
      forEachDeclaration(*cast<DeclContext>(D), Visit);
    }
  }
}

PrintingPolicy kjit::printingPolicy(const ASTContext &Ctx) {
  PrintingPolicy Policy = Ctx.getPrintingPolicy();
  Policy.Bool = true;
  Policy.SuppressUnwrittenScope = true;
  Policy.AnonymousTagLocations = false;
  return Policy;
}

kjit::SourceName kjit::sourceNameOf(const NamedDecl &D) {
  PrintingPolicy Policy = printingPolicy(D.getASTContext());
  SourceName Name;
  llvm::raw_string_ostream OS(Name.Qualified);
  D.getNameForDiagnostic(OS, Policy, /*Qualified=*/true);

  if (const auto *Function = dyn_cast<FunctionDecl>(&D)) {
    SmallVector<std::string> Resolved, Written;
    for (const ParmVarDecl *Param : Function->parameters()) {
      QualType T = Param->getType();
      Resolved.push_back(
          T.getCanonicalType().getUnqualifiedType().getAsString(Policy));
      Written.push_back(T.getAsString(Policy));
    }
    for (const SmallVector<std::string> &Types : {Resolved, Written})
      Name.Overloads.push_back("(" + llvm::join(Types, ", ") + ")");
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
    Param->getOriginalType().print(OS << Comma, Policy, Param->getName());
  if (Function.isVariadic())
    OS << Comma << "...";
  else if (Function.param_empty() && Policy.UseVoidForZeroParams)
    OS << "void";
  OS << ')';
  Function.getReturnType().getAsStringInternal(Declarator, Policy);
  return Declarator;
}

QualType kjit::passedType(const FunctionDecl &Function, unsigned Index) {
  const ParmVarDecl *Param = Function.getParamDecl(Index);
  if (!Param->isKNRPromoted())
    return Param->getType();
  return Function.getType()->castAs<FunctionProtoType>()->getParamType(Index);
}
