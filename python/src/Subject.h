//===- Subject.h - A call that is measured, and not made --------*- C++ -*-===//
#ifndef KJIT_PYTHON_SUBJECT_H
#define KJIT_PYTHON_SUBJECT_H

#include "Invocation.h"

namespace kjit::python {

/// kjit._core.Subject: a kernel with arguments that have been read. The library
/// runs it on queues of its own choice, so the work on its arrays is waited
/// for.
class Subject {
public:
  /// \p Kernel may be of a module that is not loaded.
  Subject(nb::handle Kernel, const nb::tuple &Args, const nb::dict &Keywords);

  /// Reads values for parameters, variables and "return", by their names.
  std::vector<kjit_arg> readNamed(const nb::dict &Values, const char *Verb);

  const kjit_kernel *kernel() const { return K.Handle.handle(); }
  std::span<const kjit_arg> arguments() const { return Call->arguments(); }
  const kjit_launch &launch() const { return K.Settings.How; }

  /// Does \p Work without the GIL. It may acquire the loans of any of \p All.
  static void perform(std::span<Subject *const> All,
                      const std::function<kjit_status()> &Work);

private:
  Type typeOf(const char *Name) const;
  void waitForOwners();

  /// All that the arguments point into.
  nb::list Kept;
  KernelObject K;
  std::vector<PyObject *> Values;
  std::unique_ptr<Invocation> Call;
};

} // namespace kjit::python

#endif // KJIT_PYTHON_SUBJECT_H
