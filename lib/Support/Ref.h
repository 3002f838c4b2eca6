//===- Ref.h - Counted references -------------------------------*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_REF_H
#define KJIT_LIB_SUPPORT_REF_H

#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace kjit {

template <typename T> using Ref = llvm::IntrusiveRefCntPtr<T>;
template <typename T> using Counted = llvm::ThreadSafeRefCountedBase<T>;

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_REF_H
