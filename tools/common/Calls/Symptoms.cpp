//===- Symptoms.cpp - A crash, told in a sentence -------------------------===//
#include "Symptoms.h"

#include "Threads.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace llvm;

namespace kjit::run {

namespace {
enum class Access { Unknown, Read, Write, Execute };

struct Machine {
  uintptr_t StackPointer = UINTPTR_MAX;
  Access Kind = Access::Unknown;
};
} // namespace

static Machine inspect(const ucontext_t &Context) {
  Machine State;
  constexpr greg_t PageFault = 14, WriteBit = 2, FetchBit = 16;
  const greg_t *Registers = Context.uc_mcontext.gregs;
  State.StackPointer = Registers[REG_RSP];
  if (Registers[REG_TRAPNO] != PageFault)
    return State;
  State.Kind = Registers[REG_ERR] & WriteBit ? Access::Write : Access::Read;
  if (Registers[REG_ERR] & FetchBit)
    State.Kind = Access::Execute;
  return State;
}

static StringRef verbOf(Access Kind) {
  constexpr StringLiteral Verbs[] = {"access to", "read of", "write to",
                                     "call of"};
  return Verbs[static_cast<size_t>(Kind)];
}

/// \p Offset is in bytes, from the start of the victim's storage.
static void describeStray(raw_ostream &OS, const Operand &Victim,
                          ptrdiff_t Offset, Access Kind) {
  const auto Count = static_cast<ptrdiff_t>(Victim.storage().count());
  const auto Origin =
      static_cast<ptrdiff_t>(Victim.Spread ? Victim.Spread->Origin : 0);
  const ptrdiff_t Index = divideFloorSigned(
      Offset, std::max<ptrdiff_t>(Victim.Values->element().Size, 1));
  const StringRef Name = Victim.Name;
  if (Index >= 0 && Index < Count) {
    OS << "wrote to " << Name << '[' << Index - Origin << "], but ";
    if (finalPointee(Victim.Pointer).isConst())
      OS << '\'' << Name << "' is const";
    else
      OS << "the contract calls '"
         << (Victim.List.empty() ? Victim.Name : Victim.List)
         << "' `in`, so it is read-only";
    return;
  }
  OS << "ran off the " << (Index < 0 ? "start" : "end") << " of '" << Name
     << "': " << verbOf(Kind) << ' ' << Name << '[' << Index - Origin
     << "], but " << Name;
  if (Victim.Spread)
    OS << " spans " << Name << '[' << -Origin << "] to " << Name << '['
       << Count - 1 - Origin << ']';
  else
    OS << " has " << Count << (Count == 1 ? " element" : " elements");
}

void describeStrayWrite(raw_ostream &OS, const Operand &Victim,
                        ptrdiff_t Offset) {
  describeStray(OS, Victim, Offset, Access::Write);
}

/// Where such a stack ends is not known, and anything may lie above it.
static bool overflowsOwnStack(uintptr_t Address, uintptr_t StackPointer) {
  constexpr uintptr_t Reach = 1 << 16;
  return AbsoluteDifference(Address, StackPointer) < Reach;
}

static void describeBadAccess(raw_ostream &OS, const Suspect &Who,
                              const siginfo_t &Info, const Machine &State) {
  const auto Address = reinterpret_cast<uintptr_t>(Info.si_addr);
  if (Info.si_code == SI_KERNEL) {
    OS << "crashed: an access through a wild pointer, or through one that is "
          "not aligned as its instruction needs";
    return;
  }
  const Operand *Victim = find_if(Who.Arrays, [&](const Operand &Each) {
    return State.Kind != Access::Execute &&
           Each.storage().memory().surrounds(Info.si_addr);
  });
  const bool IsInArray = Victim != Who.Arrays.end();
  if (Who.HasOwnStacks
          ? !IsInArray && overflowsOwnStack(Address, State.StackPointer)
          : isStackOverflow(Address, State.StackPointer)) {
    OS << "crashed: stack overflow, from deep recursion or a large local array";
    return;
  }
  if (IsInArray)
    return describeStray(OS, *Victim,
                         static_cast<char *>(Info.si_addr) -
                             Victim->storage().at(0),
                         State.Kind);

  constexpr uintptr_t NullPages = 1 << 16;
  OS << "crashed: " << verbOf(State.Kind) << " the invalid address 0x";
  OS.write_hex(Address) << (Address < NullPages ? ", from a null pointer" : "");
}

void describeSignal(raw_ostream &OS, const Suspect &Who, const siginfo_t &Info,
                    const ucontext_t &Context) {
  const int Signal = Info.si_signo;
  if (Signal == SIGABRT && Who.IsRunByDriver)
    OS << "made its driver abort: it wrote outside its arrays, or the device's "
          "compiler failed";
  else if (Signal == SIGABRT)
    OS << "aborted: a failed assertion, an uncaught exception or abort()";
  else if (Info.si_code <= 0)
    OS << "was ended by a signal";
  else if (Signal == SIGSEGV || Signal == SIGBUS)
    describeBadAccess(OS, Who, Info, inspect(Context));
  else if (Signal == SIGFPE && Info.si_code == FPE_INTDIV)
    OS << "crashed: an integer division by zero, or one that overflows";
  else if (Signal == SIGFPE)
    OS << "crashed: an arithmetic exception";
  else
    OS << "crashed: a trap, or an instruction that this CPU lacks";
  OS << " (SIG" << sigabbrev_np(Signal) << ')';
}

} // namespace kjit::run
