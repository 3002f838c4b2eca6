//===- Callee.cpp - A kernel, with all that its calls share ---------------===//

#include "Invoke/Callee.h"
#include "Invoke/Argument.h"
#include "Invoke/Pointers.h"
#include "Signature/DType.h"
#include "Support/Error.h"

using namespace kjit;
using namespace llvm;

Callee::Callee(Signature Declared, const EntryPoint &Entry,
               DeviceContext *Device)
    : Rules(Declared), Sig(std::move(Declared)), Entry(Entry), Device(Device),
      ContractText(Sig.Terms.str()) {
  for (auto [I, P] : enumerate(Sig.Params)) {
    Checks.emplace_back(*P.Ty, Operands[I].Use.isWritten());
    if (!P.Fixed.empty())
      Fixed.emplace_back(I, valueArg(*P.Ty, P.Fixed.data()));
    if (isOnGPU() && P.Ty->Kind == KJIT_TYPE_STRUCT && hasPointers(*P.Ty))
      ValuesWithPointers.push_back(I);
    if (Operands[I].IsLocal)
      Locals.push_back(I);
    else if (P.Ty->isDataPointer() &&
             innermost(*P.Ty).Space == KJIT_SPACE_CONSTANT)
      Constants.push_back(I);
  }
  HasParts =
      any_of(Operands, [](const Operand &O) { return O.Where.has_value(); });
}

bool Callee::isOnDevice(DeviceContext &On, const void *Address) const {
  // There, the question is cheap and the device is not always the same.
  if (!On.hasPointers())
    return On.isReachable(Address);
  // Fibonacci hashing, since the addresses of arrays differ in few bits.
  std::atomic<const void *> &Seen =
      SeenOnDevice[reinterpret_cast<uintptr_t>(Address) * 0x9e3779b97f4a7c15 >>
                   60];
  if (Seen.load(std::memory_order_relaxed) == Address)
    return true;
  if (!On.isReachable(Address))
    return false;
  Seen.store(Address, std::memory_order_relaxed);
  return true;
}

std::string Callee::nameParam(size_t Index) const {
  const std::string &Name = Sig.Params[Index].Name;
  return formatv("parameter {0}{1}", Index + 1,
                 Name.empty() ? "" : " ('" + Name + "')");
}

Error Callee::refuse(const Twine &Reason) const {
  return fail(KJIT_ERROR_ARGUMENT,
              "cannot call '{0}': {1}\n{2}: note: declared as {3}",
              Sig.Name.Qualified, Reason, Sig.Position.str(), Sig.Text);
}

Error Callee::refuse(Error Reason) const {
  return refuse(toString(std::move(Reason)));
}

Error Callee::refuse(size_t Index, const Twine &Reason) const {
  if (Index >= numParams())
    return refuse(Reason);
  return refuse(nameParam(Index) + " is '" + Sig.Params[Index].Ty->Name +
                "', but " + Reason);
}

Error Callee::notLoaded() const {
  return fail(
      KJIT_ERROR_USAGE,
      "cannot call '{0}': its module was compiled for its signatures or "
      "text, and not loaded",
      Sig.Name.Qualified);
}

Expected<void *> Callee::address(const kjit_dtype *As) const {
  if (Error E = checkLoaded())
    return E;
  if (Entry.Offloaded)
    return refuse("on a GPU it has no address that the host can call, since "
                  "its loops need a queue; call it through kjit");
  if (!Entry.Address)
    return refuse("a GPU kernel has no address that the host can call" +
                  Twine(isOnGPU() ? "" : ", on the CPU either"));
  if (Entry.Checks)
    return refuse("it is checked, and its checks need the extents that only a "
                  "call through kjit gives them");
  if (!As)
    return Entry.Address;

  if (Error E = validate(*As))
    return refuse(std::move(E));
  if (As->kind != KJIT_TYPE_FUNCTION || !As->num_parts)
    return refuse("'" + spell(*As) + "' is not a function's type");
  if (!Sig.HasDefaultConvention)
    return refuse("it has a calling convention of its own");
  if (As->num_parts != Sig.Params.size() + 1 ||
      bool(As->flags & KJIT_DTYPE_VARIADIC) != Sig.IsVariadic)
    return refuse(formatv("it has {0} parameters{1}, but is asked for as '{2}'",
                          Sig.Params.size(), Sig.IsVariadic ? " and '...'" : "",
                          spell(*As)));
  if (!sameInCall(As->parts[0], Sig.Result->DType))
    return refuse(formatv("it returns '{0}', but is asked for as '{1}'",
                          Sig.Result->Name, spell(*As)));
  for (auto [I, P] : enumerate(Sig.Params))
    if (!sameInCall(P.Ty->DType, As->parts[I + 1]))
      return refuse(I, formatv("got '{0}' in the function type '{1}'",
                               spell(As->parts[I + 1]), spell(*As)));
  return Entry.Address;
}
