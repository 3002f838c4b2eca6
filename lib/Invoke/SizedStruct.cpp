//===- SizedStruct.cpp - Structs of the C ABI that may grow ---------------===//

#include "Invoke/SizedStruct.h"

using namespace kjit;
using namespace llvm;

Error kjit::readSized(void *Out, size_t Size, const void *In,
                      const char *Name) {
  constexpr size_t MaxPlausible = 4096;
  size_t Given = In ? *static_cast<const size_t *>(In) : 0;
  if (Given == Size) {
    std::memcpy(Out, In, Size);
    return Error::success();
  }
  std::memset(Out, 0, Size);
  if (!In)
    return Error::success();
  if (Given < sizeof(size_t) || Given > MaxPlausible || Given % sizeof(size_t))
    return fail(KJIT_ERROR_USAGE, "{0}::struct_size is {1}; set it to sizeof",
                Name, Given);
  StringRef Bytes(static_cast<const char *>(In), Given);
  if (Bytes.substr(Size).find_first_not_of('\0') != StringRef::npos)
    return fail(KJIT_ERROR_USAGE,
                "the {0} sets fields that this version of kjit does not have",
                Name);
  std::memcpy(Out, In, std::min(Given, Size));
  return Error::success();
}
