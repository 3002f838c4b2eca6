//===- QuickCall.cpp - A CPU call that needs nothing worked out -----------===//

#include "Invoke/QuickCall.h"
#include "Invoke/Aliasing.h"
#include "Signature/DType.h"

using namespace kjit;
using namespace llvm;

QuickCall::QuickCall(const Callee &K)
    : Checks(K.Checks.data()), Thunk(K.Entry.Thunk), Address(K.Entry.Address),
      ResultHead(headOf(K.Sig.Result->DType)),
      ResultAlignMask(K.Sig.Result->Align - 1) {
  const Type &Result = *K.Sig.Result;
  if (!Thunk || K.numParams() > MaxArity || K.HasParts ||
      any_of(K.Operands, std::mem_fn(&Operand::hasTerms)) ||
      (Result.Kind != KJIT_TYPE_VOID && !isNumber(Result.DType)))
    return;
  Arity = K.numParams();
  for (size_t B = 0; B != Arity; ++B)
    for (size_t A = 0; A != B; ++A) {
      const Operand &First = K.Operands[A], &Second = K.Operands[B];
      if (First.Ty->isDataPointer() && Second.Ty->isDataPointer() &&
          mustBeApart(*First.Ty, First.Use, *Second.Ty, Second.Use))
        MustBeApart.emplace_back(A, B);
    }
}
