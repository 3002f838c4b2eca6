//===- DeviceChoice.cpp - The context that a call runs in -----------------===//

#include "Invoke/DeviceChoice.h"
#include "Invoke/Argument.h"
#include "Support/Error.h"

using namespace kjit;
using namespace llvm;

static DeviceContext *deviceOfArray(const Call &C, const kjit_arg &Arg) {
  if (Arg.kind == KJIT_ARG_LOAN && C.Lent)
    return C.Lent->deviceOf(Arg);
  const Array *Given = arrayOf(Arg);
  return Given && !Given->buffer().context().isHost()
             ? &Given->buffer().context()
             : nullptr;
}

/// The image, sampler or bare address that \p Arg has for \p Param, or null.
static void *handleOf(const Type &Param, const kjit_arg &Arg) {
  if (Param.isDataPointer())
    return Arg.kind == KJIT_ARG_DEVICE_ARRAY || Arg.kind == KJIT_ARG_POINTER
               ? Arg.value.pointer
               : nullptr;
  void *Handle = nullptr;
  if (Param.isImageOrSampler() && isValue(Arg) && Arg.type.kind == Param.Kind &&
      !errorToBool(validate(Arg)))
    std::memcpy(static_cast<void *>(&Handle), bytesOf(Arg), sizeof(Handle));
  return Handle;
}

static DeviceContext *deviceOfHandle(Call &C, const Type &Param,
                                     const kjit_arg &Arg) {
  const kjit_arg *Given =
      Arg.kind == KJIT_ARG_LOAN && C.Lent ? C.Lent->memoryOf(Arg) : &Arg;
  void *Handle = Given ? handleOf(Param, *Given) : nullptr;
  if (!Handle)
    return nullptr;
  C.OpenedDevice = C.K.Entry.Portable->deviceOf(Param, Handle);
  if (C.OpenedDevice && C.OpenedDevice->isSameAs(*C.K.Device))
    return C.K.Device;
  return C.OpenedDevice.get();
}

void kjit::chooseDevice(Call &C) {
  if (C.How.queue) {
    C.Device = &unwrap(C.How.queue)->context();
    return;
  }
  // An array knows its queue, and an image or an address only its context.
  for (bool OfHandles : {false, true})
    for (auto [I, P] : enumerate(C.K.Sig.Params)) {
      const kjit_arg *Arg = C.Args[I].Arg;
      if (!Arg)
        continue;
      DeviceContext *Found =
          OfHandles ? deviceOfHandle(C, *P.Ty, *Arg) : deviceOfArray(C, *Arg);
      if (!Found)
        continue;
      if (C.K.mayRunOn(*Found)) {
        C.Device = Found;
        C.DeviceFrom = I;
      }
      return;
    }
}

Error kjit::refuseElsewhere(const Call &C, const Twine &What,
                            const DeviceContext *On) {
  std::string Decider = "this module";
  if (C.DeviceFrom)
    Decider = C.K.nameParam(*C.DeviceFrom);
  else if (C.How.queue && C.K.Entry.Portable)
    Decider = "the call's queue";
  if (On && On->name() != C.Device->name())
    return fail(KJIT_ERROR_ARGUMENT, "got {0} on {1}, and {2} is on {3}", What,
                On->name(), Decider, C.Device->name());
  return fail(KJIT_ERROR_ARGUMENT,
              "got {0} in one OpenCL context, and {1} is in another", What,
              Decider);
}
