//===- GuardedMemory.cpp - Memory between guard pages ---------------------===//
#include "GuardedMemory.h"

#include "Failure.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace kjit::run {

/// Address space costs nothing unless it is rationed, and a wide guard lets a
/// wild index be traced to its array.
static size_t guardSize() {
  rlimit Limit{};
  const bool IsRationed =
      getrlimit(RLIMIT_AS, &Limit) != 0 || Limit.rlim_cur != RLIM_INFINITY;
  return size_t(1) << (IsRationed ? 18 : 32);
}

GuardedMemory::GuardedMemory(size_t Size, size_t Align) : Size(Size) {
  auto Refuse = [&] {
    return BadValue("its " + counted(Size, "byte") +
                    " cannot be allocated: " + std::strerror(errno));
  };
  const size_t Boundary = std::max<size_t>(getpagesize(), Align);
  const size_t Usable = llvm::alignTo(Size, Boundary);
  const size_t Guard = guardSize();
  const size_t Total = Guard + Boundary + Usable + Guard;
  void *Base =
      mmap(nullptr, Total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Base == MAP_FAILED)
    throw Refuse();
  Mapping = {static_cast<char *>(Base), Unmap{Total}};

  PagesBegin = reinterpret_cast<char *>(
      llvm::alignTo(reinterpret_cast<uintptr_t>(Base) + Guard, Boundary));
  PagesEnd = PagesBegin + Usable;
  Data = PagesEnd - llvm::alignTo(Size, Align);
  if (Usable != 0 && mprotect(PagesBegin, Usable, PROT_READ | PROT_WRITE) != 0)
    throw Refuse();
}

void GuardedMemory::Unmap::operator()(char *Base) const { munmap(Base, Size); }

bool GuardedMemory::surrounds(const void *Address) const {
  return reinterpret_cast<uintptr_t>(Address) -
             reinterpret_cast<uintptr_t>(Mapping.get()) <
         Mapping.get_deleter().Size;
}

void GuardedMemory::markSlack(size_t Salt) {
  // As floats these are tiny and not NaN, so that `+=` changes them.
  Pattern = static_cast<char>(0x91 + Salt % 32);
  std::fill(PagesBegin, Data, Pattern);
  std::fill(Data + Size, PagesEnd, Pattern);
}

std::optional<ptrdiff_t> GuardedMemory::findStrayWrite() const {
  for (const char *Byte = Data + Size; Byte != PagesEnd; ++Byte)
    if (*Byte != Pattern)
      return Byte - Data;
  for (const char *Byte = Data; Byte != PagesBegin;)
    if (*--Byte != Pattern)
      return Byte - Data;
  return std::nullopt;
}

void GuardedMemory::makeReadOnly() {
  mprotect(PagesBegin, PagesEnd - PagesBegin, PROT_READ);
}

} // namespace kjit::run
