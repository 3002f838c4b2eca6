//===- GridFlags.cpp - The flags of CUDA and OpenCL C on the CPU ----------===//

#include "Frontend/GridFlags.h"
#include "Frontend/FlagTable.h"

using namespace kjit;
using namespace llvm;
using namespace clang::options;

static constexpr ID OnlyForProcessor[] = {
    OPT_m_Group,          OPT_fveclib,          OPT_funroll_loops,
    OPT_fno_unroll_loops, OPT_fvectorize,       OPT_fno_vectorize,
    OPT_fslp_vectorize,   OPT_fno_slp_vectorize};

static bool asksForFastMath(const Flags &F) {
  return F.FastMath || is_contained(F.OpenCL, "-cl-fast-relaxed-math") ||
         is_contained(F.Nvcc.forClang(/*FastMath=*/false),
                      "-fgpu-approx-transcendentals");
}

GridFlags::GridFlags(const Flags &Given) : ForLanguage(Given) {
  opt::InputArgList Args = compilerArgsOf(Given);
  ForLanguage.Compiler.clear();
  for (const opt::Arg *A : Args) {
    bool IsOnlyForProcessor = isOneOf(*A, OnlyForProcessor);
    if (!IsOnlyForProcessor)
      append_range(ForLanguage.Compiler, wordsOf(*A, Args));
    if (IsOnlyForProcessor || isOneOf(*A, OPT_O_Group))
      append_range(ForProcessor.Compiler, wordsOf(*A, Args));
  }

  ForLanguage.SetsArch = ForLanguage.SetsVectorLibrary = false;
  ForProcessor.SetsArch = Given.SetsArch;
  ForProcessor.SetsVectorLibrary = Given.SetsVectorLibrary;
  ForProcessor.FastMath = asksForFastMath(Given);
  if (ForProcessor.FastMath)
    ForProcessor.Compiler.emplace_back("-ffast-math");
}
