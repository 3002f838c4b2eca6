//===- Outputs.cpp - The arrays that a call makes and gives back ----------===//

#include "Invoke/Outputs.h"
#include "Invoke/Argument.h"
#include "Memory/ArrayArg.h"
#include "Support/Error.h"
#include "Support/Handles.h"

using namespace kjit;
using namespace llvm;

void kjit::placeOutputs(Call &C) {
  bool IsSeen = C.HasResult || C.How.allocator;
  bool ToDevice =
      !(C.How.flags & KJIT_LAUNCH_HOST_OUTPUTS) &&
      ((C.How.flags & KJIT_LAUNCH_DEVICE_OUTPUTS) || C.HasDeviceMemory);
  for (ArrayUse &A : C.Arrays)
    if (A.Origin == ArrayUse::Allocated && (ToDevice || !IsSeen)) {
      A.IsOnHost = false;
      C.HasDeviceMemory |= IsSeen;
    }
}

static kjit_dtype writable(kjit_dtype T) {
  T.flags &= ~KJIT_DTYPE_CONST;
  return T;
}

/// Says what is wrong with the memory that an allocator gave, if anything is.
static const char *findFault(const Array *Given, const kjit_allocation &Request,
                             const DeviceContext &Device) {
  if (!Given)
    return "no memory";
  const kjit_arg &Arg = Given->asArg();
  if (!Given->buffer().context().isSameAs(Device))
    return "memory on another device";
  if (Arg.type.flags & KJIT_DTYPE_CONST)
    return "read-only memory";
  if (!Given->layout().isContiguous())
    return "memory that is not contiguous";
  if (Given->layout().span().size() < Request.bytes)
    return "too little memory";
  if (Request.bytes && Arg.value.u64 % Request.align)
    return "memory that is not aligned";
  return nullptr;
}

/// The buffer for \p A, and where in it its lowest byte is.
static Expected<std::pair<Ref<Buffer>, void *>>
takeMemory(const Call &C, const ArrayUse &A, Queue &Q) {
  const Layout &L = A.Elements;
  size_t Bytes = L.span().size(), Align = A.pointer().Element->Align;
  if (!C.How.allocator) {
    Expected<Ref<Buffer>> Memory =
        Q.context().allocate(Bytes + paddingFor(Align), Q);
    if (Memory)
      return std::pair<Ref<Buffer>, void *>(*Memory,
                                            alignUp((*Memory)->data(), Align));
    Failure F = Failure::take(Memory.takeError(), KJIT_ERROR_DEVICE);
    return fail(F.Status, "cannot allocate '{0}' of shape {1} for '{2}': {3}",
                A.At.Name, formatTuple(L.Extents), C.K.Sig.Name.Qualified,
                F.Message);
  }

  const kjit_allocation Request = {sizeof(Request),
                                   A.At.Name,
                                   writable(A.element().DType),
                                   L.rank(),
                                   L.Extents.data(),
                                   L.Strides.data(),
                                   Bytes,
                                   Align,
                                   wrap(&Q.context()),
                                   wrap(&Q)};
  Ref<Array> Given = unwrap(C.How.allocator(C.How.allocator_state, &Request));
  if (Given)
    Given->Release();
  if (const char *Fault = findFault(Given.get(), Request, Q.context()))
    return C.refuse(A.At, formatv("the allocator gave {0} when asked for {1} "
                                  "bytes on {2}",
                                  Fault, Bytes, Q.context().name()));
  // The allocator may hand out an array that another queue still works on.
  if (Error E = Given->buffer().orderBefore(Q))
    return E;
  Given->buffer().noteUse(Q);
  return std::pair(Ref<Buffer>(&Given->buffer()), Given->asArg().value.pointer);
}

Error kjit::allocateOutputs(Call &C, Queue &Q) {
  for (ArrayUse &A : C.Arrays) {
    if (A.Origin != ArrayUse::Allocated)
      continue;
    Queue &On = A.IsOnHost ? DeviceContext::host().defaultQueue() : Q;
    auto Memory = takeMemory(C, A, On);
    if (!Memory)
      return Memory.takeError();
    auto &[Block, Start] = *Memory;
    Span Bytes = A.Elements.span();
    // The copy from a GPU would overwrite every one of these zeros.
    bool IsOverwritten = A.IsOnHost && C.K.isOnGPU() && !C.Launch.isEmpty() &&
                         A.Use.isWritten() && A.Elements.isContiguous();
    if (!IsOverwritten)
      if (Error E = On.zero(Start, Bytes.size()))
        return E;
    A.Data = static_cast<char *>(Start) - Bytes.Begin;
    A.Owner =
        C.Made
            .emplace_back(new Array(std::move(Block), A.Data,
                                    writable(A.element().DType), A.Elements))
            .get();
  }
  return Error::success();
}

static Expected<Ref<Array>> asOutput(const Call &C, const ArrayUse &A,
                                     Queue &Q) {
  if (A.Owner)
    return A.Owner;
  if (A.Origin == ArrayUse::Assembled) {
    Expected<Ref<Array>> Copy = Array::zeros(
        DeviceContext::host().defaultQueue(), A.element().DType, A.Elements);
    if (Copy)
      std::memcpy((*Copy)->asArg().value.pointer, A.Data,
                  A.Elements.span().size());
    return Copy;
  }
  const kjit_arg &Arg = *A.Arg;
  DeviceContext &Device = A.IsOnHost ? DeviceContext::host() : *C.Device;
  Ref<Buffer> Memory = Device.borrow(Arg.value.pointer, nullptr);
  if (!A.IsOnHost)
    Memory->noteUse(Q);
  // An array that came flat has the shape that the contract gave it.
  ArgLayout Own(Arg);
  bool IsReshaped = !Arg.rank && A.Elements.ElementSize == Arg.type.size;
  return makeIntrusiveRefCnt<Array>(std::move(Memory), Arg.value.pointer,
                                    Arg.type, IsReshaped ? A.Elements : Own);
}

Error kjit::collectOutputs(Call &C, Queue &Q, CallResult &Result) {
  SmallVector<const ArrayUse *> Written;
  for (const ArrayUse &A : C.Arrays)
    if (A.isOutput())
      Written.push_back(&A);
  sort(Written, [](const ArrayUse *A, const ArrayUse *B) {
    return std::pair(A->At.Param, A) < std::pair(B->At.Param, B);
  });
  for (const ArrayUse *A : Written) {
    Expected<Ref<Array>> Output = asOutput(C, *A, Q);
    if (!Output)
      return Output.takeError();
    Result.Outputs.emplace_back(A->At.Name, std::move(*Output));
  }
  return Error::success();
}
