//===- State.h - What a module remembers between calls ----------*- C++ -*-===//
#ifndef KJIT_LIB_TRANSFORMS_STATE_H
#define KJIT_LIB_TRANSFORMS_STATE_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/ValueHandle.h"

#include <string>

namespace llvm {
class GlobalVariable;
class Module;
} // namespace llvm

namespace kjit {

/// Whether its module defines it, and a kernel or the host may change it.
bool holdsState(const llvm::GlobalVariable &Var);

/// Whether \p M has assembly that could define a variable or a constructor.
bool mayHideState(const llvm::Module &M);

/// Whether two loads of \p M could differ in nothing but their addresses.
bool isStateless(const llvm::Module &M);

/// The static variables that a module may write. Its specialisations need them,
/// but to export them before the optimiser would slow its own code.
class PrivateVariables {
public:
  /// \p M must be as it is kept in Artifact::IR.
  explicit PrivateVariables(llvm::Module &M);

  /// What exportSurvivors() calls \p Var; empty if it is not one of them. Saved
  /// artifacts depend on these names.
  std::string symbolOf(const llvm::GlobalVariable &Var) const;

  /// Keeps the optimiser from replacing a flag or a counter by another.
  void pinScalars();
  /// Exports those that the optimiser has not split, folded or dropped, except
  /// any that assembly knows by name.
  void exportSurvivors();
  /// For a module that has come to use another's variables.
  void forget() { Variables.clear(); }

private:
  llvm::SmallVector<llvm::WeakVH, 0> Variables;
};

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_STATE_H
