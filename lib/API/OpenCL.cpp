//===- OpenCL.cpp - The caller's OpenCL objects ---------------------------===//

#include "API/HandOver.h"
#include "Backend/OpenCL/Context.h"
#include "Memory/OpenCLArray.h"

using namespace kjit;
using namespace llvm;

kjit_status kjit_opencl_wrap_device(void *Context, void *Queue,
                                    kjit_device **Out) {
  KJIT_REQUIRE(Out);
  if (!Context && !Queue)
    return report(fail(KJIT_ERROR_USAGE,
                       "a device needs a cl_context or a cl_command_queue"));
  return handOver<DeviceContext>(
      opencl::Context::wrap(static_cast<opencl::CLContext>(Context),
                            static_cast<opencl::CLQueue>(Queue)),
      Out);
}

kjit_status kjit_opencl_wrap_buffer(kjit_device *Device, void *Buffer,
                                    size_t Offset, const kjit_arg *Like,
                                    kjit_array **Out) {
  KJIT_REQUIRE(Device, Like, Out);
  return handOver(wrapOpenCLBuffer(*unwrap(Device), {Buffer, Offset}, *Like,
                                   /*IsScalar=*/false, nullptr),
                  Out);
}

kjit_status kjit_opencl_buffer(const kjit_array *Array, void **Buffer,
                               size_t *Offset) {
  KJIT_REQUIRE(Array, Buffer, Offset);
  Expected<BufferPart> Part = openCLBufferOf(*unwrap(Array));
  if (!Part)
    return report(Part.takeError());
  *Buffer = Part->Handle;
  *Offset = Part->Offset;
  return KJIT_OK;
}
