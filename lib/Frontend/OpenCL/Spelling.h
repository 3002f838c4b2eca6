//===- Spelling.h - Types as OpenCL C writes them ---------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_OPENCL_SPELLING_H
#define KJIT_LIB_FRONTEND_OPENCL_SPELLING_H

#include "clang/AST/Type.h"

namespace kjit {

enum class SpellingFor {
  /// "global const real *restrict"
  Reader,
  /// "__global const real *restrict", which no macro of the source changes.
  Device,
  /// "__global const float *restrict": the source's typedefs are resolved too,
  /// where what they stand for has a name.
  Check
};

/// Declares \p Name, which may be empty, as a \p T. Clang would print
/// `__private`, and vectors as attributes.
std::string spellOpenCL(const clang::ASTContext &Ctx, clang::QualType T,
                        SpellingFor Use, llvm::StringRef Name = "");

/// Whether \p T can be spelled outside the parameter list that it is in.
bool hasNameAtFileScope(clang::QualType T);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_OPENCL_SPELLING_H
