//===- CUDAArrays.cpp - CuPy, and __cuda_array_interface__ ----------------===//

#include "Array.h"
#include "Errors.h"
#include "Readers.h"

using namespace kjit;
using namespace kjit::python;

static kjit_arg describe(Frame &F, const kjit_dtype &Element,
                         nb::handle Address, nb::handle Extents,
                         nb::handle Strides) {
  const Axes Of(Extents, Strides);
  return F.shaped(kjit_arg_device_array(Element, toAddress(Address), 1),
                  Of.rank(), Of.Extents.data(), Of.strides());
}

void python::noteCuPyStream(Frame &F) {
  if (std::exchange(F.HasCuPy, true))
    return;
  static PyObject *GetCurrent = nullptr;
  if (!GetCurrent)
    GetCurrent =
        nb::object(nb::module_::import_("cupy.cuda").attr("get_current_stream"))
            .release()
            .ptr();
  nb::object Current = nb::handle(GetCurrent)();
  Stream Theirs(toAddress(Current.attr("ptr")));
  if (Theirs.isOrderedWith(F.stream()))
    return;
  Theirs.IsBlocking =
      nb::cast<bool>(helper("_streams", "is_blocking")(Current));
  F.orderWith(Theirs);
}

/// Its attributes cost a fraction of what its protocols do.
kjit_arg python::readCuPyArray(Frame &F, nb::handle Object, const Slot &For) {
  noteCuPyStream(F);
  F.revisit(nb::none(), For);
  kjit_dtype Element = F.elementType(Object.attr("dtype"), For);
  nb::object Address = Object.attr("data").attr("ptr");
  // `flags` would make a new object to tell the same.
  bool IsContiguous =
      nb::getattr(Object, "_c_contiguous", nb::none()).is(Py_True);
  if (IsContiguous && For.TakesCount && !F.IsBinding &&
      nb::cast<int>(Object.attr("ndim")) == 1)
    return kjit_arg_device_array(Element, toAddress(Address),
                                 nb::cast<size_t>(Object.attr("size")));
  return describe(F, Element, Address, Object.attr("shape"),
                  IsContiguous ? nb::none()
                               : nb::object(Object.attr("strides")));
}

/// Nothing if the object lacks it, or cannot say its type in it.
static nb::object interfaceOf(nb::handle Object) {
  try {
    return findAttribute(Object, "__cuda_array_interface__");
  } catch (nb::python_error &E) {
    if (nb::hasattr(Object, "__dlpack__"))
      return {};
    throw Refusal("its __cuda_array_interface__ failed: " +
                  toString(E.value()));
  }
}

std::optional<kjit_arg>
python::readCUDAArrayInterface(Frame &F, nb::handle Object, const Slot &For) {
  // Pinned and managed memory may have both.
  if (!F.TakesCUDA && nb::hasattr(Object, "__array_interface__"))
    return std::nullopt;
  nb::object Interface = interfaceOf(Object);
  if (!Interface)
    return std::nullopt;
  nb::object Facts;
  try {
    Facts = helper("_streams", "read_interface")(Interface, Object);
  } catch (nb::python_error &E) {
    rethrowAsRefusal(E);
  }
  bool IsReadOnly = nb::cast<bool>(Facts.attr("is_readonly"));

  // Only DLPack can order the work of a library that names no stream.
  if (!nb::cast<bool>(Facts.attr("names_stream")))
    if (std::optional<kjit_arg> Tensor = readDLPack(F, Object, For))
      return IsReadOnly ? F.hold(readOnly(*Tensor)) : *Tensor;

  if (nb::object Theirs = Facts.attr("stream"); !Theirs.is_none())
    F.orderWith(Stream(toAddress(Theirs)));
  F.revisit(Object, For);
  loadNumPy();
  kjit_dtype Element = F.elementType(Facts.attr("dtype"), For);
  if (IsReadOnly)
    Element.flags |= KJIT_DTYPE_CONST;
  return describe(F, Element, Facts.attr("address"), Facts.attr("shape"),
                  Facts.attr("strides"));
}
