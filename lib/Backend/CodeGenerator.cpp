//===- CodeGenerator.cpp - IR to machine code or PTX ----------------------===//

#include "Backend/CodeGenerator.h"
#include "Support/Error.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/Support/Threading.h"
#include "llvm/Target/TargetMachine.h"

using namespace kjit;
using namespace llvm;

static bool isOneOf(const Pass &P, ArrayRef<StringLiteral> Names) {
  const PassInfo *Info = Pass::lookupPassInfo(P.getPassID());
  return Info && is_contained(Names, Info->getPassArgument());
}

/// Whether the assembler of PTX does \p P's work again, and as well.
static bool isRedoneForGPU(const Pass &P) {
  static constexpr StringLiteral Names[] = {
      "gvn", "early-tailduplication", "machine-scheduler", "block-placement"};
  return isOneOf(P, Names);
}

/// Whether \p P skips an `optnone` function, but only once the analyses that it
/// asks for are made. One that is missing here only costs time.
static bool onlyOptimizes(const Pass &P) {
  static constexpr StringLiteral Names[] = {"mergeicmps",
                                            "expand-memcmp",
                                            "consthoist",
                                            "partially-inline-libcalls",
                                            "interleaved-access",
                                            "codegenprepare",
                                            "early-tailduplication",
                                            "early-ifcvt",
                                            "machine-combiner",
                                            "x86-cmov-conversion",
                                            "early-machinelicm",
                                            "machine-cse",
                                            "machine-sink",
                                            "peephole-opt",
                                            "x86-optimize-leas",
                                            "x86-avoid-sfb",
                                            "machine-scheduler",
                                            "stack-slot-coloring",
                                            "machinelicm",
                                            "shrink-wrap",
                                            "branch-folder",
                                            "tailduplication",
                                            "post-RA-sched",
                                            "block-placement",
                                            "x86-execution-domain-fix",
                                            "break-false-deps",
                                            "x86-fixup-bw-insts",
                                            "x86-fixup-leas"};
  return isOneOf(P, Names);
}

namespace {
/// A target's passes. Their only loop passes are those of strength reduction,
/// which the optimiser does instead; see ReduceStrengthPass and stepPointers().
/// For the lowest latency on the CPU, it has made every function `optnone`.
class CodeGenPasses : public legacy::PassManager {
public:
  CodeGenPasses(bool IsCPU, bool LowLatency)
      : IsCPU(IsCPU), LowLatency(LowLatency) {}

  void add(Pass *P) override {
    if (P->getPassKind() == PT_Loop ||
        (IsCPU ? LowLatency && onlyOptimizes(*P) : isRedoneForGPU(*P)))
      delete P;
    else
      PassManager::add(P);
  }

private:
  bool IsCPU;
  bool LowLatency;
};
} // namespace

/// Scheduling these 200 passes takes longer than running them on a small
/// kernel, so they are kept from one module to the next.
struct CodeGenerator::Pipeline {
  Pipeline(TargetMachine &Machine, bool LowLatency, bool AsText)
      : Passes(!Machine.getTargetTriple().isNVPTX(), LowLatency) {
    Passes.add(new TargetLibraryInfoWrapperPass(TargetLibraryInfoImpl(
        Machine.getTargetTriple(), Machine.Options.VecLib)));
    Machine.addPassesToEmitFile(Passes, Stream, /*DwoOut=*/nullptr,
                                AsText ? CodeGenFileType::AssemblyFile
                                       : CodeGenFileType::ObjectFile);
  }

  std::string run(Module &M) {
    Passes.run(M);
    return std::string(std::exchange(Output, {}));
  }

  SmallString<0> Output;
  raw_svector_ostream Stream{Output};
  CodeGenPasses Passes;
};

CodeGenerator::CodeGenerator(CodeGenSettings Settings,
                             std::unique_ptr<TargetMachine> Machine)
    : Settings(std::move(Settings)), Machine(std::move(Machine)) {}

CodeGenerator::~CodeGenerator() = default;

Expected<std::unique_ptr<CodeGenerator>>
CodeGenerator::create(const CodeGenSettings &Settings) {
  Triple TT(Settings.Triple);
  std::string Problem;
  const llvm::Target *Backend = TargetRegistry::lookupTarget(TT, Problem);
  if (!Backend)
    return fail(KJIT_ERROR_USAGE, "{0}", Problem);

  TargetOptions Options;
  Options.UseInitArray = true;
  // Native TLS needs the dynamic loader to know the module.
  Options.EmulatedTLS = !TT.isNVPTX();
  // Undefined behaviour then faults, instead of running into the next function.
  Options.TrapUnreachable = Options.NoTrapAfterNoreturn = !TT.isNVPTX();
  if (Settings.FuseEverywhere)
    Options.AllowFPOpFusion = FPOpFusion::Fast;
  if (Settings.VectorMath)
    Options.VecLib = VectorLibrary::LIBMVEC;
  auto Model = StringSwitch<std::optional<CodeModel::Model>>(Settings.CodeModel)
                   .Case("medium", CodeModel::Medium)
                   .Case("large", CodeModel::Large)
                   .Default(std::nullopt);
  unsigned Level = std::min(Settings.OptLevel, Settings.LowLatency ? 1u : 3u);
  std::unique_ptr<TargetMachine> Machine(Backend->createTargetMachine(
      TT, Settings.CPU, Settings.Features, Options, Reloc::PIC_, Model,
      *CodeGenOpt::getLevel(Level)));
  return std::unique_ptr<CodeGenerator>(
      new CodeGenerator(Settings, std::move(Machine)));
}

std::string CodeGenerator::emit(Module &M, bool AsText) {
  // The printers of text remember things from one module to the next, down to
  // pointers into it. That of PTX does so for variables and debug information.
  bool IsPTX = Machine->getTargetTriple().isNVPTX();
  std::string Image;
  if (IsPTX ? !M.global_empty() || !M.debug_compile_units().empty() : AsText) {
    Image = Pipeline(*Machine, Settings.LowLatency, /*AsText=*/true).run(M);
  } else {
    if (!Kept)
      Kept = std::make_unique<Pipeline>(*Machine, Settings.LowLatency,
                                        /*AsText=*/IsPTX);
    Image = Kept->run(M);
  }
  // NVPTX goes on numbering calls, and the driver caches by the text.
  UsesLeft = IsPTX && StringRef(Image).contains("callseq") ? 0 : UsesLeft - 1;
  return Image;
}

Expected<std::unique_ptr<CodeGenerator>>
CodeGeneratorPool::take(const CodeGenSettings &Settings) {
  {
    std::lock_guard Lock(Mutex);
    for (size_t I = Idle.size(); I--;)
      if (Idle[I]->settings() == Settings) {
        std::unique_ptr<CodeGenerator> Found = std::move(Idle[I]);
        Idle.erase(Idle.begin() + I);
        return Found;
      }
  }
  return CodeGenerator::create(Settings);
}

void CodeGeneratorPool::giveBack(std::unique_ptr<CodeGenerator> Generator) {
  static const size_t MaxIdle =
      8 + hardware_concurrency().compute_thread_count();
  if (Generator->isWornOut())
    return;
  std::lock_guard Lock(Mutex);
  if (Idle.size() >= MaxIdle)
    Idle.erase(Idle.begin());
  Idle.push_back(std::move(Generator));
}
