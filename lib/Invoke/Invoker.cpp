//===- Invoker.cpp - Checked calls of one kernel --------------------------===//

#include "Invoke/Invoker.h"
#include "Invoke/Aliasing.h"
#include "Invoke/Binding.h"
#include "Invoke/DeviceChoice.h"
#include "Invoke/Execution.h"
#include "Invoke/Geometry.h"
#include "Invoke/Inference.h"
#include "Invoke/LaunchCheck.h"
#include "Invoke/OnChipMemory.h"
#include "Invoke/Pointers.h"
#include "Invoke/ResidentCall.h"
#include "Invoke/RowTables.h"
#include "Invoke/StructCopies.h"
#include "Signature/ContractText.h"
#include "Support/Error.h"
#include "Support/Handles.h"

using namespace kjit;
using namespace llvm;

static constexpr kjit_launch NoLaunch{};

static Error checkResult(const Callee &K, ResultSlot Value) {
  if (!Value.Ty)
    return K.refuse("got a place for the result, but not its type");
  if (Error E = validate(*Value.Ty))
    return K.refuse(std::move(E));
  if (sameLayout(*Value.Ty, K.Sig.Result->DType) &&
      (!Value.Ty->size || Value.Address))
    return Error::success();
  return K.refuse(formatv(
      "it returns '{0}', but got {1} for the result", K.Sig.Result->Name,
      Value.Address ? "a '" + spell(*Value.Ty) + "'" : "a null address"));
}

/// Looks for host pointers in an array whose type only the caller knows, as for
/// `void *`.
static Error checkUntyped(const Call &C, const ArrayUse &A) {
  const kjit_dtype &T = A.Arg->type;
  auto IsPointer = [](const kjit_dtype &Part) {
    return Part.kind == KJIT_TYPE_POINTER;
  };
  if (IsPointer(T))
    return checkPointersIn(*C.Device, A.At.Name, *A.At.Ty, A.Data, A.Elements);
  if (isNumber(T) || none_of(ArrayRef(T.parts, T.num_parts), IsPointer))
    return Error::success();
  return fail(
      KJIT_ERROR_ARGUMENT,
      "got host structs with pointers in them, which kjit cannot check "
      "without their type\nnote: declare the parameter with that type, or "
      "pass a device array");
}

static bool isBehindPointerInMemory(const ArrayUse &A) {
  if (A.Origin == ArrayUse::Bare)
    return A.Data && !A.At.IsParam;
  return !A.At.IsParam || A.RowAxes;
}

/// Refuses the host pointers that values and host arrays would take to a GPU.
/// Those that kjit sets are still null.
static Error checkInnerPointers(Call &C) {
  for (unsigned Index : C.K.ValuesWithPointers) {
    Place P = C.placeOfParam(Index);
    auto *Value = static_cast<char *>(P.Slot);
    if (Error E = checkPointersIn(*C.Device, P.Name, *P.Ty, Value,
                                  C.flat(1, P.Ty->Size)))
      return C.refuse(P, std::move(E));
    C.HasDeviceMemory |= pointsAnywhere(*P.Ty, Value);
  }
  for (const ArrayUse &A : C.Arrays) {
    if (!C.Device->hasPointers() && isBehindPointerInMemory(A))
      return C.refuse(A.At, NoPointersInMemory);
    if (!A.IsOnHost || !A.Data || A.Origin == ArrayUse::Table ||
        !(A.Use.keepsElements() || A.HasFieldsSet))
      continue;
    if (Error E = !A.element().Size && A.Arg
                      ? checkUntyped(C, A)
                      : checkPointersIn(*C.Device, A.At.Name, A.element(),
                                        A.Data, A.Elements))
      return C.refuse(A.At, std::move(E));
  }
  return Error::success();
}

/// An output is of no use to a caller who gets no result to find it in.
static Error checkNothingIsLost(const Call &C) {
  for (const ArrayUse &A : C.Arrays)
    if (A.Origin == ArrayUse::Allocated && A.Use.isWritten() &&
        !A.At.Terms->IsScratch && !C.How.allocator)
      return C.K.refuse("it needs a value for " + C.name(A.At) +
                        "\nnote: to have it allocated and returned, use run");
  return Error::success();
}

const kjit_launch &Invoker::launchFor(const kjit_launch *Own,
                                      kjit_launch &Storage) const {
  if (!Bound)
    return Own ? *Own : NoLaunch;
  return Own ? Storage = Bound->launchWith(*Own) : Bound->launch();
}

/// Gives \p C the arguments that its caller may leave out.
void Invoker::supply(Call &C) const {
  if (Bound)
    Bound->supply(C);
  for (const auto &[Index, Arg] : K->Fixed)
    C.Args[Index] = {&Arg, /*IsBound=*/true};
}

/// Finds what each argument is for.
Error Invoker::assign(Call &C, ArrayRef<kjit_arg> Args) const {
  if (Error E = K->checkLoaded())
    return E;
  if (Error E = checkLaunch(*K, C.How))
    return E;
  supply(C);
  return assignArguments(C, Args);
}

/// The steps that look at each argument by itself.
static Error accept(Call &C) {
  if (C.K.Entry.Portable)
    chooseDevice(C);
  if (Error E = bindArguments(C))
    return E;
  return checkFixedValues(C);
}

static Error planLaunch(Call &C) {
  Expected<Launcher &> Start = C.K.launcherFor(*C.Device);
  if (!Start)
    return Start.takeError();
  C.Start = &*Start;
  if (Error E = chooseGeometry(C))
    return E;
  return fitOnChipMemory(C);
}

/// All that comes before anything is allocated, copied or run.
static Error plan(Call &C) {
  if (Error E = accept(C))
    return E;
  if (Error E = inferAndCheck(C))
    return E;
  // Fields of a struct may have been filled in.
  if (C.K.HasParts)
    if (Error E = checkFixedValues(C))
      return E;
  if (C.HasRestrict)
    if (Error E = checkAliasing(C))
      return E;
  if (C.HasCopies)
    if (Error E = checkCopies(C))
      return E;
  if (C.HasLooseEnds)
    if (Error E = addRowTables(C))
      return E;
  if (C.K.isOnGPU()) {
    if (Error E = checkInnerPointers(C))
      return E;
    placeOutputs(C);
  }
  if (C.K.Entry.Launch)
    return planLaunch(C);
  if (!C.K.Entry.Thunk && !C.K.Entry.Offloaded)
    return C.K.refuse("kjit cannot copy its result or pass its hidden "
                      "arguments; call the kernel by its address");
  return Error::success();
}

/// Plans the call, and does \p Then while its loans are still acquired.
template <typename Fn>
Error Invoker::workOut(Call &C, ArrayRef<kjit_arg> Args, Fn Then) const {
  if (Error E = assign(C, Args))
    return E;
  auto Rest = [&]() -> Error {
    if (Error E = plan(C))
      return E;
    return Then();
  };
  return mayHaveLoans(C) ? withLoans(C, Rest) : Rest();
}

Error Invoker::call(ArrayRef<kjit_arg> Args, const kjit_launch *Launch,
                    ResultSlot Value) const {
  if (Ready && Args.empty() && !Launch)
    if (std::optional<Error> Outcome = Quick.tryPrepared(*Ready, Value))
      return std::move(*Outcome);
  kjit_launch Storage;
  const kjit_launch &How = launchFor(Launch, Storage);
  if (auto Whole = Bound ? Bound->wholeArguments() : ArrayRef<Supplied>())
    if (std::optional<Error> Outcome =
            Quick.tryShaped(Args, *Whole, How, Value))
      return std::move(*Outcome);
  return callInSteps(Args, How, Value);
}

Error Invoker::callInSteps(ArrayRef<kjit_arg> Args, const kjit_launch &How,
                           ResultSlot Value) const {
  Call C(*K, How);
  return workOut(C, Args, [&]() -> Error {
    if (Value.Ty || Value.Address)
      if (Error E = checkResult(*K, Value))
        return E;
    if (C.HasLooseEnds)
      if (Error E = checkNothingIsLost(C))
        return E;
    return execute(C, Value, nullptr);
  });
}

static Error executeForResult(Call &C, CallResult &Result) {
  const Type &T = *C.K.Sig.Result;
  ResultSlot Value{};
  if (T.Size) {
    DeviceContext &Host = DeviceContext::host();
    if (Error E =
            Host.allocate(T.Size, Host.defaultQueue()).moveInto(Result.Value))
      return E;
    Value = {&T.DType, Result.Value->data()};
  }
  return execute(C, Value, &Result);
}

Expected<Ref<CallResult>> Invoker::run(ArrayRef<kjit_arg> Args,
                                       const kjit_launch *Launch) const {
  kjit_launch Storage;
  const kjit_launch &How = launchFor(Launch, Storage);
  auto Result = makeIntrusiveRefCnt<CallResult>();
  if (auto Whole = Bound ? Bound->wholeArguments() : ArrayRef<Supplied>())
    if (std::optional<Error> Outcome =
            Quick.tryRun(Args, *Whole, How, *Result)) {
      if (*Outcome)
        return std::move(*Outcome);
      return Result;
    }
  Call C(*K, How);
  C.HasResult = true;
  if (Error E = workOut(C, Args, [&] { return executeForResult(C, *Result); }))
    return E;
  return Result;
}

Expected<Ref<Explanation>> Invoker::explain(ArrayRef<kjit_arg> Args,
                                            const kjit_launch *Launch) const {
  kjit_launch Storage;
  Call C(*K, launchFor(Launch, Storage));
  std::vector<Equations::Equation> Checked;
  C.Integers.Log = &Checked;
  C.HasResult = C.IsOnlyExplained = true;
  Ref<Explanation> Result;
  if (Error E = workOut(C, Args, [&]() -> Error {
        Result = makeIntrusiveRefCnt<Explanation>(C, Checked);
        return Error::success();
      }))
    return E;
  return Result;
}

Error Invoker::withResident(ArrayRef<kjit_arg> Args, const kjit_launch *Launch,
                            function_ref<Error(ResidentCall &)> Use) const {
  kjit_launch Storage;
  // A sweep nests hundreds of these, which the stack would not hold.
  auto C = std::make_unique<Call>(*K, launchFor(Launch, Storage));
  C->HasResult = C->IsResident = true;
  return workOut(*C, Args, [&] { return makeResident(*C, Use); });
}

Expected<Invoker> Invoker::bind(ArrayRef<kjit_arg> Args,
                                const kjit_launch *Launch) const {
  kjit_launch Storage;
  Call C(*K, launchFor(Launch, Storage));
  if (Error E = assign(C, Args))
    return E;
  if (Error E = accept(C))
    return E;
  if (C.How.num_wait_for)
    return K->refuse(
        "events to wait for belong to one call, and cannot be bound");
  if (any_of(Args, [](const kjit_arg &Arg) {
        return Arg.kind == KJIT_ARG_OMITTED && Arg.rank;
      }))
    return K->refuse(
        "the shape of an argument that is omitted cannot be bound");
  Invoker Result = *this;
  Result.Bound = std::make_shared<BoundArguments>(C);
  auto Whole = Result.Bound->wholeArguments();
  Result.Ready =
      Whole ? Quick.prepare(*Whole, Result.Bound->launch()) : nullptr;
  return Result;
}

Expected<Invoker> Invoker::withContract(StringRef Text) const {
  Signature Sig = K->Sig;
  if (Error E = applyContract(Sig, Text))
    return E;
  Invoker Result(
      makeIntrusiveRefCnt<Callee>(std::move(Sig), K->Entry, K->Device));
  return Bound ? Result.bind(Bound->asList(), &Bound->launch()) : Result;
}

Expected<FixedValues> Invoker::fix(ArrayRef<kjit_arg> Args) const {
  Call C(*K, NoLaunch);
  supply(C);
  if (Error E = assignArguments(C, Args))
    return E;
  return readFixedValues(C);
}

Expected<Invoker> Invoker::moveTo(const Callee &Specialized) const {
  Signature Sig = Specialized.Sig;
  Sig.Terms = K->Sig.Terms;
  Invoker Result(makeIntrusiveRefCnt<Callee>(std::move(Sig), Specialized.Entry,
                                             Specialized.Device));
  if (!Bound)
    return Result;
  // A fixed value overrides a bound one, as an argument would.
  std::vector<kjit_arg> Args = Bound->asList();
  for (unsigned Index : make_first_range(Specialized.Fixed))
    Args[Index] = kjit_arg_omitted();
  return Result.bind(Args, &Bound->launch());
}
