//===- PlainCall.cpp - Calls with numbers and NumPy's arrays --------------===//
//
// Releasing the GIL takes longer than all the rest of such a call. So it is
// kept where no thread can miss it, as docs/python.md tells.
//
//===----------------------------------------------------------------------===//

#include "PlainCall.h"
#include "Calls.h"
#include "Errors.h"
#include "Values.h"

#include <bit>
#include <chrono>

using namespace kjit;
using namespace kjit::python;

static constexpr size_t MaxArguments = 32;

namespace {

/// What the library needs for a call.
struct Request {
  kjit_status enter(const KernelObject &K) {
    const kjit_dtype *Returns = K.Table->ResultType;
    return kjit_kernel_call(K.Handle.handle(), Args, K.Table->Free.size(),
                            nullptr, Returns, Returns ? Result : nullptr);
  }

  kjit_arg Args[MaxArguments];
  alignas(32) char Result[32];
};

} // namespace

bool python::takesPlainCalls(const KernelObject &K) {
  const Parameters &Table = *K.Table;
  return !K.Settings.IsPending && !K.Settings.On && !K.Revisited &&
         !K.Speaks.Addresses && !Table.NamesPositions && !Table.IsOnCUDA &&
         Table.Free.size() <= MaxArguments &&
         Table.Result.size() <= sizeof(Request::Result);
}

/// An integer's magnitude, or an array's elements.
NB_INLINE static uint64_t sizeOf(const kjit_arg &Arg) {
  if (Arg.kind == KJIT_ARG_VALUE)
    return Arg.type.kind != KJIT_TYPE_INT ? 0
           : Arg.value.i64 < 0            ? -Arg.value.u64
                                          : Arg.value.u64;
  uint64_t Count = Arg.count;
  for (size_t Axis = 0; Axis != Arg.rank; ++Axis)
    Count *= Arg.shape[Axis];
  return Count;
}

/// Releases the GIL, and finds out whether later calls have to.
NB_NOINLINE static kjit_status enterTimed(const KernelObject &K, Request &R) {
  using Clock = std::chrono::steady_clock;
  Clock::duration Taken;
  kjit_status Status = withoutGIL([&] {
    Clock::time_point Start = Clock::now();
    kjit_status Entered = R.enter(K);
    Taken = Clock::now() - Start;
    return Entered;
  });
  const Parameters &Table = *K.Table;
  if (Status != KJIT_OK || Taken > std::chrono::microseconds(10) ||
      Table.Calls == Parameters::NeedOthers)
    return Status;
  Table.Calls = Parameters::MayBeBrief;
  // Rounded up, so that an argument that counts the calls seldom comes here.
  for (size_t I = 0; I != Table.Free.size(); ++I)
    if (uint64_t Size = sizeOf(R.Args[I]))
      Table.Free[I]->BriefUpTo = UINT64_MAX >> std::countl_zero(Size);
    else
      Table.Free[I]->BriefUpTo = 0;
  return Status;
}

NB_INLINE static kjit_status enter(const KernelObject &K, Request &R,
                                   bool IsSmall) {
  auto &Calls = K.Table->Calls;
  PyThreadState *Own =
      Calls == Parameters::NeedOthers ? nullptr : onlyThreadState();
  if (!Own)
    return withoutGIL([&] { return R.enter(K); });
  if (Calls != Parameters::MayBeBrief || !IsSmall)
    return enterTimed(K, R);
  kjit_status Status = R.enter(K);
  // A thread has come into Python from outside, and has been kept waiting.
  if (Own->prev)
    Calls = Parameters::NeedOthers;
  return Status;
}

/// Out of line, to leave the registers to the other arguments.
NB_NOINLINE static bool tryShaped(Frame &F, PyObject *Value, kjit_arg &Out) {
  return F.tryShaped(Value, Out);
}

PyObject *python::callPlainly(PyObject *Self, PyObject *const *Values,
                              size_t Count, PyObject *Keywords) try {
  const KernelObject &K = KernelObject::of(Self);
  const Parameters &Table = *K.Table;
  if (Keywords || size_t(PyVectorcall_NARGS(Count)) != Table.Free.size())
    return callKernel(Self, Values, Count, Keywords);
  Frame F(Self);
  Request R;
  bool IsSmall = true;
  kjit_arg *Arg = R.Args;
  PyObject *const *Value = Values;
  for (const Parameter *P : Table.Free) {
    if (!Frame::tryFlat(*Value, P->For, *Arg)) [[unlikely]]
      if (!tryShaped(F, *Value, *Arg))
        return callKernel(Self, Values, Count, Keywords);
    if (sizeOf(*Arg) > P->BriefUpTo)
      IsSmall = false;
    ++Value;
    ++Arg;
  }
  check(enter(K, R, IsSmall));
  if (!Table.ResultType)
    Py_RETURN_NONE;
  return toPython(Table.Result, R.Result, Self).release().ptr();
} catch (const std::exception &) {
  setErrorFromException();
  return nullptr;
}
