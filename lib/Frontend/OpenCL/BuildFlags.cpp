//===- BuildFlags.cpp - What the flags mean for OpenCL C ------------------===//

#include "Frontend/OpenCL/BuildFlags.h"
#include "Frontend/FlagTable.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace llvm;
using namespace clang::options;

static constexpr unsigned KnownVersions[] = {100, 110, 120, 200, 300};

namespace {
/// A build option of the specification.
struct BuildOption {
  StringLiteral Name;
  /// Before this version it is unknown, and what it allows always holds.
  unsigned Since = 100;
  bool ClangKnows = true;
};
} // namespace

static constexpr BuildOption BuildOptions[] = {
    {"-cl-denorms-are-zero"},
    {"-cl-fast-relaxed-math"},
    {"-cl-finite-math-only"},
    {"-cl-fp32-correctly-rounded-divide-sqrt"},
    {"-cl-kernel-arg-info", 120},
    {"-cl-mad-enable"},
    {"-cl-no-signed-zeros"},
    {"-cl-no-subgroup-ifp", 210, false},
    {"-cl-single-precision-constant"},
    {"-cl-uniform-work-group-size", 200},
    {"-cl-unsafe-math-optimizations"}};

static Error refuse(StringRef Flag) {
  return fail(KJIT_ERROR_USAGE,
              "the flag '{0}' does not apply to OpenCL C, which the device's "
              "own compiler builds",
              Flag);
}

static std::string versionName(unsigned Version) {
  return formatv("CL{0}.{1}", Version / 100, Version / 10 % 10);
}

static Expected<unsigned>
chooseVersion(const Flags &Given, const std::optional<OpenCLProfile> &Device) {
  SmallVector<unsigned> Offered;
  for (unsigned Version : KnownVersions)
    if (!Device || is_contained(Device->LanguageVersions, Version))
      Offered.push_back(Version);
  if (Offered.empty())
    Offered = {120};

  std::string Flag = Given.Standard.empty() ? "" : "-std=" + Given.Standard;
  for (StringRef Word : Given.OpenCL)
    if (Word.starts_with("-cl-std="))
      Flag = Word;
  unsigned Default = Offered.front();
  for (unsigned Version : Offered) {
    if (StringRef(Flag).split('=').second.equals_insensitive(
            versionName(Version)))
      return Version;
    if (Version < 200)
      Default = Version;
  }
  if (Flag.empty())
    return Default;
  return fail(KJIT_ERROR_USAGE,
              "the flag '{0}' names no version of OpenCL C that {1} has: there "
              "{2} {3}",
              Flag, Device ? "the device" : "kjit",
              Offered.size() == 1 ? "is" : "are",
              join(map_range(Offered, versionName), ", "));
}

static bool isVendorOption(StringRef Word) {
  // The device splits its options at spaces.
  return Word.find_first_of(" \t\n\r\"'\\") == StringRef::npos &&
         any_of(ArrayRef<StringRef>{"-cl-nv-", "-cl-intel-", "-cl-amd-",
                                    "-cl-arm-"},
                [&](StringRef Prefix) { return Word.starts_with(Prefix); });
}

static Error addBuildOption(StringRef Word, unsigned DeviceVersion,
                            BuildFlags &Out) {
  // Only OpenCL 1.0 needs to be told of strict aliasing.
  if (Word.starts_with("-cl-std=") || Word == "-cl-strict-aliasing" ||
      is_contained(Out.ForDevice, Word))
    return Error::success();
  if (Word == "-cl-opt-disable")
    Out.Optimizes = false;
  if (Word == "-cl-opt-disable" || isVendorOption(Word)) {
    Out.ForDevice.push_back(Word.str());
    return Error::success();
  }

  const BuildOption &Nearest =
      *min_element(BuildOptions, [&](const auto &L, const auto &R) {
        return Word.edit_distance(L.Name) < Word.edit_distance(R.Name);
      });
  if (Word != Nearest.Name)
    return fail(KJIT_ERROR_USAGE, "'{0}' is no build option of OpenCL{1}", Word,
                Word.edit_distance(Nearest.Name) > 2
                    ? ""
                    : ("; did you mean '" + Nearest.Name + "'?").str());
  if (Nearest.ClangKnows)
    Out.ForClang.Compiler.push_back(Word.str());
  if (DeviceVersion >= Nearest.Since &&
      (Nearest.Since < 200 || Out.Version >= 200))
    Out.ForDevice.push_back(Word.str());
  return Error::success();
}

/// Adds the build options that a C compiler's flags stand for to \p Options.
static Error addCompilerFlags(const Flags &Given, BuildFlags &Out,
                              std::vector<std::string> &Options) {
  opt::InputArgList Args = compilerArgsOf(Given);
  for (const opt::Arg *A : Args) {
    if (isOneOf(*A, {OPT_I, OPT_isystem, OPT_iquote, OPT_idirafter, OPT_include,
                     OPT_nostdinc, OPT_W_Group, OPT_w, OPT_DebugInfo_Group,
                     OPT_ferror_limit_EQ, OPT_ffp_contract})) {
      append_range(Out.ForClang.Compiler, wordsOf(*A, Args));
    } else if (isOneOf(*A, {OPT_ffinite_math_only, OPT_fno_signed_zeros,
                            OPT_funsafe_math_optimizations,
                            OPT_fsingle_precision_constant})) {
      Options.push_back(("-cl-" + A->getSpelling().drop_front(2)).str());
    } else if (!isOneOf(*A, {OPT_O_Group, OPT_ffast_math, OPT_fno_fast_math,
                             OPT_fno_math_errno})) {
      return refuse(A->getAsString(Args));
    }
  }

  if (Given.FastMath)
    Options.emplace_back("-cl-fast-relaxed-math");
  if (const opt::Arg *Level = Args.getLastArg(OPT_O_Group);
      Level && Level->getOption().matches(OPT_O0))
    Options.emplace_back("-cl-opt-disable");
  if (Args.getLastArgValue(OPT_ffp_contract) == "off")
    Out.Preamble += "#pragma OPENCL FP_CONTRACT OFF\n";

  // A device has no way to make an exception for one warning.
  auto Excuses = [](StringRef Word) { return Word.starts_with("-Wno-"); };
  const bool IsStrict = !Args.hasArg(OPT_w) &&
                        is_contained(Given.Compiler, "-Werror") &&
                        none_of(Given.Compiler, Excuses);
  // Nobody reads the log of a build that succeeds, and PoCL and NVIDIA print
  // their count of warnings on the host's standard error.
  Out.ForDevice.emplace_back(IsStrict ? "-Werror" : "-w");
  return Error::success();
}

/// The lines for one -D, or for one -U.
static std::string macroLines(StringRef Given, bool Undefines) {
  Given = Given.take_until([](char C) { return C == '\n' || C == '\r'; });
  auto [Head, Body] = Given.split('=');
  // It may be one of the device's own.
  std::string Lines = formatv("#undef {0}\n", Head.split('(').first);
  if (Undefines)
    return Lines;
  // The comment keeps a last backslash from joining the next line.
  return formatv("{0}#define {1} {2}{3}\n", Lines, Head,
                 Given.contains('=') ? Body : "1",
                 Body.contains('\\') ? " /**/" : "");
}

static Error refuseLinking(const LinkOptions &Link) {
  if (!Link.Inputs.empty())
    return refuse((Link.Inputs.front().IsPath ? "" : "-l") +
                  Link.Inputs.front().Name);
  if (!Link.SearchDirs.empty())
    return refuse("-L" + Link.SearchDirs.front());
  if (!Link.RPaths.empty())
    return refuse("-Wl,-rpath," + Link.RPaths.front());
  return Error::success();
}

Expected<BuildFlags>
BuildFlags::sort(const Flags &Given,
                 const std::optional<OpenCLProfile> &Device) {
  if (Error E = refuseLinking(Given.Link))
    return E;
  BuildFlags Out;
  if (Error E = chooseVersion(Given, Device).moveInto(Out.Version))
    return E;
  Out.ForClang.Compiler = {"-cl-std=" + versionName(Out.Version)};
  // Devices differ in their default, but 1.0 does not have the option.
  unsigned DeviceVersion = Device ? Device->DeviceVersion : 300;
  if (DeviceVersion > 100)
    Out.ForDevice = Out.ForClang.Compiler;

  std::vector<std::string> Options = Given.OpenCL;
  if (Error E = addCompilerFlags(Given, Out, Options))
    return E;
  for (StringRef Word : Options)
    if (Error E = addBuildOption(Word, DeviceVersion, Out))
      return E;
  for (const auto &[Macro, Undefines] : Given.Macros)
    Out.Preamble += macroLines(Macro, Undefines);
  return Out;
}
