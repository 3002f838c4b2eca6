//===- Options.cpp - kjit_compile's arguments, checked --------------------===//

#include "API/Options.h"
#include "API/ListReader.h"
#include "API/Module.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/StringSaver.h"

using namespace kjit;
using namespace llvm;

/// By DeviceKind.
static constexpr StringLiteral Spellings[] = {"cpu", "cuda", "opencl"};

Expected<DeviceName> DeviceName::parse(StringRef Text) {
  SmallVector<StringRef, 3> Words(split(Text, ':'));
  const StringLiteral *Found = find(Spellings, Text.split(':').first);
  DeviceName Name{DeviceKind(Found - Spellings)};
  if (Found != std::end(Spellings) &&
      Words.size() <= (Name.Kind == DeviceKind::OpenCL ? 3 : 2) &&
      all_of(drop_begin(Words), [&](StringRef Number) {
        return to_integer(Number, Name.Indices.emplace_back(), 10);
      }))
    return Name;
  return fail(KJIT_ERROR_DEVICE,
              "there is no device '{0}': the devices are cpu, cuda[:N] and "
              "opencl[:PLATFORM[:DEVICE]]",
              Text);
}

std::string DeviceName::str() const {
  std::string Text = Spellings[static_cast<int>(Kind)].str();
  for (unsigned Index : Indices)
    Text += ":" + utostr(Index);
  return Text;
}

static StringRef orEmpty(const char *Text) { return Text ? Text : ""; }

/// Reads the fields that a compile and a load have in common. \p Out keeps its
/// device if they name none. Gives whether they do.
template <typename Options>
static Expected<bool> readDestination(const Options &Given, Destination &Out) {
  Out.Output = Given.output;
  if (static_cast<unsigned>(Out.Output) > KJIT_OUTPUT_ARTIFACT)
    return fail(KJIT_ERROR_USAGE, "{0} is no kjit_output",
                unsigned(Out.Output));

  ListReader List;
  for (const kjit_symbol &S : List(Given.symbols, Given.num_symbols, "symbols"))
    Out.From.Symbols[S.name] = S.address;
  for (const kjit_module *M :
       List(Given.imports, Given.num_imports, "imports")) {
    const std::shared_ptr<LoadedImage> &Image = M->Code->Image;
    if (!Image || !Image->context().isHost())
      return fail(KJIT_ERROR_USAGE,
                  "only a module that is loaded on the CPU can be imported");
    if (M->Code->Checks)
      return fail(KJIT_ERROR_USAGE,
                  "a checked module cannot be imported, since its checks need "
                  "the extents of a call\nnote: compile the sources together");
    Out.From.Images.push_back(Image);
  }
  if (Error E = List.takeError())
    return E;

  StringRef Device = orEmpty(Given.device);
  Out.Context = unwrap(Given.context);
  if (Out.Context && !Device.empty())
    return fail(KJIT_ERROR_USAGE,
                "the options give both the device '{0}' and a context", Device);
  if (Out.Context)
    Device = Out.Context->name();
  if (!Device.empty())
    if (Error E = DeviceName::parse(Device).moveInto(Out.Device))
      return E;
  return !Device.empty();
}

/// The language that was asked for, or that the file's name implies.
static Expected<std::optional<Language>> statedLanguage(StringRef Lang,
                                                        StringRef FileName) {
  if (Lang.empty())
    return languageOfFile(FileName);
  return parseLanguage(Lang);
}

/// The CPU takes every language, and CUDA takes the CPU's too.
static bool takes(DeviceKind Kind, Language Lang) {
  DeviceKind Own = ownDevice(Lang);
  return Kind == Own || Kind == DeviceKind::CPU ||
         (Kind == DeviceKind::CUDA && Own == DeviceKind::CPU);
}

/// A larger one is refused before any of it is read.
static constexpr size_t MaxSourceBytes = 256 << 20;

static Error readSources(ArrayRef<kjit_source> Sources,
                         const kjit_compile_options &Given,
                         CompileOptions &Out) {
  SmallVector<std::optional<Language>> Stated(Sources.size());
  for (auto [S, Lang] : zip_equal(Sources, Stated))
    if (Error E =
            statedLanguage(orEmpty(Given.lang), orEmpty(S.name)).moveInto(Lang))
      return E;

  Expected<bool> NamesDevice = readDestination(Given, Out.To);
  if (!NamesDevice)
    return NamesDevice.takeError();
  DeviceName &Device = Out.To.Device;
  for (std::optional<Language> Lang : Stated)
    if (!*NamesDevice && Lang && Device.Kind == DeviceKind::CPU)
      Device.Kind = ownDevice(*Lang);

  for (auto [S, Lang] : zip_equal(Sources, Stated)) {
    StringRef Name = orEmpty(S.name);
    Source &Added = Out.Job.Sources.emplace_back();
    Added.File = {Name.empty() ? "<source>" : Name, {S.text, S.length}};
    if (S.length > MaxSourceBytes)
      return fail(KJIT_ERROR_USAGE, "{0} has {1} bytes; the limit is {2} MiB",
                  Added.File.Name, S.length, MaxSourceBytes >> 20);
    Added.Lang = Lang.value_or(ownLanguage(Device.Kind));
    if (!takes(Device.Kind, Added.Lang))
      return fail(
          KJIT_ERROR_USAGE,
          "{0} is in the language '{1}', which kjit does not compile for "
          "the device '{2}'",
          Added.File.Name, nameOf(Added.Lang), Device.str());
  }
  return Error::success();
}

static Error checkCombination(const Destination &Options) {
  kjit_output Output = Options.Output;
  if (Options.Device.Kind == DeviceKind::CUDA)
    return Error::success();
  if (Options.Device.Kind == DeviceKind::OpenCL) {
    if (Output != KJIT_OUTPUT_ASM && Output != KJIT_OUTPUT_PTX &&
        Options.Arch.empty())
      return Error::success();
    return fail(KJIT_ERROR_USAGE,
                "an OpenCL device compiles for itself, so kjit {0}",
                Options.Arch.empty() ? "has no asm or ptx for it; there is ir"
                                     : "takes no architecture for it");
  }
  if (Output == KJIT_OUTPUT_PTX)
    return fail(KJIT_ERROR_USAGE, "only CUDA compiles to PTX; the CPU has asm");
  if (!Options.Arch.empty())
    return fail(KJIT_ERROR_USAGE,
                "the architecture '{0}' is for a GPU; for the CPU, use -march=",
                Options.Arch);
  return Error::success();
}

Expected<CompileOptions> CompileOptions::read(const kjit_request &Given) {
  kjit_compile_options C;
  if (Error E = readSized(C, Given.options, "kjit_compile_options"))
    return E;
  if (!Given.num_sources)
    return fail(KJIT_ERROR_USAGE, "there is no source to compile");
  if (C.mode >= 2 * KJIT_COMPILE_CHECK)
    return fail(KJIT_ERROR_USAGE,
                "the compile has a mode that this version of kjit lacks");

  CompileOptions Out;
  Out.To.Arch = orEmpty(C.arch);
  Out.UsesCache = !(C.mode & KJIT_COMPILE_NO_CACHE);
  Out.Job.Output = C.output;
  Out.Job.LowLatency = C.mode & KJIT_COMPILE_LOW_LATENCY;
  Out.Job.IsChecked = C.mode & KJIT_COMPILE_CHECK;
  ListReader List;
  Request &Wanted = Out.Job.Wanted;
  Wanted.UsesPreambles = !(C.mode & KJIT_COMPILE_NO_PREAMBLE);
  ArrayRef<kjit_source> Sources =
      List(Given.sources, Given.num_sources, "sources");
  Out.Words = List(C.flags, C.num_flags, "flags");
  append_range(Wanted.Kernels, List(C.kernels, C.num_kernels, "kernels"));
  append_range(Wanted.Globals, List(C.globals, C.num_globals, "globals"));
  append_range(Wanted.Constants,
               List(C.constants, C.num_constants, "constants"));
  for (const kjit_source &H : List(C.headers, C.num_headers, "headers")) {
    if (orEmpty(H.name).empty())
      return fail(KJIT_ERROR_USAGE, "a header needs a name to be included by");
    Wanted.Headers.push_back({H.name, {H.text, H.length}});
  }
  for (const kjit_contract &K : List(C.contracts, C.num_contracts, "contracts"))
    Wanted.Contracts.push_back({orEmpty(K.kernel), K.text});
  if (Error E = List.takeError())
    return E;

  if (Error E = readSources(Sources, C, Out))
    return E;
  if (Error E = checkCombination(Out.To))
    return E;
  return Out;
}

void CompileOptions::copyTextsTo(BumpPtrAllocator &Storage) {
  StringSaver Saver(Storage);
  auto Copy = [&](auto &...Texts) { ((Texts = Saver.save(Texts)), ...); };
  Request &Wanted = Job.Wanted;
  for (Source &S : Job.Sources)
    Copy(S.File.Name, S.File.Text);
  for (SourceFile &Header : Wanted.Headers)
    Copy(Header.Name, Header.Text);
  for (GivenContract &Contract : Wanted.Contracts)
    Copy(Contract.Kernel, Contract.Text);
  for (auto *Names : {&Wanted.Kernels, &Wanted.Globals, &Wanted.Constants})
    for_each(*Names, Copy);
  for (const char *&Word : Words)
    Word = Saver.save(Word).data();
}

Recipe::Recipe(const CompileOptions &Given) : Options(Given) {
  Options.To = Destination();
  Options.Job.UserFlags = {};
  Options.copyTextsTo(Storage);
}

/// Puts those of \p Words before those of \p Link.
static Error addLinkerFlags(ArrayRef<const char *> Words, LinkOptions &Link) {
  if (Words.empty())
    return Error::success();
  Expected<Flags> Parsed = Flags::parse(Words);
  if (!Parsed)
    return Parsed.takeError();
  if (!Parsed->Compiler.empty() || !Parsed->Macros.empty() ||
      !Parsed->Standard.empty() || !Parsed->OpenCL.empty() ||
      !Parsed->Nvcc.first().empty())
    return fail(KJIT_ERROR_USAGE,
                "an artifact is compiled already, and takes only the linker's "
                "flags, but got: {0}",
                join(Words, " "));
  LinkOptions &Both = Parsed->Link;
  append_range(Both.Inputs, Link.Inputs);
  append_range(Both.SearchDirs, Link.SearchDirs);
  append_range(Both.RPaths, Link.RPaths);
  Link = std::move(Both);
  return Error::success();
}

Expected<Destination> kjit::readLoadOptions(const kjit_load_options *Given,
                                            Artifact &Loaded) {
  kjit_load_options L;
  if (Error E = readSized(L, Given, "kjit_load_options"))
    return E;
  Destination Out;
  Out.Device.Kind = Loaded.Kind;
  if (Error E = readDestination(L, Out).takeError())
    return E;
  if (Out.Device.Kind != Loaded.Kind)
    return fail(KJIT_ERROR_USAGE,
                "the artifact is for {0}, and cannot be loaded on '{1}'",
                DeviceName{Loaded.Kind}.str(), Out.Device.str());
  if (Out.Output == KJIT_OUTPUT_ARTIFACT)
    Out.Output = KJIT_OUTPUT_SIGNATURES;
  if (Out.Output > KJIT_OUTPUT_SIGNATURES)
    return fail(
        KJIT_ERROR_USAGE,
        "an artifact gives a callable module or its signatures, and no text");
  ListReader List;
  ArrayRef<const char *> Words = List(L.flags, L.num_flags, "flags");
  if (Error E = List.takeError())
    return E;
  if (Error E = addLinkerFlags(Words, Loaded.Link))
    return E;
  return Out;
}
