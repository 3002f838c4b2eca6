//===- Assembly.h - What a module's assembly refers to ----------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_ASSEMBLY_H
#define KJIT_LIB_SUPPORT_ASSEMBLY_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringSet.h"

namespace llvm {
class GlobalValue;
class Instruction;
class Module;
} // namespace llvm

namespace kjit {

/// The text of \p I if it is an `asm` statement, and else empty.
llvm::StringRef assemblyOf(const llvm::Instruction &I);

/// That at file scope, and that of each `asm` statement.
llvm::SmallVector<llvm::StringRef> assemblyOf(const llvm::Module &M);

/// The words of all of a module's assembly. Any of them may be a use of a
/// function or a variable, which LLVM does not see.
class AssemblyWords {
public:
  explicit AssemblyWords(const llvm::Module &M);

  bool has(llvm::StringRef Symbol) const { return Words.contains(Symbol); }
  bool name(const llvm::GlobalValue &Value) const;

private:
  llvm::StringSet<> Words;
};

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_ASSEMBLY_H
