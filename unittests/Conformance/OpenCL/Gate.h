//===- Gate.h - Holds a queue back until the test goes on -------*- C++ -*-===//
#ifndef KJIT_UNITTESTS_CONFORMANCE_OPENCL_GATE_H
#define KJIT_UNITTESTS_CONFORMANCE_OPENCL_GATE_H

#include "Conformance/OpenCL/OpenCLHarness.h"

#include <future>
#include <thread>

namespace kjit::test {

/// A user event. What waits for it cannot run before open(), so a test decides
/// the order of things, not the clock.
class Gate {
public:
  explicit Gate(cl_context Context)
      : Event(create<RawEvent>(clCreateUserEvent, Context)),
        // Turns a deadlock into a failure.
        Opener([this, Asked = Request.get_future()] {
          if (Asked.wait_for(std::chrono::minutes(1)) !=
              std::future_status::ready)
            ADD_FAILURE() << "a call has blocked behind the gate";
          EXPECT_EQ(clSetUserEventStatus(Event, CL_COMPLETE), CL_SUCCESS);
        }) {}
  ~Gate() { open(); }

  cl_event event() const { return Event; }

  /// Makes the later work of \p Commands wait.
  void hold(cl_command_queue Commands) const {
    cl_event Held = Event;
    checkCL(clEnqueueBarrierWithWaitList(Commands, 1, &Held, nullptr));
  }

  void open() {
    if (!Opener.joinable())
      return;
    Request.set_value();
    Opener.join();
  }

private:
  RawEvent Event;
  std::promise<void> Request;
  std::thread Opener;
};

} // namespace kjit::test

#endif // KJIT_UNITTESTS_CONFORMANCE_OPENCL_GATE_H
