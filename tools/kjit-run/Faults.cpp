//===- Faults.cpp - A crash, told in a sentence ---------------------------===//
#include "Faults.h"

#include "Threads.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/MathExtras.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

using namespace llvm;

namespace kjit::run {

// A signal handler can be given its state in no other way.
static Console *Reporter = nullptr;
static pid_t OwnProcess = 0;
static std::atomic<const Suspect *> Running = nullptr;

/// Null in a child that a kernel forked: how that ends is the kernel's affair.
static const Suspect *runningHere() {
  return getpid() == OwnProcess ? Running.load() : nullptr;
}

[[noreturn]] static void endProcess(int Status) {
  for (;;)
    syscall(SYS_exit_group, Status);
}

[[noreturn]] static void die(const Suspect &Who,
                             function_ref<void(raw_ostream &)> Describe) {
  // Threads of a parallel loop tend to crash together. The first one speaks.
  static std::atomic_flag Dying;
  if (Dying.test_and_set())
    for (;;)
      pause();

  SmallString<1024> Message;
  raw_svector_ostream OS(Message);
  OS << Who.Name << ' ';
  Describe(OS);
  if (ftrylockfile(stdout) == 0)
    std::fflush(stdout);
  endProcess(Reporter->fail(FailureKind::Fault, Message));
}

//===- Signals ------------------------------------------------------------===//

namespace {
enum class Access { Unknown, Read, Write, Execute };

struct Machine {
  uintptr_t StackPointer = UINTPTR_MAX;
  Access Kind = Access::Unknown;
};
} // namespace

static Machine inspect([[maybe_unused]] const ucontext_t &Context) {
  Machine State;
#if defined(__x86_64__)
  constexpr greg_t PageFault = 14, WriteBit = 2, FetchBit = 16;
  const greg_t *Registers = Context.uc_mcontext.gregs;
  State.StackPointer = Registers[REG_RSP];
  if (Registers[REG_TRAPNO] != PageFault)
    return State;
  State.Kind = Registers[REG_ERR] & WriteBit ? Access::Write : Access::Read;
  if (Registers[REG_ERR] & FetchBit)
    State.Kind = Access::Execute;
#elif defined(__aarch64__)
  State.StackPointer = Context.uc_mcontext.sp;
#endif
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

static void describeBadAccess(raw_ostream &OS, const Suspect &Who,
                              const siginfo_t &Info, const Machine &State) {
  const auto Address = reinterpret_cast<uintptr_t>(Info.si_addr);
  if (Info.si_code == SI_KERNEL) {
    OS << "crashed: an access through a wild pointer, or through one that is "
          "not aligned as its instruction needs";
    return;
  }
  if (isStackOverflow(Address, State.StackPointer)) {
    OS << "crashed: stack overflow, from deep recursion or a large local array";
    return;
  }
  for (const Operand &Each : Who.Arrays)
    if (State.Kind != Access::Execute &&
        Each.storage().memory().surrounds(Info.si_addr))
      return describeStray(
          OS, Each, static_cast<char *>(Info.si_addr) - Each.storage().at(0),
          State.Kind);

  constexpr uintptr_t NullPages = 1 << 16;
  OS << "crashed: " << verbOf(State.Kind) << " the invalid address 0x";
  OS.write_hex(Address) << (Address < NullPages ? ", from a null pointer" : "");
}

static void describeSignal(raw_ostream &OS, const Suspect &Who,
                           const siginfo_t &Info, const Machine &State) {
  const int Signal = Info.si_signo;
  if (Signal == SIGABRT)
    OS << "aborted: a failed assertion, an uncaught exception or abort()";
  else if (Info.si_code <= 0)
    OS << "was ended by a signal";
  else if (Signal == SIGSEGV || Signal == SIGBUS)
    describeBadAccess(OS, Who, Info, State);
  else if (Signal == SIGFPE && Info.si_code == FPE_INTDIV)
    OS << "crashed: an integer division by zero, or one that overflows";
  else if (Signal == SIGFPE)
    OS << "crashed: an arithmetic exception";
  else
    OS << "crashed: a trap, or an instruction that this CPU lacks";
  OS << " (SIG" << sigabbrev_np(Signal) << ')';
}

static void onSignal(int Signal, siginfo_t *Info, void *Context) {
  const Suspect *Who = runningHere();
  if (!Who) {
    std::signal(Signal, SIG_DFL);
    std::raise(Signal);
    return;
  }
  const Machine State = inspect(*static_cast<ucontext_t *>(Context));
  die(*Who, [&](raw_ostream &OS) { describeSignal(OS, *Who, *Info, State); });
}

//===- Exits and exceptions -----------------------------------------------===//

static void refuseExit(int Status, StringRef Function) {
  const Suspect *Who = runningHere();
  if (!Who || Who->MayExit)
    return;
  flushKernelOutput();
  die(*Who, [&](raw_ostream &OS) {
    OS << "called " << Function << '(' << Status << ") instead of returning";
  });
}

[[noreturn]] static void onBareExit(int Status) {
  refuseExit(Status, "_exit");
  const Suspect *Who = runningHere();
  endProcess(Who && Who->OnBareExit ? Who->OnBareExit(Status) : Status);
}

[[noreturn]] static void onException(const Suspect &Who, StringRef What) {
  flushKernelOutput();
  die(Who, [&](raw_ostream &OS) {
    OS << "threw an uncaught exception";
    if (const std::type_info *Type = abi::__cxa_current_exception_type())
      if (const char *Name =
              abi::__cxa_demangle(Type->name(), nullptr, nullptr, nullptr))
        OS << " of type " << Name;
    OS << (What.empty() ? "" : ": ") << What;
  });
}

void installFaultHandlers(Console &Out) {
  Reporter = &Out;
  OwnProcess = getpid();
  prepareMainThread();

  struct sigaction Action{};
  Action.sa_sigaction = onSignal;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (int Signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
    sigaction(Signal, &Action, nullptr);
  on_exit([](int Status, void *) { refuseExit(Status, "exit"); }, nullptr);
}

void runSuspect(const Suspect &Who, function_ref<void()> Code) {
  const Suspect *Outer = Running.exchange(&Who);
  try {
    Code();
  } catch (const Error &) {
    Running = Outer;
    throw;
  } catch (const std::exception &Thrown) {
    onException(Who, Thrown.what());
  } catch (...) {
    onException(Who, "");
  }
  Running = Outer;

  for (const Operand &Each : Who.Arrays) {
    if (const auto Offset = Each.storage().memory().findStrayWrite()) {
      std::string Message = Who.Name + " ";
      raw_string_ostream OS(Message);
      describeStray(OS, Each, *Offset, Access::Write);
      throw Failure(FailureKind::Fault, Message);
    }
  }
}

} // namespace kjit::run

// These two run no handlers, so they are replaced instead.
// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" void _exit(int Status) { kjit::run::onBareExit(Status); }
extern "C" void _Exit(int Status) noexcept { _exit(Status); }
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
