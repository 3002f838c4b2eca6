//===- ArrayArg.cpp - Arrays as the caller describes them -----------------===//

#include "Memory/ArrayArg.h"
#include "Support/Error.h"

using namespace kjit;
using namespace llvm;

ArgLayout::ArgLayout(const kjit_arg &Arg)
    : Layout{{Arg.shape, Arg.rank}, {}, Arg.type.size}, Count(Arg.count) {
  if (!Arg.rank) {
    Extents = Count;
    Strides = ElementSize;
  } else if (Arg.strides) {
    Strides = {Arg.strides, Arg.rank};
  } else {
    Packed = contiguousStrides(Extents, ElementSize);
    Strides = Packed;
  }
}

static Error refuse(const char *Reason) {
  return fail(KJIT_ERROR_ARGUMENT, "{0}", Reason);
}

static Error validateRank(const kjit_arg &Arg) {
  if (Arg.rank > KJIT_MAX_RANK)
    return fail(KJIT_ERROR_ARGUMENT, "the array has more than {0} dimensions",
                KJIT_MAX_RANK);
  if (Arg.rank && !Arg.shape)
    return refuse("the array has a rank and a null shape");
  return Error::success();
}

static Error validateLayout(const kjit_arg &Arg, const Layout &L) {
  if (Arg.rank && any_of(L.Extents, [](int64_t Extent) { return Extent < 0; }))
    return fail(KJIT_ERROR_ARGUMENT,
                "the array's shape {0} has a negative extent",
                formatTuple(L.Extents));
  if (!L.ElementSize && !L.isEmpty())
    return refuse("the array's elements have no size");
  if (!L.isValid())
    return refuse("the array is larger than any memory");
  return Error::success();
}

Error kjit::validateShape(const kjit_arg &Arg) {
  if (Error E = validateRank(Arg))
    return E;
  return validateLayout(Arg, ArgLayout(Arg));
}

Error kjit::validateArray(const kjit_arg &Arg) {
  if (Error E = validateRank(Arg))
    return E;
  ArgLayout L(Arg);
  if (!Arg.value.pointer && !L.isEmpty())
    return refuse("the array has elements and a null address");
  if (Error E = validateLayout(Arg, L))
    return E;
  auto Address = reinterpret_cast<uintptr_t>(Arg.value.pointer);
  Span Bytes = L.span();
  if (Address + Bytes.Begin > Address || Address + Bytes.End < Address)
    return refuse("the array's elements lie beyond the ends of memory");
  return Error::success();
}
