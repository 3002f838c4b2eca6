//===- CUDAEvent.h - A point in a CUDA stream -------------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CUDA_CUDAEVENT_H
#define KJIT_LIB_BACKEND_CUDA_CUDAEVENT_H

#include "Backend/CUDA/Stream.h"

namespace kjit::cuda {

/// See Queue::record().
llvm::Expected<Ref<Event>> recordEvent(Stream &On,
                                       llvm::function_ref<llvm::Error()> Work);

/// An event of the caller's, who keeps it.
Ref<Event> borrowEvent(Context &In, CUevent Handle);

} // namespace kjit::cuda

#endif // KJIT_LIB_BACKEND_CUDA_CUDAEVENT_H
