//===- AccessHarness.cpp - Tables of kernels and their accesses -----------===//

#include "Transforms/AccessHarness.h"
#include "Compiler/Compiler.h"
#include "Support/Outcome.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace llvm;

static bool holdsPointers(const kjit::Type &T) {
  return T.stripArrays().isDataPointer() ||
         any_of(T.stripArrays().Fields,
                [](const Field &F) { return holdsPointers(*F.Ty); });
}

static std::string spell(Access A) {
  return A.MayRead ? (A.MayWrite ? "rw" : "r") : (A.MayWrite ? "w" : "-");
}

static std::string spell(const Signature &Kernel) {
  std::vector<std::string> Words;
  for (const Param &P : Kernel.Params) {
    bool IsPointer = P.Ty->isDataPointer();
    std::string Word = IsPointer ? spell(P.Direct) : "";
    if (holdsPointers(IsPointer ? *P.Ty->Element : *P.Ty))
      Word += "/" + spell(P.Inner);
    if (!Word.empty())
      Words.push_back(Word);
  }
  return join(Words, " ");
}

std::vector<std::string>
test::accessesIn(const std::vector<std::string> &Sources, Language Lang,
                 const std::string &Variant) {
  static Compiler TheCompiler;
  std::vector<std::string> Words = {"-w"};
  for (StringRef Word : split(Variant, ' '))
    if (!Word.empty())
      Words.push_back(Word.str());
  CompileJob Job;
  for (const std::string &Text : Sources)
    Job.Sources.push_back({{"kernels", Text}, Lang});
  Job.UserFlags = valueOf(Flags::parse(
      to_vector(map_range(Words, [](auto &Word) { return Word.c_str(); }))));
  if (Lang == Language::CUDA)
    Job.For = {DeviceKind::CUDA, "sm_80"};
  if (Lang == Language::OpenCL)
    Job.For.Kind = DeviceKind::OpenCL;
  Job.Output = KJIT_OUTPUT_SIGNATURES;

  std::vector<std::string> Found;
  Artifact Result = valueOf(TheCompiler.compile(Job));
  for (const Signature &Kernel : Result.Interface.Kernels)
    if (StringRef(Kernel.Name.Qualified).starts_with("k"))
      Found.push_back(spell(Kernel));
  return Found;
}

void test::check(const AccessTable &Table) {
  for (Language Lang : Table.Languages) {
    bool IsCUDA = Lang == Language::CUDA;
    std::string Source =
        IsCUDA ? "#define DEVICE __device__\n" : "#define DEVICE\n";
    Source += Table.Shared;
    for (auto [I, Case] : enumerate(Table.Cases))
      Source += (IsCUDA                     ? "\n__global__ void k"
                 : Lang == Language::OpenCL ? "\nkernel void k"
                                            : "\nvoid k") +
                std::to_string(I) + Case.Kernel;

    for (const std::string &Variant : Table.Variants) {
      SCOPED_TRACE(std::string(nameOf(Lang)) + " " + Variant);
      std::vector<std::string> Found = accessesIn({Source}, Lang, Variant);
      ASSERT_EQ(Found.size(), Table.Cases.size());
      for (auto [Case, Words] : zip(Table.Cases, Found))
        EXPECT_EQ(Words, Case.Expected) << Case.Kernel;
    }
  }
}
