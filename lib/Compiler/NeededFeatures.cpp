//===- NeededFeatures.cpp - What a CPU must have to run a module ----------===//

#include "Compiler/NeededFeatures.h"
#include "Backend/CPU/Processor.h"
#include "Support/Assembly.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace kjit;
using namespace llvm;

/// The features whose instructions the code generator never chooses by itself.
/// Machines of one family often differ in them, by firmware or hypervisor. With
/// each are words of which one is in any of its intrinsics and mnemonics.
static constexpr std::pair<StringLiteral, StringLiteral> OnlyOnRequest[] = {
    {"aes", "aes"},
    {"amx-avx512", "tcvtrow tilemovrow"},
    {"amx-bf16", "tdpbf16"},
    {"amx-complex", "tcmm"},
    {"amx-fp16", "tdpfp16"},
    {"amx-fp8", "tdpbf8 tdpbhf8 tdphbf8 tdphf8"},
    {"amx-int8", "tdpbs tdpbu"},
    {"amx-movrs", "tileloaddrs"},
    {"amx-tf32", "tmmul"},
    {"amx-tile", "tile tdp tcmm tcvtrow tmmul"},
    {"cldemote", "cldemote"},
    {"clflushopt", "clflushopt"},
    {"clwb", "clwb"},
    {"clzero", "clzero"},
    {"enqcmd", "enqcmd"},
    {"fsgsbase", "fsbase gsbase"},
    {"hreset", "hreset"},
    {"invpcid", "invpcid"},
    {"kl", "128kl 256kl encodekey loadiwkey"},
    {"lwp", "lwp"},
    {"movdir64b", "movdir64b"},
    {"movdiri", "movdiri directstore"},
    {"mwaitx", "mwaitx monitorx"},
    {"pconfig", "pconfig"},
    {"pku", "pkru"},
    {"ptwrite", "ptwrite"},
    {"rdpid", "rdpid"},
    {"rdpru", "rdpru"},
    {"rdrnd", "rdrand"},
    {"rdseed", "rdseed"},
    {"rtm", "xbegin xend xabort xtest"},
    {"serialize", "serialize"},
    {"sgx", "encl"},
    {"sha", "sha1 sha256"},
    {"sha512", "sha512"},
    {"shstk", "ssp ssbsy wrss wruss"},
    {"sm3", "sm3"},
    {"sm4", "sm4"},
    {"tsxldtrk", "ldtrk"},
    {"uintr", "clui stui senduipi uiret"},
    {"usermsr", "urdmsr uwrmsr"},
    {"vaes", "aes"},
    {"waitpkg", "umonitor umwait tpause"},
    {"wbnoinvd", "wbnoinvd"},
    {"widekl", "wide128kl wide256kl"},
    {"xsave", "xsave xrstor xgetbv xsetbv"},
    {"xsavec", "xsavec"},
    {"xsaveopt", "xsaveopt"},
    {"xsaves", "xsaves xrstors"}};

/// The module's x86 intrinsics and its assembly, as one text.
static std::string requestsOf(const Module &M) {
  std::string Text = join(assemblyOf(M), "\n");
  for (const Function &F : M)
    if (F.isTargetIntrinsic() && !F.use_empty())
      (Text += '\n') += F.getName();
  return StringRef(Text).lower();
}

static bool mayUse(StringRef Feature, StringRef Requests) {
  for (auto [Name, Words] : OnlyOnRequest)
    if (Name == Feature)
      return any_of(split(Words, " "),
                    [&](StringRef Word) { return Requests.contains(Word); });
  return true;
}

std::vector<std::string> kjit::neededFeatures(const TargetMachine &Machine,
                                              const Module &M) {
  if (!Machine.getTargetTriple().isX86())
    return {};
  std::string Requests = requestsOf(M);
  std::vector<std::string> Needed;
  const MCSubtargetInfo &Subtarget = *Machine.getMCSubtargetInfo();
  // What no processor can be asked about is a matter of tuning.
  for (const SubtargetFeatureKV &Feature : Subtarget.getAllProcessorFeatures())
    if (Subtarget.hasFeature(Feature.Value) &&
        Processor::host().Features.contains(Feature.Key) &&
        mayUse(Feature.Key, Requests))
      Needed.emplace_back(Feature.Key);
  return Needed;
}
