//===- OpenCLArray.cpp - Arrays as parts of OpenCL buffers ----------------===//

#include "Memory/OpenCLArray.h"
#include "Backend/OpenCL/Addresses.h"
#include "Backend/OpenCL/Context.h"
#include "Memory/ArrayArg.h"
#include "Support/Error.h"

using namespace kjit;
using namespace kjit::opencl;
using namespace llvm;

static Error checkInside(Span Bytes, size_t Offset, size_t BufferBytes) {
  if (Offset <= BufferBytes && size_t(-Bytes.Begin) <= Offset &&
      size_t(Bytes.End) <= BufferBytes - Offset)
    return Error::success();
  return fail(KJIT_ERROR_ARGUMENT,
              "the array spans the bytes [{0}, {1}) from an offset of {2}, but "
              "the buffer has {3} bytes",
              Bytes.Begin, Bytes.End, Offset, BufferBytes);
}

Expected<Ref<Array>> kjit::wrapOpenCLBuffer(DeviceContext &On, BufferPart Part,
                                            const kjit_arg &Like, bool IsScalar,
                                            unique_function<void()> Release) {
  Context *In = asOpenCL(On);
  if (!In)
    return fail(KJIT_ERROR_ARGUMENT, "'{0}' is not an OpenCL device",
                On.name());
  if (Error E = checkCopyable(Like.type))
    return E;
  if (Error E = validateShape(Like))
    return E;
  kjit_arg Elements = Like;
  Elements.kind = KJIT_ARG_DEVICE_ARRAY;
  Elements.value.pointer = nullptr;
  ArgLayout L(Elements);
  // OpenCL has no empty buffers, so libraries keep none for an empty vector.
  if (!Part.Handle)
    return L.isEmpty()
               ? Array::borrow(On, Elements, IsScalar, std::move(Release))
               : fail(KJIT_ERROR_ARGUMENT,
                      "the array has elements and a null cl_mem");

  auto *Handle = static_cast<CLMem>(Part.Handle);
  Expected<size_t> BufferBytes = In->sizeOfBuffer(Handle);
  if (!BufferBytes)
    return BufferBytes.takeError();
  if (Error E = checkInside(L.span(), Part.Offset, *BufferBytes))
    return E;
  Expected<Ref<Buffer>> Memory = In->borrowBuffer(Handle, std::move(Release));
  if (!Memory)
    return Memory.takeError();
  if (ask<uint64_t>(CL.clGetMemObjectInfo, Query::MemFlags, Handle) &
      ReadOnlyMem)
    Elements.type.flags |= KJIT_DTYPE_CONST;
  char *Data = static_cast<char *>((*Memory)->data()) + Part.Offset;
  return makeIntrusiveRefCnt<Array>(std::move(*Memory), Data, Elements.type,
                                    IsScalar ? Layout{{}, {}, L.ElementSize}
                                             : L);
}

Expected<BufferPart> kjit::openCLBufferOf(const Array &A) {
  DeviceContext &On = A.buffer().context();
  if (!asOpenCL(On))
    return fail(KJIT_ERROR_ARGUMENT, "the array is on '{0}', and has no cl_mem",
                On.name());
  if (void *Handle = A.buffer().handle())
    return BufferPart{Handle, size_t(A.offsetInBuffer(1))};
  const void *Address = A.asArg().value.pointer;
  Location At = locate(Address, asOpenCL(On)->handle());
  if (At.Buffer)
    markShared(Address);
  return BufferPart{At.Buffer, At.Offset};
}

Expected<Ref<DeviceContext>> kjit::deviceOfOpenCLBuffer(void *Handle) {
  if (Error E = loadDriver())
    return E;
  auto *In = ask<CLContext>(CL.clGetMemObjectInfo, Query::MemContext,
                            static_cast<CLMem>(Handle));
  if (!In)
    return fail(KJIT_ERROR_ARGUMENT, "the handle is not a cl_mem");
  return Context::anyOf(In);
}

int32_t kjit::openCLDeviceNumber(DeviceContext &Device) {
  return asOpenCL(Device)->Facts.Number;
}
