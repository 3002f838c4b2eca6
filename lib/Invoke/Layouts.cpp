//===- Layouts.cpp - Between an array's layout and its contract -----------===//

#include "Invoke/Layouts.h"
#include "Invoke/Number.h"
#include "Memory/Overlap.h"
#include "Support/Error.h"
#include "llvm/Support/MathExtras.h"

using namespace kjit;
using namespace llvm;

//===----------------------------------------------------------------------===//
// From layouts to integers
//===----------------------------------------------------------------------===//

static Relation firstRelation(const ArrayUse &A) {
  return A.At.Terms->IsMinimum && !A.At.FirstAxis ? Relation::AtLeast
                                                  : Relation::Equal;
}

static void stateCount(Call &C, const ArrayUse &A) {
  C.Integers.add(A.At.Terms->Counts[A.At.FirstAxis], firstRelation(A),
                 {A.At.Name, A.Elements.count(), Fact::Count});
}

static void stateExtents(Call &C, const ArrayUse &A) {
  const Operand &O = *A.At.Terms;
  if (O.HasShape && O.Extents.empty() && !A.At.FirstAxis)
    stateCount(C, A);
  ArrayRef<Term> Wanted = A.wantedExtents();
  auto Rank = uint8_t(A.Origin == ArrayUse::Table ? 2 : A.Elements.rank());
  for (size_t Axis = 0; Axis != Wanted.size(); ++Axis)
    C.Integers.add(Wanted[Axis], Axis ? Relation::Equal : firstRelation(A),
                   {A.At.Name, A.Elements.Extents[Axis], Fact::Extent,
                    uint8_t(Axis), Rank});
}

/// The strides in elements. One that does not matter is that of C order, unless
/// its own is plausible: BLAS wants the leading dimension of a single column.
static Shape usedStrides(const Layout &L) {
  Shape Strides = contiguousStrides(L.Extents, 1);
  for (auto [Axis, Own] : enumerate(L.Strides))
    if ((L.Extents[Axis] > 1 && !L.isEmpty()) ||
        (Own > 0 && Own <= INT32_MAX && Own % L.ElementSize == 0))
      Strides[Axis] = Own / L.ElementSize;
  return Strides;
}

static void stateStrides(Call &C, const ArrayUse &A) {
  const Layout &L = A.Elements;
  Shape Strides = usedStrides(L);
  for (auto [Axis, Wanted] : enumerate(A.wantedStrides())) {
    bool IsUsed = L.Extents[Axis] > 1 && !L.isEmpty();
    C.Integers.add(Wanted, IsUsed ? Relation::Equal : Relation::Suggests,
                   {A.At.Name, Strides[Axis],
                    IsUsed ? Fact::Stride : Fact::ChosenStride, uint8_t(Axis),
                    uint8_t(L.rank())});
  }
}

/// Puts \p Values of \p From in the integers at \p To, which is \p P.
static Error storeAll(const Call &C, const Place &P, const Type &Integer,
                      char *To, ArrayRef<int64_t> Values, const char *From) {
  for (auto [I, Value] : enumerate(Values))
    if (!storeInt64(Integer.DType, To + I * Integer.Size, Value))
      return C.refuse(
          P, outOfRange(formatv("{0} from '{1}'", Value, From), Integer.DType));
  return Error::success();
}

/// Fills operand \p Index with \p Values, or checks that the caller has.
static Error fill(Call &C, unsigned Index, ArrayRef<int64_t> Values,
                  Fact::Kind What, const ArrayUse &From) {
  const Operand &O = C.K.Operands[Index];
  const Type &Integer = *O.Ty->Element;
  Place P = C.placeOf(Index);
  auto Differs = [&] {
    return C.refuse(P, formatv("it must hold {0}, from '{1}'\nnote: leave it "
                               "out, and kjit fills it",
                               formatTuple(Values), From.At.Name));
  };
  for (size_t Axis = 0; C.K.HasParts && Axis != Values.size(); ++Axis) {
    std::optional<unsigned> Element =
        C.K.find(formatv("{0}[{1}]", O.Name, Axis).str());
    if (!Element)
      continue;
    Fact F{From.At.Name, Values[Axis], What, uint8_t(Axis),
           uint8_t(Values.size())};
    if (C.Integers.values()[*Element].value_or(F.Value) != F.Value)
      return C.K.refuse(C.Integers.explain(*Element) + ", but " + F.str());
    C.Integers.set(*Element, F.Value, F);
  }
  if (!P.Slot)
    return Error::success();
  if (O.Ty->Kind == KJIT_TYPE_ARRAY) {
    if (O.Ty->Count != Values.size())
      return Differs();
    return storeAll(C, P, Integer, static_cast<char *>(P.Slot), Values,
                    From.At.Name);
  }

  size_t Bytes = Values.size() * Integer.Size;
  auto *Filled = static_cast<char *>(C.allocate(Bytes, 16));
  if (Error E = storeAll(C, P, Integer, Filled, Values, From.At.Name))
    return E;
  ArrayUse *To =
      find_if(C.Arrays, [&](const ArrayUse &A) { return A.At.Terms == &O; });
  if (To != C.Arrays.end() && To->Origin == ArrayUse::Temporary && !To->Data) {
    To->Data = Filled;
    To->Elements = C.flat(Values.size(), Integer.Size);
    To->HasLayout = true;
    if (To->wantedExtents().size() > 1)
      return Differs();
    return stateFacts(C, *To);
  }
  if (To == C.Arrays.end() || !To->IsOnHost || To->Origin == ArrayUse::Bare ||
      !To->Elements.isContiguous() ||
      StringRef(To->Data, To->Elements.span().size()) !=
          StringRef(Filled, Bytes))
    return Differs();
  return Error::success();
}

/// Of an array whose layout is known.
static Error stateStridesAndFill(Call &C, const ArrayUse &A) {
  const Operand &O = *A.At.Terms;
  if (!O.Strides.empty() && A.Origin != ArrayUse::Bare &&
      A.Origin != ArrayUse::Table)
    stateStrides(C, A);
  if (A.At.FirstAxis)
    return Error::success();
  if (O.ShapeOf)
    if (Error E = fill(C, *O.ShapeOf, A.Elements.Extents, Fact::Extent, A))
      return E;
  if (O.StridesOf)
    return fill(C, *O.StridesOf, usedStrides(A.Elements), Fact::Stride, A);
  return Error::success();
}

Error kjit::stateFacts(Call &C, ArrayUse &A) {
  const Operand &O = *A.At.Terms;
  bool IsBare = A.Origin == ArrayUse::Bare;
  if (O.Offset && !A.At.FirstAxis) {
    int64_t Size = A.Elements.ElementSize;
    int64_t Offset = A.Owner ? A.Owner->offsetInBuffer(Size) : 0;
    A.Offset = Offset * Size;
    C.Integers.add(*O.Offset, IsBare ? Relation::Suggests : Relation::Equal,
                   {A.At.Name, Offset, Fact::Offset});
  }
  if (IsBare && !A.Data)
    for (const Term &Stride : A.wantedStrides())
      C.Integers.add(Stride, Relation::Suggests,
                     {A.At.Name, 0, Fact::ChosenStride});
  if (A.HasLayout) {
    stateExtents(C, A);
    return O.takesAnyStrides() || O.ShapeOf ? stateStridesAndFill(C, A)
                                            : Error::success();
  }
  if (A.Origin == ArrayUse::Given)
    stateCount(C, A);
  else if (A.Origin == ArrayUse::Allocated && A.Elements.rank())
    stateExtents(C, A);
  return Error::success();
}

//===----------------------------------------------------------------------===//
// From integers to layouts
//===----------------------------------------------------------------------===//

/// Evaluates the contract's, with -1 for `_`. Gives nothing while a name is
/// unknown.
static Expected<std::optional<MutableArrayRef<int64_t>>>
evaluateExtents(Call &C, const ArrayUse &A) {
  ArrayRef<Term> Terms = A.wantedExtents();
  Shape Extents;
  for (const Term &T : Terms) {
    Expected<std::optional<int64_t>> Extent = C.Integers.evaluate(T);
    if (!Extent)
      return C.K.refuse(Extent.takeError());
    if (!*Extent && !T.isAny())
      return std::nullopt;
    if (Extent->value_or(0) < 0)
      return C.K.refuse(formatv("{0}then the extent {1} of '{2}' is {3}",
                                C.Integers.premises(T), T.str(), A.At.Name,
                                **Extent));
    Extents.push_back(Extent->value_or(-1));
  }
  return C.copy(Extents);
}

/// Gives an array that came without a shape that of the contract.
static Error shapeFlat(Call &C, ArrayUse &A, MutableArrayRef<int64_t> Extents) {
  int64_t Count = A.Elements.count();
  if (firstRelation(A) == Relation::AtLeast)
    Extents.front() = -1;
  uint64_t Known = 1;
  for (int64_t Extent : Extents)
    Known = SaturatingMultiply<uint64_t>(Known, Extent < 0 ? 1 : Extent);
  if (size_t NumFree = count(Extents, -1)) {
    if (Known ? Count % Known : Count)
      return C.refuse(A.At,
                      formatv("got {0} elements, which are not a multiple "
                              "of {1}",
                              Count, Known));
    if (NumFree > 1 && (A.At.Terms->takesAnyStrides() || A.At.Terms->ShapeOf))
      return C.refuse(A.At, "got an array without a shape, and the contract "
                            "does not determine one");
    if (NumFree > 1)
      return Error::success();
    *find(Extents, -1) = Known ? Count / Known : 0;
  }
  A.Elements = C.contiguous(Extents, A.Elements.ElementSize);
  return Error::success();
}

/// The least stride for an axis of \p Extent that keeps it clear of the axes
/// that have theirs, as pairs of stride and extent.
static uint64_t chooseStride(SmallVector<std::pair<uint64_t, uint64_t>> Taken,
                             uint64_t Extent) {
  sort(Taken);
  uint64_t Stride = 1;
  for (auto [Other, Length] : Taken) {
    if (Length > 1 &&
        SaturatingMultiply(Stride, std::max<uint64_t>(Extent, 2)) <= Other)
      break;
    if (Length > 1)
      Stride = std::max(Stride, SaturatingMultiply(Other, Length));
  }
  return std::min<uint64_t>(Stride, INT64_MAX);
}

/// The contract's strides in elements. Those that it leaves free are chosen,
/// the last first, which gives C order if all are.
static Expected<Shape> chooseStrides(Call &C, const ArrayUse &A,
                                     ArrayRef<int64_t> Extents) {
  ArrayRef<Term> Terms = A.wantedStrides();
  SmallVector<std::optional<int64_t>> Strides(Terms.size());
  while (true) {
    SmallVector<std::pair<uint64_t, uint64_t>> Taken;
    std::optional<size_t> Free;
    for (auto [Axis, Stride] : enumerate(Strides)) {
      if (!Stride)
        if (Error E = C.Integers.evaluate(Terms[Axis]).moveInto(Stride))
          return E;
      if (Stride)
        Taken.emplace_back(AbsoluteValue(*Stride), Extents[Axis]);
      else
        Free = Axis;
    }
    if (!Free)
      return to_vector<4>(
          map_range(Strides, [](auto Stride) { return *Stride; }));
    Strides[*Free] = chooseStride(Taken, Extents[*Free]);
    C.Integers.add(Terms[*Free], Relation::Equal,
                   {A.At.Name, *Strides[*Free], Fact::ChosenStride,
                    uint8_t(*Free), uint8_t(Extents.size())});
    if (Error E = C.Integers.settle())
      return E;
  }
}

/// Takes \p Strides in elements, or none for C order. Returns whether the
/// layout fits in memory.
static bool setLayout(Call &C, ArrayUse &A, ArrayRef<int64_t> Extents,
                      ArrayRef<int64_t> Strides) {
  int64_t Size = A.element().Size;
  A.Elements = C.contiguous(Extents, Size);
  if (Strides.size() == Extents.size()) {
    MutableArrayRef<int64_t> InBytes = C.copy(Strides);
    for (auto [Extent, Stride] : zip_equal(Extents, InBytes))
      if (MulOverflow(Stride, Size, Stride) && Extent > 1)
        return false;
    A.Elements.Strides = InBytes;
  }
  return A.Elements.isValid();
}

static Error layOutOutput(Call &C, ArrayUse &A, ArrayRef<int64_t> Extents) {
  Expected<Shape> Strides = chooseStrides(C, A, Extents);
  if (!Strides)
    return C.K.refuse(Strides.takeError());
  if (!setLayout(C, A, Extents, *Strides))
    return C.refuse(A.At, "its shape " + formatTuple(Extents) +
                              " is larger than any memory");
  if (!Strides->empty() && overlapsItself(A.Elements) != Overlap::No)
    return C.refuse(A.At,
                    formatv("it cannot be allocated with the shape {0} and "
                            "the strides {1}: elements would overlap",
                            formatTuple(Extents), formatTuple(*Strides)));
  return Error::success();
}

/// What a bare pointer is taken to point to. Returns false if that is open.
static Expected<bool> layOutBare(Call &C, ArrayUse &A,
                                 MutableArrayRef<int64_t> Extents) {
  const Operand &O = *A.At.Terms;
  if (!A.Data) {
    if (O.needsElements() && (!A.At.FirstAxis || !Extents.empty()) &&
        all_of(Extents, [](int64_t Extent) { return Extent > 0; }))
      return C.refuse(A.At, formatv("got a null pointer for an array of shape "
                                    "{0}\nnote: optional({1}) in the contract "
                                    "would allow that",
                                    formatTuple(Extents), O.Name));
    llvm::fill(Extents, 0);
    A.Elements = Extents.empty() ? C.flat(0, 1) : C.contiguous(Extents, 1);
    return true;
  }
  Shape Strides;
  for (const Term &T : A.wantedStrides())
    if (Evaluation Stride = T.evaluate(C.Integers.values()); Stride.isKnown())
      Strides.push_back(Stride.Value);
  Evaluation Offset{Evaluation::Known, 0};
  if (O.Offset)
    Offset = O.Offset->evaluate(C.Integers.values());
  if (!O.HasShape || (Extents.empty() && A.At.FirstAxis) ||
      is_contained(Extents, -1) || Strides.size() != A.wantedStrides().size() ||
      !Offset.isKnown() || !A.element().Size ||
      !setLayout(C, A, Extents, Strides))
    return false;
  A.Data = reinterpret_cast<char *>(reinterpret_cast<uintptr_t>(A.Data) +
                                    Offset.Value * A.element().Size);
  return true;
}

static Expected<bool> layOut(Call &C, ArrayUse &A) {
  std::optional<MutableArrayRef<int64_t>> Extents;
  if (A.Origin == ArrayUse::Allocated && A.Elements.rank())
    Extents = C.copy(A.Elements.Extents);
  else if (A.Origin == ArrayUse::Bare && !A.Data &&
           !A.At.Terms->needsElements())
    Extents = C.copy(Shape(A.wantedRank(), 0));
  else if (Error E = evaluateExtents(C, A).moveInto(Extents))
    return E;
  if (!Extents)
    return false;
  if (A.Origin == ArrayUse::Bare)
    return layOutBare(C, A, *Extents);
  if (Error E = A.Origin == ArrayUse::Given ? shapeFlat(C, A, *Extents)
                                            : layOutOutput(C, A, *Extents))
    return E;
  return true;
}

Expected<bool> kjit::layOutMore(Call &C) {
  // An output's free strides are chosen only when the inputs have had their
  // say.
  for (ArrayUse::Kind Kind :
       {ArrayUse::Given, ArrayUse::Bare, ArrayUse::Allocated}) {
    bool IsFurther = false;
    for (ArrayUse &A : C.Arrays) {
      if (A.HasLayout || A.Origin != Kind)
        continue;
      if (Error E = layOut(C, A).moveInto(A.HasLayout))
        return E;
      if (!A.HasLayout)
        continue;
      IsFurther = true;
      if (Error E = stateStridesAndFill(C, A))
        return E;
    }
    if (IsFurther)
      return true;
  }
  return false;
}
