//===- Compare.cpp - Results against expected values ----------------------===//
#include "Compare.h"

#include "Failure.h"
#include "Printer.h"
#include "Scalar.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;

namespace kjit::run {

static double defaultRelative(const Layout &Real) {
  if (Real.Size == 2)
    return Real.Kind == KJIT_TYPE_BFLOAT ? 1e-2 : 1e-3;
  return Real.Size == sizeof(float) ? 1e-5 : 1e-12;
}

static bool floatsMatch(const Layout &Type, const char *Got, const char *Want,
                        const Tolerance &Allowed) {
  const Layout &Real = Type.Kind == KJIT_TYPE_COMPLEX ? Type.element() : Type;
  long double Distance = 0;
  long double Magnitude = 0;
  for (size_t Offset = 0; Offset != Type.Size; Offset += Real.Size) {
    const long double G = toReal(Real, Got + Offset);
    const long double W = toReal(Real, Want + Offset);
    if (std::isfinite(G) && std::isfinite(W)) {
      Distance = Offset == 0 ? std::fabs(G - W) : std::hypot(Distance, G - W);
      Magnitude = Offset == 0 ? std::fabs(W) : std::hypot(Magnitude, W);
    } else if (G != W && !(std::isnan(G) && std::isnan(W))) {
      return false;
    }
  }
  const double Relative = Allowed.Relative.value_or(defaultRelative(Real));
  return Distance == 0 || Distance <= Allowed.Absolute + Relative * Magnitude;
}

static bool scalarsMatch(const Layout &Type, const char *Got, const char *Want,
                         const Tolerance &Allowed) {
  const Scalar G = loadScalar(Type, Got);
  const Scalar W = loadScalar(Type, Want);
  if (equal(G.Bytes, W.Bytes))
    return true;
  // A _BitInt has padding, which may differ.
  if (Type.isInteger() && Type.isNumber())
    return Type.DType.bits != 0 && formatScalar(Type.DType, G.Bytes) ==
                                       formatScalar(Type.DType, W.Bytes);
  return Type.isNumber() && floatsMatch(Type, Got, Want, Allowed);
}

namespace {
struct Comparer {
  /// The first leaf that differs, with its offset in the element.
  std::optional<Leaf> compare(const Layout &Type, size_t Index,
                              size_t Offset) const;

  const Array &Got;
  const Array &Want;
  const Tolerance &Allowed;
};
} // namespace

std::optional<Leaf> Comparer::compare(const Layout &Type, size_t Index,
                                      size_t Offset) const {
  const char *Wanted = Want.at(Index) + Offset;
  auto Under = [](std::string Prefix, Leaf Inner) {
    Inner.Path = std::move(Prefix) + Inner.Path;
    return Inner;
  };

  if (Type.isSequence()) {
    const Layout &Element = Type.element();
    for (size_t I = 0; I != Type.Count; ++I)
      if (const auto Bad = compare(Element, Index, Offset + I * Element.Size))
        return Under("[" + std::to_string(I) + "]", *Bad);
  } else if (Type.isRecord()) {
    ArrayRef<Layout> Members = Type.storedMembers();
    if (Type.Kind == KJIT_TYPE_UNION)
      for (const Layout &Member : Type.Parts)
        if (Want.ChosenMembers.contains({Wanted, Member.Name}))
          Members = Member;
    for (const Layout &Member : Members)
      if (const auto Bad = compare(Member, Index, Offset + Member.Offset))
        return Under(Member.Name.empty() ? "" : "." + Member.Name, *Bad);
  } else if (!scalarsMatch(Type, Got.at(Index) + Offset, Wanted, Allowed)) {
    return Leaf{&Type, Offset, ""};
  }
  return std::nullopt;
}

std::optional<std::string> findDifference(StringRef Name, const Array &Got,
                                          const Array &Want,
                                          const Tolerance &Allowed) {
  // Ranks may differ, since a text file keeps at most two extents.
  if (Got.count() != Want.count())
    return (Name + " has " + counted(Got.count(), "element") + ", expected " +
            Twine(Want.count()))
        .str();
  if (Got.shape().size() == Want.shape().size() && Got.shape() != Want.shape())
    return (Name + " has shape " + formatShape(Got.shape()) + ", expected " +
            formatShape(Want.shape()))
        .str();

  if (Got.bytes() == Want.bytes())
    return std::nullopt;

  const Comparer Each{Got, Want, Allowed};
  std::string First;
  size_t Differing = 0;
  for (size_t I = 0; I != Got.count(); ++I) {
    const std::optional<Leaf> Bad = Each.compare(Got.element(), I, 0);
    if (Bad && Differing++ == 0)
      First =
          (Name + formatIndex(Got.shape(), I) + Bad->Path + " is " +
           formatPlain(*Bad->Type, Got.at(I) + Bad->Offset) + ", expected " +
           formatPlain(*Bad->Type, Want.at(I) + Bad->Offset))
              .str();
  }
  if (Differing == 0)
    return std::nullopt;
  if (Got.count() == 1)
    return First;
  return (First + " (" + Twine(Differing) + " of " +
          counted(Got.count(), "element") + " wrong)")
      .str();
}

} // namespace kjit::run
