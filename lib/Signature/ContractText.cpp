//===- ContractText.cpp - Contracts that are given as text ----------------===//

#include "Signature/ContractText.h"
#include "Signature/ContractChecker.h"
#include "Signature/Interface.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace llvm;

static bool continuesCharacter(char C) { return (C & 0xC0) == 0x80; }

std::string kjit::describeMistake(const Signature &Sig, StringRef Text,
                                  const ContractMistake &Mistake) {
  // A generated contract may be one very long line.
  constexpr size_t Context = 100;
  StringRef Before = Text.take_front(Mistake.Where);
  StringRef After = Text.drop_front(Before.size()).split('\n').first;
  Before = Before.substr(Before.rfind('\n') + 1)
               .take_back(Context)
               .drop_while(continuesCharacter);
  size_t Shown = std::min(Context, After.size());
  while (Shown != After.size() && continuesCharacter(After[Shown]))
    ++Shown;

  std::string Line = (Before + After.take_front(Shown)).str();
  for (char &C : Line)
    if (isASCII(C) && !isPrint(C))
      C = ' ';
  size_t Column = Before.size() - count_if(Before, continuesCharacter);
  return formatv("in the contract for '{0}': {1}\n  {2}\n  {3}^",
                 Sig.Name.Qualified, Mistake.Message, Line,
                 std::string(Column, ' '));
}

Error kjit::applyContract(Signature &Sig, StringRef Text) {
  if (Error E = applyContractTokens(Sig, lexContract(Text)))
    return fail(
        KJIT_ERROR_USAGE, "{0}",
        describeMistake(Sig, Text, ContractMistake::take(std::move(E))));
  return Error::success();
}
