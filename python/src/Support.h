//===- Support.h - What all of the module needs -----------------*- C++ -*-===//
#ifndef KJIT_PYTHON_SUPPORT_H
#define KJIT_PYTHON_SUPPORT_H

#include "GIL.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <kjit/kjit.hpp>

#include <optional>

namespace nb = nanobind;

namespace kjit::python {

/// Takes over a new reference, or throws Python's error if it is null.
inline nb::object own(PyObject *New) {
  if (!New)
    throw nb::python_error();
  return nb::steal(New);
}

/// Python code, which stalls before any of the caller's frames is unwound.
struct Function : nb::object {
  explicit Function(nb::handle Callable) : nb::object(nb::borrow(Callable)) {}

  nb::object apply(const nb::tuple &Args) const;
  template <typename... Ts> nb::object operator()(Ts &&...Args) const {
    return apply(nb::make_tuple(std::forward<Ts>(Args)...));
  }
};

/// A function of the package's Python half, as `helper("_help", "doc")`.
Function helper(const char *Module, const char *Name);

/// Null if \p Object lacks the attribute. Other errors are thrown.
nb::object findAttribute(nb::handle Object, const char *Name);

/// Null unless \p Object is a bound \p T that has been constructed.
template <typename T> T *dynCast(nb::handle Object) {
  return nb::isinstance<T>(Object) && nb::inst_ready(Object)
             ? nb::inst_ptr<T>(Object)
             : nullptr;
}

/// "a 'numpy.ndarray'", for messages.
std::string describeClass(nb::handle Object);
std::string toString(nb::handle Object);
/// Tolerates bytes that are not UTF-8, which a source may have.
nb::str toText(std::string_view Bytes);
/// For what goes to the C ABI without a length, and so must hold no NUL.
std::string toCString(std::string_view Text);
std::vector<std::string> toCStrings(std::vector<std::string> Texts);
inline std::string_view viewOf(const nb::bytes &Bytes) {
  return {Bytes.c_str(), Bytes.size()};
}

/// Takes anything with `__index__`. \p What names it in an ArgumentError.
int64_t toInteger(nb::handle Object, const char *What);
/// Takes one integer, or a sequence of them.
Shape toExtents(nb::handle Object, const char *What);
nb::tuple toTuple(const int64_t *Values, size_t Count);

/// An array's shape, with as many strides unless those are None.
struct Axes {
  explicit Axes(nb::handle Sizes, nb::handle Steps = nb::none());

  size_t rank() const { return Extents.size(); }
  const int64_t *strides() const { return Strides ? Strides->data() : nullptr; }

  Shape Extents;
  std::optional<Shape> Strides;
};

void *toAddress(nb::handle Integer);
inline uintptr_t toInteger(const void *Address) {
  return reinterpret_cast<uintptr_t>(Address);
}

/// Shows the cycle collector the Python objects in a \p T. They never change,
/// so as in a tuple there is no need to clear them.
template <typename T> nb::type_slots collected(PyType_Slot Other = {}) {
  traverseproc Traverse = [](PyObject *Self, visitproc Visit, void *State) {
    int Status = Visit(reinterpret_cast<PyObject *>(Py_TYPE(Self)), State);
    if (nb::inst_ready(Self))
      for (nb::handle Held : nb::inst_ptr<T>(Self)->references())
        if (Held && !Status)
          Status = Visit(Held.ptr(), State);
    return Status;
  };
  static const PyType_Slot Slots[] = {
      {Py_tp_traverse, reinterpret_cast<void *>(Traverse)}, Other, {}};
  return nb::type_slots(Slots);
}

template <size_t N> using References = std::array<nb::handle, N>;

// Each adds the classes and functions of its file to the module.
void bindAllocator(nb::module_ &M);
void bindArray(nb::module_ &M);
void bindBench(nb::module_ &M);
void bindClasses(nb::module_ &M);
void bindCompile(nb::module_ &M);
void bindDevices(nb::module_ &M);
void bindGlobals(nb::module_ &M);
void bindKernel(nb::module_ &M);
void bindLoans(nb::module_ &M);
void bindLoopy(nb::module_ &M);
void bindModule(nb::module_ &M);
void bindOpenCL(nb::module_ &M);
void bindResult(nb::module_ &M);
void bindSession(nb::module_ &M);
void bindTokens(nb::module_ &M);
void bindTune(nb::module_ &M);
void bindTypes(nb::module_ &M);

} // namespace kjit::python

#endif // KJIT_PYTHON_SUPPORT_H
