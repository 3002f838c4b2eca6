//===- Path.cpp - Names for the parts of a parameter ----------------------===//

#include "Signature/Path.h"
#include "Signature/Interface.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace kjit;
using namespace llvm;

static StringRef consumeName(StringRef &Text) {
  StringRef Name =
      Text.take_until([](char C) { return C == '.' || C == '[' || C == '-'; });
  Text = Text.drop_front(Name.size());
  return Name;
}

static bool isRecord(const Type &T) {
  return T.Kind == KJIT_TYPE_STRUCT || T.Kind == KJIT_TYPE_UNION;
}

/// The last of that name: a class's own members follow those that they hide.
static std::optional<Field> findField(const Type &Record, StringRef Name) {
  for (const Field &F : reverse(Record.Fields)) {
    if (!F.Name.empty() && F.Name == Name)
      return F;
    if (F.Name.empty() && isRecord(*F.Ty))
      if (std::optional<Field> Inner = findField(*F.Ty, Name)) {
        Inner->BitOffset += F.BitOffset;
        return Inner;
      }
  }
  return std::nullopt;
}

static Error appendField(Path &P, StringRef Name) {
  bool IsIndirect = P.Ty->isDataPointer();
  const Type &Record = IsIndirect ? *P.Ty->Element : *P.Ty;
  std::optional<Field> F =
      isRecord(Record) ? findField(Record, Name) : std::nullopt;
  if (!F)
    return fail(KJIT_ERROR_ARGUMENT, "'{0}' is '{1}', which has no field '{2}'",
                P.Name, P.Ty->Name, Name);
  P.Steps.push_back(
      {F->Ty, IsIndirect, F->BitOffset, F->BitWidth, P.Name.size()});
  P.Name += "." + Name.str();
  return Error::success();
}

static Error appendIndex(Path &P, uint64_t Index) {
  bool IsIndirect = P.Ty->isDataPointer();
  if ((!IsIndirect && P.Ty->Kind != KJIT_TYPE_ARRAY) || !P.Ty->Element->Size)
    return fail(KJIT_ERROR_ARGUMENT, "'{0}' is '{1}', which has no elements",
                P.Name, P.Ty->Name);
  std::optional<uint64_t> Bits =
      checkedMulUnsigned(Index, P.Ty->Element->Size * 8);
  if (!Bits || (!IsIndirect && Index >= P.Ty->Count))
    return fail(KJIT_ERROR_ARGUMENT, "'{0}' is '{1}', which has no element {2}",
                P.Name, P.Ty->Name, Index);
  P.Steps.push_back({P.Ty->Element, IsIndirect, *Bits, 0, P.Name.size()});
  P.Name += "[" + utostr(Index) + "]";
  return Error::success();
}

static Error appendStep(Path &P, StringRef &Rest) {
  if (Rest.consume_front(".") || Rest.consume_front("->"))
    return appendField(P, consumeName(Rest));
  StringRef Step = Rest;
  uint64_t Index = 0;
  if (Rest.consume_front("[") && !Rest.consumeInteger(10, Index) &&
      Rest.consume_front("]"))
    return appendIndex(P, Index);
  return fail(KJIT_ERROR_ARGUMENT,
              "expected '.field' or '[index]' after '{0}', but got '{1}'",
              P.Name, Step);
}

Expected<Path> Path::resolve(const Signature &Sig, StringRef Text) {
  StringRef Name = consumeName(Text);
  std::optional<size_t> Param = Sig.findParam(Name);
  if (!Param)
    return fail(KJIT_ERROR_ARGUMENT, "there is no parameter '{0}'", Name);
  Path P{Name.str(), *Param, {}, Sig.Params[*Param].Ty};
  while (!Text.empty()) {
    if (Error E = appendStep(P, Text))
      return E;
    P.Ty = P.Steps.back().Ty;
  }
  return P;
}

std::string Path::keyOf(StringRef Name) {
  SmallVector<StringRef> Pieces;
  Name.split(Pieces, "[0].");
  return join(Pieces, ".");
}
