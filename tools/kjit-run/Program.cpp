//===- Program.cpp - A main, run as a program -----------------------------===//
#include "Program.h"

#include "Faults.h"

#include <cstdlib>
#include <unistd.h>

using namespace llvm;

namespace kjit::run {

namespace {
struct Ending {
  function_ref<int(int)> Finish;
  pid_t Process;
};
} // namespace

static void onExit(int Status, void *Opaque) {
  const auto &End = *static_cast<Ending *>(Opaque);
  if (getpid() != End.Process)
    return;
  // glibc lets a handler call exit, and goes on with the remaining handlers.
  if (const int Final = End.Finish(Status); Final != Status)
    std::exit(Final);
}

void runProgram(const Kernel &Main, std::vector<std::string> Words,
                function_ref<int(int)> Finish) {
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
  runSuspect({"the program", {}, /*MayExit=*/true}, [&] {
    const int Status =
        Entry(static_cast<int>(Words.size()), Argv.data(), environ);
    std::exit(HasStatus ? Status : 0);
  });
  llvm_unreachable("the program has exited");
}

} // namespace kjit::run
