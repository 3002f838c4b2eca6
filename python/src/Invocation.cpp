//===- Invocation.cpp - One call of a kernel from Python ------------------===//

#include "Invocation.h"
#include "Errors.h"
#include "Loans.h"
#include "Readers.h"
#include "Types.h"

#include <algorithm>

using namespace kjit;
using namespace kjit::python;

//===----------------------------------------------------------------------===//
// Reading the arguments
//===----------------------------------------------------------------------===//

static bool isReserved(std::string_view Word) {
  return nb::module_::import_("keyword").attr("iskeyword")(Word).is(Py_True);
}

void Invocation::addKeywords(CallArguments Given) {
  const Parameters &Table = *K.Table;
  size_t Next = Given.NumPositional;
  for (size_t I = Given.NumPositional, End = Given.size(); I != End; ++I) {
    PyObject *Key = PyTuple_GET_ITEM(Given.Keywords, I - Given.NumPositional);
    if (K.Speaks.Keywords)
      Key = PyDict_GetItem(K.Speaks.Keywords.ptr(), Key);
    if (!Key)
      continue;
    const Parameter *P = Table.findInterned(Key, Next);
    if (!P) {
      Current = nullptr;
      CurrentName = nullptr;
      std::string Name = toCString(toString(Key));
      P = Table.find(Name);
      if (!P && Name.ends_with('_') &&
          isReserved(Name.substr(0, Name.size() - 1))) {
        Name.pop_back();
        P = Table.find(Name);
      }
      CurrentName = F.save(Name);
    }
    add(Given.Values[I], P, P ? P->Name.c_str() : CurrentName);
  }
}

kjit_arg Invocation::readUnusual(PyObject *Value, const char *Keyword) {
  Slot For;
  if (Current) {
    For = Current->For;
  } else if (!Keyword) {
    // The library will say that there are too many.
    return kjit_arg_null();
  } else if (const kjit_type *Part = nullptr;
             kjit_kernel_find_type(K.Handle.handle(), Keyword, &Part) ==
             KJIT_OK) {
    For.Ty = Type(Part);
    For.Name = Keyword;
  } else {
    // Only an integer can be for a new name. For the rest, the fault to report
    // is that there is no such parameter.
    try {
      return F.read(Value, For);
    } catch (const Refusal &) {
      return kjit_arg_null();
    }
  }
  if (Why == ToSpecialize)
    For.Name = nullptr;

  kjit_arg Arg;
  F.read(Value, For, Arg);
  if (!Current || !Current->TakesAddress || Arg.kind != KJIT_ARG_VALUE ||
      (Arg.type.kind != KJIT_TYPE_INT && Arg.type.kind != KJIT_TYPE_UINT))
    return Arg;
  static constexpr kjit_dtype Word = dtypeOf<uintptr_t>();
  void *Address = nullptr;
  check(kjit_convert(&Word, &Address, &Arg.type, &Arg.value, 1));
  return Address ? kjit_arg_of(KJIT_ARG_POINTER, pointeeOf(For.Ty), Address, 0)
                 : kjit_arg_null();
}

void Invocation::countNotes(Source &Out) {
  Frame::Notes &Notes = F.notes();
  Out.NumKept = Notes.Kept.size();
  Out.NumRevisited = Notes.Revisited.size();
  Out.NumParts = Notes.Parts.size();
}

/// Notes the work that is now pending on a bound array.
static void revisit(Frame &F, nb::handle Entry) {
  nb::handle Object = PyTuple_GET_ITEM(Entry.ptr(), 0);
  if (Object.is_none())
    noteCuPyStream(F);
  else if (dynCast<LoanObject>(Object))
    F.notes().Loans.push_back(nb::borrow(Entry));
  else
    F.read(Object, {Type(), PyTuple_GET_ITEM(Entry.ptr(), 1) == Py_True});
}

void Invocation::finishReading() {
  if (K.Revisited && (Why == ToRun || Why == ToExplain))
    for (nb::handle Entry : nb::borrow<nb::tuple>(K.Revisited))
      revisit(F, Entry);
  if (!F.hasNotes() || F.notes().Parts.empty())
    return;
  const std::vector<kjit_arg> &Parts = F.notes().Parts;
  auto *Whole = F.allocate<kjit_arg>(NumArgs + Parts.size());
  std::ranges::copy(Parts, std::copy_n(Args, NumArgs, Whole));
  Args = Whole;
  NumArgs += Parts.size();
}

void Invocation::refuseByPosition() {
  throw Refusal("it takes its arguments by keyword only");
}

void Invocation::refuse(const Error &Reason) const {
  if (Reason.status() != KJIT_ERROR_ARGUMENT)
    throw Reason;
  std::string Text = Reason.what();
  size_t Index = Current ? Current - K.Table->All.data() : SIZE_MAX;
  if (!Current && CurrentName)
    Text = "for '" + std::string(CurrentName) + "', " + Text;
  detail::raise(kjit_kernel_refuse(K.Handle.handle(), Index, Text.c_str()));
}

//===----------------------------------------------------------------------===//
// Making the call
//===----------------------------------------------------------------------===//

namespace {

/// The call whose loans and allocator this thread may be asked for.
struct ActiveCall {
  explicit ActiveCall(Invocation &Call)
      : Call(Call), Outer(std::exchange(Innermost, this)) {}
  ~ActiveCall() { Innermost = Outer; }

  static inline thread_local ActiveCall *Innermost = nullptr;

  Invocation &Call;
  ActiveCall *Outer;
  /// The first exception of a callback, which the caller gets as it is.
  std::exception_ptr Thrown;
  std::string Why;
};

} // namespace

const char *
Invocation::callBack(const std::function<void(Invocation &)> &Work) noexcept {
  WithGIL Held;
  ActiveCall &Active = *ActiveCall::Innermost;
  try {
    Work(Active.Call);
    return nullptr;
  } catch (const Error &E) {
    return (Active.Why = E.what()).c_str();
  } catch (const std::exception &) {
    if (!Active.Thrown)
      Active.Thrown = std::current_exception();
    return "it raised an exception";
  } catch (...) {
    stall();
  }
}

Invocation::Outcome Invocation::run() {
  Outcome Made(nullptr, kjit_result_release);
  perform([&](const kjit_arg *All, size_t Count, const kjit_launch *How) {
    kjit_result *Out = nullptr;
    kjit_status Status =
        kjit_kernel_run(K.Handle.handle(), All, Count, How, &Out);
    Made.reset(Out);
    return Status;
  });
  return Made;
}

void Invocation::performInFull(const Entry &Enter) {
  const LaunchSettings &S = K.Settings;
  Frame::Notes &Notes = F.notes();
  std::vector<kjit_event *> Events;
  Events.reserve(Notes.Events.size());
  for (const Event &Before : Notes.Events)
    Events.push_back(Before.handle());
  if (S.Events)
    for (nb::handle Before : nb::borrow<nb::tuple>(S.Events))
      Events.push_back(nb::inst_ptr<EventObject>(Before)->Handle.handle());

  kjit_launch How = S.How;
  How.wait_for = Events.data();
  How.num_wait_for = Events.size();
  How.allocator = S.Allocator ? callAllocator : nullptr;
  How.flags |= Notes.MustWait ? KJIT_LAUNCH_WAIT : 0;
  bool IsPending = S.IsPending || !Events.empty() || Notes.MustWait;

  ActiveCall Active(*this);
  Queue On;
  if (Why == ToRun && (S.On || F.TakesCUDA))
    On = S.On ? S.On->Handle : device().queue();
  kjit_status Status = withoutGIL([&] {
    if (On)
      F.orderBefore(On);
    kjit_status Entered = Enter(Args, NumArgs, IsPending ? &How : nullptr);
    if (On && Entered == KJIT_OK)
      F.orderAfter(On);
    return Entered;
  });
  if (Active.Thrown)
    std::rethrow_exception(Active.Thrown);
  check(Status);
  if (Why == ToRun)
    notifyPyOpenCL(F);
}
