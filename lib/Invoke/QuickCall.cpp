//===- QuickCall.cpp - The common calls, in one pass ----------------------===//

#include "Invoke/QuickCall.h"
#include "Invoke/Aliasing.h"
#include "Invoke/Argument.h"
#include "Invoke/Geometry.h"
#include "Invoke/Number.h"
#include "Invoke/OnChipMemory.h"
#include "Support/Handles.h"

#include <bit>

using namespace kjit;
using namespace llvm;

static bool isQuick(const Operand &O) {
  if (!O.Ty)
    return true;
  if (!O.Ty->isDataPointer())
    return !O.Where && O.Ty->Kind != KJIT_TYPE_OPAQUE &&
           !O.Ty->isImageOrSampler();
  return !O.Where && !O.ShapeOf && !O.StridesOf &&
         !(O.HasShape && O.Extents.empty());
}

QuickCall::QuickCall(const Callee &K)
    : K(K), Checks(K.Checks.data()), IsOnHost(!K.isOnGPU()),
      NumParams(K.numParams()), NumOperands(K.Operands.size()),
      Thunk(K.Entry.Thunk), Address(K.Entry.Address),
      ResultHead(headOf(K.Sig.Result->DType)),
      ResultAlignMask(K.Sig.Result->Align - 1) {
  const Type &Result = *K.Sig.Result;
  if ((!Thunk && !K.Entry.Launch && !K.Entry.Offloaded) || K.Entry.Checks ||
      K.Operands.size() > MaxOperands || !all_of(K.Operands, isQuick) ||
      !K.ValuesWithPointers.empty() ||
      (Result.Kind != KJIT_TYPE_VOID && !isNumber(Result.DType)))
    return;
  TakesShapes = true;
  if (Thunk && none_of(K.Operands, [](const Operand &O) {
        return O.hasTerms() || O.IsVariable;
      })) {
    if (K.Fixed.empty())
      PlainArity = K.numParams();
    else
      IsPlainButFixed = all_of(K.Fixed, [](const auto &Entry) {
        return Entry.second.kind == KJIT_ARG_VALUE;
      });
  }
  for (unsigned Index : make_first_range(K.Fixed))
    Fixed |= uint64_t(1) << Index;

  for (size_t I = 0; I != NumParams; ++I) {
    const Operand &O = K.Operands[I];
    Names.push_back(O.Name.c_str());
    if (O.IsLocal)
      continue;
    if (!O.Ty->isDataPointer()) {
      Values |= uint64_t(1) << I;
      continue;
    }
    for (const ArrayStep &Earlier : Arrays)
      if (mustBeApart(*Earlier.Of->Ty, Earlier.Of->Use, *O.Ty, O.Use))
        MustBeApart.emplace_back(Earlier.Param, I);
    Arrays.push_back({Checks[I], &O, O.Extents.data(), uint8_t(I),
                      uint8_t(O.Extents.size()),
                      !O.Strides.empty() || O.Offset || O.IsMinimum});
  }
  if (Thunk && K.Fixed.empty() && NumOperands == NumParams && listExtents())
    WholeArity = NumParams;
}

bool QuickCall::listExtents() {
  uint64_t Named = 0;
  for (const ArrayStep &Step : Arrays) {
    if (Step.HasMore)
      return false;
    for (auto [Axis, T] : enumerate(Step.Of->Extents)) {
      ExtentStep Next{Step.Param, Step.Rank, uint8_t(Axis), std::nullopt, 0};
      if (T.isName()) {
        Next.Name = T.name();
        Named |= uint64_t(1) << T.name();
      } else if (!T.isAny()) {
        Evaluation Known = T.names().empty() ? T.evaluate({})
                                             : Evaluation{Evaluation::Unknown};
        if (!Known.isKnown() || Known.Value < 1)
          return false;
        Next.Constant = Known.Value;
      }
      Extents.push_back(Next);
    }
  }
  return all_of(enumerate(K.Operands), [&](auto Entry) {
    const Operand &O = Entry.value();
    return !O.IsVariable ||
           ((Named >> Entry.index() & 1) &&
            is_contained({KJIT_TYPE_INT, KJIT_TYPE_UINT}, O.Ty->Kind));
  });
}

/// Removes the lowest bit, and gives its index.
static size_t takeBit(uint64_t &Bits) {
  return std::countr_zero(std::exchange(Bits, Bits & (Bits - 1)));
}

bool QuickCall::tryPlainWithFixed(const kjit_arg *Args, size_t NumArgs,
                                  ResultSlot Result) const {
  bool IsWhole = NumArgs == NumParams;
  if (!IsWhole && NumArgs + K.Fixed.size() != NumParams)
    return false;
  void *Slots[MaxOperands];
  const kjit_arg *Given[MaxOperands];
  uint64_t Left = IsWhole ? ~uint64_t(0) : ~Fixed;
  for (const kjit_arg &Arg : ArrayRef(Args, NumArgs)) {
    size_t I = takeBit(Left);
    if (Arg.name || !Checks[I].accepts(Arg))
      return false;
    Given[I] = &Arg;
    Slots[I] = const_cast<void *>(static_cast<const void *>(&Arg.value));
  }
  for (const auto &[I, Own] : K.Fixed) {
    // An integer may be given in a wider type, so only the low bytes count.
    if (IsWhole && (Args[I].value.u64 ^ Own.value.u64)
                       << (64 - 8 * Own.type.size))
      return false;
    Slots[I] = const_cast<void *>(static_cast<const void *>(&Own.value));
  }
  for (auto [A, B] : MustBeApart)
    if (overlap(*Given[A], *Given[B]))
      return false;
  return callOnHost(Slots, Result);
}

/// The elements of a C-contiguous array, or 0 for any other and for an empty
/// one.
LLVM_ATTRIBUTE_ALWAYS_INLINE static int64_t countContiguous(const kjit_arg &Arg,
                                                            Span &Bytes) {
  int64_t Count = Arg.rank ? 1 : Arg.count;
  if (MulOverflow<int64_t>(Count, Arg.type.size, Bytes.End) || Count < 1)
    return 0;
  for (size_t Axis = Arg.rank; Axis--;) {
    int64_t Extent = Arg.shape[Axis];
    if (Extent < 1 ||
        (Arg.strides && Arg.strides[Axis] != Bytes.End && Extent > 1) ||
        MulOverflow(Bytes.End, Extent, Bytes.End))
      return 0;
    Count *= Extent;
  }
  return Count;
}

/// Whether the host array \p Arg has what \p Check wants, whatever its extents.
LLVM_ATTRIBUTE_ALWAYS_INLINE static bool suits(const kjit_arg &Arg,
                                               const QuickCheck &Check) {
  return Check.takesElements(Arg.type) && Check.takesAddress(Arg.value.u64) &&
         (!Arg.rank || (Arg.rank <= KJIT_MAX_RANK && Arg.shape));
}

/// Turns the \p Bytes of \p Arg into addresses.
static bool locate(const kjit_arg &Arg, Span &Bytes) {
  return !AddOverflow(Arg.value.i64, Bytes.End, Bytes.End) &&
         !AddOverflow(Arg.value.i64, Bytes.Begin, Bytes.Begin) &&
         Bytes.Begin >= 0;
}

/// The commonest conversion, since Python has no narrower number: a `double`
/// that is within the range of a `float`.
LLVM_ATTRIBUTE_ALWAYS_INLINE static bool narrow(const kjit_arg &Arg,
                                                const Type &T, void *Out) {
  if (Arg.kind != KJIT_ARG_VALUE ||
      headOf(Arg.type) != headOf(kjit_dtype_of(KJIT_TYPE_FLOAT, 8)) ||
      T.Kind != KJIT_TYPE_FLOAT || T.Size != sizeof(float) ||
      std::abs(Arg.value.f64) > std::numeric_limits<float>::max())
    return false;
  new (Out) float(Arg.value.f64);
  return true;
}

/// As countContiguous(), for a host array that suits \p Check.
static size_t countWhole(const kjit_arg &Arg, const QuickCheck &Check) {
  if (Arg.kind != KJIT_ARG_HOST_ARRAY || !suits(Arg, Check))
    return 0;
  Span Bytes;
  int64_t Count = countContiguous(Arg, Bytes);
  return locate(Arg, Bytes) ? Count : 0;
}

bool QuickCall::tryWhole(const kjit_arg *Args, ResultSlot Result) const {
  void *Slots[MaxOperands];
  size_t Counts[MaxOperands];
  float Narrowed[MaxOperands];
  for (size_t I = 0; I != NumParams; ++I) {
    const kjit_arg &Arg = Args[I];
    Slots[I] = const_cast<void *>(static_cast<const void *>(&Arg.value));
    Counts[I] = Arg.count;
    if (Arg.name)
      return false;
    if (Checks[I].accepts(Arg)) [[likely]]
      continue;
    if (Values >> I & 1) {
      Slots[I] = &Narrowed[I];
      if (!narrow(Arg, *K.Operands[I].Ty, Slots[I]))
        return false;
    } else {
      Counts[I] = countWhole(Arg, Checks[I]);
      if (!Counts[I])
        return false;
    }
  }
  for (const ExtentStep &Step : Extents) {
    const kjit_arg &Arg = Args[Step.Param];
    if (Arg.kind != KJIT_ARG_HOST_ARRAY ||
        (Step.Rank != 1 && Step.Rank != Arg.rank))
      return false;
    int64_t Extent = Step.Rank == 1 ? Counts[Step.Param] : Arg.shape[Step.Axis];
    // An unsigned one whose top bit is set is thus left to the steps.
    if (Step.Name ? Extent != SignExtend64(Args[*Step.Name].value.u64,
                                           8 * Args[*Step.Name].type.size)
                  : Step.Constant && Extent != Step.Constant)
      return false;
  }
  for (auto [A, B] : MustBeApart)
    if (overlap(Args[A], Counts[A], Args[B], Counts[B]))
      return false;
  return callOnHost(Slots, Result);
}

/// Each step returns false to leave the call to the full checks.
class QuickCall::Frame {
public:
  Frame(const QuickCall &Of, const kjit_launch &How) : Of(Of), How(How) {
    // A fixed size is cleared without a call or a loop.
    std::uninitialized_fill_n(Integers, 8, std::nullopt);
    for (size_t I = 8; I < Of.NumOperands; ++I)
      std::construct_at(&Integers[I]);
  }

  LLVM_ATTRIBUTE_ALWAYS_INLINE bool assign(ArrayRef<kjit_arg> Args,
                                           ArrayRef<Supplied> Bound);
  LLVM_ATTRIBUTE_ALWAYS_INLINE bool bind();
  /// Gives the launcher too, or else null.
  Launcher *planLaunch(Geometry &G);
  Queue &queue() const {
    return How.queue ? *unwrap(How.queue) : Device->defaultQueue();
  }

  /// Calls \p Visit with the buffer of each kjit_array.
  template <typename Fn> void forEachBuffer(Fn Visit) const {
    for (const ArrayStep &Step : Of.Arrays)
      if (const Array *Owner = arrayOf(*Given[Step.Param]))
        Visit(Owner->buffer());
  }

  /// The argument for \p Step, if it is a kjit_array.
  Array *owner(const ArrayStep &Step) const {
    return arrayOf(*Given[Step.Param]);
  }

  void *Slots[MaxOperands];

private:
  bool chooseDevice();
  bool fitOnChipMemory(const LaunchLimits &Limits);
  LLVM_ATTRIBUTE_ALWAYS_INLINE bool bindValue(size_t I);
  LLVM_ATTRIBUTE_ALWAYS_INLINE bool bindArray(const ArrayStep &Step);
  LLVM_ATTRIBUTE_ALWAYS_INLINE bool
  checkContiguous(const ArrayStep &Step, const kjit_arg &Arg, Span &Bytes);
  bool checkMore(const ArrayStep &Step, const kjit_arg &Arg, Span &Bytes);
  bool checkStrided(const Operand &O, const kjit_arg &Arg, Span &Bytes);

  bool meets(const Term &T, int64_t Value) {
    if (!T.isName())
      return solves(T, Value);
    std::optional<int64_t> &Known = Integers[T.name()];
    if (Known)
      return *Known == Value;
    Known = Value;
    return true;
  }
  bool solves(const Term &T, int64_t Value);
  Valuation integers() const { return {Integers, Of.NumOperands}; }

  const QuickCall &Of;
  const kjit_launch &How;
  /// Only for a kernel without a thunk.
  DeviceContext *Device;
  /// A bit for each parameter that has an argument in Given.
  uint64_t IsGiven = 0;
  const kjit_arg *Given[MaxOperands];
  // A union leaves them uninitialised.
  union {
    std::optional<int64_t> Integers[MaxOperands];
  };
  union {
    /// As addresses.
    Span Spans[MaxOperands];
  };
  /// Converted and inferred values.
  alignas(16) char Converted[MaxOperands][16];
};

static bool isSame(const char *A, const char *B) {
  for (; *A == *B; ++A, ++B)
    if (!*A)
      return true;
  return false;
}

bool QuickCall::Frame::assign(ArrayRef<kjit_arg> Args,
                              ArrayRef<Supplied> Bound) {
  size_t NumParams = Of.NumParams, Next = 0;
  // A new name that is bound is rare.
  for (auto [I, Value] : enumerate(Bound))
    if (Value.Arg) {
      if (I >= NumParams)
        return false;
      Given[I] = Value.Arg;
      IsGiven |= uint64_t(1) << I;
    }
  if (Args.size() > NumParams)
    return false;
  if (Of.Fixed) {
    for (const auto &[I, Arg] : Of.K.Fixed)
      Given[I] = &Arg;
    IsGiven |= Of.Fixed;
  }

  bool IsWhole =
      Args.size() == NumParams && (Args.empty() || !Args.back().name);
  uint64_t Skipped = IsWhole ? 0 : IsGiven, Taken = 0;
  bool HasNames = false;
  for (const kjit_arg &Arg : Args) {
    if (Arg.name) {
      HasNames = true;
      for (size_t Left = NumParams;; ++Next) {
        if (Next == NumParams)
          Next = 0;
        if (isSame(Of.Names[Next], Arg.name))
          break;
        if (!--Left)
          return false;
      }
    } else {
      while (Next != NumParams && (Skipped >> Next & 1))
        ++Next;
      if (HasNames || Next == NumParams)
        return false;
    }
    uint64_t Bit = uint64_t(1) << Next;
    if (Taken & Bit)
      return false;
    Taken |= Bit;
    if (Arg.kind != KJIT_ARG_OMITTED) {
      Given[Next] = &Arg;
      IsGiven |= Bit;
    } else if (Arg.rank || headOf(Arg.type)) {
      return false;
    }
    ++Next;
  }
  return true;
}

bool QuickCall::Frame::solves(const Term &T, int64_t Value) {
  if (T.isAny())
    return true;
  Evaluation Known = T.evaluate(integers());
  if (Known.State != Evaluation::Unknown)
    return Known.isKnown() && Known.Value == Value;
  Solution S = T.solve(integers(), Value);
  if (S.State == Solution::Unique)
    Integers[S.Name] = S.Value;
  return S.State == Solution::Unique;
}

bool QuickCall::Frame::bindValue(size_t I) {
  const kjit_arg &Arg = *Given[I];
  const Type &T = *Of.K.Operands[I].Ty;
  if (Of.Checks[I].accepts(Arg)) {
    Slots[I] = const_cast<void *>(static_cast<const void *>(&Arg.value));
  } else {
    Slots[I] = Converted[I];
    if (narrow(Arg, T, Slots[I]))
      return true;
    if (T.Kind == KJIT_TYPE_POINTER || T.Size > sizeof(Converted[I]) ||
        T.Align > 16 || errorToBool(validate(Arg)) ||
        errorToBool(storeValue(T, Arg, Slots[I])))
      return false;
  }
  if (!Of.K.Operands[I].IsVariable)
    return true;
  Integers[I] = loadInt64(T.DType, Slots[I]);
  return Integers[I].has_value();
}

bool QuickCall::Frame::checkContiguous(const ArrayStep &Step,
                                       const kjit_arg &Arg, Span &Bytes) {
  int64_t Count = countContiguous(Arg, Bytes);
  if (!Count || Step.Rank <= 1)
    return Count && (!Step.Rank || meets(*Step.Extents, Count));
  if (Step.Rank != Arg.rank)
    return false;
  for (size_t Axis = 0; Axis != Arg.rank; ++Axis)
    if (!meets(Step.Extents[Axis], Arg.shape[Axis]))
      return false;
  return true;
}

bool QuickCall::Frame::checkMore(const ArrayStep &Step, const kjit_arg &Arg,
                                 Span &Bytes) {
  const Operand &O = *Step.Of;
  if (O.Offset) {
    const Array *Owner = arrayOf(*Given[Step.Param]);
    int64_t Offset = Owner ? Owner->offsetInBuffer(Arg.type.size) : 0;
    if (!meets(*O.Offset, Offset))
      return false;
    Slots[Step.Param] = new (Converted[Step.Param])
        uint64_t(Arg.value.u64 - Offset * Arg.type.size);
  }
  if (!O.Strides.empty())
    return checkStrided(O, Arg, Bytes);
  if (!O.IsMinimum)
    return checkContiguous(Step, Arg, Bytes);
  Evaluation Least = Step.Extents->evaluate(integers());
  int64_t Count = countContiguous(Arg, Bytes);
  return Step.Rank == 1 && Least.isKnown() && Count && Least.Value <= Count;
}

bool QuickCall::Frame::checkStrided(const Operand &O, const kjit_arg &Arg,
                                    Span &Bytes) {
  if (O.Strides.size() != Arg.rank || !Arg.strides || O.IsMinimum)
    return false;
  int64_t Size = Arg.type.size, Total = Size, Spanned = Size;
  // Only a struct's size needs a division.
  bool CanShift = !(Size & (Size - 1));
  for (size_t Axis = 0; Axis != Arg.rank; ++Axis) {
    int64_t Extent = Arg.shape[Axis], Stride = Arg.strides[Axis], Reach = 0;
    int64_t Steps =
        CanShift ? Stride >> std::countr_zero(uint64_t(Size)) : Stride / Size;
    if (Extent < 2 || Steps * Size != Stride ||
        MulOverflow(Total, Extent, Total) ||
        MulOverflow(Extent - 1, Stride, Reach) || Reach == INT64_MIN ||
        AddOverflow(Spanned, std::abs(Reach), Spanned) ||
        (O.HasShape && !meets(O.Extents[Axis], Extent)) ||
        !meets(O.Strides[Axis], Steps))
      return false;
    Bytes.Begin += std::min<int64_t>(Reach, 0);
  }
  Bytes.End = Bytes.Begin + Spanned;
  return true;
}

bool QuickCall::Frame::bindArray(const ArrayStep &Step) {
  size_t I = Step.Param;
  if (!(IsGiven >> I & 1))
    return false;
  const kjit_arg *Arg = Given[I];
  if (const Array *Owner = arrayOf(*Arg)) {
    if (!Of.IsOnHost && &Owner->buffer().context() != Device)
      return false;
    Arg = &Owner->asArg();
    if (Of.IsOnHost && Arg->kind != KJIT_ARG_HOST_ARRAY)
      return false;
  } else if (!Of.IsOnHost) {
    if (Arg->kind != KJIT_ARG_DEVICE_ARRAY ||
        !Of.K.isOnDevice(*Device, Arg->value.pointer))
      return false;
  } else if (Arg->kind != KJIT_ARG_HOST_ARRAY) {
    Slots[I] = const_cast<void *>(static_cast<const void *>(&Arg->value));
    Spans[I] = {};
    return !Step.Of->hasTerms() && Step.Check.accepts(*Arg);
  }
  Slots[I] = const_cast<void *>(static_cast<const void *>(&Arg->value));
  if (!suits(*Arg, Step.Check))
    return false;

  Span &Bytes = Spans[I] = {};
  return (Step.HasMore ? checkMore(Step, *Arg, Bytes)
                       : checkContiguous(Step, *Arg, Bytes)) &&
         locate(*Arg, Bytes);
}

/// Every array must then be of this very device, and so has its queue.
bool QuickCall::Frame::chooseDevice() {
  Device = Of.K.Device;
  if (How.queue)
    Device = &unwrap(How.queue)->context();
  else if (Of.K.Entry.Portable) {
    size_t First = Of.Arrays.front().Param;
    const Array *Owner =
        IsGiven >> First & 1 ? arrayOf(*Given[First]) : nullptr;
    if (!Owner)
      return false;
    Device = &Owner->buffer().context();
  }
  return Of.K.mayRunOn(*Device);
}

bool QuickCall::Frame::bind() {
  if (!Of.Thunk && !chooseDevice())
    return false;
  for (uint64_t Left = Of.Values & IsGiven; Left;)
    if (!bindValue(takeBit(Left)))
      return false;
  if (Of.Fixed)
    for (const auto &[I, Arg] : Of.K.Fixed)
      if (Given[I] != &Arg &&
          std::memcmp(Slots[I], bytesOf(Arg), Arg.type.size) != 0)
        return false;
  for (const ArrayStep &Step : Of.Arrays)
    if (!bindArray(Step))
      return false;
  for (uint64_t Left = Of.Values & ~IsGiven; Left;) {
    size_t I = takeBit(Left);
    Slots[I] = Converted[I];
    if (!Integers[I] ||
        !storeInt64(Of.K.Operands[I].Ty->DType, Slots[I], *Integers[I]))
      return false;
  }
  for (auto [A, B] : Of.MustBeApart)
    if (Spans[A].Begin < Spans[B].End && Spans[B].Begin < Spans[A].End)
      return false;
  return true;
}

bool QuickCall::Frame::fitOnChipMemory(const LaunchLimits &Limits) {
  uint64_t Total = 0;
  for (unsigned I : Of.K.Locals) {
    const Operand &O = Of.K.Operands[I];
    Evaluation Count{Evaluation::Unknown, 0};
    if (!(IsGiven >> I & 1) && O.LocalCount)
      Count = O.LocalCount->evaluate(integers());
    else if ((IsGiven >> I & 1) && Given[I]->kind == KJIT_ARG_LOCAL &&
             !headOf(Given[I]->type))
      Count = {Evaluation::Known, int64_t(Given[I]->count)};
    if (!Count.isKnown() || Count.Value < 0)
      return false;
    size_t Bytes = localBytes(O, Count.Value);
    Slots[I] = new (Converted[I]) size_t(Bytes);
    Total = SaturatingAdd<uint64_t>(Total, Bytes);
  }
  return Total <= Limits.MaxSharedBytes &&
         all_of(Of.K.Constants, [&](unsigned I) {
           return Spans[I].size() <= Limits.MaxConstantBytes;
         });
}

Launcher *QuickCall::Frame::planLaunch(Geometry &G) {
  Expected<Launcher &> Start = Of.K.launcherFor(*Device);
  if (errorToBool(Start.takeError()))
    return nullptr;
  const LaunchLimits &Limits = Start->limits();
  if (!fitOnChipMemory(Limits))
    return nullptr;
  auto Resolve = [&](const kjit_launch &Whole) {
    return !errorToBool(resolveGeometry(Whole, Limits, G)) && !G.isEmpty()
               ? &*Start
               : nullptr;
  };
  if (!Of.K.hasGeometry())
    return Resolve(How);
  kjit_launch Whole = How;
  return completeGeometry(Whole, Of.K, integers()) ? nullptr : Resolve(Whole);
}

bool QuickCall::takes(const kjit_launch &How) const {
  if (!TakesShapes || How.num_wait_for ||
      (How.flags & ~uint64_t(KJIT_LAUNCH_SETS_SHARED)))
    return false;
  if (!K.Entry.Launch &&
      (How.grid.rank | How.size.rank | How.block.rank | How.shared))
    return false;
  return Thunk ? !How.queue : IsOnHost || !Arrays.empty();
}

std::optional<Error> QuickCall::callOffloaded(Queue &Q, void **Slots,
                                              ResultSlot Result) const {
  Dropped Spare;
  void *Place = placeFor(Result, Spare);
  // The only result without a size is void, which needs no place.
  if (!Place && (K.Sig.Result->Size || !takesNothing(Result)))
    return std::nullopt;
  return K.Entry.Offloaded->call(Q, Slots, Place);
}

std::optional<Error> QuickCall::tryShaped(ArrayRef<kjit_arg> Args,
                                          ArrayRef<Supplied> Bound,
                                          const kjit_launch &How,
                                          ResultSlot Result) const {
  if (!takes(How))
    return std::nullopt;
  Frame F(*this, How);
  if (!F.assign(Args, Bound) || !F.bind())
    return std::nullopt;
  if (Thunk)
    return callOnHost(F.Slots, Result) ? std::optional<Error>(Error::success())
                                       : std::nullopt;

  Queue &Q = F.queue();
  F.forEachBuffer([&](Buffer &B) { B.noteUse(Q); });
  if (K.Entry.Offloaded)
    return callOffloaded(Q, F.Slots, Result);
  Geometry G;
  Launcher *Start = takesNothing(Result) ? F.planLaunch(G) : nullptr;
  if (!Start)
    return std::nullopt;
  return Start->launch(Q, G, F.Slots);
}

std::optional<Error> QuickCall::tryRun(ArrayRef<kjit_arg> Args,
                                       ArrayRef<Supplied> Bound,
                                       const kjit_launch &How,
                                       CallResult &Result) const {
  if (!K.Entry.Launch || !takes(How))
    return std::nullopt;
  Frame F(*this, How);
  if (!F.assign(Args, Bound) || !F.bind() ||
      !all_of(Arrays, [&](const ArrayStep &Step) { return F.owner(Step); }))
    return std::nullopt;
  Geometry G;
  Launcher *Start = F.planLaunch(G);
  if (!Start)
    return std::nullopt;

  for (const ArrayStep &Step : Arrays)
    if (Step.Of->Use.isWritten())
      Result.Outputs.emplace_back(Step.Of->Name, F.owner(Step));
  Queue &Q = F.queue();
  F.forEachBuffer([&](Buffer &B) { B.noteUse(Q); });
  return Start->launchTimed(Q, G, F.Slots).moveInto(Result.Done);
}

std::unique_ptr<QuickCall::Prepared>
QuickCall::prepare(ArrayRef<Supplied> Bound, const kjit_launch &How) const {
  if (!takes(How))
    return nullptr;
  Frame F(*this, How);
  auto Call = std::make_unique<Prepared>();
  if (!F.assign({}, Bound) || !F.bind())
    return nullptr;
  if (K.Entry.Launch) {
    Call->Start = F.planLaunch(Call->Launch);
    if (!Call->Start)
      return nullptr;
  }
  if (!Thunk)
    Call->On = &F.queue();
  Call->Values.resize(NumParams);
  for (auto [I, Value] : enumerate(Call->Values))
    Call->Slots.push_back(
        std::memcpy(Value.Bytes, F.Slots[I], K.Operands[I].Ty->Size));
  F.forEachBuffer([&](Buffer &B) { Call->Buffers.push_back(&B); });
  return Call;
}

std::optional<Error> QuickCall::tryPrepared(Prepared &Call,
                                            ResultSlot Result) const {
  if (Thunk)
    return callOnHost(Call.Slots.data(), Result)
               ? std::optional<Error>(Error::success())
               : std::nullopt;
  for (Buffer *B : Call.Buffers)
    B->noteUse(*Call.On);
  if (!Call.Start)
    return callOffloaded(*Call.On, Call.Slots.data(), Result);
  if (!takesNothing(Result))
    return std::nullopt;
  return Call.Start->launch(*Call.On, Call.Launch, Call.Slots.data());
}
