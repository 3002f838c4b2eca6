//===- OpenCLEvent.h - A cl_event as an Event -------------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_OPENCL_OPENCLEVENT_H
#define KJIT_LIB_BACKEND_OPENCL_OPENCLEVENT_H

#include "Backend/OpenCL/Commands.h"
#include "Backend/OpenCL/Context.h"

namespace kjit::opencl {

/// Has \p Enqueue put one command on \p Q, and gives its event.
llvm::Expected<Ref<Event>>
recordEvent(Queue &Q, bool IsKernel,
            llvm::function_ref<llvm::Error(CLEvent *)> Enqueue);

/// Retains \p Handle.
Ref<Event> borrowEvent(Context &In, CLEvent Handle);

} // namespace kjit::opencl

#endif // KJIT_LIB_BACKEND_OPENCL_OPENCLEVENT_H
