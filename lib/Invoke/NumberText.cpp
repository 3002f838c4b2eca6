//===- NumberText.cpp - Numbers to and from text --------------------------===//

#include "Invoke/NumberText.h"
#include "Invoke/Number.h"
#include "Signature/DType.h"
#include "Support/Error.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

#include <charconv>
#include <cmath>

using namespace kjit;
using namespace llvm;

/// APFloat takes quadratic time, and no number needs this many digits.
static constexpr size_t MaxLength = 20000;

static Error notANumber(StringRef Text) {
  return fail(KJIT_ERROR_ARGUMENT, "'{0}{1}' is not a number",
              Text.take_front(60), Text.size() > 60 ? "..." : "");
}

/// Removes a sign, and returns whether it was a minus.
static bool consumeSign(StringRef &Text) {
  return !Text.consume_front("+") && Text.consume_front("-");
}

/// Reads an integer literal. A leading zero does not make it octal.
static std::optional<APInt> readDigits(StringRef Text) {
  if (Text.equals_insensitive("true") || Text.equals_insensitive("false"))
    return APInt(1, Text.size() == 4);
  unsigned Radix = Text.consume_front_insensitive("0x")   ? 16
                   : Text.consume_front_insensitive("0b") ? 2
                                                          : 10;
  APInt Value;
  if (Text.getAsInteger(Radix, Value))
    return std::nullopt;
  return Value;
}

/// Reads any spelling of a real number into \p Value, rounding it once.
/// Returns the status of that rounding, or nothing if it is no number.
static std::optional<APFloat::opStatus> readReal(StringRef Text,
                                                 APFloat &Value) {
  constexpr RoundingMode Nearest = APFloat::rmNearestTiesToEven;
  bool IsNegative = consumeSign(Text);
  APFloat::opStatus Status = APFloat::opOK;
  if (Text.equals_insensitive("inf") || Text.equals_insensitive("infinity")) {
    Value = APFloat::getInf(Value.getSemantics());
  } else if (Text.equals_insensitive("nan")) {
    Value = APFloat::getQNaN(Value.getSemantics());
  } else if (std::optional<APInt> Digits = readDigits(Text)) {
    Status = Value.convertFromAPInt(*Digits, /*IsSigned=*/false, Nearest);
  } else {
    if (Text.find_first_of(".eEpP") != StringRef::npos)
      Text.consume_back_insensitive("f");
    // APFloat would take "1e", ".e1" and a second sign.
    StringRef Start = Text.drop_front(Text.starts_with("."));
    if (Start.empty() || !isDigit(Start.front()) ||
        !(isDigit(Text.back()) || Text.back() == '.'))
      return std::nullopt;
    std::optional<APFloat::opStatus> Read =
        expectedToOptional(Value.convertFromString(Text, Nearest));
    if (!Read)
      return std::nullopt;
    Status = *Read;
  }
  if (IsNegative)
    Value.changeSign();
  return Status;
}

/// Splits "1+2i", or NumPy's "(1+2j)", into its parts. A real number gives
/// nothing.
static std::optional<std::pair<StringRef, StringRef>>
splitComplex(StringRef Text) {
  if (Text.starts_with("(") && Text.consume_back(")"))
    Text = Text.drop_front();
  if (!Text.consume_back_insensitive("i") &&
      !Text.consume_back_insensitive("j"))
    return std::nullopt;
  for (size_t I = Text.size(); I-- > 1;)
    if ((Text[I] == '+' || Text[I] == '-') &&
        !StringRef("eEpP").contains(Text[I - 1]))
      return {{Text.take_front(I), Text.drop_front(I)}};
  return {{"0", Text}};
}

/// Says why \p Text, which readReal() refused, will not do.
static Error notAReal(StringRef Text) {
  APFloat Part(APFloat::IEEEdouble());
  auto Parts = splitComplex(Text);
  if (Parts && readReal(Parts->first, Part) && readReal(Parts->second, Part))
    return fail(KJIT_ERROR_ARGUMENT, "{0} is not a real number", Text);
  return notANumber(Text);
}

/// Takes plain decimals ten times faster than APFloat, for files of them.
template <typename T> static bool parseNatively(void *Out, StringRef Text) {
  T Value;
  auto [End, Status] = std::from_chars(Text.begin(), Text.end(), Value);
  if (Status != std::errc() || End != Text.end() || !std::isfinite(Value))
    return false;
  std::memcpy(Out, &Value, sizeof(Value));
  return true;
}

static Error parseReal(const kjit_dtype &T, void *Out, StringRef Text) {
  if (T.kind == KJIT_TYPE_FLOAT &&
      ((T.size == sizeof(float) && parseNatively<float>(Out, Text)) ||
       (T.size == sizeof(double) && parseNatively<double>(Out, Text))))
    return Error::success();
  APFloat Value(semanticsOf(T));
  std::optional<APFloat::opStatus> Status = readReal(Text, Value);
  if (!Status)
    return notAReal(Text);
  if (*Status & APFloat::opOverflow)
    return outOfRange(Text, T);
  storeReal(T, Out, Value);
  return Error::success();
}

static Error parseInteger(const kjit_dtype &T, void *Out, StringRef Text) {
  StringRef Unsigned = Text;
  bool IsNegative = consumeSign(Unsigned);
  std::optional<APInt> Digits = readDigits(Unsigned);
  if (!Digits) {
    APFloat Real(APFloat::IEEEquad());
    std::optional<APFloat::opStatus> Status = readReal(Text, Real);
    if (!Status)
      return notAReal(Text);
    APSInt Whole(128, /*isUnsigned=*/true);
    bool IsExact;
    if (abs(Real).convertToInteger(Whole, APFloat::rmTowardZero, &IsExact) ==
            APFloat::opInvalidOp &&
        !Real.isNaN())
      return outOfRange(Text, T);
    // APFloat can call a tiny fraction exact. No integer has this many digits.
    bool IsTooLong =
        Unsigned.take_until([](char C) { return C == 'e' || C == 'E'; })
            .trim("0.")
            .size() > 40;
    if (!IsExact || *Status != APFloat::opOK || IsTooLong)
      return fail(KJIT_ERROR_ARGUMENT, "{0} is not a whole number", Text);
    Digits = Whole;
  }
  std::optional<Integer> Value = Integer::from(*Digits, IsNegative);
  if (!Value || !Value->store(T, Out))
    return outOfRange(Text, T);
  return Error::success();
}

static Error parseComplex(const kjit_dtype &T, void *Out, StringRef Text) {
  auto [Real, Imaginary] = splitComplex(Text).value_or(std::pair(Text, "0"));
  APFloat Probe(APFloat::IEEEdouble());
  if (!readReal(Real, Probe) || !readReal(Imaginary, Probe))
    return notANumber(Text);
  const kjit_dtype &Part = complexPart(T);
  char Result[32];
  if (Error E = parseReal(Part, Result, Real))
    return E;
  if (Error E = parseReal(Part, Result + Part.size, Imaginary))
    return E;
  std::memcpy(Out, Result, T.size);
  return Error::success();
}

Error kjit::parseNumber(const kjit_dtype &T, void *Out, StringRef Text) {
  Text = Text.trim();
  if (Text.empty() || Text.size() > MaxLength)
    return notANumber(Text);
  if (isInteger(T))
    return parseInteger(T, Out, Text);
  return isReal(T) ? parseReal(T, Out, Text) : parseComplex(T, Out, Text);
}

/// The fewest digits that give back a finite \p Value, as "1.25e+2".
static SmallString<64> shortestScientific(const APFloat &Value) {
  SmallString<64> Text;
  const fltSemantics &Semantics = Value.getSemantics();
  auto Native = [&](auto Number) {
    Text.resize_for_overwrite(Text.capacity());
    char *End = std::to_chars(Text.begin(), Text.end(), Number,
                              std::chars_format::scientific)
                    .ptr;
    Text.truncate(End - Text.begin());
    return Text;
  };
  if (&Semantics == &APFloat::IEEEsingle())
    return Native(Value.convertToFloat());
  if (&Semantics == &APFloat::IEEEdouble())
    return Native(Value.convertToDouble());
  // 40 digits are more than the widest type needs.
  for (unsigned Digits = 1; Digits <= 40; ++Digits) {
    Text.clear();
    Value.toString(Text, Digits, /*FormatMaxPadding=*/0);
    if (APFloat(Semantics, Text).bitwiseIsEqual(Value))
      break;
  }
  return Text;
}

static std::string formatReal(const APFloat &Value) {
  if (Value.isNaN())
    return "nan";
  std::string Sign = Value.isNegative() ? "-" : "";
  if (Value.isInfinity() || Value.isZero())
    return Sign + (Value.isZero() ? "0.0" : "inf");

  SmallString<64> Scientific = shortestScientific(abs(Value));
  size_t Split = Scientific.find_first_of("eE");
  int Exponent = 0;
  Scientific.substr(Split + 1).ltrim('+').getAsInteger(10, Exponent);
  std::string Digits = Scientific.substr(0, Split).rtrim("0.").str();
  llvm::erase(Digits, '.');

  // The layout is that of Python's repr().
  if (Exponent < -4 || Exponent >= 16) {
    if (Digits.size() > 1)
      Digits.insert(1, ".");
    return formatv("{0}{1}e{2}{3:2}", Sign, Digits, Exponent < 0 ? '-' : '+',
                   std::abs(Exponent));
  }
  if (Exponent < 0)
    return Sign + "0." + std::string(-Exponent - 1, '0') + Digits;
  Digits.resize(std::max<size_t>(Digits.size(), Exponent + 2), '0');
  return Sign + Digits.insert(Exponent + 1, ".");
}

std::string kjit::formatNumber(const kjit_dtype &T, const void *In) {
  if (T.kind == KJIT_TYPE_BOOL)
    return Integer::load(T, In).Magnitude ? "true" : "false";
  if (isInteger(T))
    return Integer::load(T, In).str();
  if (isReal(T))
    return formatReal(loadReal(T, In));
  const kjit_dtype &Part = complexPart(T);
  std::string Imaginary =
      formatNumber(Part, static_cast<const char *>(In) + Part.size);
  return formatNumber(Part, In) + (Imaginary.front() == '-' ? "" : "+") +
         Imaginary + "i";
}
