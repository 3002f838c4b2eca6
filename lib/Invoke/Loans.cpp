//===- Loans.cpp - Memory that is acquired for one call -------------------===//

#include "Invoke/Loans.h"
#include "Invoke/Argument.h"
#include "Invoke/Call.h"
#include "Signature/DType.h"
#include "Support/Error.h"

using namespace kjit;
using namespace llvm;

bool kjit::takesObject(const DeviceContext &Device, const Type &Pointer,
                       const kjit_arg &Loan) {
  const Type &Pointee = *Pointer.Element;
  // To a type that is incomplete here, every struct would look alike, and the
  // kernel that wants an array of structs would get the object instead.
  bool AreAlike = Pointee.Size ? Loan.type.size == Pointee.Size
                               : Pointee.Kind == KJIT_TYPE_OPAQUE;
  return Device.isHost() && AreAlike && !isNumber(Loan.type) &&
         Loan.type.kind != KJIT_TYPE_VOID &&
         samePointee(Pointee.DType, Loan.type);
}

static kjit_direction directionOf(Usage Use) {
  if (!Use.isWritten())
    return KJIT_DIRECTION_IN;
  return Use.keepsElements() ? KJIT_DIRECTION_INOUT : KJIT_DIRECTION_OUT;
}

/// Whether part \p Index is bound, and the call gives another in its place.
static bool isOverridden(const Call &C, size_t Index) {
  const Path &Where = C.Parts[Index].first;
  return C.Parts[Index].second.IsBound &&
         any_of(drop_begin(C.Parts, Index + 1), [&](const auto &Later) {
           return !Later.second.IsBound &&
                  Later.second.Arg->kind != KJIT_ARG_OMITTED &&
                  Path::keyOf(Later.first.Name) == Path::keyOf(Where.Name);
         });
}

Leases::Leases(Call &C) : C(C) {
  for (size_t I = 0; I != C.K.numParams(); ++I)
    if (const Operand &O = C.K.Operands[I]; C.Args[I].Arg && !O.IsLocal)
      collect(*C.Args[I].Arg, *O.Ty, directionOf(O.Use), O.Name);
  for (auto [I, Part] : enumerate(C.Parts)) {
    const auto &[Where, Given] = Part;
    if (!Where.Ty->isDataPointer() || isOverridden(C, I))
      continue;
    std::optional<unsigned> Named = C.K.find(Where.Name);
    Usage Use = Named ? C.K.Operands[*Named].Use
                      : Usage::of(innermost(*Where.Ty),
                                  C.K.Sig.Params[Where.Param].Inner);
    collect(*Given.Arg, *Where.Ty, directionOf(Use), Where.Name);
  }
}

/// It passes over what binding will refuse.
void Leases::collect(const kjit_arg &Arg, const Type &T,
                     kjit_direction Direction, const Twine &Name) {
  if ((Arg.kind != KJIT_ARG_LIST && Arg.kind != KJIT_ARG_LOAN) ||
      !T.isDataPointer() || errorToBool(validate(Arg)))
    return;
  if (Arg.kind == KJIT_ARG_LIST) {
    for (auto [I, Row] : enumerate(rowsOf(Arg)))
      collect(Row, *T.Element, Direction, Name + "[" + Twine(I) + "]");
    return;
  }
  if (takesObject(*C.Device, T, Arg) ||
      ((Arg.type.flags & KJIT_DTYPE_CONST) && Direction != KJIT_DIRECTION_IN))
    return;
  if (C.IsOnlyExplained)
    Direction = KJIT_DIRECTION_IN;
  // Its values have to be put back.
  if (C.IsResident)
    Direction = kjit_direction(Direction | KJIT_DIRECTION_IN);
  if (auto *Earlier = const_cast<Entry *>(find(Arg))) {
    kjit_direction &Both = Earlier->Lease.direction;
    Both = kjit_direction(Both | Direction);
    return;
  }
  Entry &New = Entries.emplace_back(Entry{loanOf(Arg), Name.str(), {}});
  New.Lease.struct_size = sizeof(kjit_lease);
  New.Lease.object = New.Loan.object;
  New.Lease.direction = Direction;
}

const Leases::Entry *Leases::find(const kjit_arg &Loan) const {
  if (errorToBool(validate(Loan)))
    return nullptr;
  kjit_loan Wanted = loanOf(Loan);
  const Entry *Found = find_if(Entries, [&](const Entry &E) {
    return E.Loan.object == Wanted.object && E.Loan.acquire == Wanted.acquire;
  });
  return Found == Entries.end() ? nullptr : Found;
}

const kjit_arg *Leases::memoryOf(const kjit_arg &Loan) const {
  const Entry *Found = find(Loan);
  return Found ? &Found->Lease.memory : nullptr;
}

static bool isOnHost(const kjit_lease &Lease) {
  return contentsOf(Lease.memory).kind == KJIT_ARG_HOST_ARRAY;
}

/// Null for a bare device array that names none.
static Queue *queueOf(const kjit_lease &Lease) {
  if (Lease.queue)
    return unwrap(Lease.queue);
  const Array *Memory = arrayOf(Lease.memory);
  return Memory ? &Memory->buffer().context().defaultQueue() : nullptr;
}

DeviceContext *Leases::deviceOf(const kjit_arg &Loan) const {
  const Entry *Found = find(Loan);
  Queue *Own =
      Found && !isOnHost(Found->Lease) ? queueOf(Found->Lease) : nullptr;
  return Own ? &Own->context() : nullptr;
}

void Leases::listQueues(DeviceContext &Device,
                        SmallVectorImpl<Queue *> &Queues) const {
  for (const Entry &E : Entries)
    if (!isOnHost(E.Lease)) {
      Queue *Own = queueOf(E.Lease);
      Queues.push_back(Own ? Own : &Device.defaultQueue());
    }
}

Error Leases::checkAcquired(const Entry &E) const {
  const kjit_arg &Memory = E.Lease.memory;
  if (!isArray(Memory) && !arrayOf(Memory))
    return C.K.refuse("acquiring '" + E.Name + "' gave no array");
  // The host reads its own memory at once, and is done with it on return.
  if (E.Lease.queue && isOnHost(E.Lease))
    return unwrap(E.Lease.queue)->finish("the work on '" + Twine(E.Name) + "'");
  return Error::success();
}

Error Leases::acquire() {
  for (Entry &E : Entries) {
    if (const char *Why = E.Loan.acquire(&E.Lease))
      return C.K.refuse("cannot acquire '" + E.Name + "': " + Why);
    ++NumAcquired;
    // It was asked for less than the call that is explained would ask for.
    if (C.IsOnlyExplained)
      E.Lease.memory.type.flags &= ~KJIT_DTYPE_CONST;
    if (Error Fault = checkAcquired(E))
      return Fault;
  }
  return Error::success();
}

Error Leases::release() {
  Error First = Error::success();
  while (NumAcquired) {
    Entry &E = Entries[--NumAcquired];
    E.Lease.was_used = C.HasRun;
    if (const char *Why = E.Loan.release(&E.Lease))
      keepFirst(First,
                fail(KJIT_ERROR_DEVICE, "cannot release '{0}' after '{1}': {2}",
                     E.Name, C.K.Sig.Name.Qualified, Why));
  }
  return First;
}

Leases::~Leases() { consumeError(release()); }

bool kjit::mayHaveLoans(const Call &C) {
  return !C.Parts.empty() || any_of(C.Args, [](Supplied Given) {
    return Given.Arg && (Given.Arg->kind == KJIT_ARG_LOAN ||
                         Given.Arg->kind == KJIT_ARG_LIST);
  });
}

Error kjit::withLoans(Call &C, function_ref<Error()> Body) {
  Leases Lent(C);
  C.Lent = &Lent;
  Error Outcome = Lent.acquire();
  if (!Outcome)
    Outcome = Body();
  keepFirst(Outcome, Lent.release());
  C.Lent = nullptr;
  return Outcome;
}
