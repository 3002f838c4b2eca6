//===- LoopReasons.cpp - A loop's fate in plain words ---------------------===//

#include "Measure/Analysis/LoopReasons.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace kjit;
using namespace kjit::measure;
using namespace llvm;

namespace {
struct Wording {
  /// Parts of the names of LLVM's remarks.
  std::initializer_list<StringLiteral> Names;
  const char *Reason;
};
} // namespace

/// One cause often brings others, which come later here.
static const Wording Wordings[] = {
    {{"EarlyExit", "Uncountable", "CantComputeNumberOfIterations",
      "UnknownLoopCountComplexCFG", "PotentiallyFaulting"},
     "it may end early, or its number of iterations is not known when it "
     "starts"},
    {{"UnsafeDep"},
     "an iteration may depend on what an earlier one has stored (a "
     "loop-carried dependence); if none does, '#pragma omp simd' with "
     "-fopenmp-simd says so"},
    {{"NonReductionValueUsedOutsideLoop", "ValueUsedOutsideLoop",
      "UnidentifiedPHI"},
     "each iteration needs a value from the one before (a loop-carried "
     "dependence), and that is no plain reduction"},
    {{"CantIdentifyArrayBounds", "CantCheckMemDepsAtRunTime",
      "CantReorderMemOps", "TooManyRuntimeChecks"},
     "what it stores may overlap other accesses, as through an array of "
     "indices, and that cannot be checked before it starts; 'restrict' or "
     "'#pragma omp simd' with -fopenmp-simd says that it does not"},
    {{"LoopInvariantAddress"},
     "it stores to one address again and again; keep that value in a variable, "
     "or use 'restrict'"},
    {{"CantReorderFPOps"},
     "it is a floating-point reduction, which must keep its order; -ffast-math "
     "or '#pragma omp simd reduction' with -fopenmp-simd lets that be "
     "reordered"},
    {{"Switch", "NoCFGForSelect", "CFGNotUnderstood", "UnsupportedTerminator"},
     "its branches cannot be turned into masks"},
    {{"OptForSize"}, "that would take more code than -Os or -Oz allows"},
    {{"CantVectorizeInstructionReturnType", "CantVectorizeStore"},
     "it works on a type that vectors cannot hold"},
    {{"ExplicitlyDisabled"},
     "its iterations store far apart, which vectors would do no faster"},
    {{"VectorizationNotBeneficial"},
     "vectors would be no faster, by the compiler's cost model"}};

static std::string ofScalarMath(const LoopFacts &Facts) {
  return formatv("'{0}' is called for one element at a time; -ffast-math or "
                 "-fveclib=libmvec brings its vector form",
                 Facts.MathFunction);
}

static std::string ofObstacles(const LoopFacts &Facts,
                               const CodeGenSettings &Settings) {
  auto Has = [&](StringRef Part) {
    return any_of(Facts.Obstacles, [&](const auto &Obstacle) {
      return StringRef(Obstacle.first).contains(Part);
    });
  };
  if (StringRef(Facts.Callee).starts_with("'__") &&
      StringRef(Facts.Callee).ends_with("c3'"))
    return "its complex arithmetic has to allow for infinities; "
           "-fcx-limited-range or -ffast-math spares it that";
  if (!Facts.Callee.empty() && !Has("VectorizationNotBeneficial"))
    return "it calls " + Facts.Callee;
  if (Facts.HasOrderedAccess)
    return "it has a volatile or atomic access";
  if (Facts.FindsExtreme && Has("NonReduction") && !Has("Uncountable") &&
      !Has("EarlyExit"))
    return "each iteration compares a floating-point value from the one "
           "before; for a minimum or a maximum, -ffast-math lets that be "
           "reordered";
  if (!Facts.MathFunction.empty() && !Settings.VectorMath &&
      Has("VectorizationNotBeneficial"))
    return ofScalarMath(Facts);
  for (const Wording &W : Wordings)
    if (any_of(W.Names, Has))
      return W.Reason;
  for (const auto &[Name, Message] : Facts.Obstacles)
    if (StringRef Own = Message; Own.consume_front("loop not vectorized: "))
      return Own.split('\n').first.str();
  return "the vectoriser gives no reason";
}

static std::string whyScalar(const LoopFacts &Facts,
                             const CodeGenSettings &Settings) {
  if (!Facts.IsLoop && !Facts.HasInnerLoop && !Facts.MemoryFunction.empty())
    return "it has become a call of " + Facts.MemoryFunction;
  if (!Facts.IsLoop)
    return Facts.IsUnrolled && Facts.HasCode
               ? "it is fully unrolled"
               : "it is optimised away: it runs once at most, has no effect, "
                 "or has become a formula";
  if (Settings.LowLatency)
    return "the module was compiled for low latency";
  if (!Settings.OptLevel)
    return "nothing is optimised at -O0";
  if (Facts.IsUnoptimized)
    return "its function is not optimised, by 'optnone' or a pragma";
  if (Facts.IsKeptScalar)
    return "a pragma forbids it";
  if (Facts.HasInnerLoop)
    return "it is an outer loop; those are vectorised only around a "
           "floating-point sum, where their iterations are alike and "
           "independent";
  if (!Settings.VectorizeLoops)
    return "the vectoriser is off, as at -O1 or with -fno-vectorize";
  return ofObstacles(Facts, Settings);
}

/// Empty for the plain case.
static std::string howVectorized(const LoopFacts &Facts,
                                 const CodeGenSettings &Settings) {
  if (!Facts.MathFunction.empty() && !Settings.VectorMath)
    return ofScalarMath(Facts);
  if (Facts.Width)
    return "";
  if (Facts.HasVectorTypes)
    return "it is written with vectors";
  if (Facts.IsLoop && Facts.IsInVectorizedLoop)
    return "it keeps its order, with an iteration of the loop around it in "
           "each lane";
  if (Facts.IsLoop)
    return "its statements are packed into vectors (SLP), but its iterations "
           "are not";
  return Facts.IsInVectorizedLoop
             ? "it is fully unrolled, in a loop that is vectorised"
             : "it is fully unrolled, and packed into vectors (SLP)";
}

LoopRemark measure::describeLoop(const LoopFacts &Facts,
                                 const CodeGenSettings &Settings) {
  LoopRemark Remark;
  Remark.Width = Facts.Width          ? Facts.Width
                 : Facts.HasInnerLoop ? 1
                                      : Facts.Lanes;
  Remark.IsVectorized = Remark.Width > 1;
  Remark.Reason = Remark.IsVectorized ? howVectorized(Facts, Settings)
                                      : whyScalar(Facts, Settings);
  return Remark;
}
