//===- Language.cpp - The languages that kjit reads -----------------------===//

#include "Frontend/Language.h"
#include "Support/Error.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

using namespace kjit;
using namespace llvm;

static Error noOpenCL() {
  return fail(KJIT_ERROR_USAGE, "kjit does not compile OpenCL C");
}

const char *kjit::nameOf(Language Lang) {
  static constexpr const char *Names[] = {"c", "c++", "cuda"};
  return Names[static_cast<int>(Lang)];
}

Expected<Language> kjit::parseLanguage(StringRef Name) {
  for (Language Lang : {Language::C, Language::CXX, Language::CUDA})
    if (Name == nameOf(Lang))
      return Lang;
  if (Name == "opencl")
    return noOpenCL();
  return fail(KJIT_ERROR_USAGE,
              "unknown language '{0}': the languages are c, c++ and cuda",
              Name);
}

Expected<std::optional<Language>> kjit::languageOfFile(StringRef FileName) {
  StringRef Extension = sys::path::extension(FileName);
  if (Extension == ".C")
    return Language::CXX;
  if (Extension.equals_insensitive(".cl"))
    return noOpenCL();
  return StringSwitch<std::optional<Language>>(Extension.lower())
      .Cases({".c", ".i"}, Language::C)
      .Cases({".cpp", ".cc", ".cxx", ".c++", ".cp", ".ii"}, Language::CXX)
      .Cases({".hpp", ".hh", ".hxx"}, Language::CXX)
      .Cases({".cu", ".cuh"}, Language::CUDA)
      .Default(std::nullopt);
}

Language kjit::ownLanguage(DeviceKind Kind) {
  return Kind == DeviceKind::CUDA ? Language::CUDA : Language::C;
}

DeviceKind kjit::ownDevice(Language Lang) {
  return Lang == Language::CUDA ? DeviceKind::CUDA : DeviceKind::CPU;
}
