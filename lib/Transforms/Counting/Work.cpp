//===- Work.cpp - The operations of one instruction -----------------------===//

#include "Transforms/Counting/Work.h"
#include "Support/Assembly.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace kjit;
using namespace llvm;

using Words = SmallVector<StringRef, 8>;

static bool hasAny(const Words &Name, std::initializer_list<StringRef> Of) {
  return any_of(Of, [&](StringRef Word) { return is_contained(Name, Word); });
}

static Work inSlot(CounterSlot Slot, uint64_t Count) {
  Work Result;
  Result.Operations[Slot] = Count;
  return Result;
}

static unsigned lanesOf(const Type *T) {
  const auto *Vector = dyn_cast<FixedVectorType>(T);
  return Vector ? Vector->getNumElements() : 1;
}

static Work ofType(const Type *T, uint64_t Count) {
  return inSlot(slotOfWidth(T->getScalarSizeInBits()), Count);
}

/// The first floating-point type of its result and arguments, or null.
static const Type *numberTypeOf(const CallBase &Call) {
  for (const Type *T : Call.getFunctionType()->subtypes()) {
    if (T->isStructTy() && T->getNumContainedTypes())
      T = T->getContainedType(0);
    if (T->isFPOrFPVectorTy())
      return T;
  }
  return nullptr;
}

/// In each lane of an instruction of LLVM, x86 or PTX that is called \p Word.
static unsigned operationsOfMnemonic(StringRef Word) {
  return StringSwitch<unsigned>(Word)
      .Cases({"add", "sub", "mul", "div", "divide", "rcp", "ex2", "lg2"}, 1)
      .Cases({"fadd", "fsub", "fmul", "fdiv", "frem"}, 1)
      .Cases({"hadd", "hsub", "addsub", "rcp14", "rsqrt14"}, 1)
      .Cases({"fmuladd", "mad", "vfmadd", "vfmaddsub"}, 2)
      .Default(operationsOfMath(Word));
}

static unsigned operationsOfName(const Words &Name) {
  for (StringRef Word : Name)
    if (unsigned Count = operationsOfMnemonic(Word))
      return Count;
  return 0;
}

//===----------------------------------------------------------------------===//
// Intrinsics and assembly
//===----------------------------------------------------------------------===//

static bool isMatrixProduct(const Words &Name) {
  return hasAny(Name, {"mma", "mma_async"});
}

/// One thread's share of a product on tensor cores, by its shape: "m16n8k16".
static Work ofMatrixProduct(const Words &Name) {
  if (hasAny(Name, {"s32", "s8", "u8", "s4", "u4", "b1"}))
    return {};
  CounterSlot Slot = hasAny(Name, {"f64"})    ? DoubleSlot
                     : hasAny(Name, {"tf32"}) ? SingleSlot
                                              : HalfSlot;
  for (StringRef Word : Name) {
    // Each quarter of a warp has a product of this shape to itself.
    unsigned Threads = Word == "m8n8k4" && Slot == HalfSlot ? 8
                       : hasAny(Name, {"wgmma"})            ? 128
                                                            : 32;
    uint64_t M = 0, N = 0, K = 0;
    auto Read = [&](StringRef Letter, uint64_t &Extent) {
      return Word.consume_front(Letter) && !Word.consumeInteger(10, Extent);
    };
    if (Read("m", M) && Read("n", N) && Read("k", K)) {
      Work Result = inSlot(Slot, 2 * M * N * K / Threads);
      Result.Operations[TensorSlot] = Result.Operations[Slot];
      return Result;
    }
  }
  return {.Unseen = "a tensor-core instruction"};
}

static Work ofIntrinsic(const IntrinsicInst &Call) {
  Words Name(split(Call.getCalledFunction()->getName(), '.'));
  if (isMatrixProduct(Name))
    return ofMatrixProduct(Name);
  if (hasAny(Name, {"tdpbf16ps", "tdpfp16ps"}))
    return {.Unseen = "an AMX instruction"};
  const Type *T = numberTypeOf(Call);
  if (!T)
    return {};
  switch (Call.getIntrinsicID()) {
  case Intrinsic::vector_reduce_fadd:
  case Intrinsic::vector_reduce_fmul:
    // Clang starts from a constant that changes nothing.
    return ofType(T, lanesOf(Call.getArgOperand(1)->getType()) -
                         isa<Constant>(Call.getArgOperand(0)));
  case Intrinsic::matrix_multiply:
    return ofType(T, cast<ConstantInt>(Call.getArgOperand(3))->getZExtValue() *
                         2 * lanesOf(T));
  default:
    break;
  }
  uint64_t Lanes = lanesOf(T);
  if (hasAny(Name, {"dpbf16ps"}))
    return inSlot(HalfSlot, 4 * Lanes);
  // A dot product in each 128 bits.
  if (hasAny(Name, {"dpps", "dppd", "dp"}))
    return ofType(T, 2 * Lanes - Lanes * T->getScalarSizeInBits() / 128);
  if (hasAny(Name, {"ss", "sd", "sh"}))
    Lanes = 1;
  return ofType(T, Lanes * operationsOfName(Name));
}

static Work ofPTXOpcode(const Words &Name) {
  if (isMatrixProduct(Name))
    return ofMatrixProduct(Name);
  for (StringRef Word : Name) {
    uint64_t Lanes = Word.consume_back("x2") ? 2 : 1;
    if (hasAny(Name, {"v2", "v4"}))
      Lanes *= hasAny(Name, {"v2"}) ? 2 : 4;
    Word.consume_front("b");
    if (unsigned Bits = 0; Word.consume_front("f") && to_integer(Word, Bits))
      return inSlot(slotOfWidth(Bits), Lanes * operationsOfName(Name));
  }
  return {};
}

/// CUDA's own headers do their half-precision arithmetic in it.
static Work ofPTX(StringRef Text) {
  // Guards and operands have no dots, and so come to nothing.
  SmallVector<StringRef> Tokens;
  SplitString(Text, Tokens, " \t\n;,{}()$");
  Work Sum;
  bool Branches = false;
  for (StringRef Token : Tokens) {
    Words Name(split(Token, '.'));
    Branches |= Name.front() == "bra";
    Work One = ofPTXOpcode(Name);
    if (!One.Unseen.empty())
      return One;
    for (auto [Total, Count] : zip_equal(Sum.Operations, One.Operations))
      Total += Count;
  }
  if (Branches && Sum.Operations != Work().Operations)
    return {.Unseen = "inline assembly"};
  return Sum;
}

static Work ofAssembly(const CallBase &Call) {
  StringRef Text = assemblyOf(Call);
  if (Call.getModule()->getTargetTriple().isNVPTX())
    return ofPTX(Text);
  if (Text.trim().empty() || !(numberTypeOf(Call) || Text.contains("mm")))
    return {};
  return {.Unseen = "inline assembly"};
}

//===----------------------------------------------------------------------===//
// Functions of libraries
//===----------------------------------------------------------------------===//

/// What follows "__nv_"; empty for another function. Those that the prelude
/// defines are static, and so mangled.
static StringRef nameInLibdevice(const Function &F) {
  StringRef Name = F.getName();
  if (size_t Length = 0;
      Name.consume_front("_ZL") && !Name.consumeInteger(10, Length))
    Name = Name.take_front(Length);
  return Name.consume_front("__nv_") ? Name : "";
}

bool kjit::isLibdevice(const Function &F) {
  return !nameInLibdevice(F).empty();
}

/// "fast_expf", "dadd_rn"
static unsigned operationsOfLibdevice(StringRef Name) {
  Name.consume_front("fast_");
  if (Name.starts_with("cyl_bessel"))
    return 1;
  Name = Name.split('_').first;
  for (StringRef Stem : {Name, Name.drop_front(Name.find_first_of("fd") == 0)})
    if (unsigned Count =
            operationsOfName({Stem, Stem.drop_back(Stem.ends_with("f"))}))
      return Count;
  return 0;
}

/// "sinf", "cexpl", "lgamma_r", "__exp_finite"
static unsigned operationsOfLibm(StringRef Name) {
  Name.consume_back("_r");
  if (Name.consume_back("_finite"))
    Name.consume_front("__");
  bool HasSuffix = Name.ends_with("f") || Name.ends_with("l");
  for (StringRef Stem : {Name, Name.drop_back(HasSuffix)}) {
    if (unsigned Count = operationsOfMath(Stem))
      return Count;
    if (Stem.consume_front("c") &&
        (Stem == "abs" || Stem == "arg" || operationsOfMath(Stem)))
      return 1;
  }
  return 0;
}

/// Whether it is of the languages' own run times, which compute nothing for us.
static bool isHousekeeping(const Function &F) {
  static constexpr StringLiteral Prefixes[] = {
      "__",    "_Unwind_", "_ZNKSt", "_ZNSa", "_ZNSi", "_ZNSo",
      "_ZNSt", "_ZSt",     "_Zd",    "_Zn",   "omp_",  "pthread_"};
  // Those that LLVM does not know.
  static constexpr StringLiteral Names[] = {
      "_exit",       "_setjmp",    "abort",  "clock",   "clock_gettime",
      "drand48",     "exit",       "llrint", "llround", "longjmp",
      "lrint",       "lrintf",     "lround", "lroundf", "nanosleep",
      "nextafter",   "nextafterf", "rand",   "rand_r",  "random",
      "sched_yield", "sleep",      "srand",  "time",    "usleep"};
  StringRef Name = F.getName();
  // Modules of Fortran have their procedures as "__m_MOD_f".
  if (Name.contains("_MOD_"))
    return false;
  LibFunc Known;
  return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); }) ||
         is_contained(Names, Name) ||
         TargetLibraryInfoImpl(F.getParent()->getTargetTriple())
             .getLibFunc(Name, Known);
}

static Work ofCall(const CallBase &Call, const Function &Callee) {
  const StringRef Symbol =
      GlobalValue::dropLLVMManglingEscape(Callee.getName());
  StringRef Name = Symbol;
  const Type *T = numberTypeOf(Call);
  if (isLibdevice(Callee))
    return T ? ofType(T, operationsOfLibdevice(nameInLibdevice(Callee)))
             : Work();
  if (!Callee.isDeclaration())
    return {};
  // Clang multiplies in line, and calls a helper only to try again after a NaN.
  constexpr unsigned OfComplexQuotient = 11;
  if (T && Name.starts_with("__div") && Name.ends_with("c3"))
    return ofType(T, OfComplexQuotient);
  // A complex float comes as a vector too, so only libmvec's names have lanes.
  bool HasLanes = Name.consume_front("_ZGV");
  if (HasLanes)
    Name = Name.split('_').second;
  if (unsigned Count = T ? operationsOfLibm(Name) : 0)
    return ofType(T, uint64_t(Count) * (HasLanes ? lanesOf(T) : 1));
  if (isHousekeeping(Callee))
    return {};
  return {.Unseen = "'" + demangle(Symbol) + "'"};
}

Work kjit::workOf(const Instruction &I) {
  if (const auto *Atomic = dyn_cast<AtomicRMWInst>(&I))
    return ofType(I.getType(),
                  is_contained({AtomicRMWInst::FAdd, AtomicRMWInst::FSub},
                               Atomic->getOperation())
                      ? lanesOf(I.getType())
                      : 0);
  if (isa<BinaryOperator>(I) && I.getType()->isFPOrFPVectorTy())
    return ofType(I.getType(), lanesOf(I.getType()));
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return {};
  if (Call->isInlineAsm())
    return ofAssembly(*Call);
  if (const auto *Intrinsic = dyn_cast<IntrinsicInst>(Call))
    return ofIntrinsic(*Intrinsic);
  // Old C may call it with another type than it has.
  const auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
  return Callee ? ofCall(*Call, *Callee) : Work();
}
