//===- DiskCache.cpp - Bytes that are kept between runs -------------------===//

#include "Cache/DiskCache.h"
#include "Cache/CacheFolder.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <atomic>

using namespace kjit;
using namespace llvm;

static constexpr uint64_t DefaultLimit = 1 << 30;
/// A larger file is damaged, and not worth the memory to find that out.
static constexpr uint64_t MaxEntrySize = uint64_t(1) << 31;

namespace {

/// What an entry starts with.
struct Header {
  std::array<char, 8> Magic = {'k', 'j', 'i', 't', 'c', 'a', 'c', '1'};
  DiskCache::Kind Of = {};
  uint32_t Size = 0;
  Digest Key, Checksum;

  Header() = default;
  Header(DiskCache::Kind Of, Digest Key, StringRef Bytes)
      : Of(Of), Size(Bytes.size()), Key(Key), Checksum(Digest::of(Bytes)) {}

  bool operator==(const Header &) const = default;
};

} // namespace

static StringRef extensionOf(DiskCache::Kind Of) {
  switch (Of) {
  case DiskCache::Kind::Module:
    return ".module";
  case DiskCache::Kind::Preamble:
    return ".preamble";
  case DiskCache::Kind::Note:
    return ".note";
  }
  llvm_unreachable("every kind has an extension");
}

static std::string fileName(DiskCache::Kind Of, Digest Key) {
  return Key.hex().append(extensionOf(Of));
}

/// Empty if there is no telling.
static std::string absoluteDirectory(StringRef Given) {
  SmallString<128> Path(Given.empty() ? getenv("KJIT_CACHE_DIR") : Given);
  if (Path.empty()) {
    // The XDG specification says to ignore a relative path.
    Path = StringRef(getenv("XDG_CACHE_HOME"));
    if (!sys::path::is_absolute(Path)) {
      if (!sys::path::home_directory(Path) || Path.empty())
        return "";
      sys::path::append(Path, ".cache");
    }
    sys::path::append(Path, "kjit");
  }
  if (sys::fs::make_absolute(Path))
    return "";
  sys::path::remove_dots(Path);
  return std::string(Path);
}

static std::optional<uint64_t> parseSize(StringRef Text) {
  uint64_t Count;
  if (Text.consumeInteger(10, Count))
    return std::nullopt;
  if (Text.empty())
    return Count;
  size_t Unit = StringRef("KMGT").find_insensitive(Text);
  if (Text.size() != 1 || Unit == StringRef::npos)
    return std::nullopt;
  return SaturatingMultiply(Count, uint64_t(1024) << 10 * Unit);
}

struct DiskCache::State {
  std::string Directory;
  uint64_t Limit = 0;
  /// With either of those. The folder is then not written.
  std::string Problem;
  /// The errno of the latest store.
  std::atomic<int> WriteError = 0;

  Expected<std::optional<CacheFolder>> open(bool Create) const {
    if (Directory.empty())
      return std::nullopt;
    return CacheFolder::open(Directory, Create);
  }

  std::optional<CacheFolder> tryOpen(bool Create) const {
    return expectedToOptional(open(Create)).value_or(std::nullopt);
  }
};

DiskCache::DiskCache(StringRef Dir, uint64_t Limit)
    : Own(std::make_unique<State>()) {
  Own->Directory = absoluteDirectory(Dir);
  if (Own->Directory.empty())
    Own->Problem = "there is no folder for the cache; set KJIT_CACHE_DIR to an "
                   "absolute path";

  StringRef Setting = getenv("KJIT_CACHE_LIMIT");
  if (Limit || Setting.empty())
    Own->Limit = Limit ? Limit : DefaultLimit;
  else if (std::optional<uint64_t> Size = parseSize(Setting))
    Own->Limit = *Size;
  else
    Own->Problem = formatv("KJIT_CACHE_LIMIT is '{0}', but must be a number of "
                           "bytes, such as 500000, 64K, 200M or 2G",
                           Setting);
}

DiskCache::~DiskCache() = default;

const std::string &DiskCache::directory() const { return Own->Directory; }

std::unique_ptr<MemoryBuffer> DiskCache::lookup(Kind Of, Digest Key) {
  std::optional<CacheFolder> Folder = Own->tryOpen(/*Create=*/false);
  if (!Folder)
    return nullptr;
  Header Found;
  std::unique_ptr<MemoryBuffer> Bytes = Folder->read(
      fileName(Of, Key), {reinterpret_cast<char *>(&Found), sizeof(Found)},
      MaxEntrySize);
  if (!Bytes || Found != Header(Of, Key, Bytes->getBuffer()))
    return nullptr;
  return Bytes;
}

void DiskCache::store(Kind Of, Digest Key, ArrayRef<StringRef> Parts) {
  uint64_t Size = sizeof(Header);
  for (StringRef Part : Parts)
    Size += Part.size();
  if (Size > std::min(Own->Limit, MaxEntrySize))
    return;
  std::optional<CacheFolder> Folder = Own->tryOpen(/*Create=*/true);
  if (!Folder)
    return;

  std::string Entry(sizeof(Header), '\0');
  Entry.reserve(Size);
  for (StringRef Part : Parts)
    Entry += Part;
  Header Head(Of, Key, StringRef(Entry).drop_front(sizeof(Header)));
  memcpy(Entry.data(), &Head, sizeof(Head));
  Own->WriteError = Folder->write(fileName(Of, Key), Entry, Own->Limit).value();
}

DiskCache::Summary DiskCache::inspect() {
  Summary Result{Own->Problem, Own->Limit};
  Expected<std::optional<CacheFolder>> Folder = Own->open(/*Create=*/false);
  if (!Folder) {
    Result.Problem = toString(Folder.takeError());
    return Result;
  }
  if (Result.Problem.empty())
    Result.Problem = toString(CacheFolder::checkWritable(Own->Directory));
  if (int Code = Own->WriteError; Code && Result.Problem.empty())
    Result.Problem = formatv("cannot write to '{0}': {1}", Own->Directory,
                             std::generic_category().message(Code));
  if (*Folder)
    for (const CacheFolder::File &F : (*Folder)->files()) {
      StringRef Extension = sys::path::extension(F.Name);
      Result.Bytes += F.Size;
      Result.Modules += Extension == extensionOf(Kind::Module);
      Result.Preambles += Extension == extensionOf(Kind::Preamble);
    }
  return Result;
}

Error DiskCache::clear() {
  Expected<std::optional<CacheFolder>> Folder = Own->open(/*Create=*/false);
  if (!Folder)
    return fail(KJIT_ERROR_USAGE, "cannot clear the cache: {0}",
                toString(Folder.takeError()));
  if (std::error_code EC = *Folder ? (*Folder)->clear() : std::error_code())
    return fail(KJIT_ERROR_USAGE, "cannot clear the cache in '{0}': {1}",
                Own->Directory, EC.message());
  return Error::success();
}
