//===- Aliasing.cpp - What restrict forbids -------------------------------===//

#include "Invoke/Aliasing.h"
#include "Invoke/Call.h"
#include "Memory/Overlap.h"
#include "Support/Error.h"

using namespace kjit;
using namespace llvm;

static Error checkPair(const Call &C, const ArrayUse &A, const ArrayUse &B) {
  if (!mustBeApart(A.pointer(), A.Use, B.pointer(), B.Use))
    return Error::success();
  if (!A.isRestrict())
    return checkPair(C, B, A);
  Overlap Shared =
      overlap(A.callersData(), A.Elements, B.callersData(), B.Elements);
  if (Shared == Overlap::No)
    return Error::success();
  return C.refuse(
      A.At, formatv("it {0} elements with {1}, and the kernel writes '{2}'\n"
                    "note: restrict promises the compiler that it does not",
                    Shared == Overlap::Yes ? "shares" : "may share",
                    C.name(B.At), (A.Use.isWritten() ? A : B).At.Name));
}

Error kjit::checkAliasing(const Call &C) {
  // A list may have many rows, so only arrays whose spans meet are compared.
  SmallVector<std::tuple<uintptr_t, uintptr_t, const ArrayUse *>, 16> Spans;
  for (const ArrayUse &A : C.Arrays)
    if (A.HasLayout &&
        (A.Origin == ArrayUse::Given || A.Origin == ArrayUse::Bare)) {
      auto Address = reinterpret_cast<uintptr_t>(A.callersData());
      Span Bytes = A.Elements.span();
      Spans.emplace_back(Address + Bytes.Begin, Address + Bytes.End, &A);
    }
  sort(Spans);
  for (auto [I, First] : enumerate(Spans))
    for (auto [Begin, End, Other] : drop_begin(Spans, I + 1)) {
      if (Begin >= get<1>(First))
        break;
      auto [A, B] = std::minmax(get<2>(First), Other);
      if (Error E = checkPair(C, *A, *B))
        return E;
    }
  return Error::success();
}
