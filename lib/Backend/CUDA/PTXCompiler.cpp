//===- PTXCompiler.cpp - PTX to a cubin that can be kept ------------------===//

#include "Backend/CUDA/PTXCompiler.h"
#include "Support/Lazy.h"
#include "Support/SharedLibrary.h"

using namespace kjit;
using namespace llvm;

namespace {

/// The little of nvPTXCompiler.h that kjit needs. Each call gives 0 on success.
struct PTXCompiler {
  using Handle = struct OpaqueCompiler *;

  int (*Create)(Handle *, size_t Length, const char *PTX);
  int (*Compile)(Handle, int NumOptions, const char *const *Options);
  int (*GetSize)(Handle, size_t *);
  int (*GetProgram)(Handle, void *);
  int (*Destroy)(Handle *);
};

} // namespace

static std::unique_ptr<std::optional<PTXCompiler>> findCompiler() {
  auto Found = std::make_unique<std::optional<PTXCompiler>>();
  std::optional<SharedLibrary> Library =
      expectedToOptional(SharedLibrary::open("libnvidia-ptxjitcompiler.so.1"));
  auto Bind = [&]<typename F>(F *&Slot, const char *Symbol) {
    Slot = reinterpret_cast<F *>(Library->find(Symbol));
    return Slot != nullptr;
  };
  PTXCompiler API{};
  if (Library && Bind(API.Create, "nvPTXCompilerCreate") &&
      Bind(API.Compile, "nvPTXCompilerCompile") &&
      Bind(API.GetSize, "nvPTXCompilerGetCompiledProgramSize") &&
      Bind(API.GetProgram, "nvPTXCompilerGetCompiledProgram") &&
      Bind(API.Destroy, "nvPTXCompilerDestroy"))
    *Found = API;
  return Found;
}

std::string cuda::compileToCubin(const std::string &PTX, StringRef Arch) {
  static Lazy<std::optional<PTXCompiler>> Known;
  const std::optional<PTXCompiler> &API = cantFail(Known.get(findCompiler));
  PTXCompiler::Handle Job = nullptr;
  if (!API || API->Create(&Job, PTX.size(), PTX.c_str()))
    return {};

  std::string Option = "--gpu-name=" + Arch.str(), Cubin;
  const char *Options[] = {Option.c_str()};
  size_t Size = 0;
  if (!API->Compile(Job, std::size(Options), Options) &&
      !API->GetSize(Job, &Size)) {
    Cubin.resize(Size);
    if (API->GetProgram(Job, Cubin.data()))
      Cubin.clear();
  }
  API->Destroy(&Job);
  return Cubin;
}
