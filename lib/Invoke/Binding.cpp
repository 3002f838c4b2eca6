//===- Binding.cpp - Each argument to its place ---------------------------===//

#include "Invoke/Binding.h"
#include "Invoke/Argument.h"
#include "Invoke/ArrayChecks.h"
#include "Invoke/DeviceChoice.h"
#include "Invoke/Number.h"
#include "Invoke/OnChipMemory.h"
#include "Invoke/Parts.h"
#include "Support/Error.h"

using namespace kjit;
using namespace llvm;

//===----------------------------------------------------------------------===//
// Which argument is for what
//===----------------------------------------------------------------------===//

/// Looks from \p Next on, where the name is if the caller keeps the order.
static std::optional<size_t> findWhole(const Callee &K, const char *Name,
                                       size_t Next) {
  for (size_t Left = K.Operands.size(); Left--; ++Next) {
    if (Next >= K.Operands.size())
      Next = 0;
    const Operand &O = K.Operands[Next];
    if (!O.Where && O.Name == Name)
      return Next;
  }
  return std::nullopt;
}

/// Replaces what is bound. An argument that is omitted does not.
static bool supply(Supplied &Slot, const kjit_arg &Arg) {
  if (Slot.Arg && !Slot.IsBound)
    return false;
  if (!Slot.Arg || Arg.kind != KJIT_ARG_OMITTED)
    Slot = {&Arg, /*IsBound=*/false};
  return true;
}

static Error assignPart(Call &C, const kjit_arg &Arg) {
  Expected<Path> P = Path::resolve(C.K.Sig, Arg.name);
  if (!P)
    return C.K.refuse(P.takeError());
  C.Parts.emplace_back(std::move(*P), Supplied{&Arg, /*IsBound=*/false});
  return Error::success();
}

static Error refuseExtra(const Call &C, size_t NumArgs) {
  size_t NumParams = C.K.numParams();
  size_t NumFree = count_if(ArrayRef(C.Args).take_front(NumParams),
                            [](Supplied S) { return !S.IsBound; });
  return C.K.refuse(formatv(
      "it takes {0} argument{1}{2}, but got {3}{4}", NumFree,
      NumFree == 1 ? "" : "s",
      NumFree == NumParams ? ""
      : C.K.Fixed.empty()  ? " besides those that are bound"
                           : " besides those that are fixed or bound",
      NumArgs,
      C.K.Sig.IsVariadic ? "; nothing can be checked against its '...'" : ""));
}

Error kjit::assignArguments(Call &C, ArrayRef<kjit_arg> Args) {
  size_t NumParams = C.K.numParams(), NumUnnamed = 0, Next = 0;
  while (NumUnnamed != Args.size() && !Args[NumUnnamed].name)
    ++NumUnnamed;
  for (const kjit_arg &Arg : Args.take_front(NumUnnamed)) {
    while (NumUnnamed != NumParams && Next < NumParams && C.Args[Next].IsBound)
      ++Next;
    if (Next == NumParams)
      return refuseExtra(C, NumUnnamed);
    supply(C.Args[Next++], Arg);
  }

  for (const kjit_arg &Arg : Args.drop_front(NumUnnamed)) {
    if (!Arg.name)
      return C.K.refuse(
          formatv("argument {0} has no name, and follows one that has",
                  &Arg - Args.data() + 1));
    std::optional<size_t> Index = findWhole(C.K, Arg.name, Next);
    if (!Index) {
      if (Error E = assignPart(C, Arg))
        return E;
      continue;
    }
    if (!supply(C.Args[*Index], Arg))
      return *Index < NumParams
                 ? C.K.refuse(*Index, "it is given twice")
                 : C.K.refuse("'" + Twine(Arg.name) + "' is given twice");
    Next = *Index + 1;
  }
  return Error::success();
}

//===----------------------------------------------------------------------===//
// One argument
//===----------------------------------------------------------------------===//

Error kjit::noteInteger(Call &C, unsigned Index, const kjit_dtype &T,
                        const void *Value, bool IsBound) {
  std::optional<int64_t> Narrow = loadInt64(T, Value);
  if (!Narrow)
    return C.K.refuse(formatv("{0} = {1} overflows the contract's 64 bits",
                              C.K.Operands[Index].Name,
                              Integer::load(T, Value).str()));
  Fact::Kind Origin = C.K.Operands[Index].IsFixed ? Fact::Fixed
                      : IsBound                   ? Fact::Bound
                                                  : Fact::Given;
  C.Integers.set(Index, *Narrow, {nullptr, *Narrow, Origin});
  return Error::success();
}

static void setPointer(Call &C, const Place &P, void *Address) {
  std::memcpy(P.Slot, &Address, sizeof(Address));
  if (P.Ty->isDataPointer())
    addBare(C, P, Address);
}

Error kjit::leaveOut(Call &C, const Place &P, const kjit_arg *Omitted) {
  const Operand &O = *P.Terms;
  if (O.IsSolvable && !P.Ty->isDataPointer()) {
    unsigned Index = &O - C.K.Operands.data();
    C.Slots[Index] = P.Slot;
    C.Inferred.push_back(Index);
    return Error::success();
  }
  if (P.Ty->isDataPointer() && !P.FirstAxis) {
    bool AllocatesAll = C.How.flags & KJIT_LAUNCH_ALLOCATE_ALL;
    bool HasShape = Omitted && Omitted->rank;
    if (O.IsFilled || O.IsAllocatable || (HasShape && !P.Use.isRead()) ||
        (AllocatesAll &&
         (HasShape || (O.canBeMade() && (Omitted || !O.IsOptional)))))
      return addNewArray(C, P, Omitted);
    if (O.IsOptional) {
      setPointer(C, P, nullptr);
      return Error::success();
    }
  }
  C.Missing.push_back(P);
  return Error::success();
}

/// `const T &` takes what `T` does.
static Error bindTemporary(Call &C, const Place &P, const kjit_arg &Arg) {
  const Type &T = *P.Ty->Element;
  auto *Value = static_cast<char *>(C.allocate(T.Size, T.Align));
  if (Error E = storeValue(T, Arg, Value))
    return C.refuse(P, std::move(E));
  int64_t Size = std::max<int64_t>(T.stripArrays().Size, 1);
  C.addArray(P, ArrayUse::Temporary, Value).Elements =
      C.flat(T.Size / Size, Size);
  return Error::success();
}

static Error bindList(Call &C, const Place &P, const kjit_arg &List) {
  if (!P.Ty->isDataPointer() || !P.Ty->Element->isDataPointer())
    return C.refuse(P, "got a list, which only a pointer to pointers takes");
  if (P.Terms->ShapeOf || P.Terms->StridesOf)
    return C.refuse(P, "a list has no shape or strides to pass on");
  Expected<char *> Table = C.allocateBlock(List.count, sizeof(void *));
  if (!Table)
    return C.refuse(P, Table.takeError());
  ArrayUse &Added = C.addArray(P, ArrayUse::Table, *Table);
  Added.Elements = C.flat(List.count, sizeof(void *));
  Added.Use = C.tableUsage(P);
  C.MayReorderRows |= Added.Use.isWritten();

  Place Row = P;
  Row.Ty = P.Ty->Element;
  Row.IsParam = false;
  Row.IsInWrittenTable |= Added.Use.isWritten();
  ++Row.FirstAxis;
  for (auto [I, Arg] : enumerate(rowsOf(List))) {
    Row.Name = C.save(Twine(P.Name) + "[" + Twine(I) + "]");
    Row.Slot = *Table + I * sizeof(void *);
    if (Error E = bindArgument(C, Row, {&Arg, /*IsBound=*/false}))
      return E;
  }
  return Error::success();
}

static Error bindLoan(Call &C, const Place &P, const kjit_arg &Loan) {
  if (takesObject(*C.Device, *P.Ty, Loan)) {
    kjit_arg Object =
        kjit_arg_of(KJIT_ARG_POINTER, Loan.type, loanOf(Loan).object, 0);
    return bindArgument(C, P, {&Object, /*IsBound=*/false});
  }
  if ((Loan.type.flags & KJIT_DTYPE_CONST) && P.Use.isWritten())
    return C.refuse(P, "got an object that is const, and so read-only");
  // One that is only being bound is checked at each call.
  if (!C.Lent) {
    std::memset(P.Slot, 0, sizeof(void *));
    return Error::success();
  }
  if (Error E = addArray(C, P, {C.Lent->memoryOf(Loan), /*IsBound=*/false}))
    return E;
  C.Arrays.back().IsLent = true;
  return Error::success();
}

static Error bindHandle(Call &C, const Place &P, const kjit_arg &Arg) {
  if (!isValue(Arg) || Arg.type.kind != P.Ty->Kind)
    return C.refuse(P, formatv("got {0}\nnote: it takes the caller's handle, "
                               "from kjit_arg_{1}() or kjit::opencl::{1}()",
                               describe(Arg), spell(P.Ty->DType)));
  void *Handle =
      *static_cast<void **>(std::memcpy(P.Slot, bytesOf(Arg), sizeof(Handle)));
  if (!Handle)
    return C.refuse(P, "got a null handle");
  Expected<bool> IsHere =
      C.K.Entry.Portable->checkHandle(*P.Ty, Handle, *C.Device);
  if (!IsHere)
    return C.refuse(P, IsHere.takeError());
  if (!*IsHere)
    return C.refuse(P, refuseElsewhere(C, describe(Arg), nullptr));
  return Error::success();
}

Error kjit::bindArgument(Call &C, const Place &P, Supplied Given) {
  const kjit_arg &Arg = *Given.Arg;
  const Type &T = *P.Ty;
  if (T.isDataPointer() && (isArray(Arg) || Arg.kind == KJIT_ARG_ARRAY))
    return addArray(C, P, Given);
  if (Error E = validate(Arg))
    return C.refuse(P, std::move(E));
  if (Arg.kind == KJIT_ARG_OMITTED)
    return leaveOut(C, P, &Arg);
  if (Arg.kind == KJIT_ARG_LIST)
    return bindList(C, P, Arg);
  if (Arg.kind == KJIT_ARG_LOAN && T.isDataPointer())
    return bindLoan(C, P, Arg);
  if (T.isImageOrSampler())
    return bindHandle(C, P, Arg);
  if (T.Kind == KJIT_TYPE_OPAQUE)
    return C.refuse(
        P, "kjit cannot copy that type; call the kernel by its address");
  if (T.Kind != KJIT_TYPE_POINTER) {
    if (Error E = storeValue(T, Arg, P.Slot))
      return C.refuse(P, std::move(E));
    return Error::success();
  }

  kjit_arg Pointer = unwrapPointer(Arg);
  if (T.isReference() && T.Element->isConst() && isValue(Pointer) &&
      T.Element->Kind != KJIT_TYPE_OPAQUE)
    return bindTemporary(C, P, Arg);
  bool IsWritten = T.isDataPointer() && C.usageOfPointee(P).isWritten();
  // Only the serial part of offloaded code can call through a pointer.
  DeviceContext &User = C.K.Entry.Offloaded && !T.isDataPointer()
                            ? DeviceContext::host()
                            : *C.Device;
  if (!Given.IsBound || C.K.Entry.Portable)
    if (Error E = checkPointer(T, Pointer, IsWritten, User))
      return C.refuse(P, std::move(E));
  setPointer(C, P, Pointer.value.pointer);
  return Error::success();
}

//===----------------------------------------------------------------------===//
// All of them
//===----------------------------------------------------------------------===//

static Error bindParam(Call &C, unsigned Index) {
  const Operand &O = C.K.Operands[Index];
  const Type &T = *O.Ty;
  auto [Arg, IsBound] = C.Args[Index];
  bool IsGiven = Arg && Arg->kind != KJIT_ARG_OMITTED;
  if (O.IsLocal)
    return bindLocal(C, Index, IsGiven ? Arg : nullptr);
  if (IsGiven && Arg->kind == KJIT_ARG_VALUE &&
      C.K.Checks[Index].accepts(*Arg)) {
    C.Slots[Index] = const_cast<void *>(static_cast<const void *>(&Arg->value));
  } else {
    C.Slots[Index] = C.allocate(T.Size, std::max<size_t>(T.Align, 16));
    Place P = C.placeOfParam(Index);
    if (C.K.HasParts || !C.Parts.empty()) {
      std::memset(P.Slot, 0, T.Size);
      if (!IsGiven && hasParts(C, Index))
        return Error::success();
    }
    if (!IsGiven)
      return leaveOut(C, P, Arg);
    if (Error E = bindArgument(C, P, C.Args[Index]))
      return E;
  }
  if (O.IsVariable)
    return noteInteger(C, Index, T.DType, C.Slots[Index], IsBound);
  return Error::success();
}

static Error bindNewName(Call &C, unsigned Index) {
  const kjit_arg &Arg = *C.Args[Index].Arg;
  Type Long;
  Long.DType = kjit_dtype_of(KJIT_TYPE_INT, sizeof(int64_t));
  int64_t Value = 0;
  Error E = validate(Arg);
  if (!E)
    E = storeValue(Long, Arg, &Value);
  if (E)
    return C.K.refuse("'" + C.K.Operands[Index].Name +
                      "' is an integer of the contract, but " +
                      toString(std::move(E)));
  return noteInteger(C, Index, Long.DType, &Value, C.Args[Index].IsBound);
}

Error kjit::bindArguments(Call &C) {
  size_t NumParams = C.K.numParams();
  for (size_t I = 0; I != NumParams; ++I)
    if (Error E = bindParam(C, I))
      return E;
  for (size_t I = NumParams; I != C.Args.size(); ++I)
    if (C.Args[I].Arg && C.Args[I].Arg->kind != KJIT_ARG_OMITTED)
      if (Error E = bindNewName(C, I))
        return E;
  if (C.K.HasParts || !C.Parts.empty())
    return bindParts(C);
  return Error::success();
}
