//===- OpenCL.cpp - PyOpenCL's objects ------------------------------------===//

#include "OpenCL.h"
#include "Array.h"
#include "Errors.h"
#include "Readers.h"
#include "Types.h"

#include <algorithm>

using namespace kjit;
using namespace kjit::python;

static void *handleOf(nb::handle Object) {
  return toAddress(Object.attr("int_ptr"));
}

/// A Device that nothing holds is torn down, which costs far more than a
/// launch. So the last few are kept, the latest first, with their queues.
Device python::openCLDevice(void *Context, void *Queue) {
  struct Known {
    void *Context, *Queue;
    Device Handle;
  };
  static auto &Recent = *new std::vector<Known>;
  auto Found = std::ranges::find_if(Recent, [&](const Known &K) {
    return K.Queue == Queue && (K.Context == Context || (Queue && !Context));
  });
  if (Found != Recent.end()) {
    std::rotate(Recent.begin(), Found, Found + 1);
    return Recent.front().Handle;
  }
  Device New = withoutGIL([&] { return opencl::device(Context, Queue); });
  Recent.insert(Recent.begin(), {New.native(), Queue, New});
  if (Recent.size() > 8) {
    Device Oldest = std::move(Recent.back().Handle);
    Recent.pop_back();
  }
  return New;
}

Device python::findOpenCLDevice(nb::handle Object) {
  switch (classOf(Object).Is) {
  case Class::PyOpenCLQueue:
    return openCLDevice(nullptr, handleOf(Object));
  case Class::PyOpenCLContext:
    return openCLDevice(handleOf(Object), nullptr);
  default:
    return {};
  }
}

Event python::findOpenCLEvent(nb::handle Object, const Device &Near) {
  if (classOf(Object).Is != Class::PyOpenCLEvent)
    return {};
  void *Native = handleOf(Object);
  kjit_event *Wrapped = nullptr;
  if (isOpenCL(Near) &&
      kjit_event_wrap(Near.handle(), Native, &Wrapped) == KJIT_OK)
    return Event(Wrapped);
  return Event::wrap(findOpenCLDevice(Object.attr("context")), Native);
}

Array python::wrapBuffer(const Device &On, void *Buffer, int64_t Offset,
                         const kjit_dtype &Element, const Axes &Of) {
  if (Offset < 0)
    throw Refusal("the offset is negative");
  kjit_arg Like = kjit_arg_shaped(kjit_arg_device_array(Element, nullptr, 1),
                                  Of.rank(), Of.Extents.data(), Of.strides());
  kjit_array *Wrapped = nullptr;
  check(kjit_opencl_wrap_buffer(On.handle(), Buffer, Offset, &Like, &Wrapped));
  Array Result(Wrapped);
  return Of.rank() ? Result : Result.reshape({});
}

/// Like PyOpenCL, it drops the events that are done, so that they cost once.
static void noteEvents(Frame &F, nb::handle Object, const Device &On) {
  nb::object Events = Object.attr("events");
  if (!PyList_Check(Events.ptr()))
    return;
  for (Py_ssize_t I = PyList_GET_SIZE(Events.ptr()); I--;) {
    nb::object Theirs = own(PySequence_GetItem(Events.ptr(), I));
    Event Ours = findOpenCLEvent(Theirs, On);
    if (Ours && Ours.isDone())
      PySequence_DelItem(Events.ptr(), I);
    else if (Ours)
      F.notes().Events.push_back(std::move(Ours));
  }
}

static void noteQueue(Frame &F, Queue Theirs) {
  std::vector<Queue> &Queues = F.notes().Queues;
  if (std::ranges::count(Queues, Theirs.handle(), &Queue::handle) == 0)
    Queues.push_back(std::move(Theirs));
}

static bool hasOpenCLQueue(const Frame &F) {
  return F.On && isOpenCL(F.On->Handle.device());
}

static Device deviceWithoutQueue(const Frame &F, nb::handle Memory) {
  if (hasOpenCLQueue(F))
    return F.On->Handle.device();
  // A pooled buffer has no attribute for its context.
  return findOpenCLDevice(helper("opencl", "_context_of")(Memory));
}

kjit_arg python::readPyOpenCLBuffer(Frame &F, nb::handle Object,
                                    const Slot &For) {
  Type Wanted = innermost(For.Ty);
  kjit_dtype Element =
      Wanted && Wanted.size() ? writable(Wanted) : dtypeOf<uint8_t>();
  nb::int_ Count(toInteger(Object.attr("size"), "its size") / Element.size);
  F.notes().MustWait |= !hasOpenCLQueue(F);
  F.revisit(Object, For);
  return F.hold(wrapBuffer(deviceWithoutQueue(F, Object), handleOf(Object), 0,
                           Element, Axes(Count)));
}

kjit_arg python::readPyOpenCLArray(Frame &F, nb::handle Object,
                                   const Slot &For) {
  nb::object Memory = Object.attr("base_data"), Theirs = Object.attr("queue");
  nb::object Handle = nb::getattr(Memory, "int_ptr", nb::none());
  if (Handle.is_none() && !Memory.is_none())
    throw Refusal("got an array in " + describeClass(Memory) +
                  ", which is not a buffer");

  Device On = Theirs.is_none() ? Device() : findOpenCLDevice(Theirs);
  bool IsAware = On && (!F.On || F.On->Handle.native() == On.queue().native());
  if (!On)
    On = deviceWithoutQueue(F, Object);
  else if (!IsAware && F.MindsEvents)
    noteQueue(F, On.queue());

  kjit_arg Arg =
      F.hold(wrapBuffer(On, Handle.is_none() ? nullptr : toAddress(Handle),
                        toInteger(Object.attr("offset"), "its offset"),
                        F.elementType(Object.attr("dtype"), For),
                        Axes(Object.attr("shape"), Object.attr("strides"))));
  if (!F.MindsEvents)
    return Arg;
  noteEvents(F, Object, On);
  if (For.IsWritten && !IsAware)
    F.notes().Unaware.emplace_back(nb::borrow(Object),
                                   F.On ? F.On->Handle : On.queue());
  F.revisit(Object, For);
  return Arg;
}

void python::notifyPyOpenCL(Frame &F) {
  for (const auto &[Object, On] : F.notes().Unaware)
    Object.attr("add_event")(
        helper("opencl", "export")(EventObject{{}, On.record()}));
}

static ArrayObject makeArray(const Device &On, nb::handle Memory,
                             nb::handle Extents, nb::handle Like,
                             nb::handle Strides, int64_t Offset,
                             nb::handle Owner) {
  Frame F;
  kjit_dtype Element = F.elementType(asNumPyType(Like), {});
  return {nb::borrow(Owner), F.Structured,
          wrapBuffer(On, toAddress(Memory), Offset, Element,
                     Axes(Extents, Strides))};
}

void python::bindOpenCL(nb::module_ &M) {
  M.def(
      "opencl_device",
      [](nb::handle Context, nb::handle Queue) {
        return openCLDevice(toAddress(Context), toAddress(Queue));
      },
      nb::arg("context"), nb::arg("queue"));
  M.def("opencl_array", makeArray, nb::arg("device"), nb::arg("mem"),
        nb::arg("shape"), nb::arg("dtype"), nb::arg("strides").none(),
        nb::arg("offset"), nb::arg("owner").none());
  M.def(
      "opencl_buffer",
      [](const ArrayObject &A) {
        auto [Memory, Offset] = opencl::buffer(A.Handle);
        return nb::make_tuple(toInteger(Memory), Offset);
      },
      nb::arg("array"));
}
