//===- OpenCL.h - PyOpenCL's objects ----------------------------*- C++ -*-===//
#ifndef KJIT_PYTHON_OPENCL_H
#define KJIT_PYTHON_OPENCL_H

#include "Support.h"

namespace kjit::python {

/// The device of a cl_context and a cl_command_queue, one of which may be null.
Device openCLDevice(void *Context, void *Queue);

// Each gives null unless \p Object is PyOpenCL's.

/// For a queue or a context.
Device findOpenCLDevice(nb::handle Object);
/// \p Near is tried first as its device.
Event findOpenCLEvent(nb::handle Object, const Device &Near);

/// Shares a part of the cl_mem \p Buffer, from the byte \p Offset on.
Array wrapBuffer(const Device &On, void *Buffer, int64_t Offset,
                 const kjit_dtype &Element, const Axes &Of);

} // namespace kjit::python

#endif // KJIT_PYTHON_OPENCL_H
