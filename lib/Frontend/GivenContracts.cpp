//===- GivenContracts.cpp - Contracts given with a compile ----------------===//

#include "Frontend/GivenContracts.h"
#include "Signature/ContractChecker.h"
#include "Signature/ContractText.h"
#include "Signature/Interface.h"
#include "Support/Error.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"

using namespace kjit;
using namespace llvm;

using Candidates = MapVector<Signature *, const ContractTokens *>;

static std::optional<ContractMistake> tryOn(Signature &Sig,
                                            const ContractTokens &Tokens) {
  if (Tokens.empty())
    return ContractMistake(0,
                           "a macro's arguments do not match its definition");
  if (Error E = applyContractTokens(Sig, Tokens))
    return ContractMistake::take(std::move(E));
  return std::nullopt;
}

static Error applyToNamed(const GivenContract &Given,
                          const Candidates &Kernels) {
  unsigned BestRank = 0;
  for (const Signature *Sig : Kernels.keys())
    BestRank = std::max(BestRank, Sig->Name.rank(Given.Kernel));
  for (auto [Sig, Tokens] : Kernels)
    if (Sig->Name.rank(Given.Kernel) == BestRank)
      if (std::optional<ContractMistake> Mistake = tryOn(*Sig, *Tokens))
        return fail(KJIT_ERROR_USAGE, "{0}",
                    describeMistake(*Sig, Given.Text, *Mistake));
  return Error::success();
}

static Error applyToFitting(StringRef Text, const Candidates &Kernels) {
  if (Kernels.empty())
    return fail(KJIT_ERROR_USAGE, "there is no kernel for the contract");
  bool FitsAny = false;
  // The nearest miss has the most of the text's names, then the latest mistake.
  std::pair<ptrdiff_t, ContractPlace> Best = {-1, 0};
  std::string Cause;
  for (auto [Sig, Tokens] : Kernels) {
    std::optional<ContractMistake> Mistake = tryOn(*Sig, *Tokens);
    FitsAny |= !Mistake;
    if (FitsAny)
      continue;
    auto IsParam = [Sig = Sig](const ContractToken &Tok) {
      return Sig->findParam(Tok.Text).has_value();
    };
    if (std::pair Fit(count_if(*Tokens, IsParam), Mistake->Where); Fit > Best) {
      Best = Fit;
      Cause = describeMistake(*Sig, Text, *Mistake);
    }
  }
  if (FitsAny)
    return Error::success();
  if (Kernels.size() > 1)
    Cause += formatv("\nnote: the contract fits none of the {0} kernels, and "
                     "this one comes nearest",
                     Kernels.size());
  return fail(KJIT_ERROR_USAGE, "{0}", Cause);
}

Error kjit::applyGivenContracts(ArrayRef<GivenContract> Given,
                                ArrayRef<BoundContract> Bound,
                                Interface &Module) {
  if (Given.empty())
    return Error::success();
  StringMap<Signature *> BySymbol;
  for (Signature &Sig : Module.Kernels)
    BySymbol[Sig.Symbol] = &Sig;
  // Where several sources define a kernel, the first counts, as in merging.
  std::vector<Candidates> Kernels(Given.size());
  for (const BoundContract &B : Bound)
    Kernels[B.Index].try_emplace(BySymbol.at(B.Symbol), &B.Tokens);

  for (auto [Contract, Own] : zip_equal(Given, Kernels)) {
    bool IsNamed = !Contract.Kernel.empty();
    if (IsNamed && Own.empty())
      return Module.checkDefines(Contract.Kernel);
    if (Error E = IsNamed ? applyToNamed(Contract, Own)
                          : applyToFitting(Contract.Text, Own))
      return E;
  }
  return Error::success();
}
