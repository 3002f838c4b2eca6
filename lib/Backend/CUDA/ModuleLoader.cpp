//===- ModuleLoader.cpp - From a cubin or PTX to a CUmodule ---------------===//

#include "Backend/CUDA/ModuleLoader.h"
#include "Backend/CUDA/PTXCompiler.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace kjit::cuda;
using namespace llvm;

/// The operand of a directive such as ".target". It is a part of \p PTX.
static StringRef operandOf(StringRef PTX, StringRef Directive) {
  return PTX.split(("\n" + Directive + " ").str())
      .second.take_until([](char C) { return isSpace(C) || C == ','; });
}

namespace {

/// "sm_90a" is 90 and "a".
struct Arch {
  explicit Arch(StringRef Name) : Name(Name), Suffix(Name) {
    if (Suffix.consume_front("sm_"))
      Suffix.consumeInteger(10, Number);
  }

  /// "a" is for one architecture alone, and "f" for the rest of its family too.
  bool runsOn(const Arch &GPU) const {
    if (Suffix == "a")
      return Number == GPU.Number;
    return Number <= GPU.Number &&
           (Suffix != "f" || Number / 10 == GPU.Number / 10);
  }

  StringRef Name, Suffix;
  unsigned Number = 0;
};

class Loader {
public:
  explicit Loader(Context &In) : In(In), GPU(In.Driver.archOf(In.Device)) {}

  Expected<LoadedModule> run(const std::string &PTX, StringRef Cubin);

private:
  CUresult loadImage(const std::string &Image, bool WithLines = false);
  bool loadCubin(std::string Cubin);
  CUresult loadPTX(const std::string &PTX);
  Error explain(CUresult Result, StringRef PTX) const;

  Context &In;
  const std::string GPU;
  LoadedModule Loaded;
  char Log[4096] = "";
};

} // namespace

CUresult Loader::loadImage(const std::string &Image, bool WithLines) {
  auto Load = [&] {
    JITOption Options[] = {JITOption::ErrorLog, JITOption::ErrorLogSize,
                           JITOption::LineInfo};
    void *Values[] = {Log, reinterpret_cast<void *>(sizeof(Log) - 1),
                      reinterpret_cast<void *>(uintptr_t(WithLines))};
    Log[0] = '\0';
    return In.Driver.cuModuleLoadDataEx(&Loaded.Handle, Image.c_str(),
                                        std::size(Options), Options, Values);
  };
  CUresult Result = In.run(Load);
  if (Result == CUresult::OutOfMemory) {
    consumeError(In.trim());
    Result = In.run(Load);
  }
  // The load has waited for the whole device, so this is the time to unload.
  In.collect();
  return Result;
}

bool Loader::loadCubin(std::string Cubin) {
  if (Cubin.empty() || loadImage(Cubin) != CUresult::Success)
    return false;
  Loaded.Cubin = std::move(Cubin);
  return true;
}

StringRef cuda::targetFor(StringRef PTX, StringRef GPU) {
  Arch Wanted(operandOf(PTX, ".target"));
  return Wanted.Number == Arch(GPU).Number ? Wanted.Name : GPU;
}

CUresult Loader::loadPTX(const std::string &PTX) {
  StringRef For = targetFor(PTX, GPU);
  return loadCubin(In.Driver.Compile(PTX, For)) ? CUresult::Success
                                                : loadImage(PTX, hasLines(PTX));
}

Error Loader::explain(CUresult Result, StringRef PTX) const {
  StringRef Said = StringRef(Log).rtrim();
  if (Arch Wanted(operandOf(PTX, ".target")); !Wanted.runsOn(Arch(GPU)))
    return fail(KJIT_ERROR_DEVICE,
                "the code is for {0}, which '{1}' ({2}) cannot run\n"
                "note: compile it for the oldest GPU that is to run it",
                Wanted.Name, In.name(), GPU);
  if (Result == CUresult::UnsupportedPTXVersion)
    return fail(KJIT_ERROR_DEVICE,
                "the code needs PTX {0}, which is too new for this driver "
                "(CUDA {1}.{2}); update the driver, or compile it here:\n{3}",
                operandOf(PTX, ".version"), In.Driver.Version / 1000,
                In.Driver.Version % 1000 / 10, Said);
  if (Result == CUresult::InvalidPTX)
    return fail(KJIT_ERROR_COMPILE, "the CUDA driver rejects the code:\n{0}",
                Said);
  return In.Driver.check(Result, "cannot load the module on the GPU");
}

/// PTX states the newest version that its maker's driver knew, but seldom needs
/// it. A driver that refuses it names its own in \p Log, and would then refuse
/// any instruction that is newer than that.
static std::optional<std::string> withDriversVersion(StringRef PTX,
                                                     StringRef Log) {
  StringRef Stated = operandOf(PTX, ".version");
  StringRef Known = Log.split("current version is '").second.split('\'').first;
  if (Stated.empty() || Known.empty())
    return std::nullopt;
  return PTX.str().replace(Stated.data() - PTX.data(), Stated.size(), Known);
}

Expected<LoadedModule> Loader::run(const std::string &PTX, StringRef Cubin) {
  if (loadCubin(Cubin.str()))
    return std::move(Loaded);
  CUresult Result = loadPTX(PTX);
  if (Result == CUresult::UnsupportedPTXVersion)
    if (std::optional<std::string> Older = withDriversVersion(PTX, Log))
      if (CUresult Again = loadPTX(*Older); Again != CUresult::InvalidPTX)
        Result = Again;
  if (Result != CUresult::Success)
    return explain(Result, PTX);
  return std::move(Loaded);
}

Expected<LoadedModule> cuda::loadModule(Context &In, const std::string &PTX,
                                        StringRef Cubin) {
  return Loader(In).run(PTX, Cubin);
}

std::string cuda::assemblerLog(const Context &In, const std::string &PTX) {
  return In.Driver.CompileForLog(PTX,
                                 targetFor(PTX, In.Driver.archOf(In.Device)));
}
