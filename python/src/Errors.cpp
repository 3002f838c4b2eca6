//===- Errors.cpp - Failures as Python's exceptions -----------------------===//

#include "Errors.h"

using namespace kjit;
using namespace kjit::python;

nb::tuple python::toPython(const std::vector<Diagnostic> &List) {
  static constexpr const char *Severities[] = {"note", "warning", "error"};
  nb::list Result;
  for (const Diagnostic &D : List)
    Result.append(helper("_diagnostic", "Diagnostic")(
        Severities[D.severity], toText(D.file), D.line, D.column,
        toText(D.message), D.option, toText(D.text)));
  return nb::tuple(Result);
}

nb::object python::toException(const Error &E) {
  nb::str Message = toText(E.what());
  switch (E.status()) {
  case KJIT_ERROR_ARGUMENT:
    return helper("_errors", "ArgumentError")(Message);
  case KJIT_ERROR_COMPILE:
    return helper("_errors", "CompileError")(Message,
                                             toPython(E.diagnostics()));
  case KJIT_ERROR_LINK:
    return helper("_errors", "LinkError")(Message, toPython(E.diagnostics()));
  case KJIT_ERROR_DEVICE:
    return helper("_errors", "DeviceError")(Message);
  default:
    return helper("_errors", "UsageError")(Message);
  }
}

static void setError(const Error &E) {
  try {
    nb::object Exception = toException(E);
    PyErr_SetObject(Exception.type().ptr(), Exception.ptr());
  } catch (nb::python_error &Other) {
    Other.restore();
  }
}

void python::raise(const Error &E) {
  setError(E);
  throw nb::python_error();
}

void python::setErrorFromException() noexcept {
  try {
    throw;
  } catch (const Error &E) {
    setError(E);
  } catch (nb::python_error &E) {
    E.restore();
  } catch (const std::bad_alloc &) {
    PyErr_NoMemory();
  } catch (const std::exception &E) {
    PyErr_SetString(PyExc_RuntimeError, E.what());
  }
}

void python::translateErrors() {
  nb::register_exception_translator(
      [](const std::exception_ptr &Thrown, void *) {
        try {
          std::rethrow_exception(Thrown);
        } catch (const Error &E) {
          setError(E);
        }
      });
}

void python::rethrowAsRefusal(nb::python_error &E) {
  if (E.matches(helper("_errors", "ArgumentError")))
    throw Refusal(toString(E.value()));
  throw std::move(E);
}

bool Interruption::check(const std::function<bool()> &Step) noexcept {
  if (Raised)
    return false;
  WithGIL Held;
  try {
    if (PyErr_CheckSignals())
      throw nb::python_error();
    return !Step || Step();
  } catch (const std::exception &) {
    setErrorFromException();
    Raised.emplace();
    return false;
  } catch (...) {
    stall();
  }
}
