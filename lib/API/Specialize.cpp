//===- Specialize.cpp - Kernels with some values fixed --------------------===//

#include "API/Specialize.h"
#include "API/Session.h"
#include "API/Tracing.h"
#include "Artifact/Format.h"
#include "Artifact/ImageSymbols.h"
#include "Backend/CPU/LibrarySearch.h"
#include "Runtime/Offload.h"
#include "Support/Bytes.h"
#include "Support/CheckABI.h"
#include "Support/GatedLock.h"
#include "Transforms/Specializer.h"

using namespace kjit;
using namespace llvm;

/// Where two are equal, so is the code of their artifacts.
static Digest codeOf(const Artifact &A) {
  return A.Host ? Digest::of(A.Image + A.Host->Image) : Digest::of(A.Image);
}

/// Loads more code beside that of \p First.
static std::shared_ptr<Device> deviceOf(const kjit_module &First) {
  const ModuleCode &Code = *First.Code;
  auto Open = [&](DeviceContext &In) {
    return First.Session->backend(In.kind()).openIn(In);
  };
  std::shared_ptr<Device> Own = Open(Code.Image->context());
  if (!Code.Compiled->Host)
    return Own;
  return withOffload(Own, Open(DeviceContext::host()), Code.Image.get());
}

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
    bool IsOfChecks =
        Symbol == checks::StateSymbol || Symbol == checks::SerialStateSymbol;
    return (IsOfChecks ? Own : First)->variable(Symbol);
  }
  DeviceContext &homeOf(const std::string &Symbol) const override {
    return First->homeOf(Symbol);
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
      : First(First.Code), Symbols(std::move(Symbols)), Real(deviceOf(First)) {}

  /// The image knows no variable of the first module's.
  Expected<std::shared_ptr<LoadedImage>> loadOwnCode(const Artifact &A,
                                                     Imports From);

private:
  kjit::Target target() const override { return Real->target(); }
  std::string identity() const override { return Real->identity(); }
  Expected<Ref<DeviceContext>> context() override { return Real->context(); }
  Expected<std::shared_ptr<LoadedImage>> load(const Artifact &A,
                                              Imports From) override;

  std::shared_ptr<const ModuleCode> First;
  std::optional<StringMap<void *>> Symbols;
  std::shared_ptr<Device> Real;
};

} // namespace

Expected<std::shared_ptr<LoadedImage>> SharingDevice::load(const Artifact &A,
                                                           Imports From) {
  // The values are not folded in.
  if (codeOf(A) == codeOf(*First->Compiled))
    return First->Image;
  Expected<std::shared_ptr<LoadedImage>> Own = loadOwnCode(A, std::move(From));
  if (!Own || !Symbols)
    return Own;
  return std::make_shared<SharingImage>(std::move(*Own), First->Image);
}

Expected<std::shared_ptr<LoadedImage>>
SharingDevice::loadOwnCode(const Artifact &A, Imports From) {
  if (!Symbols)
    return Real->load(A, std::move(From));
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
  Digest Key = codeOf(A);
  if (GatedLock Lock(Mutex); Kept.contains(Key))
    return Kept[Key];
  Expected<std::shared_ptr<LoadedImage>> Own = Real->load(A, std::move(From));
  if (!Own)
    return Own.takeError();
  GatedLock Lock(Mutex);
  return Kept.try_emplace(Key, *Own).first->second;
}

/// The symbols of \p First, unless it has no state to share.
static Expected<std::optional<StringMap<void *>>>
addressesIn(const kjit_module &First) {
  const ModuleCode &Code = *First.Code;
  const Artifact &Compiled = *Code.Compiled;
  if (!First.Where.loads() || Compiled.Kind == DeviceKind::OpenCL ||
      (Compiled.IsStateless && Compiled.Link.Inputs.empty()))
    return std::nullopt;
  StringMap<void *> Addresses;
  // Offloaded code is folded only if it uses no variable, and has its own
  // copies of the constants.
  if (Compiled.Host)
    return Addresses;
  for (StringRef Symbol : symbolsOf(Compiled))
    if (Error E =
            Code.Image->variable(Symbol.str()).moveInto(Addresses[Symbol]))
      return E;
  return Addresses;
}

/// Linking those again would give them new variables.
static Expected<bool> linksObjects(const LinkOptions &Link) {
  Expected<std::vector<LinkInput>> Inputs = openLinkInputs(Link);
  if (!Inputs)
    return Inputs.takeError();
  return any_of(*Inputs, [](const LinkInput &Input) {
    return !std::holds_alternative<SharedLibrary>(Input);
  });
}

/// What Compiler::specialize() starts from.
static Expected<Artifact> draftOf(const Artifact &First, size_t Index) {
  Artifact Draft;
  if (Error E = copyArtifact(First).moveInto(Draft))
    return E;
  std::vector<Signature> &Kernels = Draft.Interface.Kernels;
  Kernels = {Signature(Kernels[Index])};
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
  if (Error E = addressesIn(First).moveInto(Symbols))
    return E;
  if (Symbols) {
    Job.First = &*Symbols;
    // Loaded code is shared only among modules that import nothing.
    Where.From.Images.push_back(First.Code->Image);
    Expected<bool> HasObjects = linksObjects(Compiled.Link);
    if (!HasObjects)
      return HasObjects.takeError();
    if (*HasObjects)
      Job.Obstacle = "its module is linked with an object or an archive";
  }
  if (Where.loads())
    Where.On = std::make_shared<SharingDevice>(First, Symbols);

  Artifact Draft;
  if (Error E = draftOf(Compiled, Index).moveInto(Draft))
    return E;
  for (auto [P, Value] : zip_equal(Draft.Interface.Kernels[0].Params, Values))
    P.Fixed = Value;
  kjit_session &Session = *First.Session;
  std::optional<Digest> Key;
  if (Where.UsesCache && Session.Artifacts.isOn())
    Key = keyOf(Draft, Job, Where);
  Expected<Ref<kjit_module>> Made =
      Session.obtain(Key, std::move(Where), Notes, [&] {
        return Session.compiler().specialize(std::move(Draft), Job, Notes);
      });
  logOutcome("specialise " +
                 Twine(Compiled.Interface.Kernels[Index].Name.Qualified),
             Made);
  if (Made) {
    (*Made)->General = &First;
    dumpSpecialization(**Made, Job);
  }
  return Made;
}

/// Where \p Of has \p Kernel, with or without values fixed.
static size_t indexOf(const kjit_kernel &Kernel, const kjit_module &Of) {
  StringRef Symbol = generalSymbolOf(Kernel.Call.callee().Sig);
  const std::vector<Signature> &Kernels = Of.api().Kernels;
  auto Found = find_if(Kernels, [&](const Signature &Sig) {
    return generalSymbolOf(Sig) == Symbol;
  });
  return Found - Kernels.begin();
}

kjit_status kjit_kernel_specialize(const kjit_kernel *Kernel,
                                   const kjit_arg *Args, size_t NumArgs,
                                   kjit_kernel **Out) {
  if (!Kernel || (NumArgs && !Args) || !Out)
    return reportNull(__func__, "kernel, args, out");
  Expected<FixedValues> Values = Kernel->Call.fix({Args, NumArgs});
  if (!Values)
    return report(Values.takeError());
  // One that is specialised already goes back to its general module.
  kjit_module &First = Kernel->Owner->first();
  Expected<Ref<kjit_module>> Module =
      specialize(First, indexOf(*Kernel, First), *Values);
  if (!Module)
    return report(Module.takeError(), KJIT_ERROR_COMPILE);
  const kjit_kernel &Plain = (*Module)->Kernels.front();
  return deriveKernel(Plain, Kernel->Call.moveTo(Plain.Call.callee()), Out);
}

Expected<std::optional<Artifact>> kjit::compileAsWhole(const kjit_module &M) {
  const Artifact &Own = *M.Code->Compiled;
  if (!M.General ||
      !is_contained(M.Where.From.Images, M.General->Code->Image) ||
      codeOf(Own) == codeOf(*M.General->Code->Compiled))
    return std::nullopt;
  Expected<Artifact> Copy = copyArtifact(Own);
  if (!Copy)
    return Copy.takeError();
  Ledger Ignored;
  return M.Session->compiler().specialize(std::move(*Copy),
                                          {KJIT_OUTPUT_ARTIFACT}, Ignored);
}

static Expected<Artifact> draftOf(const kjit_kernel &Kernel) {
  return draftOf(*Kernel.Owner->Code->Compiled, indexOf(Kernel, *Kernel.Owner));
}

/// Leaves the shared libraries.
static Error dropObjects(LinkOptions &Link) {
  LinkOptions One = Link;
  for (const LinkOptions::Input &Input : std::exchange(Link.Inputs, {})) {
    One.Inputs = {Input};
    Expected<bool> IsObject = linksObjects(One);
    if (!IsObject)
      return IsObject.takeError();
    if (!*IsObject)
      Link.Inputs.push_back(Input);
  }
  return Error::success();
}

Expected<std::shared_ptr<const ModuleCode>>
kjit::deriveCode(const kjit_kernel &Kernel, KernelEdit Edit) {
  kjit_module &First = Kernel.Owner->first();
  std::optional<StringMap<void *>> Symbols;
  if (Error E = addressesIn(First).moveInto(Symbols))
    return E;
  Artifact Draft;
  if (Error E = draftOf(Kernel).moveInto(Draft))
    return E;
  // What those define is taken from the first image instead.
  if (Error E = dropObjects(Draft.Link))
    return E;
  Imports From = First.Where.From;
  auto EditAndImport = [&](Function &F) {
    Edit(F);
    for (const GlobalValue &Value : F.getParent()->global_values())
      if (StringRef Name = GlobalValue::dropLLVMManglingEscape(Value.getName());
          Value.isDeclaration())
        if (void *Address = First.Code->Image->findExport(Name))
          From.Symbols[Name] = Address;
  };
  Expected<Artifact> Made = First.Session->compiler().derive(
      std::move(Draft), {.First = Symbols ? &*Symbols : nullptr},
      EditAndImport);
  if (!Made)
    return Made.takeError();
  Made->Interface.Variables.clear();
  Made->IsStateless &= !Symbols;
  Expected<std::shared_ptr<LoadedImage>> Image =
      SharingDevice(First, Symbols).loadOwnCode(*Made, std::move(From));
  if (!Image)
    return Image.takeError();
  return ModuleCode::create(std::make_shared<Artifact>(std::move(*Made)),
                            *Image);
}

Error kjit::replayOptimizer(const kjit_kernel &Kernel, ModuleVisit Before,
                            ModuleVisit After) {
  kjit_module &Owner = *Kernel.Owner;
  std::optional<StringMap<void *>> Symbols;
  if (Owner.General)
    if (Error E = addressesIn(*Owner.General).moveInto(Symbols))
      return E;
  Expected<Artifact> Draft = draftOf(Kernel);
  if (!Draft)
    return Draft.takeError();
  return Owner.Session->compiler().replay(
      std::move(*Draft), {.First = Symbols ? &*Symbols : nullptr}, Before,
      After);
}
