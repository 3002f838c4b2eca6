//===- Outputs.h - The arrays that a call makes and gives back --*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_OUTPUTS_H
#define KJIT_LIB_INVOKE_OUTPUTS_H

#include "Invoke/Call.h"

namespace kjit {

/// What a kjit_result is.
struct CallResult : Counted<CallResult> {
  /// The return value, at the start of this.
  Ref<Buffer> Value;
  std::vector<std::pair<std::string, Ref<Array>>> Outputs;
  Ref<Event> Done;
};

/// On a GPU, decides where the arrays that are left out go. Scratch that nobody
/// gets to see stays there.
void placeOutputs(Call &C);

/// Allocates and zeroes them, on \p Q if they are on its device.
llvm::Error allocateOutputs(Call &C, Queue &Q);

/// After the kernel: lists the arrays that it may have written.
llvm::Error collectOutputs(Call &C, Queue &Q, CallResult &Result);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_OUTPUTS_H
