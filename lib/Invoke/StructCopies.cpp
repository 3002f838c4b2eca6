//===- StructCopies.cpp - Structs whose fields are set in a copy ----------===//

#include "Invoke/StructCopies.h"
#include "Invoke/Pointers.h"
#include "Memory/Overlap.h"
#include "Support/Error.h"

using namespace kjit;
using namespace llvm;

Error kjit::checkCopies(const Call &C) {
  // Rows and fields may be too many to try in pairs, so one is a parameter.
  for (const ArrayUse &A : C.Arrays) {
    if (!A.At.IsParam || A.Origin != ArrayUse::Given)
      continue;
    for (const ArrayUse &B : C.Arrays)
      if (&A != &B && B.Origin == ArrayUse::Given &&
          (A.Original || B.Original) &&
          (A.Use.isWritten() || B.Use.isWritten()) &&
          overlap(A.callersData(), A.Elements, B.callersData(), B.Elements) !=
              Overlap::No)
        return C.refuse(A.At, "it shares memory with " + C.name(B.At) +
                                  ", and fields are set in a copy of "
                                  "that\nnote: set them in the struct itself");
  }
  return Error::success();
}

void kjit::returnCopies(Call &C, void *Returned) {
  Relocations ToCaller, FromOutputs;
  for (const ArrayUse &A : C.Arrays) {
    if (A.Origin == ArrayUse::Bare ||
        (A.Origin == ArrayUse::Given && !A.Original))
      continue;
    Span Bytes = A.Elements.span();
    (A.Origin == ArrayUse::Allocated ? FromOutputs : ToCaller)
        .add(A.Data + Bytes.Begin, Bytes.size(), A.Original);
  }
  for (ArrayUse &A : C.Arrays) {
    if (!A.isOutput() || !A.IsOnHost || !A.Use.isWritten())
      continue;
    ToCaller.apply(A.element(), A.Data, A.Elements);
    // The next call would take such a pointer for one that the caller has set.
    if (A.Origin == ArrayUse::Given && !C.How.allocator)
      FromOutputs.apply(A.element(), A.Data, A.Elements);
    if (A.Original)
      std::memcpy(A.Original, A.Data, A.Elements.span().size());
  }
  if (const Type &T = *C.K.Sig.Result; Returned)
    ToCaller.apply(T, static_cast<char *>(Returned), C.flat(1, T.Size));
}
