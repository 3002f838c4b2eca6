//===- HandOver.h - Giving a reference to the C caller ----------*- C++ -*-===//
#ifndef KJIT_LIB_API_HANDOVER_H
#define KJIT_LIB_API_HANDOVER_H

#include "API/Status.h"
#include "Support/Handles.h"
#include "Support/Ref.h"

namespace kjit {

/// Stores a handle that the caller must release, or reports the error.
template <typename T, typename Handle>
kjit_status handOver(llvm::Expected<Ref<T>> Object, Handle **Out) {
  if (!Object)
    return report(Object.takeError());
  (*Object)->Retain();
  *Out = wrap(Object->get());
  return KJIT_OK;
}

} // namespace kjit

#endif // KJIT_LIB_API_HANDOVER_H
