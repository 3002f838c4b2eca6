//===- Frame.cpp - Python's objects as arguments --------------------------===//

#include "Frame.h"
#include "Errors.h"
#include "Readers.h"
#include "Types.h"

#include <algorithm>

using namespace kjit;
using namespace kjit::python;

namespace {

/// Turns a list that holds itself, or adapters in a ring, into a
/// RecursionError.
struct Nesting {
  Nesting() {
    if (Py_EnterRecursiveCall(" while reading an argument"))
      throw nb::python_error();
  }
  ~Nesting() { Py_LeaveRecursiveCall(); }
};

} // namespace

static kjit_arg readAdapted(Frame &F, nb::handle Object, const Slot &For,
                            nb::handle Adapter) {
  Nesting Deeper;
  nb::object Adapted;
  try {
    Adapted = Function(Adapter)(Object, toPython(For.Ty, F.Owner));
  } catch (nb::python_error &E) {
    rethrowAsRefusal(E);
  }
  F.keep(Adapted);
  return F.read(Adapted, For);
}

/// The adapter takes a hundred times as long as ctypes would, and its verdict
/// depends only on the class. So it is asked once.
static kjit_arg readCTypesPointer(Frame &F, nb::handle Object, const Slot &For,
                                  nb::handle Adapter) {
  if (!For.Matched || !isPointer(For.Ty) || F.IsBinding)
    return readAdapted(F, Object, For, Adapter);
  if (!For.Matched->is(Object.type())) {
    kjit_arg Checked = readAdapted(F, Object, For, Adapter);
    *For.Matched = nb::borrow(Object.type());
    return Checked;
  }
  Py_buffer Held;
  if (PyObject_GetBuffer(Object.ptr(), &Held, PyBUF_FULL_RO))
    throw nb::python_error();
  void *Address = nullptr;
  std::memcpy(&Address, Held.buf, sizeof Address);
  PyBuffer_Release(&Held);
  return Address ? kjit_arg_of(KJIT_ARG_POINTER, pointeeOf(For.Ty), Address, 0)
                 : kjit_arg_null();
}

static kjit_arg readOther(Frame &F, nb::handle Object, const Slot &For) {
  // Arrays have the methods of numbers too, so those come last.
  for (ProtocolReader *Read : {readBuffer, readCUDAArrayInterface, readDLPack,
                               readArrayInterface, readNumberLike})
    if (std::optional<kjit_arg> Arg = Read(F, Object, For))
      return *Arg;
  throw Refusal("got " + describeClass(Object));
}

kjit_arg Frame::read(nb::handle Object, const Slot &For) {
  if (Py_TYPE(Object.ptr()) == NDArrayClass)
    return readNumPyArray(*this, Object, For);
  if (Object.is_none())
    return kjit_arg_null();
  switch (Class Of = classOf(Object); Of.Is) {
  case Class::Adapted:
    return readAdapted(*this, Object, For, Of.Adapter);
  case Class::CTypesPointer:
    return readCTypesPointer(*this, Object, For, Of.Adapter);
  case Class::Number:
    return readNumber(*this, Object, For);
  case Class::Text:
    return readText(*this, Object, For);
  case Class::Aggregate: {
    Nesting Deeper;
    return readAggregate(*this, Object, For);
  }
  case Class::NumPyArray:
    return readNumPyArray(*this, Object, For);
  case Class::NumPyScalar:
    return readNumPyScalar(*this, Object, For);
  case Class::KjitArray:
    return readKjitArray(*this, Object, For);
  case Class::KjitToken:
    return readToken(*this, Object, For);
  case Class::KjitLoan:
    return readLoan(*this, Object, For);
  case Class::KjitKernel:
    return readKernel(*this, Object, For);
  case Class::CuPyArray:
    return readCuPyArray(*this, Object, For);
  case Class::PyOpenCLArray:
    return readPyOpenCLArray(*this, Object, For);
  case Class::PyOpenCLBuffer:
    return readPyOpenCLBuffer(*this, Object, For);
  case Class::Exchanged:
    return readExchanged(*this, Object, For, Of);
  default:
    if (Of.IsPyTorch)
      checkPyTorch(Object);
    return readOther(*this, Object, For);
  }
}

void *Frame::allocateBlock(size_t Bytes) {
  size_t Count = Bytes / sizeof(std::max_align_t) + 1;
  return notes().Blocks.emplace_back(new std::max_align_t[Count]).get();
}

const char *Frame::save(std::string_view Text) {
  char *Copy = allocate<char>(Text.size() + 1);
  Copy[Text.copy(Copy, Text.size())] = '\0';
  return Copy;
}

kjit_arg Frame::value(const kjit_dtype &Type, const void *Bytes) {
  if (Type.size <= sizeof(kjit_arg::value))
    return kjit_arg_small(Type, Bytes);
  return kjit_arg_value(
      Type, std::memcpy(allocate<char>(Type.size), Bytes, Type.size));
}

nb::list Frame::kept() {
  nb::list All;
  for (const nb::object &Object : notes().Kept)
    All.append(Object);
  return All;
}

kjit_dtype Frame::elementType(nb::handle Given, const Slot &For) {
  if (std::optional<kjit_dtype> Number = toNumberType(Given))
    return *Number;
  Structured = nb::borrow(Given);
  // The C ABI's types have no offsets or names, so the match is made here.
  Type Wanted = innermost(For.Ty);
  if (Wanted && !Wanted.size())
    Wanted = Type();
  if (!For.Matched || !For.Matched->is(Given)) {
    nb::object Reason =
        helper("_records", "mismatch")(Given, toPython(Wanted, Owner));
    if (!Reason.is_none())
      throw Refusal(toString(Reason));
    if (For.Matched)
      *For.Matched = nb::borrow(Given);
  }
  if (!Wanted)
    return kjit_dtype_of(KJIT_TYPE_STRUCT,
                         nb::cast<size_t>(Given.attr("itemsize")));
  return writable(Wanted);
}

void Frame::orderWith(Stream Theirs) {
  if (Theirs.isOrderedWith(stream()))
    return;
  std::vector<Stream> &Streams = notes().Streams;
  if (std::ranges::count(Streams, Theirs.Handle, &Stream::Handle) == 0)
    Streams.push_back(Theirs);
}

/// The library refuses the arrays of any other context.
static std::vector<Queue> ownersOf(const Frame::Notes &Notes, const Queue &Q) {
  std::vector<Queue> Owners;
  for (const Queue &Theirs : Notes.Queues)
    if (Theirs.device().native() == Q.device().native())
      Owners.push_back(Theirs);
  if (!Notes.Streams.empty() && isCUDA(Q.device()))
    for (Stream Theirs : Notes.Streams)
      Owners.push_back(Queue::wrap(Q.device(), Theirs.Handle));
  return Owners;
}

void Frame::orderBefore(const Queue &Q) {
  if (!More)
    return;
  More->Owners = ownersOf(*More, Q);
  for (const Queue &Theirs : More->Owners)
    Q.waitFor(Theirs.record());
}

void Frame::orderAfter(const Queue &Q) {
  if (!More || More->Owners.empty())
    return;
  Event Done = Q.record();
  for (const Queue &Theirs : More->Owners)
    Theirs.waitFor(Done);
}
