//===- LaunchCheck.cpp - What a kjit_launch must be -----------------------===//

#include "Invoke/LaunchCheck.h"
#include "Invoke/Callee.h"
#include "Support/Error.h"
#include "Support/Handles.h"

using namespace kjit;
using namespace llvm;

Error kjit::validate(const kjit_launch &How) {
  if (How.flags >= 2 * KJIT_LAUNCH_SETS_SHARED)
    return fail(KJIT_ERROR_ARGUMENT,
                "the launch has flags that this version of kjit lacks");
  if (How.num_wait_for &&
      (!How.wait_for ||
       is_contained(ArrayRef(How.wait_for, How.num_wait_for), nullptr)))
    return fail(KJIT_ERROR_ARGUMENT, "an event to wait for is null");
  if ((How.flags & KJIT_LAUNCH_HOST_OUTPUTS) &&
      (How.flags & KJIT_LAUNCH_DEVICE_OUTPUTS))
    return fail(KJIT_ERROR_ARGUMENT,
                "its outputs are asked for on both the host and the device");
  return Error::success();
}

Error kjit::checkLaunch(const Callee &K, const kjit_launch &How) {
  if (Error E = validate(How))
    return K.refuse(std::move(E));
  if (!K.Entry.Launch &&
      (How.grid.rank || How.size.rank || How.block.rank || How.shared))
    return K.refuse(
        "a C or C++ kernel takes no grid, size, block or shared memory" +
        Twine(K.isOnGPU() ? ": kjit chooses them for each parallel loop" : ""));
  if (!How.queue)
    return Error::success();
  DeviceContext &Other = unwrap(How.queue)->context();
  if (K.mayRunOn(Other))
    return Error::success();
  return K.refuse(
      formatv("it is on {0}, but the queue is {1} {2}", K.Device->name(),
              Other.name() == K.Device->name() ? "in another context of" : "on",
              Other.name()));
}
