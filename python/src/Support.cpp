//===- Support.cpp - What all of the module needs -------------------------===//

#include "Support.h"
#include "Errors.h"

#include <algorithm>

using namespace kjit;

NB_NOINLINE static PyObject *callOrStall(PyObject *Callable,
                                         PyObject *Args) try {
  return PyObject_Call(Callable, Args, nullptr);
} catch (...) {
  python::stall();
}

nb::object python::Function::apply(const nb::tuple &Args) const {
  return own(callOrStall(ptr(), Args.ptr()));
}

python::Function python::helper(const char *Module, const char *Name) {
  std::string Path = std::string("kjit.") + Module;
  PyObject *Loaded =
      PyDict_GetItemString(PyImport_GetModuleDict(), Path.c_str());
  // Another thread may still be importing it.
  if (PyObject *Found = Loaded ? PyObject_GetAttrString(Loaded, Name) : nullptr)
    return Function(nb::steal(Found));
  PyErr_Clear();
  return Function(
      nb::getattr(nb::module_::import_(Path.c_str()), nb::str(Name)));
}

nb::object python::findAttribute(nb::handle Object, const char *Name) {
  PyObject *Found = PyObject_GetAttrString(Object.ptr(), Name);
  if (Found || !PyErr_ExceptionMatches(PyExc_AttributeError))
    return own(Found);
  PyErr_Clear();
  return {};
}

std::string python::describeClass(nb::handle Object) {
  return "a '" + toString(nb::inst_name(Object)) + "'";
}

std::string python::toString(nb::handle Object) {
  nb::object Bytes =
      own(PyUnicode_AsEncodedString(nb::str(Object).ptr(), "utf-8", "replace"));
  return {PyBytes_AS_STRING(Bytes.ptr()),
          size_t(PyBytes_GET_SIZE(Bytes.ptr()))};
}

nb::str python::toText(std::string_view Bytes) {
  return nb::str(
      own(PyUnicode_DecodeUTF8(Bytes.data(), Bytes.size(), "replace")));
}

std::string python::toCString(std::string_view Text) {
  std::string Head(Text.substr(0, Text.find('\0')));
  if (Head.size() != Text.size())
    throw Error(KJIT_ERROR_USAGE, "there is a NUL after '" + Head + "'");
  return Head;
}

std::vector<std::string> python::toCStrings(std::vector<std::string> Texts) {
  std::ranges::transform(Texts, Texts.begin(), toCString);
  return Texts;
}

int64_t python::toInteger(nb::handle Object, const char *What) {
  int Overflow = 0;
  int64_t Value = PyLong_AsLongLongAndOverflow(Object.ptr(), &Overflow);
  if (Overflow)
    throw Refusal(What + (" has " + toString(Object)) +
                  ", which is out of range");
  if (Value != -1 || !PyErr_Occurred())
    return Value;
  PyErr_Clear();
  throw Refusal(What + (" takes integers, but got " + describeClass(Object)));
}

Shape python::toExtents(nb::handle Object, const char *What) {
  Shape Extents;
  auto Add = [&](nb::handle Item) {
    if (Extents.size() == KJIT_MAX_RANK)
      throw Refusal(What + std::string(" has too many dimensions"));
    Extents.push_back(toInteger(Item, What));
  };
  if (PyTuple_Check(Object.ptr()))
    for (nb::handle Item : nb::borrow<nb::tuple>(Object))
      Add(Item);
  else if (PySequence_Check(Object.ptr()) &&
           nb::getattr(Object, "ndim", nb::int_(1)).not_equal(nb::int_(0)))
    for (nb::handle Item : Object)
      Add(Item);
  else
    Add(Object);
  return Extents;
}

python::Axes::Axes(nb::handle Sizes, nb::handle Steps)
    : Extents(toExtents(Sizes, "its shape")) {
  if (Steps.is_none())
    return;
  Strides = toExtents(Steps, "its strides");
  if (Strides->size() != Extents.size())
    throw Refusal("got an array whose shape and strides differ in length");
}

nb::tuple python::toTuple(const int64_t *Values, size_t Count) {
  nb::object Result = own(PyTuple_New(Count));
  for (size_t I = 0; I != Count; ++I)
    PyTuple_SET_ITEM(Result.ptr(), I, nb::int_(Values[I]).release().ptr());
  return nb::steal<nb::tuple>(Result.release());
}

void *python::toAddress(nb::handle Integer) {
  if (!PyLong_Check(Integer.ptr()))
    return toAddress(own(PyNumber_Index(Integer.ptr())));
  void *Address = PyLong_AsVoidPtr(Integer.ptr());
  if (!Address && PyErr_Occurred())
    throw nb::python_error();
  return Address;
}
