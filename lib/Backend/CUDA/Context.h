//===- Context.h - A CUDA context and its memory ----------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_CUDA_CONTEXT_H
#define KJIT_LIB_BACKEND_CUDA_CONTEXT_H

#include "Backend/Accelerator.h"
#include "Backend/CUDA/CUDADriver.h"

namespace kjit::cuda {

/// Any thread may use it, whatever context is current there.
class Context : public DeviceMemory {
public:
  /// The device's primary context, which it retains.
  static llvm::Expected<std::shared_ptr<Context>>
  primary(const CUDADriver &Driver, CUdevice Device);

  /// A context of the caller's, who must keep it for as long as this lives.
  Context(const CUDADriver &Driver, CUdevice Device, CUcontext Handle)
      : Driver(Driver), Device(Device), Handle(Handle) {}
  ~Context() override;

  /// Makes driver calls in this context, and then puts the thread's own back.
  template <typename Fn> CUresult run(Fn Calls) const {
    CUcontext Current = nullptr;
    if (Driver.cuCtxGetCurrent(&Current) == CUresult::Success &&
        Current == Handle)
      return Calls();
    if (CUresult R = Driver.cuCtxPushCurrent(Handle); R != CUresult::Success)
      return R;
    CUresult Result = Calls();
    Driver.cuCtxPopCurrent(&Current);
    return Result;
  }

  /// The same, with a failure as an error that starts with \p What.
  template <typename Fn>
  llvm::Error run(const llvm::Twine &What, Fn Calls) const {
    return Driver.check(run(Calls), What);
  }

  llvm::Expected<void *> allocate(size_t Bytes) override;
  void deallocate(void *Address) override;
  llvm::Error write(void *To, const void *From, size_t Bytes) override;
  llvm::Error read(void *To, const void *From, size_t Bytes) override;
  bool isReachable(const void *Address) override;

  const CUDADriver Driver;
  const CUdevice Device;
  const CUcontext Handle;

private:
  bool IsRetained = false;
};

} // namespace kjit::cuda

#endif // KJIT_LIB_BACKEND_CUDA_CONTEXT_H
