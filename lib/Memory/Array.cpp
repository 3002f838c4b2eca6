//===- Array.cpp - Typed memory on any device -----------------------------===//

#include "Memory/Array.h"

using namespace kjit;
using namespace llvm;

Array::Array(Ref<Buffer> Over, void *Data, const kjit_dtype &Of,
             const Layout &L)
    : Memory(std::move(Over)), Element(Of), Extents(L.Extents),
      Strides(L.Strides) {
  kjit_arg_kind Kind =
      Memory->context().isHost() ? KJIT_ARG_HOST_ARRAY : KJIT_ARG_DEVICE_ARRAY;
  Arg = kjit_arg_shaped(kjit_arg_of(Kind, *Element, Data, 0), L.rank(),
                        Extents.data(), Strides.data());
  Arg.count = L.count();
}

Expected<Ref<Array>> Array::zeros(Queue &Q, const kjit_dtype &Element,
                                  const Layout &L) {
  Span Bytes = L.span();
  Expected<Ref<Buffer>> Memory = Q.context().allocate(Bytes.size(), Q);
  if (!Memory)
    return Memory.takeError();
  auto *Start = static_cast<char *>((*Memory)->data());
  if (Error E = Q.zero(Start, Bytes.size()))
    return E;
  return makeIntrusiveRefCnt<Array>(std::move(*Memory), Start - Bytes.Begin,
                                    Element, L);
}
