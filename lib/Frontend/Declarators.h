//===- Declarators.h - The shapes that array parameters state ---*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_DECLARATORS_H
#define KJIT_LIB_FRONTEND_DECLARATORS_H

namespace clang {
class FunctionDecl;
} // namespace clang

namespace kjit {

struct Signature;

/// Adds the shape of each parameter such as `double a[n][m]` to the terms of
/// \p Sig, which has none yet and describes \p Function. Where the definition
/// has a plain pointer, a prototype may give the shape.
void readDeclarators(const clang::FunctionDecl &Function, Signature &Sig);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_DECLARATORS_H
