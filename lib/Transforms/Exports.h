//===- Exports.h - Dropping what no caller can reach ------------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_EXPORTS_H
#define KJIT_LIB_TRANSFORMS_EXPORTS_H

#include "Signature/Interface.h"

namespace llvm {
class Function;
class GlobalValue;
class Module;
} // namespace llvm

namespace kjit {

/// The value that an object file would call \p Symbol, or null.
llvm::GlobalValue *findSymbol(llvm::Module &M, llvm::StringRef Symbol);
/// The definition behind it, through any alias; or null.
llvm::Function *findFunction(llvm::Module &M, llvm::StringRef Symbol);

/// Deletes what no external symbol reaches.
void dropUnreached(llvm::Module &M);

/// Does so once all is private but the \p Kernels, their thunks, and that for
/// which \p IsRoot holds.
void keepOnly(llvm::Module &M, llvm::ArrayRef<Signature> Kernels,
              llvm::function_ref<bool(const llvm::GlobalValue &)> IsRoot = {});

/// Makes everything in \p M private but the kernels and variables of \p API,
/// and deletes what those do not reach, so that it need not link.
///
/// A variable that only points to other things, such as a table of functions,
/// is dropped from both unless a kernel uses it or \p Named has it.
void keepOnlyInterface(llvm::Module &M, Interface &API,
                       llvm::ArrayRef<llvm::StringRef> Named);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_EXPORTS_H
