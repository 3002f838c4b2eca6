//===- Loopy.cpp - A launch as loopy's PyOpenCL target makes it -----------===//
//
// On a platform such as PoCL, a caller that falls behind the device pays for
// waking it at every launch. So the microseconds that Python would take for
// this count, and then count again. kjit/loopy/_pyopencl.py is the other half.
//
//===----------------------------------------------------------------------===//

#include "Array.h"
#include "Errors.h"
#include "Invocation.h"
#include "OpenCL.h"

#include <nanobind/stl/vector.h>

using namespace kjit;
using namespace kjit::python;

namespace {

/// Of PyOpenCL's arrays, among the arguments.
using Positions = std::vector<size_t>;

/// The attributes of a PyOpenCL array that a view is made of, and then the one
/// that holds their values at that time, followed by the view.
enum Field : size_t { BaseData, DType, Dims, Steps, Start, Remembered };

struct Launcher {
  /// A Kernel, or a function that gives something with an `event`.
  nb::object Launch;
  size_t NumArgs;
  Device On;
  /// Their events go first; they get the new one; they pass as kjit's arrays.
  Positions Awaited, Written, Viewed;
  /// Has the queue wait for a list of events.
  nb::object WaitFor;
  /// pyopencl.Event, and its from_int_ptr.
  nb::object EventClass, Export;
  /// The queue's own latest event, which needs no waiting for.
  nb::object Last;

  References<2> references() const { return {Launch, WaitFor}; }

  void awaitEventsOf(nb::handle Theirs) const;
  nb::object viewOf(nb::handle Theirs) const;
  nb::object run(PyObject *const *Args) const;
  void addEventTo(nb::handle Theirs, nb::handle Done) const;
  nb::object operator()(PyObject *const *Args);
};

} // namespace

static nb::handle nameOf(size_t F) {
  static PyObject *const Names[] = {PyUnicode_InternFromString("base_data"),
                                    PyUnicode_InternFromString("dtype"),
                                    PyUnicode_InternFromString("shape"),
                                    PyUnicode_InternFromString("strides"),
                                    PyUnicode_InternFromString("offset"),
                                    PyUnicode_InternFromString("_kjit")};
  return Names[F];
}

/// Null unless \p Theirs has a view, and no attribute has been assigned since.
static nb::object findView(nb::handle Theirs) {
  nb::object Known = nb::getattr(Theirs, nameOf(Remembered), nb::none());
  if (!PyTuple_Check(Known.ptr()) || nb::len(Known) != Remembered + 1)
    return {};
  for (size_t F = 0; F != Remembered; ++F)
    if (!nb::getattr(Theirs, nameOf(F)).is(PyTuple_GET_ITEM(Known.ptr(), F)))
      return {};
  return nb::borrow(PyTuple_GET_ITEM(Known.ptr(), Remembered));
}

static nb::list eventsOf(nb::handle Theirs) {
  return nb::cast<nb::list>(Theirs.attr("events"));
}

void Launcher::awaitEventsOf(nb::handle Theirs) const {
  nb::list Events = eventsOf(Theirs);
  if (!Events.empty() && (Events.size() > 1 || !Last.is(Events[0])))
    WaitFor(Events);
}

/// Making the view costs as much as a launch, so the array keeps it. One that
/// has no plain view passes as it is, and the call says what is wrong with it.
nb::object Launcher::viewOf(nb::handle Theirs) const {
  nb::object View = findView(Theirs);
  if (const auto *Known = View ? dynCast<ArrayObject>(View) : nullptr)
    if (Known->Handle.device() == On)
      return View;

  std::array<nb::object, Remembered> Fields;
  for (size_t F = 0; F != Remembered; ++F)
    Fields[F] = nb::getattr(Theirs, nameOf(F));
  nb::object Buffer = nb::getattr(Fields[BaseData], "int_ptr", nb::none());
  std::optional<kjit_dtype> Element = toNumberType(Fields[DType]);
  if (Buffer.is_none() || !Element)
    return nb::borrow(Theirs);
  try {
    View = nb::cast(
        ArrayObject{Fields[BaseData],
                    {},
                    wrapBuffer(On, toAddress(Buffer),
                               toInteger(Fields[Start], "its offset"), *Element,
                               Axes(Fields[Dims], Fields[Steps]))});
  } catch (const Error &) {
    return nb::borrow(Theirs);
  }
  nb::setattr(Theirs, nameOf(Remembered),
              nb::make_tuple(Fields[BaseData], Fields[DType], Fields[Dims],
                             Fields[Steps], Fields[Start], View));
  return View;
}

/// Gives PyOpenCL's event.
nb::object Launcher::run(PyObject *const *Args) const {
  const auto *K = dynCast<KernelObject>(Launch);
  if (!K) {
    nb::object Done =
        own(PyObject_Vectorcall(Launch.ptr(), Args, NumArgs, nullptr))
            .attr("event");
    return Export(toInteger(nb::cast<EventObject &>(Done).Handle.native()));
  }
  Invocation Call(Launch, *K, {Args, NumArgs, nullptr}, Invocation::ToRun);
  Invocation::Outcome Made = Call.run();
  return Export(toInteger(kjit_event_native(kjit_result_event(Made.get()))));
}

/// The event takes the place of one that it has waited for, where add_event
/// would block the host. That of a transfer, a subclass, blocks if dropped.
void Launcher::addEventTo(nb::handle Theirs, nb::handle Done) const {
  nb::list Events = eventsOf(Theirs);
  size_t Count = Events.size();
  if (Count && nb::handle(Events[Count - 1]).type().is(EventClass))
    Events[Count - 1] = Done;
  else
    Events.append(Done);
}

nb::object Launcher::operator()(PyObject *const *Args) {
  for (size_t I : Awaited)
    awaitEventsOf(Args[I]);
  nb::object Passed = own(PyTuple_New(NumArgs));
  PyObject **Slots = &PyTuple_GET_ITEM(Passed.ptr(), 0);
  for (size_t I : Viewed)
    Slots[I] = viewOf(Args[I]).release().ptr();
  for (size_t I = 0; I != NumArgs; ++I)
    if (!Slots[I])
      Slots[I] = Py_NewRef(Args[I]);

  nb::object Done = run(Slots);
  for (size_t I : Written)
    addEventTo(Args[I], Done);
  return Last = Done;
}

static PyObject *launch(PyObject *Self, PyObject *const *Args,
                        Py_ssize_t Count) try {
  Launcher &L = *nb::inst_ptr<Launcher>(Self);
  if (size_t(Count) != L.NumArgs)
    throw Refusal("a launch takes every argument");
  return L(Args).release().ptr();
} catch (const std::exception &) {
  setErrorFromException();
  return nullptr;
}

static nb::object makeLauncher(nb::object Launch, size_t NumArgs, Device On,
                               Positions Awaited, Positions Written,
                               Positions Viewed, nb::object WaitFor) {
  for (const Positions *Each : {&Awaited, &Written, &Viewed})
    for (size_t I : *Each)
      if (I >= NumArgs)
        throw Refusal("a position is beyond the arguments");
  nb::object EventClass = nb::module_::import_("pyopencl").attr("Event");
  nb::object State = nb::cast(
      Launcher{std::move(Launch), NumArgs, std::move(On), std::move(Awaited),
               std::move(Written), std::move(Viewed), std::move(WaitFor),
               EventClass, EventClass.attr("from_int_ptr"), nb::none()});
  static PyMethodDef Definition = {
      "launch",
      reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(launch)),
      METH_FASTCALL, nullptr};
  return own(PyCFunction_New(&Definition, State.ptr()));
}

void python::bindLoopy(nb::module_ &M) {
  // NOLINTNEXTLINE(bugprone-unused-raii): making it registers the class.
  nb::class_<Launcher>(M, "_Launcher", collected<Launcher>());
  M.def("pyopencl_launcher", makeLauncher, nb::arg("launch"), nb::arg("count"),
        nb::arg("device"), nb::arg("awaited"), nb::arg("written"),
        nb::arg("viewed"), nb::arg("wait_for"));
}
