//===- NVRTC.cpp - The peer on the GPU ------------------------------------===//

#include "CUDA/NVRTC.h"
#include "Harness/Scratch.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <stdexcept>

using namespace kjit::bench;

static void check(nvrtcResult Result) {
  if (Result != NVRTC_SUCCESS)
    throw std::runtime_error(nvrtcGetErrorString(Result));
}

static std::string compileLog(nvrtcProgram Program) {
  size_t Size = 0;
  check(nvrtcGetProgramLogSize(Program, &Size));
  std::vector<char> Log(Size + 1);
  check(nvrtcGetProgramLog(Program, Log.data()));
  return Log.data();
}

/// Those of the toolkit that NVRTC has been loaded from.
static std::string findHeaders() {
  Dl_info Library{};
  dladdr(reinterpret_cast<void *>(&nvrtcVersion), &Library);
  const std::filesystem::path Folder =
      std::filesystem::path(Library.dli_fname).parent_path() / "../include";
  if (!exists(Folder / "cuda_fp16.h"))
    throw std::runtime_error("the peer cannot run: NVRTC's toolkit has no "
                             "headers in " +
                             Folder.string());
  return canonical(Folder);
}

static std::vector<std::string> optionsFor(const GPU &Device,
                                           const KernelSource &Source) {
  const std::string Arch = "--gpu-architecture=" + Device.Arch;
  if (!Source.hasHeaders())
    return {Arch};
  static const std::string Headers = findHeaders();
  static const ScratchFolder Precompiled;
  return {Arch, "-I" + Headers, "-I" + Headers + "/cccl", "--pch",
          "--pch-dir=" + Precompiled.path()};
}

/// Fills any \p Log.
static std::vector<char> compileToCubin(const GPU &Device,
                                        const KernelSource &Source,
                                        std::string *Log = nullptr) {
  nvrtcProgram Program = nullptr;
  check(nvrtcCreateProgram(&Program, Source.Text.c_str(), "kernel.cu", 0,
                           nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> Owner(
      &Program, nvrtcDestroyProgram);

  const std::vector<std::string> Options = optionsFor(Device, Source);
  std::vector<const char *> Words;
  Words.reserve(Options.size());
  for (const std::string &Option : Options)
    Words.push_back(Option.c_str());
  if (nvrtcCompileProgram(Program, Words.size(), Words.data()) != NVRTC_SUCCESS)
    throw std::runtime_error("the peer, NVRTC, failed: " + compileLog(Program));
  if (Log)
    *Log = compileLog(Program);

  size_t Size = 0;
  check(nvrtcGetCUBINSize(Program, &Size));
  std::vector<char> Cubin(Size);
  check(nvrtcGetCUBIN(Program, Cubin.data()));
  return Cubin;
}

LoadedFunction kjit::bench::compileWithNVRTC(const GPU &Device,
                                             const KernelSource &Source) {
  const std::vector<char> Cubin = compileToCubin(Device, Source);
  auto *Unload = DRIVER_FUNCTION(cuModuleUnload);
  CUmodule Module = nullptr;
  DRIVER_CALL(cuModuleLoadData, &Module, Cubin.data());
  const std::shared_ptr<CUmod_st> Owner(Module, Unload);
  CUfunction Function = nullptr;
  DRIVER_CALL(cuModuleGetFunction, &Function, Module, Source.Name.c_str());
  return {Owner, Function};
}

void kjit::bench::warmUpNVRTC(const GPU &Device, const KernelSource &Source) {
  std::string Log;
  for (int Left = 3; Left != 0; --Left) {
    compileToCubin(Device, Source.fresh(), &Log);
    if (Log.find("using precompiled header") != std::string::npos &&
        Log.find("creating precompiled header") == std::string::npos)
      return;
  }
  throw std::runtime_error(
      "the peer, NVRTC, does not reuse a precompiled header: " + Log);
}
