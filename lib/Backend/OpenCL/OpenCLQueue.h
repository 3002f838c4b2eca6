//===- OpenCLQueue.h - A cl_command_queue as a Queue ------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_OPENCL_OPENCLQUEUE_H
#define KJIT_LIB_BACKEND_OPENCL_OPENCLQUEUE_H

#include "Backend/OpenCL/Context.h"

namespace kjit::opencl {

std::unique_ptr<Queue> makeQueue(Context &In, Owned<CLQueue> Handle,
                                 bool IsDefault);

} // namespace kjit::opencl

#endif // KJIT_LIB_BACKEND_OPENCL_OPENCLQUEUE_H
