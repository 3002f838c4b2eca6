//===- HostContext.cpp - The host's memory, queues and events -------------===//

#include "Backend/PooledContext.h"
#include "Support/Error.h"

#include <chrono>
#include <cstdlib>
#include <cstring>

using namespace kjit;
using namespace llvm;

namespace {

using Clock = std::chrono::steady_clock;

class HostEvent : public Event {
public:
  HostEvent(Clock::time_point Start, Clock::time_point End)
      : Start(Start), End(End) {}

private:
  DeviceContext &context() const override { return DeviceContext::host(); }
  Error wait() override { return Error::success(); }
  Expected<bool> isDone() override { return true; }
  Expected<double> seconds() override { return since(Start); }
  Expected<double> measureFrom(Event &Earlier) override {
    return since(static_cast<HostEvent &>(Earlier).End);
  }
  void *native() const override { return nullptr; }

  double since(Clock::time_point Then) const {
    return std::chrono::duration<double>(End - Then).count();
  }

  Clock::time_point Start, End;
};

class HostQueue : public Queue {
public:
  HostQueue(DeviceContext &Owner, bool IsDefault)
      : Queue(Owner, nullptr, IsDefault) {}

private:
  void *native() const override { return nullptr; }

  Error write(void *To, const void *From, Rows Bytes) override {
    return copy(To, From, Bytes);
  }
  Error read(void *To, const void *From, Rows Bytes) override {
    return copy(To, From, Bytes);
  }
  Error copy(void *To, const void *From, Rows Bytes) override {
    if (Bytes.isEmpty())
      return Error::success();
    if (Bytes.isContiguous())
      Bytes = {Bytes.Width * Bytes.Count};
    for (size_t I = 0; I != Bytes.Count; ++I)
      std::memmove(static_cast<char *>(To) + I * Bytes.ToPitch,
                   static_cast<const char *>(From) + I * Bytes.FromPitch,
                   Bytes.Width);
    return Error::success();
  }
  Error zero(void *To, size_t Bytes) override {
    std::fill_n(static_cast<char *>(To), Bytes, 0);
    return Error::success();
  }

  Error waitFor(Event &Before) override { return Before.wait(); }
  Expected<Ref<Event>> record(function_ref<Error()> Work) override {
    Clock::time_point Start = Clock::now();
    if (!Work)
      return makeIntrusiveRefCnt<HostEvent>(Start, Start);
    if (Error E = Work())
      return E;
    return makeIntrusiveRefCnt<HostEvent>(Start, Clock::now());
  }
  Error finish(const Twine &) override { return Error::success(); }
};

class HostContext : public PooledContext {
public:
  /// It is never destroyed, since exit handlers may still use it.
  HostContext() : PooledContext(DeviceKind::CPU, "cpu", Cap) { Retain(); }

private:
  static constexpr size_t Cap = 256 << 20;

  void *native() const override { return nullptr; }
  bool isReachable(const void *) override { return true; }

  Queue &defaultQueue() override { return Default; }
  Expected<Ref<Queue>> createQueue() override {
    return makeIntrusiveRefCnt<HostQueue>(*this, /*IsDefault=*/false);
  }
  Expected<Ref<Queue>> wrapQueue(void *Native) override {
    if (Native)
      return fail(KJIT_ERROR_ARGUMENT,
                  "the device 'cpu' has no streams to wrap");
    return Ref<Queue>(&Default);
  }
  Expected<Ref<Event>> wrapEvent(void *) override {
    return fail(KJIT_ERROR_ARGUMENT, "the device 'cpu' has no events to wrap");
  }

  Expected<void *> allocateBlock(size_t Bytes) override {
    return std::aligned_alloc(Alignment, Bytes);
  }
  void freeBlock(void *Handle) override { std::free(Handle); }

  HostQueue Default{*this, /*IsDefault=*/true};
};

} // namespace

DeviceContext &DeviceContext::host() {
  static DeviceContext &Host = *new HostContext;
  return Host;
}
