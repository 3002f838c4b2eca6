//===- VariantCompiler.cpp - From a point to an artifact ------------------===//

#include "Measure/Tuner/VariantCompiler.h"
#include "API/Tracing.h"
#include "Artifact/Format.h"
#include "Backend/CUDA/ModuleLoader.h"
#include "Backend/CUDA/PTXCompiler.h"

using namespace kjit;
using namespace kjit::measure;
using namespace llvm;

static constexpr size_t MaxCubins = 256;

Expected<std::shared_ptr<VariantCompiler>>
VariantCompiler::create(kjit_session &Session, CompileOptions Request,
                        const Placement &Where, StringRef Kernel,
                        std::shared_ptr<const Space> In) {
  std::shared_ptr<VariantCompiler> Result(new VariantCompiler);
  Request.copyTextsTo(Result->Texts);
  CompileJob &Job = Result->Job = std::move(Request.Job);
  if (Error E = Flags::parse(Request.Words).moveInto(Job.UserFlags))
    return E;
  // A parameter takes the place of a default among the flags.
  erase_if(Job.UserFlags.Macros, [&](const auto &Macro) {
    return any_of(In->params(), [&](const Parameter &Param) {
      return StringRef(Macro.first).split('=').first == Param.Name;
    });
  });
  Job.For = Where.For;
  Job.Output = KJIT_OUTPUT_ARTIFACT;

  Result->Session = &Session;
  Result->Words = std::move(Request.Words);
  Result->Kernel = Kernel;
  Result->DeviceIdentity = Where.On->identity();
  Result->GPUArch = Where.On->target().Arch;
  Result->In = std::move(In);
  Result->Common.Folder = Inputs::folderOf(Job.Sources.front().File.Name);
  Result->Common.add(Job.UserFlags.Link);
  return Result;
}

std::shared_ptr<const Inputs>
VariantCompiler::inputsOf(const Dependencies &Read) {
  auto All = std::make_shared<Inputs>(Common);
  All->add(Read.files());
  All->IsVolatile = Read.isVolatile();
  if (All->Files.empty() && !All->IsVolatile)
    return nullptr;
  std::string ID = All->id();
  std::lock_guard Lock(Mutex);
  return InputsByID.try_emplace(ID, std::move(All)).first->second;
}

/// The driver would otherwise do this in the worker, one variant at a time.
/// After a failure it still does, and says what is wrong.
void VariantCompiler::addMachineCode(Artifact &A) {
  Digest Key = Digest::of(A.Image);
  std::unique_lock Lock(Mutex);
  if (!Cubins.contains(Key)) {
    Lock.unlock();
    std::string Cubin =
        cuda::compileToCubin(A.Image, cuda::targetFor(A.Image, GPUArch));
    Lock.lock();
    if (Cubins.size() == MaxCubins)
      Cubins.clear();
    Cubins[Key] = std::move(Cubin);
  }
  if (!Cubins[Key].empty())
    A.Native = {DeviceIdentity, Cubins[Key]};
}

/// Empty if there is no such kernel, which the worker will say.
static std::string ownName(const Interface &API, StringRef Kernel) {
  if (Kernel.empty())
    return API.Kernels.size() == 1 ? API.Kernels.front().Name.Qualified : "";
  std::optional<size_t> Index = expectedToOptional(API.findKernel(Kernel));
  return Index ? API.Kernels[*Index].Name.Qualified : "";
}

Built VariantCompiler::compile(const Point &At) {
  Ledger Notes;
  CompileJob Own = Job;
  std::vector<std::string> Defines;
  for (auto [Param, Index] : zip_equal(In->params(), At)) {
    std::string Macro = Param.Name + '=' + Param.Values[Index];
    Defines.push_back("-D" + Macro);
    Own.UserFlags.Macros.emplace_back(Macro, /*IsUndefined=*/false);
  }
  Built Result;
  Expected<Artifact> Made = Session->compiler().compile(Own, Notes);
  const Artifact *Code = Made ? &*Made : nullptr;
  if (Code) {
    if (Made->Kind == DeviceKind::CUDA)
      addMachineCode(*Made);
    Result.Kernel = ownName(Made->Interface, Kernel);
    Result.Artifact = writeArtifact(*Made);
  } else {
    Result.Problem = toString(Made.takeError());
  }
  Result.Read = inputsOf(Notes.Inputs);
  Notes.Time.enter(Phase::Other);
  Result.Seconds = Notes.Time.total();
  traceVariant(*Session, Job, Words, Defines, Code, Result.Problem,
               Result.Seconds);
  return Result;
}
