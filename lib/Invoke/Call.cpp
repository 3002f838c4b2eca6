//===- Call.cpp - One call, as it is worked out ---------------------------===//

#include "Invoke/Call.h"
#include "Invoke/Argument.h"
#include "Support/Error.h"
#include "llvm/Support/StringSaver.h"

using namespace kjit;
using namespace llvm;

Place Call::placeOf(unsigned Index) const {
  Place P = placeOfParam(Index);
  if (const std::optional<Path> &Where = P.Terms->Where) {
    P.Param = Where->Param;
    P.IsParam = false;
  }
  return P;
}

Usage Call::tableUsage(const Place &P) const {
  const Param &Root = K.Sig.Params[P.Param];
  return Usage::of(*P.Ty->Element, P.IsParam ? Root.Direct : Root.Inner);
}

Expected<char *> Call::allocateBlock(size_t Count, size_t Size) {
  constexpr size_t Small = 4096;
  // A type's alignment divides its size.
  size_t Align = MinAlign(Size, size_t(1) << 28);
  size_t Bytes =
      std::min<size_t>(SaturatingMultiplyAdd(Count, Size, Align), INT64_MAX);
  if (Bytes <= Small)
    return static_cast<char *>(std::memset(allocate(Bytes, Align), 0, Bytes));
  Expected<Ref<Array>> Block =
      Array::zeros(DeviceContext::host().defaultQueue(),
                   kjit_dtype_of(KJIT_TYPE_UINT, 1), flat(Bytes, 1));
  if (!Block)
    return Block.takeError();
  return alignUp(Made.emplace_back(*Block)->asArg().value.pointer, Align);
}

const char *Call::save(const Twine &Text) {
  return StringSaver(overflow()).save(Text).data();
}

std::string Call::name(const Place &P) const {
  return P.IsParam ? K.nameParam(P.Param) : formatv("'{0}'", P.Name).str();
}

Error Call::refuse(const Place &P, const Twine &Reason) const {
  return K.refuse(name(P) + " is '" + P.Ty->Name + "', but " + Reason);
}

Error Call::refuse(const Place &P, Error Reason) const {
  return refuse(P, toString(std::move(Reason)));
}
