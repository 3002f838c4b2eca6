//===- CopyNest.cpp - A strided copy as nested loops ----------------------===//

#include "Memory/CopyNest.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace kjit;
using namespace llvm;

using Axis = CopyNest::Axis;

CopyNest::CopyNest(void *Target, const Layout &OfTo, const void *Source,
                   const Layout &OfFrom)
    : To(static_cast<char *>(Target)), From(static_cast<const char *>(Source)),
      Width(OfTo.ElementSize) {
  for (size_t I = OfTo.rank(); I--;)
    if (OfTo.Extents[I] != 1 && (OfTo.Strides[I] || OfFrom.Strides[I]))
      Axes.push_back({OfTo.Extents[I], OfTo.Strides[I], OfFrom.Strides[I]});
}

static bool continues(const Axis &Outer, const Axis &Inner) {
  int64_t To = 0, From = 0;
  return !MulOverflow(Inner.To, Inner.Extent, To) && To == Outer.To &&
         !MulOverflow(Inner.From, Inner.Extent, From) && From == Outer.From;
}

CopyNest &CopyNest::orderBy(Side S) {
  for (Axis &A : Axes) {
    if (A.*S >= 0)
      continue;
    To += (A.Extent - 1) * A.To;
    From += (A.Extent - 1) * A.From;
    A = {A.Extent, -A.To, -A.From};
  }
  sort(Axes, [S](const Axis &A, const Axis &B) { return A.*S < B.*S; });

  size_t Kept = 0;
  for (Axis A : Axes) {
    if (A.Extent == 1)
      continue;
    // Runs that overlap, as sliding windows do, join up like those that touch.
    if (!Kept && A.To == A.From && A.To <= Width)
      Width += (A.Extent - 1) * A.To;
    else if (Kept && continues(A, Axes[Kept - 1]))
      Axes[Kept - 1].Extent *= A.Extent;
    else
      Axes[Kept++] = A;
  }
  Axes.truncate(Kept);
  return *this;
}

void CopyNest::pack(Side S) {
  int64_t Stride = Width;
  for (Axis &A : Axes) {
    A.*S = Stride;
    Stride *= A.Extent;
  }
}

CopyNest CopyNest::split(size_t Index) {
  CopyNest Rest = *this;
  Axis &A = Axes[Index];
  A.Extent /= 2;
  Rest.Axes[Index].Extent -= A.Extent;
  Rest.To += A.Extent * A.To;
  Rest.From += A.Extent * A.From;
  return Rest;
}

int64_t CopyNest::bytes() const {
  int64_t Bytes = Width;
  for (const Axis &A : Axes)
    Bytes = std::min<uint64_t>(SaturatingMultiply<uint64_t>(Bytes, A.Extent),
                               INT64_MAX);
  return Bytes;
}

/// Calls \p Body at each step of \p Axes, for as long as it returns true.
template <typename Fn>
static bool walk(ArrayRef<Axis> Axes, char *To, const char *From, Fn &&Body) {
  if (Axes.empty())
    return Body(To, From);
  const Axis &Outer = Axes.back();
  for (int64_t I = 0; I != Outer.Extent; ++I)
    if (!walk(Axes.drop_back(), To + I * Outer.To, From + I * Outer.From, Body))
      return false;
  return true;
}

/// The longest loop that Rows can stand for, or null.
static const Axis *pitchedAxis(const CopyNest &N) {
  const Axis *Best = nullptr;
  for (const Axis &A : N.Axes)
    if (std::min(A.To, A.From) >= N.Width && (!Best || A.Extent > Best->Extent))
      Best = &A;
  return Best;
}

int64_t CopyNest::numCalls() const {
  const Axis *Pitched = pitchedAxis(*this);
  int64_t Calls = 1;
  for (const Axis &A : Axes)
    if (&A != Pitched)
      Calls *= A.Extent;
  return Calls;
}

Error CopyNest::forEachRows(RowCopier Copy) const {
  Rows Bytes{size_t(Width)};
  auto Outer = Axes;
  if (const Axis *A = pitchedAxis(*this)) {
    Bytes = {size_t(Width), size_t(A->Extent), size_t(A->To), size_t(A->From)};
    Outer.erase(&Outer[A - Axes.begin()]);
  }
  std::optional<Error> Failed;
  walk(Outer, To, From, [&](char *Target, const char *Source) {
    if (Error E = Copy(Target, Source, Bytes))
      Failed.emplace(std::move(E));
    return !Failed;
  });
  return Failed ? std::move(*Failed) : Error::success();
}

/// A \p Width that is a constant turns memcpy into a load and a store.
template <typename Size> static void copyRuns(const CopyNest &N, Size Width) {
  Axis Inner = N.Axes.front();
  walk(ArrayRef(N.Axes).drop_front(), N.To, N.From,
       [=](char *To, const char *From) {
         for (int64_t I = 0; I != Inner.Extent; ++I)
           std::memcpy(To + I * Inner.To, From + I * Inner.From, Width);
         return true;
       });
}

template <size_t N> static constexpr std::integral_constant<size_t, N> Fixed;

/// Whether the innermost loop jumps about on a side where another would not.
static bool isTransposing(const CopyNest &N) {
  const Axis &Inner = N.Axes.front();
  return any_of(N.Axes, [&](const Axis &A) {
    return std::abs(A.To) < std::abs(Inner.To) ||
           std::abs(A.From) < std::abs(Inner.From);
  });
}

void CopyNest::runOnHost() const {
  if (Axes.empty()) {
    std::memcpy(To, From, Width);
    return;
  }
  // Tiles this small stay in the cache while they are walked across.
  constexpr int64_t CacheLine = 64, TileBytes = 8 << 10;
  if (Width < CacheLine && bytes() > TileBytes && isTransposing(*this)) {
    const Axis *Longest = max_element(
        Axes, [](const Axis &A, const Axis &B) { return A.Extent < B.Extent; });
    CopyNest First = *this, Second = First.split(Longest - Axes.begin());
    First.runOnHost();
    Second.runOnHost();
    return;
  }
  switch (Width) {
  case 1:
    return copyRuns(*this, Fixed<1>);
  case 2:
    return copyRuns(*this, Fixed<2>);
  case 4:
    return copyRuns(*this, Fixed<4>);
  case 8:
    return copyRuns(*this, Fixed<8>);
  case 16:
    return copyRuns(*this, Fixed<16>);
  default:
    return copyRuns(*this, Width);
  }
}
