//===- LinkedImage.cpp - An object file, linked by ORC --------------------===//

#include "Backend/CPU/LinkedImage.h"
#include "Backend/CPU/Initializers.h"
#include "Backend/CPU/LibrarySearch.h"
#include "Backend/CPU/ProcessSymbols.h"
#include "Support/Error.h"
#include "Support/Resources.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/EHFrameRegistrationPlugin.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/ObjectFileInterface.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

#include <cxxabi.h>

using namespace kjit;
using namespace llvm;
using namespace llvm::orc;

namespace {

/// Defines the symbols for which a function gives an address.
class AddressGenerator : public DefinitionGenerator {
public:
  using FindFn = unique_function<void *(const std::string &)>;
  explicit AddressGenerator(FindFn Find) : Find(std::move(Find)) {}

  Error tryToGenerate(LookupState &, LookupKind, JITDylib &JD,
                      JITDylibLookupFlags,
                      const SymbolLookupSet &Symbols) override {
    SymbolMap Found;
    for (const SymbolStringPtr &Name : make_first_range(Symbols))
      if (void *Address = Find((*Name).str()))
        Found[Name] = {ExecutorAddr::fromPtr(Address),
                       JITSymbolFlags::Exported};
    return Found.empty() ? Error::success()
                         : JD.define(absoluteSymbols(std::move(Found)));
  }

private:
  FindFn Find;
};

/// compiler-rt's builtins. Few modules need one, so they are read on demand.
class BuiltinsGenerator : public DefinitionGenerator {
public:
  explicit BuiltinsGenerator(ObjectLayer &Layer) : Layer(Layer) {}

  Error tryToGenerate(LookupState &State, LookupKind Kind, JITDylib &JD,
                      JITDylibLookupFlags Flags,
                      const SymbolLookupSet &Symbols) override {
    if (!Archive)
      if (Error E = StaticLibraryDefinitionGenerator::Load(
                        Layer, resourcePath("libclang_rt.builtins.a").c_str())
                        .moveInto(Archive))
        return E;
    return Archive->tryToGenerate(State, Kind, JD, Flags, Symbols);
  }

private:
  ObjectLayer &Layer;
  std::unique_ptr<StaticLibraryDefinitionGenerator> Archive;
};

/// Each image has an ORC session to itself. That costs microseconds, and in
/// return images share no names and no locks.
class LinkedImage : public LoadedImage {
public:
  LinkedImage(std::unique_ptr<ExecutorProcessControl> Process, Imports From)
      : From(std::move(From)), Session(std::move(Process)), Layer(Session),
        Dylib(Session.createBareJITDylib("module")) {}
  ~LinkedImage() override;

  Error link(const Artifact &A);
  void initialize() { Inits->run(handle()); }

  /// Set if the image must stay for as long as the process.
  std::shared_ptr<LoadedImage> Pin;
  ProcessSymbols Process;

private:
  Expected<EntryPoint> entryPoint(const Signature &Kernel) override;
  Expected<void *> variable(const std::string &Symbol) override;
  void *findExport(StringRef Name) const override {
    return Defined.lookup(Name);
  }

  void addGenerator(AddressGenerator::FindFn Find) {
    Dylib.addGenerator(std::make_unique<AddressGenerator>(std::move(Find)));
  }
  void *findImport(const std::string &Name) const;
  Error addObject(std::unique_ptr<MemoryBuffer> Object);
  Error addInput(LinkInput Input);
  void noteProblem(Error E);
  void *handle() {
    void *Own = Defined.lookup("__dso_handle");
    return Own ? Own : this;
  }

  Imports From;
  SmallVector<std::string> Problems;
  ExecutionSession Session;
  ObjectLinkingLayer Layer;
  JITDylib &Dylib;
  std::shared_ptr<Initializers> Inits = std::make_shared<Initializers>();
  /// What the objects define, first by name alone and then with addresses.
  SymbolLookupSet ToLink;
  StringMap<void *> Defined;
};

} // namespace

LinkedImage::~LinkedImage() {
  abi::__cxa_finalize(handle());
  consumeError(Session.endSession());
}

void *LinkedImage::findImport(const std::string &Name) const {
  if (void *Address = From.Symbols.lookup(Name))
    return Address;
  for (const std::shared_ptr<LoadedImage> &Image : From.Images)
    if (void *Address = Image->findExport(Name))
      return Address;
  return nullptr;
}

Error LinkedImage::addObject(std::unique_ptr<MemoryBuffer> Object) {
  auto Symbols = getObjectFileInterface(Session, *Object);
  if (!Symbols)
    return Symbols.takeError();
  // ORC links an object when one of its symbols is looked up.
  for (const auto &[Name, Flags] : Symbols->SymbolFlags)
    ToLink.add(Name, Flags.hasMaterializationSideEffectsOnly()
                         ? SymbolLookupFlags::WeaklyReferencedSymbol
                         : SymbolLookupFlags::RequiredSymbol);
  return Layer.add(Dylib, std::move(Object), std::move(*Symbols));
}

Error LinkedImage::addInput(LinkInput Input) {
  if (auto *Object = std::get_if<ObjectInput>(&Input))
    return addObject(std::move(Object->Bytes));
  if (auto *Archive = std::get_if<ArchiveInput>(&Input)) {
    auto Members = StaticLibraryDefinitionGenerator::Create(
        Layer, std::move(Archive->Bytes));
    if (!Members)
      return Members.takeError();
    Dylib.addGenerator(std::move(*Members));
    return Error::success();
  }
  SharedLibrary Library = std::get<SharedLibrary>(Input);
  Process.addLibrary(Library);
  addGenerator([Library](const std::string &Name) {
    return ProcessSymbols::findOwnFunction(Library, Name);
  });
  return Error::success();
}

/// Keeps the causes among ORC's errors, in the user's terms.
void LinkedImage::noteProblem(Error E) {
  handleAllErrors(
      std::move(E),
      [&](const SymbolsNotFound &Missing) {
        for (const SymbolStringPtr &Symbol : Missing.getSymbols()) {
          StringRef Name = *Symbol;
          Name.consume_front("__emutls_v.");
          Problems.push_back("undefined symbol '" + demangle(Name) + "'");
        }
      },
      [](const FailedToMaterialize &) {},
      [](const UnsatisfiedSymbolDependencies &) {},
      [&](const ErrorInfoBase &Other) { Problems.push_back(Other.message()); });
}

Error LinkedImage::link(const Artifact &A) {
  Expected<std::vector<LinkInput>> Inputs = openLinkInputs(A.Link);
  if (!Inputs)
    return Inputs.takeError();
  auto Unwinding = EHFrameRegistrationPlugin::Create(Session);
  if (!Unwinding)
    return Unwinding.takeError();
  Layer.addPlugin(std::move(*Unwinding));
  Layer.addPlugin(Inits);
  Session.setErrorReporter([this](Error E) { noteProblem(std::move(E)); });

  noteProblem(addObject(MemoryBuffer::getMemBuffer(A.Image, "the module")));
  addGenerator([this](const std::string &Name) { return findImport(Name); });
  for (LinkInput &Input : *Inputs)
    noteProblem(addInput(std::move(Input)));
  addGenerator([this](const std::string &Name) { return Process.find(Name); });
  Dylib.addGenerator(std::make_unique<BuiltinsGenerator>(Layer));

  if (Problems.empty()) {
    ToLink.removeDuplicates();
    Expected<SymbolMap> Linked = Session.lookup(
        {{&Dylib, JITDylibLookupFlags::MatchAllSymbols}}, std::move(ToLink));
    if (Linked) {
      for (const auto &[Name, Definition] : *Linked)
        Defined[*Name] = Definition.toPtr<void *>();
      return Error::success();
    }
    noteProblem(Linked.takeError());
  }
  sort(Problems);
  Problems.erase(unique(Problems), Problems.end());
  return fail(KJIT_ERROR_LINK, "cannot link the module:\n{0}",
              join(Problems, "\n"));
}

Expected<void *> LinkedImage::variable(const std::string &Symbol) {
  if (void *Address = Defined.lookup(Symbol))
    return Address;
  return fail(KJIT_ERROR_LINK, "the module's code does not define '{0}'",
              demangle(Symbol));
}

Expected<EntryPoint> LinkedImage::entryPoint(const Signature &Kernel) {
  EntryPoint Entry;
  if (Error E = variable(Kernel.Symbol).moveInto(Entry.Address))
    return E;
  Entry.Thunk = reinterpret_cast<EntryPoint::ThunkFn *>(
      Defined.lookup(Kernel.ThunkSymbol));
  return Entry;
}

Expected<std::shared_ptr<LoadedImage>> kjit::linkIntoProcess(const Artifact &A,
                                                             Imports From) {
  auto Process = SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<InPlaceTaskDispatcher>());
  if (!Process)
    return Process.takeError();
  auto Image =
      std::make_shared<LinkedImage>(std::move(*Process), std::move(From));
  if (Error E = Image->link(A))
    return E;
  if (Image->Process.hasThreadDestructors())
    Image->Pin = Image;
  Image->initialize();
  return Image;
}
