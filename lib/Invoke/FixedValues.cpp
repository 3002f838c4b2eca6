//===- FixedValues.cpp - The values that code is specialised for ----------===//

#include "Invoke/FixedValues.h"
#include "Invoke/Argument.h"
#include "Invoke/Number.h"
#include "Invoke/NumberText.h"
#include "Support/Error.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace llvm;

/// Whether it is made of numbers alone. A union does not say which of its bytes
/// count.
static bool canBeFixed(const Type &T) {
  if (T.Kind == KJIT_TYPE_STRUCT)
    return all_of(T.Fields, [](const Field &F) { return canBeFixed(*F.Ty); });
  if (T.Kind == KJIT_TYPE_ARRAY || T.Kind == KJIT_TYPE_VECTOR)
    return canBeFixed(*T.Element);
  return isNumber(T.DType);
}

namespace {

/// Copies the bits of a value that are not padding.
class ValueCopier {
public:
  /// With \p UnifiesNaNs, every NaN becomes the same one.
  static std::vector<char> copy(const Type &T, const void *In,
                                bool UnifiesNaNs) {
    ValueCopier Copier{static_cast<const char *>(In), std::vector<char>(T.Size),
                       UnifiesNaNs};
    Copier.copyValue(T, 0);
    return std::move(Copier.Out);
  }

  const char *In;
  std::vector<char> Out;
  bool UnifiesNaNs;

private:
  void copyValue(const Type &T, size_t At);
  void copyNumber(const kjit_dtype &T, size_t At);
  void copyBits(size_t First, size_t Count) {
    for (size_t Bit : seq(First, First + Count))
      Out[Bit / 8] = char(Out[Bit / 8] | (In[Bit / 8] & (1 << Bit % 8)));
  }
};

} // namespace

void ValueCopier::copyNumber(const kjit_dtype &T, size_t At) {
  if (T.kind == KJIT_TYPE_COMPLEX) {
    copyNumber(complexPart(T), At);
    copyNumber(complexPart(T), At + T.size / 2);
  } else if (isInteger(T)) {
    Integer::load(T, In + At).store(T, &Out[At]);
  } else if (UnifiesNaNs && loadReal(T, In + At).isNaN()) {
    storeReal(T, &Out[At], APFloat::getQNaN(semanticsOf(T)));
  } else {
    copyBits(At * 8, APFloat::getSizeInBits(semanticsOf(T)));
  }
}

void ValueCopier::copyValue(const Type &T, size_t At) {
  if (T.Kind == KJIT_TYPE_STRUCT) {
    for (const Field &F : T.Fields)
      if (F.BitWidth)
        copyBits(At * 8 + F.BitOffset, F.BitWidth);
      else
        copyValue(*F.Ty, At + F.BitOffset / 8);
  } else if (T.Kind == KJIT_TYPE_VECTOR && T.Element->Kind == KJIT_TYPE_BOOL) {
    copyBits(At * 8, T.Count);
  } else if (T.Kind == KJIT_TYPE_ARRAY || T.Kind == KJIT_TYPE_VECTOR) {
    for (size_t I : seq(T.Count))
      copyValue(*T.Element, At + I * T.Element->Size);
  } else {
    copyNumber(T.DType, At);
  }
}

/// Any NaN is the same as another, and -0.0 is not the same as 0.0.
static bool isSameValue(const Type &T, const void *A, const void *B) {
  return std::memcmp(A, B, T.Size) == 0 ||
         ValueCopier::copy(T, A, /*UnifiesNaNs=*/true) ==
             ValueCopier::copy(T, B, /*UnifiesNaNs=*/true);
}

static std::string format(const Type &T, const char *Value) {
  if (isNumber(T.DType))
    return formatNumber(T.DType, Value);
  std::vector<std::string> Parts;
  for (const Field &F : T.Fields) {
    if (!F.BitWidth) {
      Parts.push_back(format(*F.Ty, Value + F.BitOffset / 8));
      continue;
    }
    APSInt Bits(F.BitWidth, !isSigned(F.Ty->DType));
    for (unsigned I : seq(F.BitWidth))
      Bits.setBitVal(I,
                     Value[(F.BitOffset + I) / 8] >> (F.BitOffset + I) % 8 & 1);
    Parts.push_back(toString(Bits, 10));
  }
  if (T.Element && T.Count * T.Element->Size <= T.Size)
    for (size_t I : seq(T.Count))
      Parts.push_back(format(*T.Element, Value + I * T.Element->Size));
  return "{" + join(Parts, ", ") + "}";
}

static Error checkFixed(const Callee &K, size_t Index, const void *Value) {
  const Param &P = K.Sig.Params[Index];
  if (isSameValue(*P.Ty, P.Fixed.data(), Value))
    return Error::success();
  return K.refuse(
      Index, formatv("the kernel is specialised for {0} = {1}, and got {2}",
                     K.Operands[Index].Name, format(*P.Ty, P.Fixed.data()),
                     format(*P.Ty, static_cast<const char *>(Value))));
}

Error kjit::checkFixedValues(const Call &C) {
  for (unsigned Index : make_first_range(C.K.Fixed))
    if (Error E = checkFixed(C.K, Index, C.Slots[Index]))
      return E;
  return Error::success();
}

static Expected<std::vector<char>> readValue(Call &C, size_t Index,
                                             const kjit_arg &Arg) {
  const Callee &K = C.K;
  if (Index >= K.numParams())
    return K.refuse("'" + K.Operands[Index].Name +
                    "' is a name of the contract, and only a parameter can be "
                    "fixed");
  const Param &P = K.Sig.Params[Index];
  if (!P.Ty->Size || !canBeFixed(*P.Ty))
    return K.refuse(Index, "only a scalar, or a vector or struct of scalars, "
                           "that is passed by value can be fixed");
  void *Value = C.allocate(P.Ty->Size, P.Ty->Align);
  Error E = validate(Arg);
  if (!E)
    E = storeValue(*P.Ty, Arg, Value);
  if (E)
    return K.refuse(Index, toString(std::move(E)));
  if (P.Fixed.empty())
    return ValueCopier::copy(*P.Ty, Value, /*UnifiesNaNs=*/false);
  if (Error Other = checkFixed(K, Index, Value))
    return Other;
  return P.Fixed;
}

Expected<FixedValues> kjit::readFixedValues(Call &C) {
  for (const auto &[Where, Given] : C.Parts)
    if (!Given.IsBound)
      return C.K.refuse("'" + Where.Name +
                        "' is a part, and only a whole parameter can be fixed");
  FixedValues Values;
  for (const Param &P : C.K.Sig.Params)
    Values.push_back(P.Fixed);
  for (auto [I, Given] : enumerate(C.Args))
    if (Given.Arg && !Given.IsBound && Given.Arg->kind != KJIT_ARG_OMITTED) {
      Expected<std::vector<char>> Value = readValue(C, I, *Given.Arg);
      if (!Value)
        return Value.takeError();
      Values[I] = std::move(*Value);
    }
  return Values;
}
