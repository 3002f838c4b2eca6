//===- Digest.cpp - 128 bits that stand for some bytes --------------------===//

#include "Support/Digest.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

#include <link.h>

using namespace kjit;
using namespace llvm;

/// The linker defines it, in the library or program that this code is in.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

Digest Digest::of(StringRef Bytes) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  return {Hash.low64, Hash.high64};
}

std::string Digest::hex() const {
  return formatv("{0:x-16}{1:x-16}", High, Low);
}

StringRef kjit::buildID() {
  const auto *Base = reinterpret_cast<const char *>(&__ehdr_start);
  ArrayRef Segments(
      reinterpret_cast<const Elf64_Phdr *>(Base + __ehdr_start.e_phoff),
      __ehdr_start.e_phnum);
  // The notes are in the first segment, which is mapped from the file's start.
  for (const Elf64_Phdr &Notes : Segments)
    for (size_t At = 0; Notes.p_type == PT_NOTE && At < Notes.p_filesz;) {
      const auto *Note =
          reinterpret_cast<const Elf64_Nhdr *>(Base + Notes.p_offset + At);
      size_t Start = alignTo(sizeof(*Note) + Note->n_namesz, Notes.p_align);
      if (Note->n_type == NT_GNU_BUILD_ID)
        return {reinterpret_cast<const char *>(Note) + Start, Note->n_descsz};
      At += alignTo(Start + Note->n_descsz, Notes.p_align);
    }
  llvm_unreachable("kjit is linked with --build-id");
}
