//===- Language.cpp - The languages that kjit reads -----------------------===//

#include "Frontend/Language.h"
#include "Support/Error.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

using namespace kjit;
using namespace llvm;

const char *kjit::nameOf(Language Lang) {
  static constexpr const char *Names[] = {"c", "c++", "cuda", "opencl"};
  return Names[static_cast<int>(Lang)];
}

Expected<Language> kjit::parseLanguage(StringRef Name) {
  for (Language Lang :
       {Language::C, Language::CXX, Language::CUDA, Language::OpenCL})
    if (Name == nameOf(Lang))
      return Lang;

  return fail(
      KJIT_ERROR_USAGE,
      "unknown language '{0}': the languages are c, c++, cuda and opencl",
      Name);
}

std::optional<Language> kjit::languageOfFile(StringRef FileName) {
  StringRef Extension = sys::path::extension(FileName);
  if (Extension == ".C")
    return Language::CXX;

  return StringSwitch<std::optional<Language>>(Extension.lower())
      .Cases({".c", ".i"}, Language::C)
      .Cases({".cpp", ".cc", ".cxx", ".c++", ".cp", ".ii"}, Language::CXX)
      .Cases({".hpp", ".hh", ".hxx"}, Language::CXX)
      .Cases({".cu", ".cuh"}, Language::CUDA)
      .Case(".cl", Language::OpenCL)
      .Default(std::nullopt);
}

Language kjit::ownLanguage(DeviceKind Kind) {
  if (Kind == DeviceKind::OpenCL)
    return Language::OpenCL;
  return Kind == DeviceKind::CUDA ? Language::CUDA : Language::C;
}

DeviceKind kjit::ownDevice(Language Lang) {
  if (Lang == Language::OpenCL)
    return DeviceKind::OpenCL;
  return Lang == Language::CUDA ? DeviceKind::CUDA : DeviceKind::CPU;
}
