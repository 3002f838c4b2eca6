//===- LibrarySearch.cpp - Finding what -l names --------------------------===//

#include "Backend/CPU/LibrarySearch.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace kjit;
using namespace llvm;

static std::optional<std::string> findIn(ArrayRef<std::string> Dirs,
                                         ArrayRef<std::string> Names) {
  for (const std::string &Dir : Dirs)
    for (const std::string &Name : Names)
      if (std::string Path = formatv("{0}/{1}", Dir, Name);
          sys::fs::is_regular_file(Path))
        return Path;
  return std::nullopt;
}

/// The libraries that a shared library needs. If it is damaged, dlopen says so.
static std::vector<std::string> neededBy(MemoryBufferRef Library) {
  std::vector<std::string> Names;
  auto File =
      expectedToOptional(object::ELF64LEFile::create(Library.getBuffer()));
  auto Entries =
      File ? expectedToOptional(File->dynamicEntries()) : std::nullopt;
  if (!Entries)
    return Names;
  StringRef Strings;
  for (const auto &Entry : *Entries)
    if (Entry.d_tag == ELF::DT_STRTAB)
      if (auto Start = expectedToOptional(File->toMappedAddr(Entry.getPtr())))
        Strings = Library.getBuffer().substr(*Start - File->base());
  for (const auto &Entry : *Entries)
    if (Entry.d_tag == ELF::DT_NEEDED)
      Names.push_back(Strings.substr(Entry.getVal()).split('\0').first.str());
  return Names;
}

namespace {

class Search {
public:
  explicit Search(const LinkOptions &Link);

  Error add(const LinkOptions::Input &Input);

  std::vector<LinkInput> Found;

private:
  Error addFile(const std::string &Path);
  Error addScript(StringRef Path, StringRef Script);
  void loadDependencies(MemoryBufferRef Library);

  /// From the flags, and then with the system's added.
  std::vector<std::string> OwnDirs, AllDirs;
  StringSet<> Seen;
};

} // namespace

Search::Search(const LinkOptions &Link) : OwnDirs(Link.SearchDirs) {
  append_range(OwnDirs, Link.RPaths);
  if (Link.Inputs.empty())
    return;
  AllDirs = OwnDirs;
  if (std::optional<std::string> Path = sys::Process::GetEnv("LIBRARY_PATH"))
    for (StringRef Dir : split(*Path, ':'))
      AllDirs.push_back(Dir.str());
  std::string Multiarch =
      (Triple(sys::getProcessTriple()).getArchName() + "-linux-gnu").str();
  for (std::string Root : {"/usr/local/lib", "/usr/lib", "/lib"})
    append_range(AllDirs,
                 ArrayRef<std::string>{formatv("{0}/{1}", Root, Multiarch),
                                       Root + "64", Root});
}

Error Search::add(const LinkOptions::Input &Input) {
  if (Input.IsPath)
    return addFile(Input.Name);

  StringRef Name = Input.Name;
  std::vector<std::string> Files;
  if (Name.consume_front(":"))
    Files = {Name.str()};
  else if (Input.StaticOnly)
    Files = {"lib" + Input.Name + ".a"};
  else
    Files = {"lib" + Input.Name + ".so", "lib" + Input.Name + ".a"};
  if (std::optional<std::string> Path = findIn(AllDirs, Files))
    return addFile(*Path);

  // The loader knows more places: LD_LIBRARY_PATH and ld.so.conf.
  if (auto Library = expectedToOptional(SharedLibrary::open(Files.front()))) {
    Found.emplace_back(*Library);
    return Error::success();
  }
  return fail(KJIT_ERROR_LINK, "cannot find -l{0}: no {1} in {2}", Input.Name,
              join(Files, " or "), join(AllDirs, ", "));
}

/// dlopen takes no search path, but it does take what is already loaded.
void Search::loadDependencies(MemoryBufferRef Library) {
  for (const std::string &Name : neededBy(Library)) {
    std::optional<std::string> Path = findIn(OwnDirs, Name);
    if (!Path || !Seen.insert("needed:" + Name).second ||
        SharedLibrary::ifLoaded(Name))
      continue;
    if (auto Bytes = MemoryBuffer::getFile(*Path))
      loadDependencies(**Bytes);
    // A failure shows when the library that needs it is opened.
    consumeError(SharedLibrary::open(*Path).takeError());
  }
}

/// Some `.so` files are scripts such as `INPUT(libfoo.so.6 -lbar)`.
Error Search::addScript(StringRef Path, StringRef Script) {
  size_t Start = std::min(Script.find("INPUT"), Script.find("GROUP"));
  if (Start == StringRef::npos)
    return fail(KJIT_ERROR_LINK,
                "{0} is not an object, an archive or a shared library", Path);
  SmallVector<StringRef> Words;
  SplitString(Script.substr(Start), Words, "(), \t\r\n");
  for (StringRef Word : Words) {
    if (is_contained({"INPUT", "GROUP", "AS_NEEDED"}, Word))
      continue;
    bool IsPath = sys::path::is_absolute(Word);
    bool IsFileName = !IsPath && !Word.consume_front("-l");
    if (Error E = add({((IsFileName ? ":" : "") + Word).str(), IsPath,
                       /*StaticOnly=*/false}))
      return E;
  }
  return Error::success();
}

Error Search::addFile(const std::string &Path) {
  // Absolute, since dlopen would search for a bare name.
  SmallString<128> Absolute(Path);
  if (std::error_code EC = sys::fs::make_absolute(Absolute))
    return fail(KJIT_ERROR_LINK, "cannot read {0}: {1}", Path, EC.message());
  if (!Seen.insert(Absolute).second)
    return Error::success();
  auto Bytes = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  if (!Bytes)
    return fail(KJIT_ERROR_LINK, "cannot read {0}: {1}", Path,
                Bytes.getError().message());

  switch (identify_magic((*Bytes)->getBuffer())) {
  case file_magic::elf_relocatable:
    Found.emplace_back(ObjectInput{std::move(*Bytes)});
    return Error::success();
  case file_magic::archive:
    Found.emplace_back(ArchiveInput{std::move(*Bytes)});
    return Error::success();
  case file_magic::elf_shared_object: {
    loadDependencies(**Bytes);
    Expected<SharedLibrary> Library =
        SharedLibrary::open(std::string(Absolute));
    if (!Library)
      return fail(KJIT_ERROR_LINK, "cannot load {0}: {1}", Path,
                  toString(Library.takeError()));
    Found.emplace_back(*Library);
    return Error::success();
  }
  default:
    return addScript(Path, (*Bytes)->getBuffer());
  }
}

Expected<std::vector<LinkInput>> kjit::openLinkInputs(const LinkOptions &Link) {
  Search S(Link);
  for (const LinkOptions::Input &Input : Link.Inputs)
    if (Error E = S.add(Input))
      return E;
  return std::move(S.Found);
}
