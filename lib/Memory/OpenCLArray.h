//===- OpenCLArray.h - Arrays as parts of OpenCL buffers --------*- C++ -*-===//
#ifndef KJIT_LIB_MEMORY_OPENCLARRAY_H
#define KJIT_LIB_MEMORY_OPENCLARRAY_H

#include "Memory/Array.h"

namespace kjit {

/// A cl_mem, and where in it the element whose indices are 0 lies.
struct BufferPart {
  void *Handle;
  size_t Offset;
};

/// See kjit_opencl_wrap_buffer(), and Array::borrow() for the last two.
llvm::Expected<Ref<Array>>
wrapOpenCLBuffer(DeviceContext &On, BufferPart Part, const kjit_arg &Like,
                 bool IsScalar, llvm::unique_function<void()> Release);

/// See kjit_opencl_buffer().
llvm::Expected<BufferPart> openCLBufferOf(const Array &A);

/// A device in the context of the cl_mem \p Handle: one that there is, or else
/// one with a new queue.
llvm::Expected<Ref<DeviceContext>> deviceOfOpenCLBuffer(void *Handle);

/// The index of an OpenCL device among those of all platforms.
int32_t openCLDeviceNumber(DeviceContext &Device);

} // namespace kjit

#endif // KJIT_LIB_MEMORY_OPENCLARRAY_H
