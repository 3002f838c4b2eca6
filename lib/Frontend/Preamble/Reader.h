//===- Reader.h - Starting a parse from a preamble --------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_PREAMBLE_READER_H
#define KJIT_LIB_FRONTEND_PREAMBLE_READER_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace clang {
class ASTContext;
class CompilerInstance;
class NamedDecl;
class Sema;
} // namespace clang

namespace kjit {

class LazyBuiltins;
struct PreambleUse;
struct UnitInput;

/// Gives \p CI, which has an AST context but no Sema yet, the preamble's state.
/// \p Use and \p Input must outlive it. After a failure it cannot parse.
bool loadPreamble(clang::CompilerInstance &CI, LazyBuiltins &Builtins,
                  const PreambleUse &Use, const UnitInput &Input);

/// Enters the main file, less what a loaded preamble stands in for, and has the
/// preamble's definitions generated.
void enterMainFile(clang::Sema &S);

/// Visits the functions and variables of the preamble of \p Ctx, if it has one,
/// that can matter to the source's interface. The others are not even read.
void forEachPrecompiled(const clang::ASTContext &Ctx,
                        llvm::function_ref<void(clang::NamedDecl &)> Visit);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_PREAMBLE_READER_H
