//===- Context.cpp - A CUDA context and its memory ------------------------===//

#include "Backend/CUDA/Context.h"

using namespace kjit::cuda;
using namespace llvm;

static CUdeviceptr onDevice(const void *Address) {
  return reinterpret_cast<CUdeviceptr>(Address);
}

Expected<std::shared_ptr<Context>> Context::primary(const CUDADriver &Driver,
                                                    CUdevice Device) {
  CUcontext Handle = nullptr;
  if (Error E = Driver.check(Driver.cuDevicePrimaryCtxRetain(&Handle, Device),
                             "cannot open the CUDA device"))
    return E;
  auto Result = std::make_shared<Context>(Driver, Device, Handle);
  Result->IsRetained = true;
  return Result;
}

// Releasing never reports an error: at exit, the driver may be gone already.
Context::~Context() {
  if (IsRetained)
    Driver.cuDevicePrimaryCtxRelease(Device);
}

Expected<void *> Context::allocate(size_t Bytes) {
  CUdeviceptr Address = 0;
  if (Error E = run("cannot allocate " + Twine(Bytes) + " bytes on the GPU",
                    [&] { return Driver.cuMemAlloc(&Address, Bytes); }))
    return E;
  return reinterpret_cast<void *>(Address);
}

void Context::deallocate(void *Address) {
  run([&] { return Driver.cuMemFree(onDevice(Address)); });
}

Error Context::write(void *To, const void *From, size_t Bytes) {
  return run("cannot copy to the GPU",
             [&] { return Driver.cuMemcpyHtoD(onDevice(To), From, Bytes); });
}

Error Context::read(void *To, const void *From, size_t Bytes) {
  return run("cannot copy from the GPU",
             [&] { return Driver.cuMemcpyDtoH(To, onDevice(From), Bytes); });
}

bool Context::isReachable(const void *Address) {
  CUdeviceptr Mapped = 0;
  run([&] {
    return Driver.cuPointerGetAttribute(
        &Mapped, PointerAttribute::DevicePointer, onDevice(Address));
  });
  return Mapped == onDevice(Address);
}
