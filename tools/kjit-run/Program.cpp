//===- Program.cpp - A main, run as a program -----------------------------===//
#include "Program.h"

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

void runProgram(const Kernel &Main, std::vector<std::string> Words,
                double TimeLimit, function_ref<int(int)> Finish) {
  std::vector<char *> Argv;
  Argv.reserve(Words.size() + 1);
  for (std::string &Word : Words)
    Argv.push_back(Word.data());
  Argv.push_back(nullptr);

  // Every form of main can be called as the longest one.
  auto *Entry =
      reinterpret_cast<int (*)(int, char **, char **)>(Main.address());
  const bool HasStatus = Main.returnType().kind() != KJIT_TYPE_VOID;
  Ending End{Finish, getpid()};
  on_exit(onExit, &End);
  const Suspect Who{.Name = {"the program"},
                    .MayExit = true,
                    .OnBareExit = End,
                    .TimeLimit = TimeLimit};
  runSuspect(Who, [&] {
    const int Status =
        Entry(static_cast<int>(Words.size()), Argv.data(), environ);
    std::exit(HasStatus ? Status : 0);
  });
  llvm_unreachable("the program has exited");
}

} // namespace kjit::run
