//===- Console.cpp - Standard output and standard error -------------------===//
#include "Console.h"

#include "Printer.h"
#include "llvm/ADT/SmallString.h"

#include <cstdio>
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace kjit::run {

/// A kernel's `std::cout` is that of the shared libstdc++, not of our own copy,
/// and has a buffer to itself after `sync_with_stdio(false)`.
static void flushKernelCout() {
  void *Library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
  if (!Library)
    return;
  // The stream is all zeros until something includes <iostream>.
  auto *Cout = static_cast<void **>(dlsym(Library, "_ZSt4cout"));
  auto *Flush =
      reinterpret_cast<void *(*)(void *)>(dlsym(Library, "_ZNSo5flushEv"));
  if (Cout && *Cout && Flush)
    Flush(Cout);
  dlclose(Library);
}

void flushKernelOutput() {
  flushKernelCout();
  std::fflush(nullptr);
}

Console::Console(bool JSON) : JSON(JSON), AnswerFD(STDOUT_FILENO) {
  if (!JSON)
    return;
  AnswerFD = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void Console::answer(function_ref<void(raw_ostream &)> Print) {
  flushKernelOutput();
  Answered = true;
  if (AnswerFD < 0)
    throw Failure(FailureKind::File, "standard output is closed");
  raw_fd_ostream OS(AnswerFD, /*shouldClose=*/false);
  Print(OS);
  OS.flush();
  if (const std::error_code EC = OS.error()) {
    OS.clear_error();
    throw Failure(FailureKind::File,
                  "cannot write to standard output: " + EC.message());
  }
}

void printErrorMember(raw_ostream &OS, FailureKind Kind, StringRef Message) {
  OS << R"("error": {"kind": ")" << nameOf(Kind) << R"(", "message": )";
  printJSONString(OS, Message);
  OS << '}';
}

static void writeWithoutHeap(int FD, function_ref<void(raw_ostream &)> Print) {
  SmallString<4096> Text;
  raw_svector_ostream Buffer(Text);
  Print(Buffer);
  if (FD < 0)
    return;
  raw_fd_ostream OS(FD, /*shouldClose=*/false, /*unbuffered=*/true);
  OS << Text;
  // There is nowhere left to report a failure to report.
  OS.clear_error();
}

int Console::fail(FailureKind Kind, StringRef Message) {
  Message = Message.rtrim();
  writeWithoutHeap(STDERR_FILENO, [&](raw_ostream &OS) {
    // Editors look for the compiler's "file:line:" at the start of a line.
    OS << (Kind == FailureKind::Compile ? "" : "kjit-run: ") << Message << '\n';
  });
  if (JSON && !std::exchange(Answered, true))
    writeWithoutHeap(AnswerFD, [&](raw_ostream &OS) {
      OS << '{';
      printErrorMember(OS, Kind, Message);
      OS << "}\n";
    });
  return exitStatusOf(Kind);
}

} // namespace kjit::run
