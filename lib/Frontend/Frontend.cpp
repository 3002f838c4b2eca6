//===- Frontend.cpp - Sources to IR and signatures ------------------------===//

#include "Frontend/Frontend.h"
#include "Frontend/CUDA/CUDAFrontend.h"
#include "Frontend/Unit.h"
#include "Support/Error.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Linker/Linker.h"

using namespace kjit;
using namespace llvm;

Frontend::Frontend() : CUDA(std::make_unique<CUDAFrontend>(Planner)) {}
Frontend::~Frontend() = default;

Expected<MemoryBufferRef> Frontend::libdevice() { return CUDA->libdevice(); }

static std::vector<std::string> cpuDefaults(Language Lang, const Flags &F) {
  std::vector<std::string> Defaults = {"-fPIE"};
  if (!F.SetsArch)
    Defaults.emplace_back("-march=native");
  if (!F.SetsContraction && !F.FastMath)
    Defaults.emplace_back("-ffp-contract=fast-honor-pragmas");
  // Thousands of registered tables would slow the host's own exceptions.
  if (Lang == Language::C)
    Defaults.emplace_back("-fno-asynchronous-unwind-tables");
  // Old C that the system's gcc takes with a warning.
  if (Lang == Language::C && !is_contained(F.Compiler, "-Werror"))
    for (const char *Warning :
         {"implicit-function-declaration", "implicit-int", "int-conversion",
          "incompatible-pointer-types", "incompatible-function-pointer-types",
          "return-mismatch"})
      Defaults.push_back(formatv("-Wno-error={0}", Warning));
  return Defaults;
}

static Expected<Unit> compileForCPU(Driver &Planner, Language Lang,
                                    const UnitInput &Input) {
  if (StringRef Flag = Input.UserFlags.Nvcc.first(); !Flag.empty())
    return fail(KJIT_ERROR_USAGE, "the flag '{0}' applies only to CUDA", Flag);
  Expected<Invocation> How =
      Planner.plan(Lang, cpuDefaults(Lang, Input.UserFlags), Input.UserFlags);
  if (!How)
    return How.takeError();
  UnitHooks None;
  return Unit::compile(*How, Input, None);
}

/// Where C and C++ mix, -std= applies to the language that it is for.
static Flags flagsFor(Language Lang, ArrayRef<Source> Sources, Flags F) {
  bool IsForCXX = StringRef(F.Standard).contains("++");
  auto Suits = [&](Language L) { return IsForCXX == (L != Language::C); };
  if (!Suits(Lang) &&
      any_of(Sources, [&](const Source &S) { return Suits(S.Lang); }))
    F.Standard.clear();
  return F;
}

/// The IR linker would refuse these too, but without saying where they are.
static Error checkUnique(ArrayRef<Unit> Units) {
  StringMap<StringRef> DefinedIn;
  for (const Unit &U : Units)
    for (const GlobalValue &Value : U.IR->global_values()) {
      if (!Value.hasExternalLinkage() || Value.isDeclaration())
        continue;
      auto [First, IsNew] =
          DefinedIn.try_emplace(Value.getName(), U.IR->getName());
      if (!IsNew)
        return fail(KJIT_ERROR_LINK, "'{0}' is defined in both {1} and {2}",
                    demangle(Value.getName()), First->second, U.IR->getName());
    }
  return Error::success();
}

Expected<Translation> Frontend::translate(ArrayRef<Source> Sources,
                                          const Request &Wanted, const Flags &F,
                                          const Target &For,
                                          LLVMContext &Context,
                                          DiagnosticList &Diagnostics) {
  std::vector<Unit> Units;
  for (const Source &S : Sources) {
    Flags Own = flagsFor(S.Lang, Sources, F);
    UnitInput Input{S.File, unsigned(Units.size()), Wanted, Own, Context};
    Expected<Unit> U = S.Lang == Language::CUDA
                           ? CUDA->compile(Input, For)
                           : compileForCPU(Planner, S.Lang, Input);
    if (!U)
      return U.takeError();
    append_range(Diagnostics, U->Diagnostics);
    Units.push_back(std::move(*U));
  }
  if (any_of(Units, [](const Unit &U) { return !U.IR; }))
    return failWithDiagnostics(KJIT_ERROR_COMPILE, Diagnostics);

  if (Error E = checkUnique(Units))
    return E;

  Translation Result{std::move(Units.front().IR),
                     std::move(Units.front().Interface),
                     Units.front().Settings};
  std::vector<BoundContract> Contracts = std::move(Units.front().Contracts);
  for (Unit &U : drop_begin(Units)) {
    if (Linker::linkModules(*Result.IR, std::move(U.IR)))
      return failWithDiagnostics(KJIT_ERROR_LINK, Diagnostics);
    Result.Interface.merge(std::move(U.Interface));
    append_range(Contracts, U.Contracts);
  }
  Result.Interface.Types.seal();
  for (StringRef Name : Wanted.Kernels)
    if (Error E = Result.Interface.checkDefines(Name))
      return E;
  if (Error E =
          applyGivenContracts(Wanted.Contracts, Contracts, Result.Interface))
    return E;
  return Result;
}
