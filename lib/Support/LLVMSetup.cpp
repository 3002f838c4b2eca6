//===- LLVMSetup.cpp - LLVM's process-wide state --------------------------===//

#include "Support/LLVMSetup.h"
#include "Support/Guard.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"

#include <mutex>

using namespace llvm;

static void onFatalError(void *, const char *Reason, bool) {
  kjit::abandonCompile(Reason);
}

static void onOutOfMemory(void *, const char *, bool) {
  kjit::abandonCompile("the compiler ran out of memory");
  std::abort();
}

void kjit::initializeLLVM() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    install_fatal_error_handler(onFatalError);
    install_bad_alloc_error_handler(onOutOfMemory);
    install_out_of_memory_new_handler();
  });
}

// LLVM and Clang print and abort in places that no handler covers: the
// assembler's `.print` and the warning for an unknown feature in a `target`
// attribute are two. The linker's --wrap sends their calls of llvm::outs(),
// llvm::errs(), abort() and exit() here.

namespace {
class DiscardingStream final : public raw_fd_ostream {
public:
  DiscardingStream()
      : raw_fd_ostream(/*fd=*/-1, /*shouldClose=*/false, /*unbuffered=*/true) {}

private:
  void write_impl(const char *, size_t) override {}
};
} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[noreturn]] void __real_abort();
[[noreturn]] void __real_exit(int);
int __real___cxa_atexit(void (*)(void *), void *, void *);
extern void *__dso_handle;

raw_fd_ostream *__wrap__ZN4llvm4errsEv() {
  static DiscardingStream Stream;
  return &Stream;
}

raw_fd_ostream *__wrap__ZN4llvm4outsEv() { return __wrap__ZN4llvm4errsEv(); }

[[noreturn]] void __wrap_abort() {
  kjit::abandonCompile("the compiler gave up on this source");
  __real_abort();
}

[[noreturn]] void __wrap_exit(int Status) {
  kjit::abandonCompile("the compiler gave up on this source");
  __real_exit(Status);
}

// The library's static objects are never destroyed: the host may still compile,
// in an exit handler of its own or on another thread, while it exits.
int __wrap___cxa_atexit(void (*Handler)(void *), void *Object, void *Owner) {
  return Owner == &__dso_handle ? 0
                                : __real___cxa_atexit(Handler, Object, Owner);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
