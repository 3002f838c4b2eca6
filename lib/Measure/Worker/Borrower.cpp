//===- Borrower.cpp - The memory behind a caller's arguments --------------===//

#include "Measure/Worker/Borrower.h"
#include "Invoke/Argument.h"
#include "Invoke/NumberText.h"
#include "Measure/ProblemText.h"
#include "Measure/Worker/Worker.h"
#include "Memory/Array.h"
#include "Memory/ArrayArg.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace kjit::measure;
using namespace llvm;

Borrower::~Borrower() {
  for (auto &[Loan, Lease] : reverse(Leases))
    Loan.release(&Lease);
}

Expected<const kjit_lease &> Borrower::acquire(const kjit_loan &Loan) {
  for (const auto &[Earlier, Lease] : Leases)
    if (Earlier.object == Loan.object && Earlier.acquire == Loan.acquire)
      return Lease;
  kjit_lease &Lease = Leases.emplace_back(Loan, kjit_lease{}).second;
  Lease.struct_size = sizeof(Lease);
  Lease.object = Loan.object;
  Lease.direction = KJIT_DIRECTION_IN;
  if (const char *Why = Loan.acquire(&Lease)) {
    Leases.pop_back();
    return fail(KJIT_ERROR_ARGUMENT, "acquiring it failed: {0}", Why);
  }
  if (!isArray(Lease.memory) && !arrayOf(Lease.memory))
    return fail(KJIT_ERROR_ARGUMENT, "acquiring it gave no array");
  return Lease;
}

Expected<Borrower::Plain> Borrower::open(const kjit_arg &Given) {
  if (Error E = validate(Given))
    return E;
  if (const Array *Held = arrayOf(Given))
    return Plain{Held->asArg(), &Held->buffer().context().defaultQueue(),
                 &Held->buffer()};
  if (Given.kind != KJIT_ARG_LOAN)
    return Plain{unwrapPointer(Given)};

  Expected<const kjit_lease &> Lease = acquire(loanOf(Given));
  if (!Lease)
    return Lease.takeError();
  Expected<Plain> Lent = open(Lease->memory);
  if (!Lent)
    return Lent;
  // It was asked for less than a call would ask for.
  Lent->Arg.type.flags &= ~KJIT_DTYPE_CONST;
  Lent->Arg.type.flags |= Given.type.flags & KJIT_DTYPE_CONST;
  if (Lease->queue)
    Lent->Own = unwrap(Lease->queue);
  return Lent;
}

std::string measure::nameArgument(const kjit_arg &Arg, size_t Index) {
  return Arg.name ? formatv("'{0}'", Arg.name).str()
                  : formatv("argument {0}", Index + 1).str();
}

static Expected<int64_t> countElements(Borrower &Lent, const kjit_arg &Given) {
  Expected<Borrower::Plain> Opened = Lent.open(Given);
  if (!Opened)
    return Opened.takeError();
  if (Opened->Arg.kind != KJIT_ARG_LIST)
    return isArray(Opened->Arg) ? ArgLayout(Opened->Arg).count() : 0;
  int64_t Total = 0;
  for (const kjit_arg &Row : rowsOf(Given)) {
    Expected<int64_t> Count = countElements(Lent, Row);
    if (!Count)
      return Count;
    Total += *Count;
  }
  return Total;
}

/// Empty if it says nothing of the problem's size.
static Expected<std::string> describeOne(Borrower &Lent,
                                         const kjit_arg &Given) {
  Expected<Borrower::Plain> Opened = Lent.open(Given);
  if (!Opened)
    return Opened.takeError();
  const kjit_arg &Arg = Opened->Arg;
  StringRef Name = Given.name ? Given.name : "";
  if (isValue(Arg) && isInteger(Arg.type))
    return integerWord(Name, formatNumber(Arg.type, bytesOf(Arg)));
  if (isArray(Arg))
    return arrayWord(Name, ArgLayout(Arg).Extents);
  if (Arg.kind != KJIT_ARG_LIST)
    return "";
  Expected<int64_t> Count = countElements(Lent, Arg);
  if (!Count)
    return Count.takeError();
  return arrayWord(Name, static_cast<int64_t>(Arg.count), *Count);
}

Expected<std::string> measure::describeArguments(ArrayRef<kjit_arg> Args) {
  Borrower Lent;
  std::vector<std::string> Words;
  for (auto [I, Arg] : enumerate(Args)) {
    Expected<std::string> Word = describeOne(Lent, Arg);
    if (!Word)
      return fail(KJIT_ERROR_ARGUMENT, "cannot tune with {0}: {1}",
                  nameArgument(Arg, I), toString(Word.takeError()));
    if (!Word->empty())
      Words.push_back(std::move(*Word));
  }
  return join(Words, " ");
}
