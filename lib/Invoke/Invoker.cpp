//===- Invoker.cpp - Checked calls of one kernel --------------------------===//

#include "Invoke/Invoker.h"
#include "Invoke/Argument.h"
#include "Invoke/Geometry.h"
#include "Invoke/Staging.h"
#include "Signature/DType.h"
#include "Support/Error.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Allocator.h"

using namespace kjit;
using namespace llvm;

/// One call's arguments. A call of ordinary size stays off the heap.
struct Invoker::Frame {
  /// The address of each argument's value.
  SmallVector<void *, 32> Slots;
  SmallVector<HostArray, 8> HostArrays;

  void *allocate(size_t Size, size_t Align) {
    size_t Start = alignTo(Used, Align);
    if (Align > 64 || Start + Size > sizeof(Inline))
      return Overflow.Allocate(Size, Align);
    Used = Start + Size;
    return Inline + Start;
  }

  /// Makes \p Address the value of argument \p Index.
  void setPointer(size_t Index, void *Address) {
    Slots[Index] =
        new (allocate(sizeof(void *), alignof(void *))) void *(Address);
  }

private:
  alignas(64) char Inline[512];
  size_t Used = 0;
  BumpPtrAllocator Overflow;
};

Invoker::Invoker(const Signature &Sig, EntryPoint Entry, DeviceContext *Memory)
    : Sig(Sig), Entry(std::move(Entry)), Memory(Memory),
      ResultHead(headOf(Sig.Result->DType)),
      ResultAlignMask(Sig.Result->Align - 1) {
  for (const Param &P : Sig.Params)
    Checks.emplace_back(*P.Ty, Memory != nullptr);
  if (this->Entry.Thunk && Checks.size() <= MaxQuickArity &&
      (Sig.Result->Kind == KJIT_TYPE_VOID || isNumber(Sig.Result->DType)))
    QuickArity = Checks.size();
}

//===----------------------------------------------------------------------===//
// Messages
//===----------------------------------------------------------------------===//

/// "parameter 2 ('x')"
static std::string nameParam(const Signature &Sig, size_t Index) {
  const std::string &Name = Sig.Params[Index].Name;
  return formatv("parameter {0}{1}", Index + 1,
                 Name.empty() ? "" : " ('" + Name + "')");
}

Error Invoker::refuse(size_t Index, const Twine &Reason) const {
  std::string Subject;
  if (Index < Sig.Params.size())
    Subject = formatv("{0} is '{1}', but ", nameParam(Sig, Index),
                      Sig.Params[Index].Ty->Name);
  return fail(KJIT_ERROR_ARGUMENT,
              "cannot call '{0}': {1}{2}\n{3}: note: declared as {4}",
              Sig.Name.Qualified, Subject, Reason, Sig.Position.str(),
              Sig.Text);
}

Error Invoker::refuse(size_t Index, Error Reason) const {
  return refuse(Index, toString(std::move(Reason)));
}

static constexpr size_t WholeCall = SIZE_MAX;

//===----------------------------------------------------------------------===//
// Checking
//===----------------------------------------------------------------------===//

Error Invoker::checkCallable() const {
  if (Entry.Address || Entry.Launch)
    return Error::success();
  return fail(
      KJIT_ERROR_USAGE,
      "cannot call '{0}': its module was compiled for its signatures or "
      "text, and not loaded",
      Sig.Name.Qualified);
}

Error Invoker::checkCount(size_t NumArgs) const {
  size_t NumParams = Sig.Params.size();
  if (NumArgs == NumParams)
    return Error::success();
  std::string Detail;
  if (NumArgs < NumParams)
    Detail = ", and none for " + nameParam(Sig, NumArgs);
  else if (Sig.IsVariadic)
    Detail = "; nothing can be checked against its '...'";
  return refuse(WholeCall,
                formatv("it takes {0} argument{1}, but got {2}{3}", NumParams,
                        NumParams == 1 ? "" : "s", NumArgs, Detail));
}

Error Invoker::bind(size_t Index, const kjit_arg &Given, Frame &F) const {
  if (Error E = validate(Given))
    return E;
  const Type &T = *Sig.Params[Index].Ty;
  if (T.Kind == KJIT_TYPE_OPAQUE)
    return fail(KJIT_ERROR_ARGUMENT,
                "kjit cannot copy that type; call the kernel by its address");
  if (T.Kind != KJIT_TYPE_POINTER) {
    F.Slots[Index] = F.allocate(T.Size, std::max<size_t>(T.Align, 16));
    return storeValue(T, Given, F.Slots[Index]);
  }

  kjit_arg Arg = unwrapPointer(Given);
  if (T.isReference() && T.Element->isConst() && isValue(Arg) &&
      T.Element->Kind != KJIT_TYPE_OPAQUE) {
    void *Temporary = F.allocate(T.Element->Size, T.Element->Align);
    if (Error E = storeValue(*T.Element, Given, Temporary))
      return E;
    Arg = kjit_arg_const_array(T.Element->DType, Temporary, 1);
  } else if (Error E = checkPointer(T, Arg, Memory)) {
    return E;
  }
  if (Memory && Arg.kind == KJIT_ARG_HOST_ARRAY)
    F.HostArrays.push_back(
        {Index, static_cast<char *>(Arg.value.pointer),
         Arg.count * Arg.type.size,
         Sig.Params[Index].direction() != KJIT_DIRECTION_IN});
  else
    F.setPointer(Index, Arg.value.pointer);
  return Error::success();
}

Expected<void *> Invoker::address(const kjit_dtype *As) const {
  if (Error E = checkCallable())
    return E;
  if (!Entry.Address)
    return refuse(WholeCall,
                  "a GPU kernel has no address that the host can call");
  if (!As)
    return Entry.Address;

  if (Error E = validate(*As))
    return refuse(WholeCall, std::move(E));
  if (As->kind != KJIT_TYPE_FUNCTION || !As->num_parts)
    return refuse(WholeCall, "'" + spell(*As) + "' is not a function's type");
  if (!Sig.HasDefaultConvention)
    return refuse(WholeCall, "it has a calling convention of its own");
  if (As->num_parts != Sig.Params.size() + 1 ||
      bool(As->flags & KJIT_DTYPE_VARIADIC) != Sig.IsVariadic)
    return refuse(WholeCall,
                  formatv("it has {0} parameters{1}, but is asked for as '{2}'",
                          Sig.Params.size(), Sig.IsVariadic ? " and '...'" : "",
                          spell(*As)));
  if (!sameInCall(As->parts[0], Sig.Result->DType))
    return refuse(WholeCall,
                  formatv("it returns '{0}', but is asked for as '{1}'",
                          Sig.Result->Name, spell(*As)));
  for (auto [I, P] : enumerate(Sig.Params))
    if (!sameInCall(P.Ty->DType, As->parts[I + 1]))
      return refuse(I, formatv("got '{0}' in the function type '{1}'",
                               spell(As->parts[I + 1]), spell(*As)));
  return Entry.Address;
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

Error Invoker::call(ArrayRef<kjit_arg> Args, const kjit_launch &Launch,
                    ResultSlot Result) const {
  if (Error E = checkCallable())
    return E;
  if (Error E = checkCount(Args.size()))
    return E;
  if (Launch.flags & ~uint64_t(KJIT_LAUNCH_WAIT | KJIT_LAUNCH_GUARD))
    return refuse(WholeCall,
                  "the launch has flags that this version of kjit lacks");
  Frame F;
  F.Slots.resize_for_overwrite(Args.size());
  for (auto [I, Arg] : enumerate(Args)) {
    if (Checks[I].accepts(Arg))
      F.Slots[I] = const_cast<void *>(static_cast<const void *>(&Arg.value));
    else if (Error E = bind(I, Arg, F))
      return refuse(I, std::move(E));
  }

  if (Result.Address && !Result.Ty)
    return refuse(WholeCall, "got a place for the result, but not its type");
  if (Result.Ty) {
    if (Error E = validate(*Result.Ty))
      return refuse(WholeCall, std::move(E));
    if (!sameLayout(*Result.Ty, Sig.Result->DType) ||
        (Result.Ty->size && !Result.Address))
      return refuse(WholeCall,
                    formatv("it returns '{0}', but got {1} for the result",
                            Sig.Result->Name,
                            Result.Address ? "a '" + spell(*Result.Ty) + "'"
                                           : "a null address"));
  }
  return Entry.Launch ? runOnDevice(F, Launch) : runOnHost(F, Launch, Result);
}

Error Invoker::runOnHost(Frame &F, const kjit_launch &Launch,
                         ResultSlot Result) const {
  if (Launch.grid.rank || Launch.size.rank || Launch.block.rank ||
      Launch.shared)
    return refuse(
        WholeCall,
        "a C or C++ kernel takes no grid, size, block or shared memory");
  if (!Entry.Thunk)
    return refuse(WholeCall, "kjit cannot copy its result or pass its hidden "
                             "arguments; call the kernel by its address");
  const Type &T = *Sig.Result;
  void *Returned = F.allocate(T.Size, std::max<size_t>(T.Align, 16));
  Entry.Thunk(Entry.Address, F.Slots.data(), Returned);
  if (Result.Ty && T.Size)
    std::memcpy(Result.Address, Returned, T.Size);
  return Error::success();
}

Error Invoker::runOnDevice(Frame &F, const kjit_launch &Launch) const {
  Expected<Geometry> G = resolveGeometry(Launch, Entry.Launch->limits());
  if (!G)
    return refuse(WholeCall, G.takeError());
  if (G->isEmpty())
    return Error::success();
  if (!F.HostArrays.empty())
    return runStaged(F, *G, Launch.flags & KJIT_LAUNCH_GUARD);

  if (Error E =
          Entry.Launch->launch(Memory->defaultQueue(), *G, F.Slots.data()))
    return E;
  // Without an array, what it prints or sets is all that a caller can see.
  auto IsMemory = [&](size_t I) {
    return Sig.Params[I].Ty->isDataPointer() &&
           *static_cast<void **>(F.Slots[I]);
  };
  if ((Launch.flags & KJIT_LAUNCH_WAIT) ||
      none_of(seq(F.Slots.size()), IsMemory))
    return Memory->defaultQueue().finish("the kernel '" + Sig.Name.Qualified +
                                         "' failed");
  return Error::success();
}

Error Invoker::runStaged(Frame &F, const Geometry &G, bool Guarded) const {
  Staging Copies(*Memory, F.HostArrays, Guarded);
  if (Error E = Copies.upload())
    return E;
  for (const HostArray &A : F.HostArrays) {
    if (Error E = checkAlignment(*Sig.Params[A.Param].Ty, A.Device))
      return refuse(A.Param, std::move(E));
    F.setPointer(A.Param, A.Device);
  }
  if (Error E = Entry.Launch->launch(Memory->defaultQueue(), G, F.Slots.data()))
    return E;
  if (Error E = Memory->defaultQueue().finish("the kernel '" +
                                              Sig.Name.Qualified + "' failed"))
    return E;

  Expected<std::optional<Staging::Overrun>> Found = Copies.findOverrun();
  if (!Found)
    return Found.takeError();
  if (!*Found)
    return Copies.download();
  auto [Array, Offset] = **Found;
  int64_t Size = std::max<int64_t>(
      Sig.Params[Array->Param].Ty->Element->stripArrays().Size, 1);
  return fail(
      KJIT_ERROR_DEVICE,
      "the kernel '{0}' ran off the array of {1}: it wrote element {2}, "
      "but there are {3}",
      Sig.Name.Qualified, nameParam(Sig, Array->Param),
      divideFloorSigned(Offset, Size), Array->Bytes / Size);
}
