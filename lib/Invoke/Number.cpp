//===- Number.cpp - Numbers of every C type -------------------------------===//

#include "Invoke/Number.h"
#include "Invoke/NumberText.h"
#include "Signature/DType.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

#include <bit>

using namespace kjit;
using namespace llvm;

static_assert(std::endian::native == std::endian::little,
              "a narrow number is read as the first bytes of a wide one");

using UInt128 = unsigned __int128;

static unsigned valueBits(const kjit_dtype &T) {
  return T.kind == KJIT_TYPE_BOOL ? 1 : bitWidth(T);
}

Integer Integer::largest(const kjit_dtype &T) {
  return {~UInt128(0) >> (128 - valueBits(T)) >> isSigned(T), false};
}

Integer Integer::smallest(const kjit_dtype &T) {
  return isSigned(T) ? Integer{largest(T).Magnitude + 1, true} : Integer{};
}

/// memcpy for the size of a number, without a call for the common ones.
static void copyNumber(void *Out, const void *In, size_t Size) {
  if (Size == 4)
    std::memcpy(Out, In, 4);
  else if (Size == 8)
    std::memcpy(Out, In, 8);
  else
    std::memcpy(Out, In, Size);
}

static APInt toAPInt(UInt128 Value, unsigned Width) {
  return APInt(Width, {uint64_t(Value), uint64_t(Value >> 64)});
}

static UInt128 fromAPInt(const APInt &Value) {
  APInt Wide = Value.zextOrTrunc(128);
  return UInt128(Wide.getRawData()[1]) << 64 | Wide.getRawData()[0];
}

std::optional<Integer> Integer::from(const APInt &Magnitude, bool IsNegative) {
  if (Magnitude.getActiveBits() > 128)
    return std::nullopt;
  return Integer{fromAPInt(Magnitude), IsNegative};
}

Integer Integer::load(const kjit_dtype &T, const void *In) {
  UInt128 Bits = 0;
  copyNumber(&Bits, In, T.size);
  if (T.kind == KJIT_TYPE_BOOL)
    return {Bits != 0, false};
  unsigned Unused = 128 - valueBits(T);
  if (!isSigned(T))
    return {Bits << Unused >> Unused, false};
  __int128 Value = static_cast<__int128>(Bits << Unused) >> Unused;
  return {Value < 0 ? -UInt128(Value) : UInt128(Value), Value < 0};
}

std::optional<int64_t> kjit::loadInt64(const kjit_dtype &T, const void *In) {
  if (T.kind == KJIT_TYPE_INT && T.size == 4 && !T.bits)
    return int32_t(support::endian::read32le(In));
  Integer Value = Integer::load(T, In);
  if (Value.Magnitude > UInt128(INT64_MAX) + Value.IsNegative)
    return std::nullopt;
  return Value.IsNegative ? -Value.Magnitude : Value.Magnitude;
}

bool kjit::storeInt64(const kjit_dtype &T, void *Out, int64_t Value) {
  if (T.size == 4 && !T.bits && isUInt<31>(Value)) {
    support::endian::write32le(Out, Value);
    return true;
  }
  return Integer{AbsoluteValue(Value), Value < 0}.store(T, Out);
}

bool Integer::store(const kjit_dtype &T, void *Out) const {
  if (Magnitude > (IsNegative ? smallest(T) : largest(T)).Magnitude)
    return false;
  UInt128 Bits = IsNegative ? -Magnitude : Magnitude;
  copyNumber(Out, &Bits, T.size);
  return true;
}

std::string Integer::str() const {
  return (IsNegative && Magnitude ? "-" : "") +
         (Magnitude <= UINT64_MAX
              ? utostr(Magnitude)
              : toString(toAPInt(Magnitude, 128), 10, /*Signed=*/false));
}

const fltSemantics &kjit::semanticsOf(const kjit_dtype &T) {
  if (T.kind == KJIT_TYPE_BFLOAT)
    return APFloat::BFloat();
  if (T.kind == KJIT_TYPE_LONG_DOUBLE)
    return APFloat::x87DoubleExtended();
  switch (T.size) {
  case 2:
    return APFloat::IEEEhalf();
  case 4:
    return APFloat::IEEEsingle();
  case 8:
    return APFloat::IEEEdouble();
  default:
    return APFloat::IEEEquad();
  }
}

APFloat kjit::loadReal(const kjit_dtype &T, const void *In) {
  const fltSemantics &Semantics = semanticsOf(T);
  unsigned Width = APFloat::getSizeInBits(Semantics);
  UInt128 Bits = 0;
  copyNumber(&Bits, In, Width / 8);
  return APFloat(Semantics, toAPInt(Bits, Width));
}

void kjit::storeReal(const kjit_dtype &T, void *Out, const APFloat &Value) {
  UInt128 Bits = fromAPInt(Value.bitcastToAPInt());
  copyNumber(Out, &Bits, T.size);
}

Error kjit::outOfRange(const Twine &Value, const kjit_dtype &T) {
  if (isInteger(T))
    return fail(KJIT_ERROR_ARGUMENT, "{0} is out of range ({1} to {2})", Value,
                Integer::smallest(T).str(), Integer::largest(T).str());
  char Largest[16];
  storeReal(T, Largest, APFloat::getLargest(semanticsOf(T)));
  return fail(KJIT_ERROR_ARGUMENT, "{0} is out of range (at most {1} in size)",
              Value, formatNumber(T, Largest));
}

/// The hardware's share of convertToReal(). False leaves the case to APFloat.
template <typename To>
static bool convertNatively(void *Out, const kjit_dtype &From, const void *In) {
  To Result;
  if (isInteger(From) && From.size <= 8) {
    Integer Value = Integer::load(From, In);
    Result = static_cast<To>(static_cast<uint64_t>(Value.Magnitude));
    Result = Value.IsNegative ? -Result : Result;
  } else if (From.kind == KJIT_TYPE_FLOAT && From.size == sizeof(float)) {
    Result = support::endian::read<float>(In, endianness::native);
  } else if (From.kind == KJIT_TYPE_FLOAT && From.size == sizeof(double)) {
    double Value = support::endian::read<double>(In, endianness::native);
    if (std::abs(Value) > std::numeric_limits<To>::max())
      return false;
    Result = static_cast<To>(Value);
  } else {
    return false;
  }
  std::memcpy(Out, &Result, sizeof(Result));
  return true;
}

static Error convertToReal(const kjit_dtype &To, void *Out,
                           const kjit_dtype &From, const void *In) {
  if (To.kind == KJIT_TYPE_FLOAT &&
      ((To.size == sizeof(float) && convertNatively<float>(Out, From, In)) ||
       (To.size == sizeof(double) && convertNatively<double>(Out, From, In))))
    return Error::success();

  constexpr RoundingMode Nearest = APFloat::rmNearestTiesToEven;
  APFloat Value(semanticsOf(To));
  APFloat::opStatus Status;
  if (isInteger(From)) {
    Integer I = Integer::load(From, In);
    Status = Value.convertFromAPInt(toAPInt(I.Magnitude, 128),
                                    /*IsSigned=*/false, Nearest);
    if (I.IsNegative)
      Value.changeSign();
  } else {
    bool LosesInfo;
    Value = loadReal(From, In);
    Status = Value.convert(semanticsOf(To), Nearest, &LosesInfo);
  }
  if (Status & APFloat::opOverflow)
    return outOfRange(formatNumber(From, In), To);
  storeReal(To, Out, Value);
  return Error::success();
}

static Error convertToComplex(const kjit_dtype &To, void *Out,
                              const kjit_dtype &From, const void *In) {
  const kjit_dtype &Part = complexPart(To);
  char Result[32] = {};
  bool IsComplex = From.kind == KJIT_TYPE_COMPLEX;
  const kjit_dtype &FromPart = IsComplex ? complexPart(From) : From;
  for (unsigned I = 0; I != 1u + IsComplex; ++I)
    if (Error E =
            convertToReal(Part, Result + I * Part.size, FromPart,
                          static_cast<const char *>(In) + I * FromPart.size))
      return E;
  std::memcpy(Out, Result, To.size);
  return Error::success();
}

Error kjit::convertValue(const kjit_dtype &To, void *Out,
                         const kjit_dtype &From, const void *In) {
  if (isInteger(To) && isInteger(From)) {
    Integer Value = Integer::load(From, In);
    if (!Value.store(To, Out))
      return outOfRange(Value.str(), To);
    return Error::success();
  }
  if (sameLayout(To, From)) {
    if (To.size)
      std::memmove(Out, In, To.size);
    return Error::success();
  }
  if (!isNumber(To) || !isNumber(From))
    return fail(KJIT_ERROR_ARGUMENT, "got '{0}'{1}", spell(From),
                To.kind == From.kind ? " instead of '" + spell(To) + "'" : "");
  if (To.kind == KJIT_TYPE_COMPLEX)
    return convertToComplex(To, Out, From, In);
  if (isInteger(To) || From.kind == KJIT_TYPE_COMPLEX)
    return fail(KJIT_ERROR_ARGUMENT, "{0} is a '{1}', not {2}",
                formatNumber(From, In), spell(From),
                isInteger(To) ? "an integer" : "a real number");
  return convertToReal(To, Out, From, In);
}
