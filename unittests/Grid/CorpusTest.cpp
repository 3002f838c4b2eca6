//===- CorpusTest.cpp - GPU kernels on every device -----------------------===//

/// \file
/// A Case in Inputs/ makes a test for each way that it can run, such as
/// CUDAOnCPU_sums.blelloch and CUDAOnGPU_sums.blelloch. All are held against
/// one reference: the coroutines of serial.h, or for what is not CUDA, the
/// OpenCL platform.
///
/// `KJIT_RANDOM_KERNELS="SEED COUNT"` gives other random kernels, and more.

#include "Conformance/Harness.h"
#include "Grid/RandomKernels.h"
#include "Offload/Cases.h"
#include "Support/Embed.h"

EMBED(portableHeader, "portable.h")
EMBED(serialHeader, "serial.h")
EMBED(barriers, "barriers.cl")
EMBED(blocks, "blocks.cu")
EMBED(exits, "exits.cl")
EMBED(generatedCL, "generated.cl")
EMBED(generatedCU, "generated.cu")
EMBED(guards, "guards.cl")
EMBED(habits, "habits.cu")
EMBED(loops, "loops.cu")
EMBED(native, "native.cl")
EMBED(science, "science.cl")
EMBED(strides, "strides.cl")
EMBED(sums, "sums.cl")
EMBED(vectorizer, "vectorizer.cl")
EMBED(warps, "warps.cu")

namespace kjit::test {
namespace {

struct Way {
  const char *Name, *Lang, *Device;
  const char *Level = "-O3";
  bool IsChecked = false;

  bool isCUDA() const { return Lang == std::string_view("cuda"); }
};

constexpr Way CUDAOnCPU{"CUDAOnCPU", "cuda", "cpu"},
    CUDAAtO0{"CUDAAtO0", "cuda", "cpu", "-O0"},
    CUDAOnGPU{"CUDAOnGPU", "cuda", "cuda"},
    CUDAChecked{"CUDAChecked", "cuda", "cpu", "-O3", true},
    CheckedOnGPU{"CheckedOnGPU", "cuda", "cuda", "-O3", true},
    OpenCLChecked{"OpenCLChecked", "opencl", "cpu", "-O3", true},
    OpenCLOnCPU{"OpenCLOnCPU", "opencl", "cpu"},
    OpenCLAtO0{"OpenCLAtO0", "opencl", "cpu", "-O0"},
    OpenCLOnPlatform{"OpenCLOnPlatform", "opencl", "opencl"};

void requireDevice(const std::string &Kind) {
  for (const DeviceInfo &Device : session().devices())
    if (Device.name.starts_with(Kind))
      return;
  skipTest(cat("there is no ", Kind == "cuda" ? "CUDA" : "OpenCL", " device"));
}

/// The functions whose tests are to run, so that a filter can isolate one.
Strings selectedFunctions() {
  const testing::TestSuite &Suite =
      *testing::UnitTest::GetInstance()->current_test_suite();
  Strings Names;
  for (int I = 0; I != Suite.total_test_count(); ++I)
    if (Suite.GetTestInfo(I)->should_run())
      Names.emplace_back(Suite.GetTestInfo(I)->name());
  return Names;
}

class File {
public:
  File(std::string Name, std::string_view Text, bool IsCUDA)
      : Text{std::move(Name), std::string(Text)},
        Cases(casesIn(this->Text.text)), IsCUDA(IsCUDA) {}

  const std::vector<Case> &cases() const { return Cases; }

  void check(const Case &C, const Way &How) {
    SCOPED_TRACE(isRandom() ? textOf(C) : Text.name);
    const Kernel K = kernel(C, How);
    std::vector<Outcome> &Known = Outcomes[C.Function];
    for (size_t I = 0; I != C.Runs.size(); ++I) {
      SCOPED_TRACE(testing::PrintToString(C.Runs[I]));
      Arguments Got(K, C.Runs[I]);
      if (I == Known.size())
        Known.push_back({K, afterReference(C, Got)});
      // A case that does nothing would prove nothing.
      if (I == 0 && !isRandom()) {
        ASSERT_TRUE(Known[I].Wanted.haveChangedSince(Got));
      }
      Got.call(K);
      ASSERT_TRUE(Got.agreeWith(Known[I].Wanted));
    }
  }

private:
  struct Outcome {
    Kernel OwnerOfTypes;
    Arguments Wanted;
  };

  bool isRandom() const { return Text.name.starts_with("random"); }

  std::string textOf(const Case &C) const {
    const size_t Start = Text.text.find(cat("CASE ", C.Function, ' '));
    return Text.text.substr(Start, Text.text.find("\n\n", Start) - Start);
  }

  Module compile(const Source &Main, CompileOptions Options) const {
    Options.headers = {{"portable.h", std::string(portableHeader())},
                       {"serial.h", std::string(serialHeader())}};
    return session().compileFiles({Main}, Options);
  }

  Kernel kernel(const Case &C, const Way &How) {
    requireDevice(How.Device);
    CompileOptions Options = optionsFor(How.Lang, {How.Level});
    Options.device = How.Device;
    Options.check = How.IsChecked;
    Options.kernels = selectedFunctions();
    Module &M = Modules[{How.Name, Options.kernels}];
    if (!M)
      M = compile(Text, Options);
    return M.kernel(C.Function);
  }

  static std::string serialName(const Case &C) {
    return cat("serial::Launch<", C.Function, ">::run");
  }

  Arguments afterReference(const Case &C, Arguments All) {
    if (!IsCUDA) {
      All.call(kernel(C, OpenCLOnPlatform));
      return All;
    }
    if (!Serial) {
      CompileOptions Options = optionsFor("c++", {"-O0", "-std=c++20"});
      Options.kernels = {"serial::shape"};
      for (const Case &Each : Cases)
        Options.kernels.push_back(serialName(Each));
      Serial = compile({"serial.cpp", "#include \"serial.h\"\n" + Text.text},
                       Options);
    }
    const kjit_launch Shape = All.plan().geometry();
    const auto Along = [](const kjit_dims &D, unsigned Axis) {
      return Axis < D.rank ? D.extent[Axis] : 1;
    };
    Serial.kernel("serial::shape")
        .call(Along(Shape.grid, 0), Along(Shape.grid, 1), Along(Shape.grid, 2),
              Along(Shape.block, 0), Along(Shape.block, 1),
              Along(Shape.block, 2));
    All.call(Serial.kernel(serialName(C)));
    return All;
  }

  Source Text;
  std::vector<Case> Cases;
  bool IsCUDA;
  Module Serial;
  /// By their Way and their functions.
  std::map<std::pair<std::string, Strings>, Module> Modules;
  /// By function, one for each run so far.
  std::map<std::string, std::vector<Outcome>> Outcomes;
};

/// It lets work-items share a struct parameter that they write, and the counter
/// of a loop that they leave at different times.
bool isMiscompiledByPoCL(const Case &C, const Way &How) {
  return How.Device == std::string_view("opencl") &&
         (C.Function == "private_structs" ||
          C.Function == "divergent_constants");
}

/// On an H200 with driver 580, NVRTC's code for these is wrong too. A warp
/// takes one value of a load under a lock for all its threads, and recursion
/// through a pointer to several address spaces fails for some inputs.
bool isMiscompiledOnGPU(const Case &C, const Way &How) {
  return How.Device == std::string_view("cuda") &&
         (C.Function == "tickets_under_lock" || C.Function == "any_memory");
}

void addTests(const std::string &Name, std::string_view Text,
              const std::vector<Way> &Ways) {
  const auto F = std::make_shared<File>(Name, Text, Ways.front().isCUDA());
  for (const Way &How : Ways)
    for (const Case &C : F->cases())
      if (!isMiscompiledByPoCL(C, How) && !isMiscompiledOnGPU(C, How))
        addTest(cat(How.Name, '_', Name.substr(0, Name.find('.'))), C.Function,
                [F, C, How] { F->check(C, How); });
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): as TEST does.
[[maybe_unused]] const bool Registered = [] {
  const std::vector<Way> CUDA{CUDAOnCPU, CUDAAtO0, CUDAChecked, CUDAOnGPU,
                              CheckedOnGPU},
      OpenCL{OpenCLOnCPU, OpenCLAtO0, OpenCLChecked},
      NoPlatform{CUDAOnCPU,   CUDAOnGPU,  CheckedOnGPU,
                 OpenCLOnCPU, OpenCLAtO0, OpenCLChecked};
  std::vector<Way> All = NoPlatform;
  All.push_back(OpenCLOnPlatform);
  addTests("sums.cl", sums(), All);
  addTests("science.cl", science(), All);
  addTests("barriers.cl", barriers(), All);
  addTests("exits.cl", exits(), NoPlatform);
  // PoCL would take longer over these than over all the others.
  addTests("guards.cl", guards(), NoPlatform);
  addTests("strides.cl", strides(), NoPlatform);
  addTests("vectorizer.cl", vectorizer(), NoPlatform);
  addTests("warps.cu", warps(), CUDA);
  addTests("blocks.cu", blocks(), CUDA);
  addTests("loops.cu", loops(), CUDA);
  addTests("habits.cu", habits(), {CUDAOnCPU, CUDAAtO0, CUDAChecked});
  addTests("generated.cu", generatedCU(), CUDA);
  addTests("native.cl", native(), OpenCL);
  addTests("generated.cl", generatedCL(), OpenCL);

  unsigned Seed = 0, Count = 3;
  if (const char *Wanted = std::getenv("KJIT_RANDOM_KERNELS"))
    std::istringstream(Wanted) >> Seed >> Count;
  const auto AddRandom = [&](const char *Name, Family Kind,
                             const std::vector<Way> &Ways) {
    addTests(cat("random_", Name), randomKernels(Kind, Seed, Count), Ways);
  };
  AddRandom("flat", Family::Flat, NoPlatform);
  AddRandom("rows", Family::Rows, NoPlatform);
  AddRandom("barriers", Family::Barriers, NoPlatform);
  AddRandom("exits", Family::Exits, NoPlatform);
  AddRandom("warps", Family::Warps, CUDA);
  AddRandom("warp_exits", Family::WarpExits, CUDA);
  return true;
}();

} // namespace
} // namespace kjit::test
