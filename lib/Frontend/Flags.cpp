//===- Flags.cpp - A C compiler's flags, sorted and vetted ----------------===//

#include "Frontend/Flags.h"
#include "Frontend/FlagTable.h"
#include "Frontend/LinkerFlags.h"
#include "Support/Error.h"
#include "llvm/ADT/STLExtras.h"

using namespace kjit;
using namespace llvm;
using namespace clang::options;

/// Flags that build systems pass for a shared library, and that mean nothing
/// in memory.
static constexpr ID Meaningless[] = {OPT_c,
                                     OPT_shared,
                                     OPT_pipe,
                                     OPT_rdynamic,
                                     OPT_s,
                                     OPT_fPIC,
                                     OPT_fpic,
                                     OPT_fPIE,
                                     OPT_fpie,
                                     OPT_fno_PIC,
                                     OPT_fno_pic,
                                     OPT_fno_PIE,
                                     OPT_fno_pie,
                                     OPT_pie,
                                     OPT_no_pie,
                                     OPT_flto_EQ,
                                     OPT_fuse_ld_EQ,
                                     OPT_m64,
                                     OPT__param,
                                     OPT_fsemantic_interposition,
                                     OPT_fmax_errors_EQ};

/// What goes to the driver, unless there is a reasonToRefuse().
static constexpr ID Accepted[] = {OPT_f_Group,
                                  OPT_f_clang_Group,
                                  OPT_m_Group,
                                  OPT_W_Group,
                                  OPT_O_Group,
                                  OPT_DebugInfo_Group,
                                  OPT_I,
                                  OPT_isystem,
                                  OPT_iquote,
                                  OPT_idirafter,
                                  OPT_include,
                                  OPT_imacros,
                                  OPT_nostdinc,
                                  OPT_nostdincxx,
                                  OPT_embed_dir_EQ,
                                  OPT__sysroot_EQ,
                                  OPT_gcc_toolchain,
                                  OPT_gcc_install_dir_EQ,
                                  OPT_ansi,
                                  OPT_pthread,
                                  OPT_trigraphs,
                                  OPT_undef,
                                  OPT_w,
                                  OPT_ffinite_math_only,
                                  OPT_fno_finite_math_only,
                                  OPT_fcx_limited_range,
                                  OPT_fno_cx_limited_range,
                                  OPT_fcx_fortran_rules,
                                  OPT_fno_cx_fortran_rules,
                                  OPT_faligned_new_EQ,
                                  OPT_fcheck_new,
                                  OPT_fno_check_new};

namespace {
struct Refusal {
  const char *Reason;
  std::initializer_list<StringLiteral> Prefixes;
};
} // namespace

static const char *reasonToRefuse(StringRef Spelling) {
  static const Refusal Refusals[] = {
      {"it sets state that the whole process shares",
       {"-mllvm", "-mmlir", "-mdaz-ftz", "-fdebug-pass",
        "-flimited-precision"}},
      {"it loads code into the compiler",
       {"-fplugin", "-fpass-plugin", "-load", "-fclangir"}},
      {"it bypasses the checks of flags", {"-X", "-cc1", "--config", "-Wa,"}},
      {"it prints or writes a report",
       {"-ftime-", "-fproc-stat", "-fstack-usage", "-fsave-optimization",
        "-foptimization-record", "-fcrash-diagnostics", "-fcodegen-data",
        "-fdiagnostics-format", "-fdiagnostics-parseable", "-gsplit-dwarf",
        "-save-", "-print-", "-dump", "-Rpass", "-M", "-mcpu=help",
        "-mtune=help"}},
      {"it needs a run-time library that kjit does not have",
       {"-fsanitize", "-fprofile", "-fcs-profile", "-fcreate-profile",
        "-fmemory-profile", "-fcoverage", "-ftest-coverage", "-fxray",
        "-fsplit-stack", "-fblocks", "-fobjc", "-fopenacc", "-fsycl",
        "-fopenmp-targets", "-fopenmp-offload", "-pg"}},
      {"it only serves to debug the compiler",
       {"-ftrivial-auto-var-init-max-size", "-ftrivial-auto-var-init-stop"}},
      {"it keeps files on disk",
       {"-fmodule", "-fcxx-modules", "-fimplicit-module", "-fprebuilt", "-fpch",
        "-fthin", "-fembed", "-fapinotes"}},
      {"kjit compiles for the device that the code runs on",
       {"-m16", "-m32", "-mx32", "-miamcu", "-mkernel", "-mbig-endian",
        "-target", "--target", "--offload", "--cuda", "-foffload"}},
      {"kjit decides what is produced",
       {"-fsyntax-only", "-fdriver-only", "-fdirectives-only", "-frewrite",
        "-fincremental-extensions", "-emit-"}},
  };
  for (const Refusal &R : Refusals)
    if (any_of(R.Prefixes,
               [&](StringRef P) { return Spelling.starts_with(P); }))
      return R.Reason;
  return nullptr;
}

static Error refuse(StringRef Flag, StringRef Reason) {
  return fail(KJIT_ERROR_USAGE, "the flag '{0}' is refused: {1}", Flag, Reason);
}

/// Whether it steers one of gcc's optimisations, which LLVM does its own way.
static bool tunesGCC(StringRef Flag) {
  if (!Flag.consume_front("-fno-") && !Flag.consume_front("-f"))
    return false;
  return any_of(ArrayRef<StringRef>{"tree-", "ipa-", "loop-", "graphite",
                                    "sched", "vect-cost-model",
                                    "simd-cost-model", "aggressive-loop-",
                                    "predictive-", "split-loops"},
                [&](StringRef Prefix) { return Flag.starts_with(Prefix); });
}

static Error unknownFlag(StringRef Flag) {
  std::string Nearest;
  if (clang::getDriverOptTable().findNearest(Flag, Nearest,
                                             opt::Visibility(ClangOption)) <= 1)
    return fail(KJIT_ERROR_USAGE, "unknown flag '{0}'; did you mean '{1}'?",
                Flag, Nearest);
  return fail(KJIT_ERROR_USAGE, "unknown flag '{0}'", Flag);
}

/// Sorts one flag into \p Out, or into \p Linker if it is the linker's.
static Error sortFlag(const opt::Arg &A, const opt::ArgList &Args, Flags &Out,
                      std::vector<std::string> &Linker) {
  const opt::Option &O = A.getOption();
  std::string Text = A.getAsString(Args);
  // Clang does not know all of these.
  if (StringRef Word = Args.getArgString(A.getIndex());
      Word.starts_with("-cl-")) {
    Out.OpenCL.push_back(Word.str());
    return Error::success();
  }
  switch (O.getID()) {
  case OPT_UNKNOWN:
    if (tunesGCC(Text))
      return Error::success();
    return unknownFlag(Text);
  case OPT_D:
  case OPT_U:
    Out.Macros.emplace_back(A.getValue(), O.matches(OPT_U));
    return Error::success();
  case OPT_Wp_COMMA:
    for (StringRef Word : A.getValues()) {
      if (!Word.starts_with("-D") && !Word.starts_with("-U"))
        return refuse(Text, "only -D and -U may follow -Wp,");
      Out.Macros.emplace_back(Word.drop_front(2), Word[1] == 'U');
    }
    return Error::success();
  case OPT_std_EQ:
    Out.Standard = A.getValue();
    return Error::success();
  case OPT_L:
  case OPT_l:
  case OPT_rpath:
    Linker.push_back(A.getSpelling().str());
    [[fallthrough]];
  case OPT_INPUT:
  case OPT_Wl_COMMA:
  case OPT_Xlinker:
    append_range(Linker, A.getValues());
    return Error::success();
  case OPT_Z_reserved_lib_stdcxx:
    return Error::success();
  case OPT_x:
    return refuse(Text, "the language is an option of its own");
  case OPT_Ofast:
    // Clang deprecates it, but generators written for gcc pass it.
    if (&A == Args.getLastArg(OPT_O_Group))
      append_range(Out.Compiler, ArrayRef{"-O3", "-ffast-math"});
    return Error::success();
  case OPT_fopenmp_EQ:
    // For libgomp, Clang would silently ignore the pragmas.
    Out.Compiler.emplace_back("-fopenmp");
    return Error::success();
  case OPT_fveclib:
    if (!is_contained({"libmvec", "none"}, StringRef(A.getValue())))
      return refuse(Text, "the only vector math library is libmvec");
    break;
  default:
    break;
  }

  if (isOneOf(A, Meaningless))
    return Error::success();
  // An alias is judged by what it stands for, and by its own spelling.
  for (StringRef Spelling : {StringRef(Text), O.getPrefixedName()})
    if (const char *Reason = reasonToRefuse(Spelling))
      return refuse(Text, Reason);
  if (!isOneOf(A, Accepted))
    return refuse(Text, "it does not apply to a compile in memory");

  append_range(Out.Compiler, wordsOf(A, Args));
  return Error::success();
}

Expected<Flags> Flags::parse(ArrayRef<const char *> Given) {
  Flags Result;
  std::vector<const char *> Words = Given;
  if (Error E = NvccFlags::extract(Words).moveInto(Result.Nvcc))
    return E;
  if (Words.empty())
    return Result;

  unsigned MissingIndex = 0, MissingCount = 0;
  opt::InputArgList Args = clang::getDriverOptTable().ParseArgs(
      Words, MissingIndex, MissingCount, opt::Visibility(ClangOption));
  if (MissingCount) {
    StringRef Flag = Words[MissingIndex];
    if (const char *Reason = reasonToRefuse(Flag))
      return refuse(Flag, Reason);
    return fail(KJIT_ERROR_USAGE, "the flag '{0}' needs a value", Flag);
  }

  std::vector<std::string> Linker;
  for (const opt::Arg *A : Args)
    if (Error E = sortFlag(*A, Args, Result, Linker))
      return E;
  if (Error E = parseLinkerFlags(Linker).moveInto(Result.Link))
    return E;

  Result.SetsArch = Args.hasArg(OPT_march_EQ);
  Result.SetsContraction = Args.hasArg(OPT_ffp_contract, OPT_ffp_model_EQ);
  Result.SetsVectorLibrary = Args.hasArg(OPT_fveclib);
  for (StringRef Word : Result.Compiler)
    if (Word == "-ffast-math" || Word == "-fno-fast-math")
      Result.FastMath = Word == "-ffast-math";
  if (Result.FastMath && Result.Nvcc.asksForExactness())
    return refuse("-ffast-math", "it would override --prec-div or --prec-sqrt; "
                                 "use --use_fast_math with those");
  return Result;
}

bool Flags::asksForLines() const {
  bool Asks = false;
  for (const std::vector<std::string> &Words :
       {Nvcc.forClang(/*FastMath=*/false), Compiler})
    for (StringRef Word : Words)
      if (Word.starts_with("-g") && !Word.starts_with("-gno-"))
        Asks = Word != "-g0";
  return Asks;
}
