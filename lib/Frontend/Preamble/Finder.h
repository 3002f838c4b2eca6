//===- Finder.h - The preamble for a source ---------------------*- C++ -*-===//
#ifndef KJIT_LIB_FRONTEND_PREAMBLE_FINDER_H
#define KJIT_LIB_FRONTEND_PREAMBLE_FINDER_H

#include "Frontend/Preamble/Store.h"
#include "Frontend/Unit.h"

namespace kjit {

/// Serves the parses of one source. It builds a preamble only if an earlier
/// source wanted it too.
class PreambleFinder {
public:
  PreambleFinder(PreambleStore &Store, const UnitInput &Input)
      : Store(Store), Input(Input), IsOn(Input.Wanted.UsesPreambles) {}

  /// Calls \p Compile, and again with no preambles to be found unless its
  /// result is sure to be the same that way.
  llvm::Expected<Unit> run(llvm::function_ref<llvm::Expected<Unit>()> Compile);

  /// The preamble for as many of the source's includes as can have one. Where
  /// some are refused, \p GivesUp may end the search.
  std::unique_ptr<PreambleUse>
  find(const Invocation &How, UnitHooks &Hooks,
       llvm::function_ref<bool(const Preamble &)> GivesUp = nullptr);

private:
  class Search;

  PreambleStore &Store;
  const UnitInput &Input;
  bool IsOn;
  /// A preamble or a refusal has changed what was parsed.
  bool HasInfluenced = false;
  bool HasFound = false;
  bool HasBuilt = false;
  /// The answer for each family, so that parsing again is not wanting again.
  std::map<Digest, std::pair<std::shared_ptr<const Preamble>,
                             std::vector<LeadingDirective>>>
      Answers;
};

} // namespace kjit

#endif // KJIT_LIB_FRONTEND_PREAMBLE_FINDER_H
