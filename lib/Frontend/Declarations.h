//===- Declarations.h - What a source defines, by name ---------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_DECLARATIONS_H
#define KJIT_LIB_FRONTEND_DECLARATIONS_H

#include "Signature/Interface.h"
#include "clang/AST/Decl.h"
#include "clang/AST/PrettyPrinter.h"

namespace kjit {

/// Visits, in source order, the functions, function templates, their instances
/// and the variables that can be named from file scope. It does not enter the
/// namespaces and classes of system headers. Of a preamble it visits only what
/// forEachPrecompiled() does.
void forEachDeclaration(const clang::DeclContext &Scope,
                        llvm::function_ref<void(clang::NamedDecl &)> Visit);

/// As forEachDeclaration(), but without the instances or a preamble.
void forEachWrittenDeclaration(
    const clang::DeclContext &Scope,
    llvm::function_ref<void(clang::NamedDecl &)> Visit);

bool isInSystemHeader(const clang::Decl &D);

/// How kjit prints names and types.
clang::PrintingPolicy printingPolicy(const clang::ASTContext &Ctx);

/// Declares \p Name, which may be empty, as a \p T.
std::string typeText(const clang::ASTContext &Ctx, clang::QualType T,
                     llvm::StringRef Name = "");

/// "(unsigned long, float *)", however the types were written.
std::string resolvedParams(const clang::ASTContext &Ctx,
                           llvm::ArrayRef<clang::QualType> Types);

SourceName sourceNameOf(const clang::NamedDecl &D);

/// "void saxpy(int n, float a, const float *x, float *y)", as it is written.
std::string declarationText(const clang::FunctionDecl &Function);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_DECLARATIONS_H
