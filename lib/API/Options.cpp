//===- Options.cpp - kjit_compile's arguments, checked --------------------===//

#include "API/Options.h"
#include "API/Module.h"
#include "llvm/ADT/StringExtras.h"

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

static bool isMissing(const void *Pointer) { return !Pointer; }
static bool isMissing(const kjit_source &S) { return S.length && !S.text; }
static bool isMissing(const kjit_symbol &S) { return !S.name || !S.address; }
static bool isMissing(const kjit_contract &C) { return !C.text; }

namespace {
/// Views the lists of the options, and remembers the first with a hole in it.
struct ListReader {
  template <typename T>
  ArrayRef<T> operator()(const T *Items, size_t Count, const char *Name) {
    if (!Count)
      return {};
    if (Items && none_of(ArrayRef(Items, Count),
                         [](const T &Item) { return isMissing(Item); }))
      return {Items, Count};
    Broken = Broken ? Broken : Name;
    return {};
  }

  const char *Broken = nullptr;
};
} // namespace

/// The language that was asked for, or that the file's name implies.
static Expected<std::optional<Language>> statedLanguage(StringRef Lang,
                                                        StringRef FileName) {
  if (Lang.empty())
    return languageOfFile(FileName);
  return parseLanguage(Lang);
}

static Error readSources(ArrayRef<kjit_source> Sources,
                         const kjit_compile_options &Given,
                         CompileOptions &Out) {
  SmallVector<std::optional<Language>> Stated(Sources.size());
  for (auto [S, Lang] : zip_equal(Sources, Stated))
    if (Error E =
            statedLanguage(orEmpty(Given.lang), orEmpty(S.name)).moveInto(Lang))
      return E;

  StringRef Device = orEmpty(Given.device);
  if ((Out.Context = unwrap(Given.context))) {
    if (!Device.empty())
      return fail(KJIT_ERROR_USAGE,
                  "the options give both the device '{0}' and a context",
                  Device);
    Device = Out.Context->name();
  }
  if (!Device.empty()) {
    if (Error E = DeviceName::parse(Device).moveInto(Out.Device))
      return E;
  } else {
    for (std::optional<Language> Lang : Stated)
      if (Lang && Out.Device.Kind == DeviceKind::CPU)
        Out.Device.Kind = ownDevice(*Lang);
  }

  for (auto [S, Lang] : zip_equal(Sources, Stated)) {
    StringRef Name = orEmpty(S.name);
    Source &Added = Out.Job.Sources.emplace_back();
    Added.File = {Name.empty() ? "<source>" : Name, {S.text, S.length}};
    Added.Lang = Lang.value_or(ownLanguage(Out.Device.Kind));
    if (ownDevice(Added.Lang) != Out.Device.Kind)
      return fail(
          KJIT_ERROR_USAGE,
          "{0} is in the language '{1}', which kjit does not compile for "
          "the device '{2}'",
          Added.File.Name, nameOf(Added.Lang), Out.Device.str());
  }
  return Error::success();
}

static Error checkCombination(const CompileOptions &Options) {
  kjit_output Output = Options.Job.Output;
  if (static_cast<unsigned>(Output) > KJIT_OUTPUT_PTX)
    return fail(KJIT_ERROR_USAGE, "{0} is no kjit_output", unsigned(Output));
  if (Options.Device.Kind == DeviceKind::CUDA)
    return Error::success();
  if (Options.Device.Kind == DeviceKind::OpenCL) {
    if (Output < KJIT_OUTPUT_ASM && Options.Arch.empty())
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

Expected<CompileOptions>
CompileOptions::read(ArrayRef<kjit_source> Sources,
                     const kjit_compile_options *Given) {
  kjit_compile_options C;
  if (Error E = readSized(C, Given, "kjit_compile_options"))
    return E;
  if (Sources.empty())
    return fail(KJIT_ERROR_USAGE, "there is no source to compile");

  CompileOptions Out;
  Out.Arch = orEmpty(C.arch);
  Out.Job.Output = C.output;
  ListReader List;
  Request &Wanted = Out.Job.Wanted;
  Sources = List(Sources.data(), Sources.size(), "sources");
  ArrayRef<const char *> Words = List(C.flags, C.num_flags, "flags");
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
  for (const kjit_symbol &S : List(C.symbols, C.num_symbols, "symbols"))
    Out.From.Symbols[S.name] = S.address;
  for (const kjit_module *M : List(C.imports, C.num_imports, "imports")) {
    if (!M->Image || !M->Image->context().isHost())
      return fail(KJIT_ERROR_USAGE,
                  "only a module that is loaded on the CPU can be imported");
    Out.From.Images.push_back(M->Image);
  }
  if (List.Broken)
    return fail(KJIT_ERROR_USAGE, "the list '{0}' has a null pointer",
                List.Broken);

  if (Error E = readSources(Sources, C, Out))
    return E;
  if (Error E = checkCombination(Out))
    return E;
  if (Error E = Flags::parse(Words).moveInto(Out.Job.UserFlags))
    return E;
  return Out;
}
