//===- Guard.cpp - Running the compiler inside a host process -------------===//
//
// llvm::CrashRecoveryContext would take over the host's signal handlers, and a
// thread for each compile costs more than a switch of stacks.
//
//===----------------------------------------------------------------------===//

#include "Support/Guard.h"
#include "Support/Error.h"
#include "Support/ForkGate.h"
#include "Support/PerThread.h"
#include "llvm/Support/Errno.h"

#include <cfenv>
#include <optional>
#include <sys/mman.h>
#include <ucontext.h>
#include <utility>

using namespace kjit;
using namespace llvm;

namespace {

/// Address space for a deep stack. Only the pages that are touched take memory.
class Stack {
public:
  Stack() = default;
  Stack(const Stack &) = delete;
  ~Stack() {
    if (Base)
      munmap(Base, Size);
  }

  /// Settles for less where the address space is limited.
  Error reserve() {
    for (size_t Try = Largest; !Base && Try >= Smallest; Try /= 2) {
      void *Mapped =
          mmap(nullptr, Try, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
      if (Mapped == MAP_FAILED)
        continue;
      Base = static_cast<char *>(Mapped);
      Size = Try;
      madvise(Base, Size, MADV_NOHUGEPAGE);
      mprotect(Base, GuardBytes, PROT_NONE);
    }
    if (!Base)
      return fail(KJIT_ERROR_COMPILE, "no memory for the compiler's stack: {0}",
                  sys::StrError());
    return Error::success();
  }

  /// Gives back the memory that an unusually deep compile touched.
  void trim() { madvise(Base, Size - KeptBytes, MADV_DONTNEED); }

  char *Base = nullptr;
  size_t Size = 0;

private:
  static constexpr size_t Largest = 1 << 30, Smallest = 1 << 24;
  static constexpr size_t GuardBytes = 1 << 16, KeptBytes = 1 << 19;
};

struct GuardedRun {
  function_ref<Error()> Compile;
  const Stack &On;
  std::optional<Error> Result;
  ucontext_t Caller;
  /// Not a std::string: the reason may be that memory has run out.
  char Reason[512];
};

} // namespace

static thread_local GuardedRun *CurrentRun;

static void runOnStack() {
  // Switching back restores the host's mode.
  std::fesetenv(FE_DFL_ENV);
  CurrentRun->Result.emplace(CurrentRun->Compile());
}

Error kjit::runGuarded(function_ref<Error()> Compile) {
  assert(!CurrentRun && "guarded runs do not nest");
  Stack &ThreadStack = perThread<Stack>();
  if (Error E = ThreadStack.reserve())
    return E;

  ForkGate Gate;
  GuardedRun Run{Compile, ThreadStack, std::nullopt, {}, {}};
  ucontext_t Callee;
  getcontext(&Callee);
  Callee.uc_stack.ss_sp = ThreadStack.Base;
  Callee.uc_stack.ss_size = ThreadStack.Size;
  Callee.uc_link = &Run.Caller;
  makecontext(&Callee, runOnStack, 0);

  CurrentRun = &Run;
  swapcontext(&Run.Caller, &Callee);
  CurrentRun = nullptr;
  ThreadStack.trim();

  if (Run.Result)
    return std::move(*Run.Result);
  return failWithDiagnostics(
      KJIT_ERROR_COMPILE,
      {Diagnostic::make(KJIT_SEVERITY_ERROR,
                        StringRef(Run.Reason).rtrim().str())});
}

void kjit::abandonCompile(const char *Reason) {
  if (!CurrentRun)
    return;
  snprintf(CurrentRun->Reason, sizeof(CurrentRun->Reason), "%s", Reason);
  setcontext(&CurrentRun->Caller);
}

double kjit::guardedStackUse() {
  if (!CurrentRun)
    return 0;
  const char *Here = static_cast<char *>(__builtin_frame_address(0));
  return 1 - static_cast<double>(Here - CurrentRun->On.Base) /
                 static_cast<double>(CurrentRun->On.Size);
}
