//===- Overlap.cpp - Whether arrays share elements ------------------------===//
//
// Both questions come down to one: whether a sum of strides, each taken a
// bounded number of times, can fall in a range. No such sum exceeds two spans,
// so all fit in 64 bits without a sign.
//
//===----------------------------------------------------------------------===//

#include "Memory/Overlap.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace kjit;
using namespace llvm;

namespace {

/// A stride, to be taken from 0 to Most times.
struct Term {
  uint64_t Stride;
  uint64_t Most;

  uint64_t reach() const { return Stride * Most; }
};
using TermList = SmallVector<Term, 16>;

/// What is easily known of the sums of some terms.
struct Sums {
  explicit Sums(ArrayRef<Term> Terms) {
    for (const Term &T : Terms) {
      Unit = std::gcd(Unit, T.Stride);
      Reach += T.reach();
    }
  }

  /// Each is a multiple of it.
  uint64_t Unit = 0;
  uint64_t Reach = 0;
};

/// Count numbers, Step apart.
struct Progression {
  uint64_t First = 0;
  uint64_t Step = 1;
  uint64_t Count = 0;

  uint64_t operator[](uint64_t I) const { return First + I * Step; }
  uint64_t last() const { return (*this)[Count - 1]; }
};

/// A cut of the terms into small and large strides.
struct Cut {
  size_t NumSmall = 0;
  /// What the large ones might add up to.
  Progression Shares;
  /// The shares that the small ones can complete to one given total are this
  /// many apart.
  uint64_t Period = 1;
};

class Search {
public:
  /// Whether a sum of \p Terms, which are sorted, is from \p Low to \p High.
  Overlap run(ArrayRef<Term> Terms, uint64_t Low, uint64_t High);

private:
  bool reaches(ArrayRef<Term> Terms, uint64_t Low, uint64_t High);
  bool spend(int64_t Work) { return (Budget -= Work) >= 0; }

  /// Some tens of milliseconds.
  int64_t Budget = 1 << 20;
};

} // namespace

static uint64_t minusOrZero(uint64_t A, uint64_t B) {
  return A - std::min(A, B);
}

/// The sums from \p Low to \p High that \p S does not rule out.
static Progression candidates(const Sums &S, uint64_t Low, uint64_t High) {
  uint64_t First = divideCeil(Low, S.Unit),
           Last = std::min(High, S.Reach) / S.Unit;
  if (First > Last)
    return {};
  return {First * S.Unit, S.Unit, Last - First + 1};
}

/// The least X for which A * X and B are equal modulo \p M, to which \p A is
/// coprime.
static uint64_t divideModulo(uint64_t B, uint64_t A, uint64_t M) {
  __extension__ using Wide = __int128;
  Wide Inverse = 0, Next = 1;
  for (uint64_t R = M, S = A % M; S; R = std::exchange(S, R % S))
    Inverse = std::exchange(Next, Inverse - R / S * Next);
  return (Inverse + M) % M * (B % M) % M;
}

/// The cut that leaves the fewest shares to try. In views of one array, that is
/// between the strides of one of its axes and those of the next.
static Cut bestCut(ArrayRef<Term> Terms, const Progression &Totals) {
  Cut Best;
  uint64_t Fewest = UINT64_MAX;
  for (size_t I = 1; I != Terms.size(); ++I) {
    Sums Small(Terms.take_front(I)), Large(Terms.drop_front(I));
    Cut C{I,
          candidates(Large, minusOrZero(Totals.First, Small.Reach),
                     Totals.last()),
          Small.Unit / Totals.Step};
    uint64_t Tries =
        SaturatingMultiply(Totals.Count, divideCeil(C.Shares.Count, C.Period));
    if (Tries >= C.Shares.Count) {
      Tries = C.Shares.Count;
      C.Period = 1;
    }
    if (Tries < Fewest) {
      Fewest = Tries;
      Best = C;
    }
  }
  return Best;
}

bool Search::reaches(ArrayRef<Term> Terms, uint64_t Low, uint64_t High) {
  if (!spend(Terms.size() * Terms.size()))
    return false;
  Progression Totals = candidates(Sums(Terms), Low, High);
  if (!Totals.Count || Terms.size() == 1)
    return Totals.Count;

  Cut C = bestCut(Terms, Totals);
  auto TryFrom = [&](uint64_t First) {
    for (uint64_t I = First; I < C.Shares.Count && Budget >= 0; I += C.Period) {
      uint64_t Share = C.Shares[I];
      if (reaches(Terms.take_front(C.NumSmall),
                  minusOrZero(Totals.First, Share), Totals.last() - Share) &&
          reaches(Terms.drop_front(C.NumSmall), Share, Share))
        return true;
    }
    return false;
  };
  if (C.Period == 1)
    return TryFrom(0);
  auto Residue = [&](uint64_t Sum) { return Sum / Totals.Step % C.Period; };
  for (uint64_t I = 0; I != Totals.Count && spend(1); ++I)
    if (TryFrom(divideModulo(Residue(Totals[I]) + C.Period -
                                 Residue(C.Shares.First),
                             Residue(C.Shares.Step), C.Period)))
      return true;
  return false;
}

Overlap Search::run(ArrayRef<Term> Terms, uint64_t Low, uint64_t High) {
  // A stride no longer than the range only widens it, and one that continues a
  // smaller stride only lengthens that.
  TermList Kept;
  for (const Term &T : Terms) {
    if (T.Stride - 1 <= High - Low) {
      Low = minusOrZero(Low, T.reach());
      continue;
    }
    auto *Smaller = find_if(Kept, [&](const Term &K) {
      return T.Stride % K.Stride == 0 && T.Stride / K.Stride - 1 <= K.Most;
    });
    if (Smaller != Kept.end())
      Smaller->Most += T.reach() / Smaller->Stride;
    else if (T.Most)
      Kept.push_back(T);
  }
  if (!Low || (!Kept.empty() && reaches(Kept, Low, High)))
    return Overlap::Yes;
  return Budget < 0 ? Overlap::Unknown : Overlap::No;
}

/// Adds the axes along which an element moves, in order of stride.
static void addTerms(TermList &Terms, const Layout &L) {
  for (auto [Extent, Stride] : zip_equal(L.Extents, L.Strides))
    if (Extent > 1 && Stride)
      Terms.push_back({AbsoluteValue(Stride), uint64_t(Extent - 1)});
  sort(Terms, [](const Term &A, const Term &B) { return A.Stride < B.Stride; });
}

static bool hasBytes(const Layout &L) { return L.ElementSize && !L.isEmpty(); }

Overlap kjit::overlap(const void *A, const Layout &OfA, const void *B,
                      const Layout &OfB) {
  if (!hasBytes(OfA) || !hasBytes(OfB))
    return Overlap::No;
  Span InA = OfA.span(), InB = OfB.span();
  uintptr_t FirstOfA = reinterpret_cast<uintptr_t>(A) + InA.Begin,
            LastOfB = reinterpret_cast<uintptr_t>(B) + InB.End - 1;
  if (LastOfB < FirstOfA || LastOfB - FirstOfA > InA.size() + InB.size() - 2)
    return Overlap::No;
  if (OfA.isContiguous() && OfB.isContiguous())
    return Overlap::Yes;

  // Steps up from A's first byte have to meet steps down from B's last.
  TermList Terms;
  addTerms(Terms, OfA);
  addTerms(Terms, OfB);
  uint64_t Distance = LastOfB - FirstOfA,
           Slack = uint64_t(OfA.ElementSize) + OfB.ElementSize - 2;
  return Search().run(Terms, minusOrZero(Distance, Slack), Distance);
}

Overlap kjit::overlapsItself(const Layout &L) {
  if (!hasBytes(L))
    return Overlap::No;
  for (auto [Extent, Stride] : zip_equal(L.Extents, L.Strides))
    if (Extent > 1 && !Stride)
      return Overlap::Yes;

  // Take each axis as the last in which two elements differ: by at least one
  // step up along it, and by any steps up or down along the smaller ones.
  TermList Axes, Terms;
  addTerms(Axes, L);
  Search S;
  uint64_t Reach = 0, Slack = L.ElementSize - 1;
  for (const Term &Axis : Axes) {
    Terms.push_back({Axis.Stride, Axis.Most - 1});
    if (Axis.Stride <= Reach + Slack) {
      Overlap Found = S.run(Terms, minusOrZero(Reach, Axis.Stride + Slack),
                            Reach + Slack - Axis.Stride);
      if (Found != Overlap::No)
        return Found;
    }
    Terms.back().Most = 2 * Axis.Most;
    Reach += Axis.reach();
  }
  return Overlap::No;
}
