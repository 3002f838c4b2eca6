//===- NVRTC.cpp - The peer on the GPU ------------------------------------===//

#include "CUDA/NVRTC.h"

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

static std::vector<char> compileToCubin(const GPU &Device,
                                        const KernelSource &Source) {
  nvrtcProgram Program = nullptr;
  check(nvrtcCreateProgram(&Program, Source.Text.c_str(), "kernel.cu", 0,
                           nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> Owner(
      &Program, nvrtcDestroyProgram);

  const std::string Arch = "--gpu-architecture=" + Device.Arch;
  const char *Option = Arch.c_str();
  if (nvrtcCompileProgram(Program, 1, &Option) != NVRTC_SUCCESS)
    throw std::runtime_error("NVRTC failed: " + compileLog(Program));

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
