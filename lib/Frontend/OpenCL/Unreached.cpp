//===- Unreached.cpp - What the wanted kernels do not need ----------------===//

#include "Frontend/OpenCL/Unreached.h"
#include "Frontend/OpenCL/Splicer.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace {
struct UseFinder : ConstDynamicRecursiveASTVisitor {
  bool VisitDeclRefExpr(const DeclRefExpr *Use) override {
    if (const auto *Function = dyn_cast<FunctionDecl>(Use->getDecl()))
      if (const FunctionDecl *Definition = Function->getDefinition())
        Kept.insert(Definition);
    return true;
  }

  llvm::SetVector<const Decl *> Kept;
};
} // namespace

void kjit::omitUnreached(ArrayRef<FunctionDecl *> Kernels, Splicer &Text) {
  if (Kernels.empty())
    return;
  UseFinder Finder;
  Finder.Kept.insert_range(Kernels);
  SmallVector<const FunctionDecl *> Removable;
  for (const Decl *D :
       Kernels.front()->getTranslationUnitDecl()->noload_decls()) {
    const auto *Function = dyn_cast<FunctionDecl>(D);
    if (Function && Function->doesThisDeclarationHaveABody() &&
        Function->hasWrittenPrototype() &&
        Text.repeatable(Function->getBody()->getBeginLoc(), D->getEndLoc()))
      Removable.push_back(Function);
    else
      Finder.Kept.insert(D);
  }
  for (size_t I = 0; I != Finder.Kept.size(); ++I)
    Finder.TraverseDecl(Finder.Kept[I]);

  for (const FunctionDecl *Function : Removable)
    if (!Finder.Kept.contains(Function)) {
      Text.insertBefore(Function->getBody()->getBeginLoc(), ";\n#if 0\n");
      Text.insertAfter(Function->getEndLoc(), "#endif\n");
    }
}
