//===- QuickCall.h - The common calls, in one pass --------------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_QUICKCALL_H
#define KJIT_LIB_INVOKE_QUICKCALL_H

#include "Invoke/Outputs.h"

namespace kjit {

/// Where a return value goes. Both may be null.
struct ResultSlot {
  const kjit_dtype *Ty;
  void *Address;
};

/// Recognises calls that need no copy and no allocation, and makes them. It
/// refuses nothing: whatever it is unsure of goes through Invoker's steps,
/// which are the definition of a call. QuickCallTest holds the two against each
/// other.
class QuickCall {
public:
  explicit QuickCall(const Callee &K);

  /// For a CPU kernel with arguments by position, from which nothing has to be
  /// solved. Returns whether it made the call.
  LLVM_ATTRIBUTE_ALWAYS_INLINE bool
  tryPlain(const kjit_arg *Args, size_t NumArgs, ResultSlot Result) const {
    if (NumArgs != PlainArity)
      return NumArgs == WholeArity
                 ? tryWhole(Args, Result)
                 : IsPlainButFixed && tryPlainWithFixed(Args, NumArgs, Result);
    void *Slots[MaxOperands];
    for (size_t I = 0; I != NumArgs; ++I) {
      if (Args[I].name || !Checks[I].accepts(Args[I]))
        return NumArgs == WholeArity && tryWhole(Args, Result);
      Slots[I] = const_cast<void *>(static_cast<const void *>(&Args[I].value));
    }
    for (auto [A, B] : MustBeApart)
      if (overlap(Args[A], Args[B]))
        return false;
    return callOnHost(Slots, Result);
  }

  /// For arrays of numbers or plain structs that are on the kernel's device,
  /// with names, shapes, strides and \p Bound arguments. Gives nothing unless
  /// it made the call.
  std::optional<llvm::Error> tryShaped(llvm::ArrayRef<kjit_arg> Args,
                                       llvm::ArrayRef<Supplied> Bound,
                                       const kjit_launch &How,
                                       ResultSlot Result) const;

  /// The same for a launch, with a result. Every array must be a kjit_array.
  std::optional<llvm::Error> tryRun(llvm::ArrayRef<kjit_arg> Args,
                                    llvm::ArrayRef<Supplied> Bound,
                                    const kjit_launch &How,
                                    CallResult &Result) const;

  /// A call that is worked out, to be made any number of times.
  struct Prepared {
    struct alignas(16) Value {
      char Bytes[16];
    };

    std::vector<Value> Values;
    std::vector<void *> Slots;
    /// The rest is for a kernel without a thunk.
    std::vector<Buffer *> Buffers;
    Queue *On = nullptr;
    /// Null for an offloaded kernel.
    Launcher *Start = nullptr;
    Geometry Launch;
  };

  /// Works out a call that has nothing but \p Bound arguments, which must
  /// outlive it. Gives null if tryShaped() would not make it.
  std::unique_ptr<Prepared> prepare(llvm::ArrayRef<Supplied> Bound,
                                    const kjit_launch &How) const;
  std::optional<llvm::Error> tryPrepared(Prepared &Call,
                                         ResultSlot Result) const;

private:
  static constexpr size_t MaxOperands = 64;
  class Frame;

  /// An Operand that points to data, as far as the loop over arrays reads it.
  struct ArrayStep {
    QuickCheck Check;
    const Operand *Of;
    const Term *Extents;
    uint8_t Param;
    uint8_t Rank;
    /// It has strides, an offset or a minimum.
    bool HasMore;
  };

  /// What tryWhole() holds one extent of an array against.
  struct ExtentStep {
    uint8_t Param, Rank, Axis;
    /// An integer parameter, or else a constant, which is 0 for any.
    std::optional<uint8_t> Name;
    int64_t Constant;
  };

  /// Room for a return value that nobody wants.
  struct alignas(32) Dropped {
    char Bytes[32];
  };

  /// Where a thunk may put the return value, or null if \p Result does not
  /// suit.
  LLVM_ATTRIBUTE_ALWAYS_INLINE void *placeFor(ResultSlot Result,
                                              Dropped &Spare) const {
    if (!Result.Ty)
      return Result.Address ? nullptr : &Spare;
    if (headOf(*Result.Ty) != ResultHead ||
        (reinterpret_cast<uintptr_t>(Result.Address) & ResultAlignMask))
      return nullptr;
    return Result.Address;
  }

  LLVM_ATTRIBUTE_ALWAYS_INLINE bool callOnHost(void **Slots,
                                               ResultSlot Result) const {
    Dropped Spare;
    void *Place = placeFor(Result, Spare);
    if (!Place)
      return false;
    Thunk(Address, Slots, Place);
    return true;
  }
  std::optional<llvm::Error> callOffloaded(Queue &Q, void **Slots,
                                           ResultSlot Result) const;

  static bool overlap(const kjit_arg &A, size_t CountOfA, const kjit_arg &B,
                      size_t CountOfB) {
    return A.value.u64 < B.value.u64 + CountOfB * B.type.size &&
           B.value.u64 < A.value.u64 + CountOfA * A.type.size;
  }
  static bool overlap(const kjit_arg &A, const kjit_arg &B) {
    return overlap(A, A.count, B, B.count);
  }

  bool tryPlainWithFixed(const kjit_arg *Args, size_t NumArgs,
                         ResultSlot Result) const;
  /// Gives whether the Extents are all that the contract asks of a call.
  bool listExtents();
  /// For a call that gives every parameter.
  bool tryWhole(const kjit_arg *Args, ResultSlot Result) const;
  bool takes(const kjit_launch &How) const;
  /// Whether it suits a GPU kernel, which returns nothing.
  bool takesNothing(ResultSlot Result) const {
    return Result.Ty ? headOf(*Result.Ty) == ResultHead : !Result.Address;
  }

  const Callee &K;
  const QuickCheck *Checks;
  /// SIZE_MAX unless the contract has no shapes.
  size_t PlainArity = SIZE_MAX;
  /// SIZE_MAX if tryWhole() never applies.
  size_t WholeArity = SIZE_MAX;
  /// It would have a PlainArity, if no parameter were fixed.
  bool IsPlainButFixed = false;
  bool TakesShapes = false;
  bool IsOnHost;
  size_t NumParams, NumOperands;
  std::vector<const char *> Names;
  std::vector<ArrayStep> Arrays;
  std::vector<ExtentStep> Extents;
  /// A bit for each of the other parameters.
  uint64_t Values = 0;
  /// And for each of those that is fixed.
  uint64_t Fixed = 0;
  /// Those that `restrict` keeps from sharing elements.
  std::vector<std::pair<uint8_t, uint8_t>> MustBeApart;
  EntryPoint::ThunkFn *Thunk;
  void *Address;
  uint64_t ResultHead;
  uint64_t ResultAlignMask;
};

} // namespace kjit

#endif // KJIT_LIB_INVOKE_QUICKCALL_H
