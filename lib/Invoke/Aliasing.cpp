//===- Aliasing.cpp - What restrict forbids -------------------------------===//

#include "Invoke/Aliasing.h"
#include "Invoke/Call.h"
#include "Memory/Overlap.h"
#include "Support/Error.h"

using namespace kjit;
using namespace llvm;

static bool isCallers(const ArrayUse &A) {
  return A.HasLayout &&
         (A.Origin == ArrayUse::Given || A.Origin == ArrayUse::Bare);
}

static bool isRestrict(const ArrayUse &A) {
  return A.pointer().Qualifiers & KJIT_QUALIFIER_RESTRICT;
}

Error kjit::forEachExclusivePair(const Call &C,
                                 function_ref<Error(size_t, size_t)> Visit) {
  for (auto [I, A] : enumerate(C.Arrays)) {
    if (!isRestrict(A) || !isCallers(A))
      continue;
    for (auto [J, B] : enumerate(C.Arrays))
      if ((J > I || !isRestrict(B)) && isCallers(B) &&
          mustBeApart(A.pointer(), A.Use, B.pointer(), B.Use))
        if (Error E = Visit(I, J))
          return E;
  }
  return Error::success();
}

Error kjit::checkAliasing(const Call &C) {
  return forEachExclusivePair(C, [&](size_t I, size_t J) -> Error {
    const ArrayUse &A = C.Arrays[I], &B = C.Arrays[J];
    Overlap Shared = overlap(A.Original ? A.Original : A.Data, A.Elements,
                             B.Original ? B.Original : B.Data, B.Elements);
    if (Shared == Overlap::No)
      return Error::success();
    return C.refuse(
        A.At, formatv("it {0} elements with {1}, and the kernel writes '{2}'\n"
                      "note: restrict promises the compiler that it does not",
                      Shared == Overlap::Yes ? "shares" : "may share",
                      C.name(B.At), (A.Use.isWritten() ? A : B).At.Name));
  });
}
