//===- CUDAEvent.cpp - A point in a CUDA stream ---------------------------===//

#include "Backend/CUDA/CUDAEvent.h"

using namespace kjit;
using namespace kjit::cuda;
using namespace llvm;

namespace {

class CUDAEvent : public Event {
public:
  CUDAEvent(Context &In, CUevent Borrowed) : In(&In), Handle(Borrowed) {}

  Error record(Stream &On, function_ref<Error()> Work);

private:
  DeviceContext &context() const override { return *In; }
  void *native() const override { return Handle; }

  Error wait() override {
    CUresult R = In->run([&] { return In->Driver.cuEventSynchronize(Handle); });
    Error Outcome = conclude(R);
    In->collect();
    return Outcome;
  }

  Expected<bool> isDone() override {
    CUresult R = In->run([&] { return In->Driver.cuEventQuery(Handle); });
    if (R == CUresult::NotReady)
      return false;
    Error Outcome = conclude(R);
    In->sweep();
    if (Outcome)
      return Outcome;
    return true;
  }

  Expected<double> seconds() override {
    if (Error E = wait())
      return E;
    return Start ? since(Start.get()) : 0.0;
  }

  Expected<double> measureFrom(Event &Earlier) override {
    if (Error E = Earlier.wait())
      return E;
    if (Error E = wait())
      return E;
    return since(static_cast<CUevent>(Earlier.native()));
  }

  Error conclude(CUresult Answer);
  Expected<double> since(CUevent Earlier) const;

  Ref<Context> In;
  CUevent Handle;
  PooledEvent Start, End;
  /// What is known to be done when this is, if anything.
  Ref<Timeline> Covered;
  Timeline::Time CoveredUntil = 0;
};

} // namespace

Error CUDAEvent::record(Stream &On, function_ref<Error()> Work) {
  auto Record = [&](PooledEvent &Out, CUstream Where) {
    return In->Driver.check(
        In->enter([&] { return In->record(Out, EventKind::Timed, Where); }),
        "cannot record an event on '" + Twine(In->name()) + "'");
  };
  if (Work) {
    if (Error E = Record(Start, On.Handle))
      return E;
    if (Error E = Work())
      return E;
  }
  CoveredUntil = On.now();
  CUstream Watched = On.watched();
  if (!Work || Watched == On.Handle)
    Covered = &On;
  Error Outcome = Record(End, Work ? On.Handle : Watched);
  Handle = End.get();
  return Outcome;
}

Error CUDAEvent::conclude(CUresult Answer) {
  if (Covered && Answer == CUresult::Success)
    Covered->advanceTo(CoveredUntil);
  return In->Driver.check(Answer, "cannot wait for an event on '" +
                                      Twine(In->name()) + "'");
}

Expected<double> CUDAEvent::since(CUevent Earlier) const {
  float Milliseconds = 0;
  if (Error E = In->run("cannot read the time of an event", [&] {
        return In->Driver.cuEventElapsedTime(&Milliseconds, Earlier, Handle);
      }))
    return E;
  return Milliseconds / 1e3;
}

Expected<Ref<Event>> cuda::recordEvent(Stream &On, function_ref<Error()> Work) {
  auto New = makeIntrusiveRefCnt<CUDAEvent>(On.In, nullptr);
  if (Error E = New->record(On, Work))
    return E;
  return New;
}

Ref<Event> cuda::borrowEvent(Context &In, CUevent Handle) {
  return makeIntrusiveRefCnt<CUDAEvent>(In, Handle);
}
