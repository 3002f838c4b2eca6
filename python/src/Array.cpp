//===- Array.cpp - Typed memory on any device -----------------------------===//

#include "Array.h"
#include "Errors.h"
#include "Readers.h"
#include "Session.h"

#include <algorithm>

using namespace kjit;
using namespace kjit::python;

nb::object ArrayObject::inNumPy() const {
  nb::object Type = dtype();
  if (Owner)
    return viewInNumPy(Type, layout(), nb::cast(*this));
  return viewInNumPy(
      Type, layout(),
      nb::capsule(kjit::detail::retained(Handle), [](void *Held) noexcept {
        kjit_array_release(static_cast<kjit_array *>(Held));
      }));
}

kjit_arg python::readKjitArray(Frame &F, nb::handle Object, const Slot &For) {
  const auto &A = nb::cast<const ArrayObject &>(Object);
  if (A.Structured && A.layout().type.kind != KJIT_TYPE_VECTOR)
    F.elementType(A.Structured, For);
  return A.Handle.asArg();
}

static Array wrap(const Device &On, const kjit_arg &Memory, nb::object Owner) {
  kjit_array *Wrapped = nullptr;
  check(kjit_array_wrap(On.handle(), &Memory, dropReference, Owner.ptr(),
                        &Wrapped));
  Owner.release();
  Array Result(Wrapped);
  // Only a count stands for one dimension.
  return Memory.rank || !Memory.shape ? Result : Result.reshape({});
}

static Array handleOf(const kjit_arg &Arg) {
  return detail::share<Array>(static_cast<kjit_array *>(Arg.value.pointer));
}

Array python::readOnly(const kjit_arg &Arg) {
  kjit_arg Memory = layoutOf(Arg);
  Memory.type.flags |= KJIT_DTYPE_CONST;
  Array Whole = handleOf(Arg);
  return wrap(Whole.device(), Memory, nb::cast(ArrayObject{{}, {}, Whole}));
}

static Device gpuOf(nb::handle Object, const Device &Near) {
  if (classOf(Object).Is == Class::CuPyArray)
    return openDevice("cuda:" + toString(Object.attr("device").attr("id")));
  return isCUDA(Near) ? Near : openDevice("cuda");
}

ArrayObject python::share(Frame &F, nb::handle Object, const kjit_arg &Arg,
                          const Device &Near) {
  if (auto *Own = dynCast<ArrayObject>(Object))
    return *Own;
  if (!isArray(Arg))
    throw Refusal("got " + describeClass(Object) + ", not an array");
  nb::list Owners = F.kept();
  Owners.append(Object);

  ArrayObject Result{{}, F.Structured, {}};
  if (Arg.kind == KJIT_ARG_ARRAY)
    Result = {Owners, F.Structured, handleOf(Arg)};
  else
    Result.Handle =
        wrap(Arg.kind == KJIT_ARG_HOST_ARRAY ? Device() : gpuOf(Object, Near),
             Arg, Owners);

  Queue Ours = F.On ? F.On->Handle : Result.Handle.device().queue();
  withoutGIL([&] {
    F.orderBefore(Ours);
    for (const Event &Before : F.notes().Events)
      Result.Handle.device().queue().waitFor(Before);
  });
  return Result;
}

static ArrayObject asArray(nb::handle Source) {
  Frame F;
  return share(F, Source, F.read(Source, {Type(), /*IsWritten=*/false}), {});
}

static ArrayObject clone(const ArrayObject &From, const Device &On) {
  return {{}, From.Structured, withoutGIL([&] { return From.Handle.to(On); })};
}

static ArrayObject zeros(nb::handle Extents, nb::handle Like, nb::handle On) {
  Frame F;
  kjit_dtype Element = F.elementType(asNumPyType(Like), {});
  Shape Sizes = toExtents(Extents, "shape");
  Device Where = toDevice(On);
  return {{}, F.Structured, withoutGIL([&] {
            return Array::zeros(Element, Sizes, Where);
          })};
}

static ArrayObject empty(nb::handle Extents, nb::handle Like, nb::handle On) {
  Frame F;
  kjit_dtype Element = F.elementType(asNumPyType(Like), {});
  bool IsDevice =
      On.is_none() || nb::isinstance<nb::str>(On) || dynCast<Device>(On);
  Queue FirstUse = IsDevice ? toDevice(On).queue()
                            : nb::cast<QueueObject>(asQueue(On, {})).Handle;
  return {{},
          F.Structured,
          Array::empty(Element, toExtents(Extents, "shape"), FirstUse)};
}

template <bool IsFrom>
static void copy(const ArrayObject &Self, nb::handle Object, nb::handle Given) {
  Device Near = Self.Handle.device();
  nb::object Ours = Given.is_none() ? nb::object() : asQueue(Given, Near);
  Frame F(nb::none(), Ours ? nb::inst_ptr<QueueObject>(Ours) : nullptr);
  ArrayObject Other = share(F, Object, F.read(Object, {Type(), !IsFrom}), Near);
  if ((Self.Structured || Other.Structured) &&
      Self.dtype().not_equal(Other.dtype()))
    throw Refusal("cannot copy between " + toString(Self.dtype()) + " and " +
                  toString(Other.dtype()));
  Queue On = F.On ? F.On->Handle : Queue();
  withoutGIL([&] {
    for (const Event &Before : On ? F.notes().Events : std::vector<Event>())
      On.waitFor(Before);
    (IsFrom ? Self : Other).Handle.copyFrom((IsFrom ? Other : Self).Handle, On);
    if (On)
      F.orderAfter(On);
  });
  notifyPyOpenCL(F);
}

static ArrayObject view(const ArrayObject &Self, int64_t Offset,
                        nb::handle Extents, nb::handle Strides) {
  const Axes Of(Extents, Strides);
  kjit_array *Made = nullptr;
  check(kjit_array_view(Self.Handle.handle(), Offset, Of.rank(),
                        Of.Extents.data(), Of.strides(), &Made));
  return {Self.Owner, Self.Structured, Array(Made)};
}

static auto viewBy(const char *Name) {
  return [Name](nb::handle Self, const nb::args &Rest) {
    return helper("_views", Name).apply(nb::tuple(nb::make_tuple(Self) + Rest));
  };
}

void python::bindArray(nb::module_ &M) {
  using Self = const ArrayObject &;
  nb::class_<ArrayObject> Bound(M, "Array", "Typed memory on any device.",
                                collected<ArrayObject>());
  Bound
      .def_prop_ro(
          "shape",
          [](Self A) { return toTuple(A.layout().shape, A.layout().rank); })
      .def_prop_ro(
          "strides",
          [](Self A) { return toTuple(A.layout().strides, A.layout().rank); },
          "In bytes.")
      .def_prop_ro("dtype", &ArrayObject::dtype)
      .def_prop_ro("ndim", [](Self A) { return A.Handle.rank(); })
      .def_prop_ro("size", [](Self A) { return A.Handle.size(); })
      .def_prop_ro(
          "nbytes",
          [](Self A) { return A.Handle.size() * A.layout().type.size; })
      .def_prop_ro("readonly", [](Self A) { return A.Handle.isReadOnly(); })
      .def_prop_ro("device", [](Self A) { return A.Handle.device(); })
      .def_prop_ro(
          "address", [](Self A) { return toInteger(A.layout().value.pointer); },
          "Of the element whose indices are 0.")
      .def_prop_ro(
          "T", [](nb::handle A) { return helper("_views", "transpose")(A); })
      .def("transpose", viewBy("transpose"))
      .def("reshape", viewBy("reshape"),
           "A view of a contiguous array in another shape.")
      .def("__getitem__", viewBy("select"))
      .def("_view", view, nb::arg("offset"), nb::arg("shape"),
           nb::arg("strides").none())
      .def("__len__",
           [](Self A) {
             if (!A.Handle.rank())
               throw nb::type_error("an array of no dimensions has no length");
             return A.layout().shape[0];
           })
      .def(
          "get", [](Self A) { return clone(A, {}).inNumPy(); },
          "A copy as a NumPy array.")
      .def(
          "to", [](Self A, nb::handle On) { return clone(A, toDevice(On)); },
          nb::arg("device").none(),
          "A copy in C order, even on the same device.")
      .def("copy_from", copy<true>, nb::arg("source"),
           nb::arg("queue") = nb::none())
      .def("copy_to", copy<false>, nb::arg("target"),
           nb::arg("queue") = nb::none())
      .def(
          "wait", [](Self A) { withoutGIL([&] { A.Handle.wait(); }); },
          "Wait for the work that kjit has enqueued on it.")
      .def(
          "__reduce__",
          [](nb::handle A) {
            return nb::make_tuple(
                helper("_pickling", "array"),
                nb::make_tuple(A.attr("get")(), A.attr("device").attr("name")));
          })
      .def("__repr__", [](nb::handle A) {
        return nb::str("<kjit.Array of {0.dtype}, shape {0.shape}, on "
                       "{0.device.name}>")
            .format(A);
      });
  bindArrayExport(Bound);

  M.def("zeros", zeros, nb::arg("shape"), nb::arg("dtype"),
        nb::arg("device") = nb::none(),
        "Allocate an array of zeros, by default on the host.");
  M.def(
      "empty", empty, nb::arg("shape"), nb::arg("dtype"),
      nb::arg("device") = nb::none(),
      "Allocate an array for the work on a queue or device, without waiting.");
  M.def(
      "array",
      [](nb::handle Source, nb::handle On) {
        if (classOf(Source).Is != Class::Aggregate)
          return clone(asArray(Source), toDevice(On));
        return clone(
            asArray(nb::module_::import_("numpy").attr("array")(Source)),
            toDevice(On));
      },
      nb::arg("source"), nb::arg("device") = nb::none(),
      "Copy any array, by default to the host.");
  M.def("asarray", asArray, nb::arg("source"),
        "Share the memory of any array.");
}
