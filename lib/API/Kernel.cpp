//===- Kernel.cpp - Kernels in the C ABI ----------------------------------===//

#include "API/Module.h"

using namespace kjit;
using namespace llvm;

void kjit_kernel_retain(kjit_kernel *Kernel) {
  if (Kernel)
    Kernel->Owner->Retain();
}

void kjit_kernel_release(kjit_kernel *Kernel) {
  if (Kernel)
    Kernel->Owner->Release();
}

const char *kjit_kernel_name(const kjit_kernel *Kernel) {
  return Kernel ? Kernel->Call.signature().Name.Qualified.c_str() : "";
}

const char *kjit_kernel_signature(const kjit_kernel *Kernel) {
  return Kernel ? Kernel->Call.signature().Text.c_str() : "";
}

const kjit_type *kjit_kernel_return_type(const kjit_kernel *Kernel) {
  return Kernel ? wrap(Kernel->Call.signature().Result) : nullptr;
}

size_t kjit_kernel_num_params(const kjit_kernel *Kernel) {
  return Kernel ? Kernel->Call.signature().Params.size() : 0;
}

const kjit_param *kjit_kernel_param(const kjit_kernel *Kernel, size_t Index) {
  return Kernel ? wrap(itemAt(Kernel->Call.signature().Params, Index))
                : nullptr;
}

/// Out of line, to keep the quick path's frame small.
LLVM_ATTRIBUTE_NOINLINE static kjit_status callInFull(const kjit_kernel &Kernel,
                                                      ArrayRef<kjit_arg> Args,
                                                      const kjit_launch *Launch,
                                                      ResultSlot Result) {
  kjit_launch How;
  if (Error E = readSized(How, Launch, "kjit_launch"))
    return report(std::move(E));
  return report(Kernel.Call.call(Args, How, Result));
}

kjit_status kjit_kernel_call(const kjit_kernel *Kernel, const kjit_arg *Args,
                             size_t NumArgs, const kjit_launch *Launch,
                             const kjit_dtype *ResultType, void *Result) {
  if (!Kernel || (NumArgs && !Args))
    return reportNull(__func__, "kernel, args");
  if (!Launch && Kernel->Call.tryQuickCall(Args, NumArgs, {ResultType, Result}))
    return KJIT_OK;
  return callInFull(*Kernel, {Args, NumArgs}, Launch, {ResultType, Result});
}

kjit_status kjit_kernel_address(const kjit_kernel *Kernel,
                                const kjit_dtype *Type, void **Out) {
  KJIT_REQUIRE(Kernel, Out);
  return report(Kernel->Call.address(Type), Out);
}

kjit_status kjit_kernel_refuse(const kjit_kernel *Kernel, size_t Index,
                               const char *Reason) {
  KJIT_REQUIRE(Kernel, Reason);
  return report(Kernel->Call.refuse(Index, Reason));
}
