//===- PlainCall.h - Calls with numbers and NumPy's arrays ------*- C++ -*-===//
#ifndef KJIT_PYTHON_PLAINCALL_H
#define KJIT_PYTHON_PLAINCALL_H

#include "Kernel.h"

namespace kjit::python {

/// Whether a call has nothing to pass on but its arguments.
bool takesPlainCalls(const KernelObject &K);

/// The vectorcall function of such a kernel. It makes the calls that give each
/// parameter, by position, what Frame::tryFlat() or tryShaped() reads. The
/// others are callKernel()'s.
PyObject *callPlainly(PyObject *Self, PyObject *const *Values, size_t Count,
                      PyObject *Keywords);

} // namespace kjit::python

#endif // KJIT_PYTHON_PLAINCALL_H
