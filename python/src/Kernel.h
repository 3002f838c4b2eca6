//===- Kernel.h - kjit.Kernel -----------------------------------*- C++ -*-===//
#ifndef KJIT_PYTHON_KERNEL_H
#define KJIT_PYTHON_KERNEL_H

#include "Launch.h"
#include "Parameters.h"

namespace kjit::python {

/// How the callers of another library spell a call. With it, a plug-in needs no
/// Python code between them and the kernel.
struct Dialect {
  /// A dict from keywords to parameters. Other keywords are then ignored,
  /// and arguments by position are refused.
  nb::object Keywords;
  /// The positions of the pointers that take integers.
  nb::object Addresses;
  /// Gets the error, the arguments and the keywords of a call that is refused.
  nb::object Refused;
  /// Whether kjit reads and adds to the `events` of PyOpenCL's arrays.
  bool MindsEvents = true;
};

struct KernelObject {
  /// It is first, where the class says that it is.
  vectorcallfunc Call;

  /// The Code that it is from, and its place there.
  nb::object Origin;
  size_t Index;
  /// The (method, keywords) of each with_contract() and specialize() since.
  nb::object Steps;
  /// A dict of BoundArguments, by the names that the library has them under.
  nb::object Bound;
  /// What those have to revisit, as one tuple; null if nothing.
  nb::object Revisited;
  LaunchSettings Settings;
  Dialect Speaks;

  std::shared_ptr<const Parameters> Table;
  /// It is last, so that its module's destructors still have their symbols.
  Kernel Handle;

  /// Of an instance of kjit.Kernel that has been constructed.
  static const KernelObject &of(PyObject *Self) {
    return *reinterpret_cast<KernelObject *>(
        reinterpret_cast<char *>(Self) + Py_TYPE(Self)->tp_vectorcall_offset);
  }
  /// Kernel \p Index of \p Code.
  static nb::object create(nb::handle Code, size_t Index);
  /// Gives Python's object for a copy whose Handle or Bound has changed.
  nb::object finish() &&;
  void addStep(const char *Method, nb::handle Keywords);
  /// A CPU kernel's. Throws if that would not do what a call does.
  void *address() const;

  References<9> references() const {
    return {Origin,
            Steps,
            Bound,
            Revisited,
            Settings.Queue,
            Settings.Events,
            Settings.Allocator,
            Speaks.Keywords,
            Speaks.Refused};
  }
};

} // namespace kjit::python

#endif // KJIT_PYTHON_KERNEL_H
