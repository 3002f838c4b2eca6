//===- ArrayCopy.cpp - Checked and ordered copies of arrays ---------------===//

#include "Memory/ArrayCopy.h"
#include "Memory/ArrayArg.h"
#include "Memory/Transfer.h"
#include "Support/Error.h"
#include "Support/Handles.h"

using namespace kjit;
using namespace llvm;

namespace {

/// The source or the destination.
struct Operand {
  /// Refuses what is not a valid array of elements that can be copied.
  static Expected<Operand> read(const char *Role, const kjit_arg &Given);

  bool hasShape() const { return Held || Arg.rank; }
  /// For a shape, or else for a count.
  Shape extents() const {
    return hasShape() ? Shape(Arg.shape, Arg.shape + Arg.rank)
                      : Shape{int64_t(Arg.count)};
  }
  std::string describeShape() const {
    return hasShape() ? "shape " + formatTuple(extents())
                      : std::to_string(Arg.count) + " elements";
  }

  /// Gives a bare device array the context \p Other, if it is reachable there.
  Error locate(DeviceContext *Other);
  /// The queue for its part of a copy on \p On, which may be null.
  Queue &queue(Queue *On) const {
    return On && On->context().isSameAs(*Context) ? *On
                                                  : Context->defaultQueue();
  }

  const char *Role;
  /// A host or device array.
  kjit_arg Arg;
  const Array *Held = nullptr;
  DeviceContext *Context = nullptr;
};

} // namespace

static Error blame(const char *Role, Error E) {
  if (!E)
    return E;
  return fail(KJIT_ERROR_ARGUMENT, "cannot copy: in the {0}, {1}", Role,
              toString(std::move(E)));
}

Expected<Operand> Operand::read(const char *Role, const kjit_arg &Given) {
  Operand Result{Role, Given};
  if (Given.kind == KJIT_ARG_ARRAY && Given.value.pointer) {
    Result.Held = unwrap(static_cast<kjit_array *>(Given.value.pointer));
    Result.Arg = Result.Held->asArg();
    Result.Context = &Result.Held->buffer().context();
  } else if (Given.kind == KJIT_ARG_HOST_ARRAY) {
    Result.Context = &DeviceContext::host();
  } else if (Given.kind != KJIT_ARG_DEVICE_ARRAY) {
    return fail(KJIT_ERROR_ARGUMENT, "cannot copy: the {0} is {1}", Role,
                Given.kind == KJIT_ARG_ARRAY ? "a null array" : "not an array");
  }
  if (Error E = blame(Role, checkCopyable(Result.Arg.type)))
    return E;
  if (Error E = blame(Role, validateArray(Result.Arg)))
    return E;
  return Result;
}

Error Operand::locate(DeviceContext *Other) {
  if (Context)
    return Error::success();
  Context = Other ? Other : &DeviceContext::host();
  return blame(Role, checkReachable(*Context, Arg));
}

static Error checkMatch(const Operand &To, const Operand &From) {
  if (!sameElement(To.Arg.type, From.Arg.type))
    return fail(KJIT_ERROR_ARGUMENT,
                "cannot copy: the source holds '{0}', and the destination "
                "'{1}'",
                spell(From.Arg.type), spell(To.Arg.type));
  ArgLayout OfTo(To.Arg);
  if (To.hasShape() && From.hasShape()
          ? To.extents() != From.extents()
          : OfTo.count() != ArgLayout(From.Arg).count())
    return fail(KJIT_ERROR_ARGUMENT,
                "cannot copy: the source has {0}, and the destination {1}",
                From.describeShape(), To.describeShape());
  if (To.Arg.type.flags & KJIT_DTYPE_CONST)
    return fail(KJIT_ERROR_ARGUMENT,
                "cannot copy: the destination is read-only");
  return blame(To.Role, checkDistinct(OfTo));
}

/// An array without a shape takes that of \p Other.
static kjit_arg shapedLike(const kjit_arg &Arg, const kjit_arg &Other) {
  if (Arg.rank || !Other.rank)
    return Arg;
  return kjit_arg_shaped(Arg, Other.rank, Other.shape, nullptr);
}

static Error run(const Operand &To, const Operand &From, Queue *On) {
  Queue &Writer = To.queue(On);
  Queue &Reader = From.Context->isSameAs(*To.Context) ? Writer : From.queue(On);
  // In OpenCL, the source's device may have another queue in the same context.
  if (Queue &Own = From.Context->defaultQueue(); !On && &Own != &Reader)
    if (Error E = Own.finish("the work before the copy"))
      return E;
  for (auto [Side, Q] : {std::pair(&To, &Writer), std::pair(&From, &Reader)}) {
    if (!Side->Held)
      continue;
    if (Q != On)
      if (Error E = Side->Held->buffer().wait())
        return E;
    Side->Held->buffer().noteUse(*Q);
  }
  if (Error E = copyElements({Writer, To.Arg.value.pointer,
                              ArgLayout(shapedLike(To.Arg, From.Arg))},
                             {Reader, From.Arg.value.pointer,
                              ArgLayout(shapedLike(From.Arg, To.Arg))}))
    return E;
  return &Writer == On ? Error::success() : Writer.finish("the copy");
}

Error kjit::copyArray(const kjit_arg &ToArg, const kjit_arg &FromArg,
                      Queue *On) {
  Expected<Operand> To = Operand::read("destination", ToArg);
  if (!To)
    return To.takeError();
  Expected<Operand> From = Operand::read("source", FromArg);
  if (!From)
    return From.takeError();
  if (Error E = checkMatch(*To, *From))
    return E;
  if (Error E = To->locate(On ? &On->context() : From->Context))
    return E;
  if (Error E = From->locate(On ? &On->context() : To->Context))
    return E;
  if (On && &To->queue(On) != On && &From->queue(On) != On)
    return fail(
        KJIT_ERROR_ARGUMENT, "cannot copy from {0} to {1} on a queue of {2}",
        From->Context->name(), To->Context->name(), On->context().name());
  return run(*To, *From, On);
}

Expected<Ref<Array>> kjit::cloneArray(DeviceContext &On,
                                      const kjit_arg &FromArg) {
  Expected<Operand> From = Operand::read("source", FromArg);
  if (!From)
    return From.takeError();
  kjit_dtype Element = From->Arg.type;
  Element.flags &= ~KJIT_DTYPE_CONST;
  Shape Extents = From->extents();
  Expected<Ref<Array>> Made = Array::allocate(
      On.defaultQueue(), Element,
      {Extents, contiguousStrides(Extents, Element.size), Element.size});
  if (Made)
    if (Error E =
            copyArray(kjit_arg_handle(wrap(Made->get())), FromArg, nullptr))
      return E;
  return Made;
}
