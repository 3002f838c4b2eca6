//===- Builder.h - Precompiling headers -------------------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_PREAMBLE_BUILDER_H
#define KJIT_LIB_FRONTEND_PREAMBLE_BUILDER_H

#include "Frontend/Preamble/Preamble.h"
#include "Frontend/Unit.h"

namespace kjit {

struct PreambleRecipe {
  llvm::ArrayRef<LeadingDirective> Directives;
  /// The source's other macros. If the headers mention one, the build is of no
  /// use but for its Mentions, and ends early.
  llvm::ArrayRef<llvm::StringRef> LeftOut;
  /// The directives have to run in the source's folder.
  bool LooksNearby;
};

/// Never null, but it may be refused.
std::unique_ptr<Preamble> buildPreamble(const Invocation &How,
                                        const UnitInput &Input,
                                        const UnitHooks &Hooks,
                                        const PreambleRecipe &Recipe);

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_PREAMBLE_BUILDER_H
