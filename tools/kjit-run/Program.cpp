//===- Program.cpp - A main, run as a program -----------------------------===//
#include "Program.h"
#include "kjit/cpp/module.hpp"

#include "Faults.h"

#include <cstdlib>
#include <unistd.h>

using namespace llvm;

namespace kjit::run {

namespace {
struct Ending {
  /// Does its work once, and not in a forked child.
  int operator()(int Status) {
    if (!Finish || getpid() != Process)
      return Status;
    return std::exchange(Finish, nullptr)(Status);
  }

  function_ref<int(int)> Finish;
  pid_t Process;
};
} // namespace

static void onExit(int Status, void *End) {
  // glibc lets a handler call exit, and goes on with the remaining handlers.
  if (const int Final = (*static_cast<Ending *>(End))(Status); Final != Status)
    std::exit(Final);
}

/// Checked code has no address, and learns from a call how long `argv` is.
static int callChecked(const Kernel &Main, std::vector<char *> &Argv) {
  SmallVector<kjit_arg, 3> Args = {kjit_arg_int(Argv.size() - 1), toArg(Argv),
                                   toArg(environ)};
  Args.truncate(std::min(Args.size(), Main.params().size()));
  // They may point to `const char`.
  for (size_t I = 1; I < Args.size(); ++I)
    if (const Type Stated = Main.params()[I].type();
        Stated.kind() == KJIT_TYPE_POINTER)
      Args[I].type = Stated.element().dtype();
  const Value Status = Main.callList(Args.data(), Args.size());
  return Main.returnType().kind() == KJIT_TYPE_VOID ? 0 : Status.as<int>();
}

static int callMain(const Kernel &Main, std::vector<char *> &Argv) {
  if (Main.module().isChecked())
    return callChecked(Main, Argv);
  // Every form of main can be called as the longest one.
  const int Status = reinterpret_cast<int (*)(int, char **, char **)>(
      Main.address())(static_cast<int>(Argv.size() - 1), Argv.data(), environ);
  return Main.returnType().kind() == KJIT_TYPE_VOID ? 0 : Status;
}

void runProgram(Console &Out, const Kernel &Main,
                std::vector<std::string> Words, double TimeLimit,
                function_ref<int(int)> Finish) {
  std::vector<char *> Argv;
  Argv.reserve(Words.size() + 1);
  for (std::string &Word : Words)
    Argv.push_back(Word.data());
  Argv.push_back(nullptr);

  Ending End{Finish, getpid()};
  on_exit(onExit, &End);
  const Suspect Who{.Name = {"the program"},
                    .MayExit = true,
                    .OnBareExit = End,
                    .TimeLimit = TimeLimit};
  const int Failed = Out.statusOf([&]() -> int {
    runSuspect(Who, [&] { std::exit(callMain(Main, Argv)); });
    llvm_unreachable("the program has exited");
  });
  // A check has stopped it. Exit handlers may still use this frame.
  End.Finish = nullptr;
  exitWithModules(Failed, /*IsOnCPU=*/true, TimeLimit);
}

} // namespace kjit::run
