//===- Core.cpp - The module kjit._core -----------------------------------===//

#include "Errors.h"

using namespace kjit::python;

NB_MODULE(_core, M) { // NOLINT: the names are nanobind's.
  // Other libraries' globals may hold kernels until the process ends.
  nb::set_leak_warnings(false);
  translateErrors();
  M.def("version", kjit_version);
  bindTypes(M);
  bindDevices(M);
  bindSession(M);
  bindArray(M);
  bindOpenCL(M);
  bindTokens(M);
  bindLoans(M);
  bindClasses(M);
  bindAllocator(M);
  bindResult(M);
  bindKernel(M);
  bindGlobals(M);
  bindModule(M);
  bindCompile(M);
  bindLoopy(M);
  bindBench(M);
  bindTune(M);
}
