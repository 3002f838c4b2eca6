//===- DeviceChoice.h - The context that a call runs in ---------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_DEVICECHOICE_H
#define KJIT_LIB_INVOKE_DEVICECHOICE_H

#include "Invoke/Call.h"

namespace kjit {

/// For an OpenCL kernel, sets Call::Device to that of the queue, or else of the
/// first array, or else of the first image, sampler or address. If the kernel
/// may not run there it stays where it is, and binding refuses that argument.
void chooseDevice(Call &C);

/// Refuses \p What, as "an array", for not being in the call's context. \p On
/// is where it is, if that is known. The error can follow "x is 'T', but".
llvm::Error refuseElsewhere(const Call &C, const llvm::Twine &What,
                            const DeviceContext *On);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_DEVICECHOICE_H
