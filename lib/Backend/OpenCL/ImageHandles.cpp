//===- ImageHandles.cpp - The caller's images and samplers ----------------===//

#include "Backend/OpenCL/ImageHandles.h"
#include "Support/Error.h"

using namespace kjit;
using namespace kjit::opencl;
using namespace llvm;

CLContext opencl::contextOfHandle(kjit_type_kind Kind, void *Handle) {
  if (Kind == KJIT_TYPE_SAMPLER)
    return ask<CLContext>(CL.clGetSamplerInfo, Query::SamplerContext,
                          static_cast<CLSampler>(Handle));
  return ask<CLContext>(CL.clGetMemObjectInfo, Query::MemContext,
                        static_cast<CLMem>(Handle));
}

/// OpenCL C's name for the memory object, without its "_t".
static StringRef sortOf(CLMem Handle) {
  static constexpr StringLiteral FromBuffer[] = {
      "buffer",  "image2d",       "image3d",        "image2d_array",
      "image1d", "image1d_array", "image1d_buffer", "pipe"};
  uint32_t Index =
      ask<uint32_t>(CL.clGetMemObjectInfo, Query::MemType, Handle) - BufferType;
  return Index < std::size(FromBuffer) ? FromBuffer[Index] : "memory object";
}

Error opencl::checkImage(const Type &Param, CLMem Handle) {
  auto [Access, Wanted] = StringRef(Param.Name).rsplit(' ');
  // Depth and multisampling are matters of an image's format.
  for (StringRef Suffix : {"_t", "_depth", "_msaa"})
    Wanted.consume_back(Suffix);
  if (StringRef Given = sortOf(Handle); Given != Wanted)
    return fail(KJIT_ERROR_ARGUMENT,
                Given.starts_with("image") ? "got an {0}_t" : "got a {0}",
                Given);

  auto Flags = ask<uint64_t>(CL.clGetMemObjectInfo, Query::MemFlags, Handle);
  if ((Flags & ReadOnlyMem) && !Access.contains("read_only"))
    return fail(KJIT_ERROR_ARGUMENT,
                "the image is read-only (CL_MEM_READ_ONLY)");
  if ((Flags & WriteOnlyMem) && !Access.contains("write_only"))
    return fail(KJIT_ERROR_ARGUMENT,
                "the image is write-only (CL_MEM_WRITE_ONLY)");
  return Error::success();
}
