//===- SharedLibrary.cpp - A dlopen handle --------------------------------===//

#include "Support/SharedLibrary.h"

#include <dlfcn.h>
#include <link.h>

using namespace kjit;
using namespace llvm;

Expected<SharedLibrary> SharedLibrary::open(const std::string &Name) {
  if (void *Handle = dlopen(Name.c_str(), RTLD_NOW | RTLD_LOCAL))
    return SharedLibrary(Handle);
  return createStringError(Twine(dlerror()));
}

std::optional<SharedLibrary> SharedLibrary::ifLoaded(const std::string &Name) {
  if (void *Handle = dlopen(Name.c_str(), RTLD_LAZY | RTLD_NOLOAD))
    return SharedLibrary(Handle);
  dlerror();
  return std::nullopt;
}

SharedLibrary SharedLibrary::process() {
  // RTLD_DEFAULT would also search what libkjit.so itself depends on.
  static void *const Program = dlopen(nullptr, RTLD_NOW);
  return SharedLibrary(Program);
}

void *SharedLibrary::find(const char *Symbol) const {
  void *Address = dlsym(Handle, Symbol);
  if (!Address)
    dlerror(); // The host must not mistake this error for one of its own.
  return Address;
}

bool SharedLibrary::definesFunction(const void *Address) const {
  Dl_info Info;
  void *Self = nullptr, *Owner = nullptr, *Entry = nullptr;
  if (dlinfo(Handle, RTLD_DI_LINKMAP, &Self) != 0 ||
      !dladdr1(Address, &Info, &Owner, RTLD_DL_LINKMAP) || Owner != Self)
    return false;
  dladdr1(Address, &Info, &Entry, RTLD_DL_SYMENT);
  // The target of an ifunc has no entry.
  return !Entry ||
         ELF64_ST_TYPE(static_cast<ElfW(Sym) *>(Entry)->st_info) == STT_FUNC;
}
