//===- Thunk.h - Calls that Clang lowers for kjit ---------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_THUNK_H
#define KJIT_LIB_FRONTEND_THUNK_H

#include "clang/AST/Decl.h"

namespace kjit {

/// Builds, as AST, the function that calls a kernel from an array of pointers:
///
/// \code
///   void thunk(void *Kernel, void **Args, void *Result) {
///     *(R *)Result = ((R (*)(A, B))Kernel)(*(A *)Args[0], *(B *)Args[1]);
///   }
/// \endcode
///
/// So the calling convention is Clang's, and written nowhere in kjit. As the
/// kernel is an argument, it is not inlined and compiled a second time, and
/// kernels that are called alike share a thunk.
class ThunkBuilder {
public:
  /// The names of the thunks start with \p Prefix.
  ThunkBuilder(clang::ASTContext &Ctx, std::string Prefix)
      : Ctx(Ctx), Prefix(std::move(Prefix)) {}

  /// Gives the thunk, and whether it is new. The kernel's parameters and result
  /// must be copyable as bytes.
  std::pair<clang::FunctionDecl *, bool>
  thunkFor(const clang::FunctionDecl &Kernel);

private:
  clang::FunctionDecl *build(clang::QualType Declared, clang::QualType Callee,
                             clang::SourceLocation Loc);

  clang::ASTContext &Ctx;
  std::string Prefix;
  /// By the callee's two types and its `target` attribute.
  llvm::DenseMap<std::tuple<clang::QualType, clang::QualType, llvm::StringRef>,
                 clang::FunctionDecl *>
      Built;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_THUNK_H
