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
    In->collect();
    return conclude(R);
  }

  Expected<bool> isDone() override {
    CUresult R = In->run([&] { return In->Driver.cuEventQuery(Handle); });
    if (R == CUresult::NotReady)
      return false;
    In->sweep();
    if (Error E = conclude(R))
      return E;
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

  Error conclude(CUresult Answer) const {
    return In->Driver.check(Answer, "cannot wait for an event on '" +
                                        Twine(In->name()) + "'");
  }
  Expected<double> since(CUevent Earlier) const;

  Ref<Context> In;
  CUevent Handle;
  PooledEvent Start;
  std::shared_ptr<OpaqueEvent> End;
};

} // namespace

Error CUDAEvent::record(Stream &On, function_ref<Error()> Work) {
  auto Check = [&](CUresult R) {
    return In->Driver.check(R, "cannot record an event on '" +
                                   Twine(In->name()) + "'");
  };
  if (Work) {
    if (Error E = Check(In->enter(
            [&] { return In->record(Start, EventKind::Timed, On.Handle); })))
      return E;
    if (Error E = Work())
      return E;
  }
  CUresult R = On.record(End, /*AfterAll=*/!Work);
  Handle = End.get();
  return Check(R);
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
