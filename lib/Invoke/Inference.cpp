//===- Inference.cpp - Integers and shapes, from the arrays ---------------===//

#include "Invoke/Inference.h"
#include "Invoke/Layouts.h"
#include "Invoke/Parts.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace kjit;
using namespace llvm;

/// Why kjit does not allocate a missing array, if a user might expect it to.
static std::string whyNotAllocated(const Place &P) {
  if (!P.Ty->isDataPointer() || !P.Use.isWritten() || P.FirstAxis)
    return "";
  if (!innermost(*P.Ty).Size)
    return formatv(
        "\nnote: kjit cannot allocate '{0}', as it does not know the "
        "type of its elements",
        P.Name);
  if (!P.Terms->canBeMade())
    return P.Use.isRead() ? ""
                          : formatv("\nnote: '{0}' could be allocated if the "
                                    "contract gave its whole shape",
                                    P.Name)
                                .str();
  return formatv("\nnote: the kernel may read '{0}'; with alloc({0}) in the "
                 "contract it would start as zeros",
                 P.Name);
}

Error kjit::askFor(const Call &C, ArrayRef<unsigned> Unknown) {
  SmallVector<std::string> Names;
  std::string Notes;
  for (const Place &P : C.Missing) {
    Names.push_back(C.name(P));
    Notes += whyNotAllocated(P);
  }
  if (Names.empty())
    Notes = C.Integers.explainUnsolved();
  for (unsigned Index : Unknown)
    Names.push_back(Index < C.K.numParams()
                        ? C.K.nameParam(Index)
                        : "'" + C.K.Operands[Index].Name + "'");
  std::string Last = Names.pop_back_val();
  std::string List = Names.empty() ? Last : join(Names, ", ") + " and " + Last;
  if (C.Missing.empty())
    return C.K.refuse("it needs a value for " + List +
                      ", which cannot be inferred from the arrays" + Notes);

  size_t NumParams = C.K.numParams();
  size_t NumGiven = count_if(ArrayRef(C.Args).take_front(NumParams),
                             [](Supplied S) { return S.Arg; });
  std::string Count;
  if (NumGiven < NumParams && C.Parts.empty())
    Count = formatv("it takes {0} argument{1}, but got {2}: ", NumParams,
                    NumParams == 1 ? "" : "s", NumGiven);
  return C.K.refuse(Count + "it needs a value for " + List + Notes);
}

/// Fails if anything that the kernel needs is still unknown.
static Error checkComplete(Call &C) {
  SmallVector<unsigned, 8> Unknown;
  for (unsigned Index : C.Inferred)
    if (!C.Integers.values()[Index])
      Unknown.push_back(Index);
  if (!C.Integers.isSettled())
    C.Integers.findUnknown(Unknown);
  if (C.HasLooseEnds)
    for (const ArrayUse &A : C.Arrays) {
      if (A.HasLayout || (A.Origin == ArrayUse::Bare && A.Data))
        continue;
      for (const Term &Extent : A.wantedExtents())
        C.Integers.findUnknown(Extent, Unknown);
      if (A.Origin == ArrayUse::Temporary)
        C.Missing.push_back(A.At);
    }
  if (Unknown.empty() && C.Missing.empty())
    return Error::success();
  return askFor(C, Unknown);
}

Error kjit::inferAndCheck(Call &C) {
  if (!C.Missing.empty())
    return askFor(C, {});
  for (ArrayUse &A : C.Arrays)
    if (A.At.Terms->hasTerms())
      if (Error E = stateFacts(C, A))
        return E;

  for (bool IsFurther = true; IsFurther;) {
    if (Error E = C.Integers.settle())
      return C.K.refuse(std::move(E));
    IsFurther = false;
    if (C.HasLooseEnds)
      if (Error E = layOutMore(C).moveInto(IsFurther))
        return E;
    IsFurther = IsFurther || C.Integers.assume();
  }
  if (Error E = checkComplete(C))
    return E;

  for (unsigned Index : C.Inferred)
    if (Error E = storeInteger(C, Index, *C.Integers.values()[Index]))
      return C.refuse(C.placeOf(Index), std::move(E));
  return Error::success();
}
