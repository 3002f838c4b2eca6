//===- Build.h - A program, built for one context ---------------*- C++ -*-===//
#ifndef KJIT_LIB_BACKEND_OPENCL_BUILD_H
#define KJIT_LIB_BACKEND_OPENCL_BUILD_H

#include "Artifact/OpenCLProgram.h"
#include "Backend/OpenCL/Context.h"

namespace kjit::opencl {

/// It keeps the cl_context, but no queue. Thread-safe.
class Build {
public:
  /// \p Source must outlive it. Nothing is built yet.
  Build(const OpenCLProgram &Source, const Context &For);

  bool isFor(const Context &Other) const {
    return Other.handle() == In.get() && Other.Device == Device;
  }
  CLContext context() const { return In.get(); }

  /// Builds, unless that is done. A failure has the device's log.
  llvm::Error ensure();
  /// Takes what binary() gave in place of the first build, if the device
  /// accepts it. Call it before any other use.
  void adopt(llvm::StringRef Binary);
  /// Of the first build, which must be done. Empty if the device gives none.
  std::string binary();
  /// Builds if need be.
  llvm::Expected<Owned<CLKernel>> createKernel(const std::string &Symbol);
  /// For a kernel that has been created. It may build a second time.
  llvm::Expected<Owned<CLKernel>> createTwin(const std::string &Symbol);

  const DeviceFacts &Facts;
  const CLDevice Device;

private:
  llvm::Error ensure(Owned<CLProgram> &Program, const std::string &Options);
  llvm::Expected<Owned<CLProgram>> compile(const std::string &Unit,
                                           const std::string &Options) const;
  llvm::Error explain(Status Result, CLProgram Failed,
                      llvm::StringRef Unit = "") const;

  const OpenCLProgram &Source;
  const Owned<CLContext> In;
  std::mutex Mutex;
  Owned<CLProgram> Plain, Shifted;
};

} // namespace kjit::opencl

#endif // KJIT_LIB_BACKEND_OPENCL_BUILD_H
