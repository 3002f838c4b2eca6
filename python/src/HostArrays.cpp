//===- HostArrays.cpp - NumPy's arrays, and the buffer protocol -----------===//

#include "Errors.h"
#include "Readers.h"
#include "Types.h"

using namespace kjit;
using namespace kjit::python;

static bool takesValue(Type T) {
  return T && T.kind() != KJIT_TYPE_POINTER && T.kind() != KJIT_TYPE_ARRAY;
}

kjit_arg python::readNumPyArray(Frame &F, nb::handle Object, const Slot &For) {
  auto *A = reinterpret_cast<PyArrayObject *>(Object.ptr());
  const kjit_dtype *Number = findNumber(PyArray_DESCR(A));
  kjit_dtype Element =
      Number
          ? *Number
          : F.elementType(reinterpret_cast<PyObject *>(PyArray_DESCR(A)), For);
  if ((!PyArray_NDIM(A) || (!Number && PyArray_SIZE(A) == 1)) &&
      takesValue(For.Ty))
    return F.value(Element, PyArray_DATA(A));
  return F.shaped(A, Element);
}

kjit_arg python::readNumPyScalar(Frame &F, nb::handle Object, const Slot &For) {
  nb::object Given =
      own(reinterpret_cast<PyObject *>(PyArray_DescrFromScalar(Object.ptr())));
  if (const kjit_dtype *Number =
          findNumber(reinterpret_cast<PyArray_Descr *>(Given.ptr()))) {
    alignas(16) char Bytes[32];
    PyArray_ScalarAsCtype(Object.ptr(), Bytes);
    return F.value(*Number, Bytes);
  }
  // A record shares the memory of its array, so a pointer can take it.
  nb::object Whole = own(PyArray_FromScalar(Object.ptr(), nullptr));
  F.keep(Whole);
  kjit_arg Arg = readNumPyArray(F, Whole, For);
  auto *Base = PyArray_BASE(reinterpret_cast<PyArrayObject *>(Whole.ptr()));
  if (isArray(Arg) && !Base)
    Arg.type.flags |= KJIT_DTYPE_CONST;
  return Arg;
}

/// Of a format of one number in this machine's byte order.
static std::optional<kjit_dtype> parseFormat(std::string_view Format,
                                             size_t Size) {
  if (Format.starts_with('@') || Format.starts_with('=') ||
      Format.starts_with('<'))
    Format.remove_prefix(1);
  if (Format.size() != 1)
    return std::nullopt;
  for (auto [Letters, Kind] :
       {std::pair<std::string_view, kjit_type_kind>("?", KJIT_TYPE_BOOL),
        {"c", KJIT_TYPE_CHAR},
        {"bhilqn", KJIT_TYPE_INT},
        {"BHILQN", KJIT_TYPE_UINT},
        {"efd", KJIT_TYPE_FLOAT},
        {"g", KJIT_TYPE_LONG_DOUBLE},
        {"P", KJIT_TYPE_POINTER}})
    if (Letters.find(Format[0]) != Letters.npos)
      return kjit_dtype_of(Kind, Size);
  return std::nullopt;
}

static kjit_arg readThroughNumPy(Frame &F, nb::handle Object, const Slot &For) {
  loadNumPy();
  nb::object View = nb::steal(PyArray_FROM_O(Object.ptr()));
  if (!View)
    throw Refusal("got memory that NumPy cannot describe: " +
                  toString(nb::python_error().value()));
  F.keep(View);
  return readNumPyArray(F, View, For);
}

std::optional<kjit_arg> python::readBuffer(Frame &F, nb::handle Object,
                                           const Slot &For) {
  if (!PyObject_CheckBuffer(Object.ptr()))
    return std::nullopt;
  // While it lives, a bytearray cannot be resized, nor an mmap closed.
  nb::object View = nb::steal(PyMemoryView_FromObject(Object.ptr()));
  if (!View) {
    // JAX's arrays have the protocol, and refuse it on a GPU.
    nb::python_error Why;
    if (nb::hasattr(Object, "__dlpack__"))
      return std::nullopt;
    throw Refusal("got " + describeClass(Object) +
                  " that gives no memory: " + toString(Why.value()));
  }
  F.keep(View);
  const Py_buffer &B = *PyMemoryView_GET_BUFFER(View.ptr());
  std::optional<kjit_dtype> Element =
      parseFormat(B.format ? B.format : "B", B.itemsize);
  if (!Element || B.suboffsets)
    return readThroughNumPy(F, View, For);
  if (!B.ndim && takesValue(For.Ty))
    return F.value(*Element, B.buf);
  if (B.readonly)
    Element->flags |= KJIT_DTYPE_CONST;
  return F.shaped(kjit_arg_array(*Element, B.buf, 1), B.ndim, B.shape,
                  B.strides);
}

std::optional<kjit_arg> python::readArrayInterface(Frame &F, nb::handle Object,
                                                   const Slot &For) {
  nb::object Interface = findAttribute(Object, "__array_interface__");
  if (!Interface)
    return std::nullopt;
  if (PyDict_Check(Interface.ptr()) && !Interface.attr("get")("mask").is_none())
    throw Refusal("got an array with a mask");
  return readThroughNumPy(F, Object, For);
}
