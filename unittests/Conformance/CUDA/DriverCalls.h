//===- DriverCalls.h - Using CUDA beside kjit -------------------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_CONFORMANCE_CUDA_DRIVERCALLS_H
#define KJIT_UNITTESTS_CONFORMANCE_CUDA_DRIVERCALLS_H

#include "Conformance/CUDA/CUDAHarness.h"

#include <dlfcn.h>

namespace kjit::test {

/// Calls the driver, as another library in the process would.
template <class... Args> void driver(const char *Name, Args... Values) {
  static void *Library = dlopen("libcuda.so.1", RTLD_NOW);
  auto *Function = reinterpret_cast<int (*)(Args...)>(dlsym(Library, Name));
  if (!Function || Function(Values...) != 0)
    throw std::runtime_error(cat(Name, " failed"));
}

inline void *currentContext() {
  void *Context = nullptr;
  driver("cuCtxGetCurrent", &Context);
  return Context;
}

/// Makes a context of the first device current while it lives.
class ScopedContext {
public:
  enum Kind { Primary, Own };
  explicit ScopedContext(Kind Which) {
    if (Which == Own) {
      driver("cuCtxCreate_v2", &Handle, 0u, 0);
    } else {
      driver("cuDevicePrimaryCtxRetain", &Handle, 0);
      driver("cuCtxPushCurrent_v2", Handle);
    }
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): there is no going on.
  ~ScopedContext() { driver("cuCtxPopCurrent_v2", &Handle); }

  void *Handle = nullptr;
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_CONFORMANCE_CUDA_DRIVERCALLS_H
