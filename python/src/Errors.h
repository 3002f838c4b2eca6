//===- Errors.h - Failures as Python's exceptions ---------------*- C++ -*-===//
#ifndef KJIT_PYTHON_ERRORS_H
#define KJIT_PYTHON_ERRORS_H

#include "Support.h"

#include <functional>

namespace kjit::python {

/// An ArgumentError. For an argument of a call, its text is a clause that can
/// follow "x is 'T', but".
struct Refusal : Error {
  explicit Refusal(const std::string &Reason)
      : Error(KJIT_ERROR_ARGUMENT, Reason) {}
};

/// The exception of kjit._errors that stands for \p E.
nb::object toException(const Error &E);
nb::tuple toPython(const std::vector<Diagnostic> &List);

/// Throws that exception, as a nb::python_error.
[[noreturn]] void raise(const Error &E);

/// Sets Python's error from the exception that is being handled, for the
/// functions that Python calls without nanobind.
void setErrorFromException() noexcept;
void translateErrors();

/// Rethrows a kjit.ArgumentError as a Refusal, and another as it is.
[[noreturn]] void rethrowAsRefusal(nb::python_error &E);

/// Carries an exception of Python's past the C ABI.
class Interruption {
public:
  /// From the library's callback: runs Python's signal handlers and then
  /// \p Step, with the GIL. Gives whether to go on.
  bool check(const std::function<bool()> &Step = nullptr) noexcept;
  std::optional<nb::python_error> Raised;
};

/// Does \p Find, whose Error becomes a \p Class of kjit._errors.
template <typename Fn>
auto lookUp(Fn Find, const char *Class = "UnknownNameError") {
  try {
    return Find();
  } catch (const Error &E) {
    PyErr_SetObject(helper("_errors", Class).ptr(), toText(E.what()).ptr());
    throw nb::python_error();
  }
}

} // namespace kjit::python

#endif // KJIT_PYTHON_ERRORS_H
