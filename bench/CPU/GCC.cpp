//===- GCC.cpp - The peer on the CPU: gcc and dlopen ----------------------===//

#include "CPU/GCC.h"
#include "Harness/Scratch.h"

#include <dlfcn.h>
#include <fstream>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

using namespace kjit::bench;

namespace {

/// A shared library with the temporary folder that it is built in.
struct Library {
  Library() = default;
  Library(const Library &) = delete;
  Library &operator=(const Library &) = delete;
  ~Library() {
    if (Handle)
      dlclose(Handle);
  }

  ScratchFolder Folder;
  void *Handle = nullptr;
};

} // namespace

/// Runs a program directly, to spare the peer the cost of a shell.
static void execute(std::vector<const char *> Argv) {
  const std::string Program = Argv.front();
  Argv.push_back(nullptr);
  pid_t Child = 0;
  if (const int Error = posix_spawnp(&Child, Argv.front(), nullptr, nullptr,
                                     const_cast<char **>(Argv.data()), environ))
    throw std::system_error(Error, std::generic_category(),
                            "cannot run " + Program);
  int Status = 0;
  if (waitpid(Child, &Status, 0) != Child || Status != 0)
    throw std::runtime_error(Program + " failed");
}

std::shared_ptr<void> kjit::bench::compileWithGCC(const KernelSource &Source) {
  const auto Lib = std::make_shared<Library>();
  const std::string Input =
      Lib->Folder.path() + (Source.IsCXX ? "/kernel.cpp" : "/kernel.c");
  const std::string Output = Lib->Folder.path() + "/kernel.so";
  if (!(std::ofstream(Input) << Source.Text << std::flush))
    throw std::runtime_error("cannot write " + Input);

  std::vector<const char *> Command = {
      "gcc",   "-O3", "-march=native", "-shared",
      "-fPIC", "-o",  Output.c_str(),  Input.c_str()};
  // Without -lm, calls would bind to the oldest and slowest versions in libm.
  // With it, a kernel that needs none would link more slowly.
  if (Source.Text.find("math") != std::string::npos)
    Command.push_back("-lm");
  execute(std::move(Command));

  Lib->Handle = dlopen(Output.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *Function =
      Lib->Handle ? dlsym(Lib->Handle, Source.Name.c_str()) : nullptr;
  if (!Function)
    throw std::runtime_error(dlerror());
  return {Lib, Function};
}
