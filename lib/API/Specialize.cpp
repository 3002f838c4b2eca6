//===- Specialize.cpp - Kernels with some values fixed --------------------===//

#include "API/Specialize.h"
#include "API/Session.h"
#include "Artifact/Format.h"
#include "Artifact/ImageSymbols.h"
#include "Backend/CPU/LibrarySearch.h"
#include "Support/Bytes.h"
#include "Support/GatedLock.h"
#include "Transforms/Specializer.h"

using namespace kjit;
using namespace llvm;

namespace {

/// New code on the variables of the first module.
class SharingImage : public LoadedImage {
public:
  SharingImage(std::shared_ptr<LoadedImage> Own,
               std::shared_ptr<LoadedImage> First)
      : First(std::move(First)), Own(std::move(Own)) {}

private:
  Expected<EntryPoint> entryPoint(const Signature &Kernel) override {
    return Own->entryPoint(Kernel);
  }
  Expected<void *> variable(const std::string &Symbol) override {
    return First->variable(Symbol);
  }
  void *findExport(StringRef Name) const override {
    return First->findExport(Name);
  }
  std::string machineCode(bool IsReused) override {
    return Own->machineCode(IsReused);
  }
  DeviceContext &context() const override { return Own->context(); }

  std::shared_ptr<LoadedImage> First, Own;
};

/// The device of a loaded module, as its specialisations see it.
class SharingDevice : public Device {
public:
  /// \p Symbols are those of \p First, unless it has no state to share.
  SharingDevice(const kjit_module &First,
                std::optional<StringMap<void *>> Symbols)
      : First(First.Code), Symbols(std::move(Symbols)),
        Real(First.Session->backend(First.Code->Compiled->Kind)
                 .openIn(First.Code->Image->context())) {}

private:
  kjit::Target target() const override { return Real->target(); }
  std::string identity() const override { return Real->identity(); }
  Expected<Ref<DeviceContext>> context() override { return Real->context(); }
  Expected<std::shared_ptr<LoadedImage>> load(const Artifact &A,
                                              Imports From) override;
  Expected<std::shared_ptr<LoadedImage>> loadOwnCode(const Artifact &A,
                                                     Imports From);

  std::shared_ptr<const ModuleCode> First;
  std::optional<StringMap<void *>> Symbols;
  std::shared_ptr<Device> Real;
};

} // namespace

Expected<std::shared_ptr<LoadedImage>> SharingDevice::load(const Artifact &A,
                                                           Imports From) {
  // The values are not folded in.
  if (A.Image == First->Compiled->Image)
    return First->Image;
  if (!Symbols)
    return Real->load(A, std::move(From));
  Expected<std::shared_ptr<LoadedImage>> Own = loadOwnCode(A, std::move(From));
  if (!Own)
    return Own.takeError();
  return std::make_shared<SharingImage>(std::move(*Own), First->Image);
}

Expected<std::shared_ptr<LoadedImage>>
SharingDevice::loadOwnCode(const Artifact &A, Imports From) {
  // By address, since the first image may come to own this one.
  erase(From.Images, First->Image);
  if (A.Kind == DeviceKind::CPU)
    for (const auto &[Name, Address] : *Symbols)
      From.Symbols[Name] = Address;
  if (A.IsStateless)
    return Real->load(A, std::move(From));

  // It may leave the address of a string or a function of its own in a
  // variable, so it stays loaded as long as those do.
  static std::mutex Mutex;
  auto &Kept = *First->Dependents;
  Digest Key = Digest::of(A.Image);
  if (GatedLock Lock(Mutex); Kept.contains(Key))
    return Kept[Key];
  Expected<std::shared_ptr<LoadedImage>> Own = Real->load(A, std::move(From));
  if (!Own)
    return Own.takeError();
  GatedLock Lock(Mutex);
  return Kept.try_emplace(Key, *Own).first->second;
}

static Expected<StringMap<void *>> addressesIn(const ModuleCode &Code) {
  StringMap<void *> Addresses;
  for (StringRef Symbol : symbolsOf(*Code.Compiled))
    if (Error E =
            Code.Image->variable(Symbol.str()).moveInto(Addresses[Symbol]))
      return E;
  return Addresses;
}

/// Linking those again would give them new variables.
static Expected<bool> linksObjects(const Artifact &A) {
  Expected<std::vector<LinkInput>> Inputs = openLinkInputs(A.Link);
  if (!Inputs)
    return Inputs.takeError();
  return any_of(*Inputs, [](const LinkInput &Input) {
    return !std::holds_alternative<SharedLibrary>(Input);
  });
}

/// What Compiler::specialize() starts from.
static Expected<Artifact> draftOf(const Artifact &First, size_t Index,
                                  const FixedValues &Values) {
  Artifact Draft;
  if (Error E = copyArtifact(First).moveInto(Draft))
    return E;
  std::vector<Signature> &Kernels = Draft.Interface.Kernels;
  Kernels = {Signature(Kernels[Index])};
  for (auto [P, Value] : zip_equal(Kernels.front().Params, Values))
    P.Fixed = Value;
  erase_if(Draft.Interface.Constants,
           [](const kjit::Constant &C) { return !C.PointerSymbol.empty(); });
  Draft.Native = {};
  Draft.Warnings.clear();
  return Draft;
}

static Digest keyOf(const Artifact &Draft, const SpecializeJob &Job,
                    const Placement &Where) {
  ByteWriter Out;
  Out.text(buildID());
  Out.text(writeArtifact(Draft));
  Out.text(Where.On ? Where.On->identity() : "");
  Out.text(Job.Obstacle);
  Out.number(Job.Output);
  Out.number(Job.First != nullptr);
  if (Job.First && Draft.Kind == DeviceKind::CUDA)
    for (StringRef Symbol : symbolsOf(Draft))
      Out.number(reinterpret_cast<uintptr_t>(Job.First->lookup(Symbol)));
  return Digest::of(Out.Bytes);
}

/// Gives a module of kernel \p Index of \p First, with \p Values fixed.
static Expected<Ref<kjit_module>> specialize(kjit_module &First, size_t Index,
                                             const FixedValues &Values) {
  Ledger Notes;
  const Artifact &Compiled = *First.Code->Compiled;
  Placement Where = First.Where;
  SpecializeJob Job{Where.Output};
  std::optional<StringMap<void *>> Symbols;
  if (Where.loads() && Compiled.Kind != DeviceKind::OpenCL &&
      !(Compiled.IsStateless && Compiled.Link.Inputs.empty())) {
    if (Error E = addressesIn(*First.Code).moveInto(Symbols))
      return E;
    Job.First = &*Symbols;
    // Loaded code is shared only among modules that import nothing.
    Where.From.Images.push_back(First.Code->Image);
    Expected<bool> HasObjects = linksObjects(Compiled);
    if (!HasObjects)
      return HasObjects.takeError();
    if (*HasObjects)
      Job.Obstacle = "its module is linked with an object or an archive";
  }
  if (Where.loads())
    Where.On = std::make_shared<SharingDevice>(First, Symbols);

  Artifact Draft;
  if (Error E = draftOf(Compiled, Index, Values).moveInto(Draft))
    return E;
  kjit_session &Session = *First.Session;
  std::optional<Digest> Key;
  if (Where.UsesCache && Session.Artifacts.isOn())
    Key = keyOf(Draft, Job, Where);
  Expected<Ref<kjit_module>> Made =
      Session.obtain(Key, std::move(Where), Notes, [&] {
        return Session.compiler().specialize(std::move(Draft), Job, Notes);
      });
  if (Made)
    (*Made)->General = &First;
  return Made;
}

/// Goes back to the general module of a kernel that is specialised already.
static Expected<Ref<kjit_module>> specialize(const kjit_kernel &Kernel,
                                             const FixedValues &Values) {
  kjit_module &First =
      Kernel.Owner->General ? *Kernel.Owner->General : *Kernel.Owner;
  StringRef Symbol = generalSymbolOf(Kernel.Call.callee().Sig);
  const std::vector<Signature> &Kernels = First.api().Kernels;
  auto Found = find_if(Kernels, [&](const Signature &Sig) {
    return generalSymbolOf(Sig) == Symbol;
  });
  return specialize(First, Found - Kernels.begin(), Values);
}

kjit_status kjit_kernel_specialize(const kjit_kernel *Kernel,
                                   const kjit_arg *Args, size_t NumArgs,
                                   kjit_kernel **Out) {
  if (!Kernel || (NumArgs && !Args) || !Out)
    return reportNull(__func__, "kernel, args, out");
  Expected<FixedValues> Values = Kernel->Call.fix({Args, NumArgs});
  if (!Values)
    return report(Values.takeError());
  Expected<Ref<kjit_module>> Module = specialize(*Kernel, *Values);
  if (!Module)
    return report(Module.takeError(), KJIT_ERROR_COMPILE);
  const kjit_kernel &Plain = (*Module)->Kernels.front();
  return deriveKernel(Plain, Kernel->Call.moveTo(Plain.Call.callee()), Out);
}

Expected<std::optional<Artifact>> kjit::compileAsWhole(const kjit_module &M) {
  const Artifact &Own = *M.Code->Compiled;
  if (!M.General ||
      !is_contained(M.Where.From.Images, M.General->Code->Image) ||
      Own.Image == M.General->Code->Compiled->Image)
    return std::nullopt;
  Expected<Artifact> Copy = copyArtifact(Own);
  if (!Copy)
    return Copy.takeError();
  Ledger Ignored;
  return M.Session->compiler().specialize(std::move(*Copy),
                                          {KJIT_OUTPUT_ARTIFACT}, Ignored);
}
