//===- ProcessSymbols.cpp - What a module finds in the process ------------===//

#include "Backend/CPU/ProcessSymbols.h"
#include "Support/Resources.h"

using namespace kjit;
using namespace llvm;

// NOLINTNEXTLINE(bugprone-reserved-identifier): libgcc's.
extern "C" void *__emutls_get_address(void *Control);

/// The host need not have any of these loaded.
static constexpr const char *RuntimeLibraries[] = {
    "libm.so.6", "libgcc_s.so.1", "libstdc++.so.6", "libmvec.so.1",
    "libatomic.so.1"};

/// A real control block starts with the variable's size, which is never this.
static constexpr size_t ForeignMarker = SIZE_MAX;

static bool isOpenMP(StringRef Name) {
  return any_of(ArrayRef<StringRef>{"__kmp", "kmp", "omp_", "ompc_", "GOMP_"},
                [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

/// libomp ends the process if a second copy of it starts, so this takes one
/// that is there already. It never takes libgomp, which has only half of the
/// functions that Clang's code calls.
static std::optional<SharedLibrary> openMPLibrary() {
  if (SharedLibrary::process().find("__kmpc_fork_call"))
    return SharedLibrary::process();
  for (const char *Name : {"libomp.so.5", "libomp.so", "libiomp5.so"})
    if (std::optional<SharedLibrary> Loaded = SharedLibrary::ifLoaded(Name))
      return Loaded;
  return expectedToOptional(SharedLibrary::open(resourcePath("libomp.so.5")));
}

void *ProcessSymbols::findOwnFunction(SharedLibrary Library,
                                      const std::string &Name) {
  void *Address = Library.find(Name.c_str());
  // Only a clash needs the slow question of who defines it.
  void *Global = SharedLibrary::process().find(Name.c_str());
  if (!Address || !Global || Address == Global)
    return nullptr;
  return Library.definesFunction(Address) ? Address : nullptr;
}

std::optional<SharedLibrary>
ProcessSymbols::ownerOf(const std::string &Name) const {
  auto Has = [&](const std::optional<SharedLibrary> &Library) {
    return Library && Library->find(Name.c_str());
  };
  if (isOpenMP(Name))
    if (std::optional<SharedLibrary> Library = openMPLibrary(); Has(Library))
      return Library;
  // The process comes first since the live `stdout` or `std::cout` may be the
  // program's copy, and its malloc may replace libc's.
  if (Has(SharedLibrary::process()))
    return SharedLibrary::process();
  for (SharedLibrary Library : Libraries)
    if (Has(Library))
      return Library;
  for (const char *File : RuntimeLibraries)
    if (auto Library = expectedToOptional(SharedLibrary::open(File));
        Has(Library))
      return Library;
  return std::nullopt;
}

void *ProcessSymbols::threadLocalAddress(void *Control) {
  if (*static_cast<size_t *>(Control) != ForeignMarker)
    return __emutls_get_address(Control);
  // dlsym gives the calling thread's copy.
  const auto &Foreign = *static_cast<ForeignThreadLocal *>(Control);
  return Foreign.Library.find(Foreign.Name.c_str());
}

void *ProcessSymbols::find(const std::string &Name) {
  if (Name == "__emutls_get_address")
    return reinterpret_cast<void *>(&threadLocalAddress);
  if (StringRef(Name).starts_with("__cxa_thread_atexit"))
    HasThreadDestructors = true;

  // std::call_once, for one, uses thread-local variables of libstdc++.
  StringRef Variable = Name;
  bool IsThreadLocal = Variable.consume_front("__emutls_v.");
  std::optional<SharedLibrary> Owner = ownerOf(Variable.str());
  if (!Owner)
    return nullptr;
  if (!IsThreadLocal)
    return Owner->find(Name.c_str());
  ThreadLocals.push_front({ForeignMarker, *Owner, Variable.str()});
  return &ThreadLocals.front();
}
