//===- Specializer.h - Folding values into a kernel -------------*- C++ -*-===//
//
// Each error is a clause that says why the values cannot be folded in. After
// one, the module is of no more use.
//
//===----------------------------------------------------------------------===//

#ifndef KJIT_LIB_TRANSFORMS_SPECIALIZER_H
#define KJIT_LIB_TRANSFORMS_SPECIALIZER_H

#include "Signature/Interface.h"
#include "Support/ArgumentMap.h"
#include "Transforms/State.h"

namespace kjit {

/// The symbol of \p Kernel's code for any values, even if it is specialised.
llvm::StringRef generalSymbolOf(const Signature &Kernel);

/// Adds a copy of \p Kernel that ignores the arguments of its fixed parameters,
/// and makes that its Symbol. Calls in \p M keep the general code.
llvm::Error addSpecializedKernel(llvm::Module &M, Signature &Kernel,
                                 const llvm::StringMap<ArgumentMap> &Maps);

/// Drops the code that \p API and the constructors of \p M do not reach.
void keepOwnState(llvm::Module &M, const Interface &API);

/// Drops all that \p Kernel does not reach, constructors too, and has the rest
/// use the variables of the first module. \p First has that one's symbols with
/// their addresses, which only code for a GPU has built in.
///
/// Gives whether any variable is left to share.
llvm::Expected<bool> shareState(llvm::Module &M, const Signature &Kernel,
                                const PrivateVariables &Statics,
                                const llvm::StringMap<void *> &First);

} // namespace kjit

#endif // KJIT_LIB_TRANSFORMS_SPECIALIZER_H
