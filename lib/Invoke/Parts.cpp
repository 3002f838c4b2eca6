//===- Parts.cpp - Arguments for the fields of arguments ------------------===//

#include "Invoke/Parts.h"
#include "Invoke/Argument.h"
#include "Invoke/ArrayChecks.h"
#include "Invoke/Binding.h"
#include "Invoke/Number.h"
#include "Support/Error.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace kjit;
using namespace llvm;

//===----------------------------------------------------------------------===//
// Bit-fields
//===----------------------------------------------------------------------===//

/// The type of what \p P leads to, with the width of a bit-field.
static kjit_dtype dtypeOf(const Path &P) {
  kjit_dtype T = P.Ty->DType;
  if (unsigned Width = P.Steps.back().BitWidth)
    T.bits = std::min(Width, bitWidth(T));
  return T;
}

static void copyBits(void *To, unsigned ToBit, const void *From,
                     unsigned FromBit, unsigned Width) {
  for (; Width--; ++ToBit, ++FromBit) {
    unsigned Bit =
        static_cast<const uint8_t *>(From)[FromBit / 8] >> FromBit % 8;
    uint8_t &Byte = static_cast<uint8_t *>(To)[ToBit / 8];
    Byte = (Byte & ~(1u << ToBit % 8)) | (Bit & 1) << ToBit % 8;
  }
}

/// Each takes the byte that the integer at \p P starts in.
static void storeField(const Path &P, void *At, const void *Value) {
  copyBits(At, P.Steps.back().BitOffset % 8, Value, 0, bitWidth(dtypeOf(P)));
}
static void loadField(const Path &P, const void *At, void *Value) {
  copyBits(Value, 0, At, P.Steps.back().BitOffset % 8, bitWidth(dtypeOf(P)));
}

Error kjit::storeInteger(const Call &C, unsigned Index, int64_t Value) {
  const Operand &O = C.K.Operands[Index];
  kjit_dtype T = O.Where ? dtypeOf(*O.Where) : O.Ty->DType;
  unsigned __int128 Wide = 0;
  if (!storeInt64(T, O.Where ? &Wide : C.Slots[Index], Value))
    return outOfRange(C.Integers.explain(Index) + ", which", T);
  if (O.Where)
    storeField(*O.Where, C.Slots[Index], &Wide);
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Binding
//===----------------------------------------------------------------------===//

/// A packed struct need not align it.
static char *pointerAt(const void *Slot) {
  char *Pointer = nullptr;
  std::memcpy(&Pointer, Slot, sizeof(Pointer));
  return Pointer;
}

/// Orders the parts of a parameter as they lie in memory, each after those
/// that lead to it.
static SmallVector<uint64_t> positionOf(const Path &P) {
  SmallVector<uint64_t> Position = {P.Param, 0};
  for (const PathStep &Step : P.Steps) {
    if (Step.IsIndirect)
      Position.push_back(0);
    Position.back() += Step.BitOffset;
  }
  return Position;
}

bool kjit::hasParts(const Call &C, unsigned Index) {
  if (any_of(C.Parts, [&](const auto &P) { return P.first.Param == Index; }))
    return true;
  const Operand &Whole = C.K.Operands[Index];
  if (Whole.IsOptional ||
      (Whole.Ty->isDataPointer() && !Whole.assembledCount()))
    return false;
  return any_of(C.K.Operands, [&](const Operand &O) {
    return O.Where && O.Where->Param == Index;
  });
}

namespace {

class PartBinder {
public:
  explicit PartBinder(Call &C) : C(C) {}

  Error run();

private:
  /// Named by the call, by the contract, or by both.
  struct Part {
    const Path *Where;
    Supplied Given{};
    const Operand *Terms = nullptr;
    SmallVector<uint64_t> Position = positionOf(*Where);

    bool hasValue() const {
      return Given.Arg && Given.Arg->kind != KJIT_ARG_OMITTED;
    }
  };

  Error collect();
  Error bind(const Part &P);
  Error bindValue(const Part &P, const Place &At);
  Error inspect(const Part &P, const Place &At);
  Error noteInteger(const Part &P, const void *At);

  Place placeOf(StringRef Name, const Type &T, size_t Param, void *Slot);
  bool isInGivenValue(const Path &P) const;
  Expected<char *> locate(const Path &P, bool ForWriting);
  Expected<char *> follow(const Place &Pointer, const PathStep &Step,
                          bool ForWriting);
  Expected<ArrayUse *> assemble(const Place &Pointer);
  ArrayUse *arrayAt(const void *Slot);
  void findMissing(const std::string &Name, const Type &T, size_t Param);

  Call &C;
  std::vector<Part> Parts;
  /// By key: all parts, and what has parts inside it.
  StringMap<size_t> Named;
  StringSet<> Parents, ParentsOfValues;
  /// The structs that are put together, by key.
  StringSet<> Assembled;
  DenseMap<const void *, size_t> BySlot;
  size_t NumInBySlot = 0;
};

} // namespace

Error PartBinder::collect() {
  auto Add = [&](const Path &Where) -> Part & {
    auto [Entry, IsNew] =
        Named.try_emplace(Path::keyOf(Where.Name), Parts.size());
    return IsNew ? Parts.emplace_back(Part{&Where}) : Parts[Entry->second];
  };
  for (const auto &[Where, Given] : C.Parts) {
    Part &P = Add(Where);
    if (P.Given.Arg && !P.Given.IsBound)
      return C.K.refuse("'" + Where.Name + "' is given twice");
    if (!P.Given.Arg || Given.Arg->kind != KJIT_ARG_OMITTED)
      P.Given = Given;
  }
  for (const Operand &O : C.K.Operands)
    if (O.Where)
      Add(*O.Where).Terms = &O;

  sort(Parts, [](const Part &A, const Part &B) {
    auto Key = [](const Part &P) {
      return std::make_tuple(std::cref(P.Position), P.Where->Steps.size(),
                             StringRef(P.Where->Name));
    };
    return Key(A) < Key(B);
  });
  for (auto [I, P] : enumerate(Parts)) {
    StringRef Name = P.Where->Name;
    Named[Path::keyOf(Name)] = I;
    for (const PathStep &Step : P.Where->Steps) {
      Parents.insert(Path::keyOf(Name.take_front(Step.PrefixLength)));
      if (P.Given.Arg)
        ParentsOfValues.insert(Path::keyOf(Name.take_front(Step.PrefixLength)));
    }
  }
  return Error::success();
}

Place PartBinder::placeOf(StringRef Name, const Type &T, size_t Param,
                          void *Slot) {
  if (Name == C.K.Operands[Param].Name)
    return C.placeOfParam(Param);
  static const Operand NoTerms;
  auto Found = Named.find(Path::keyOf(Name));
  const Operand *Terms =
      Found != Named.end() ? Parts[Found->second].Terms : nullptr;
  Usage Use;
  if (T.isDataPointer())
    Use = Terms ? Terms->Use
                : Usage::of(innermost(T), C.K.Sig.Params[Param].Inner);
  return {C.save(Name),    &T, Slot, Terms ? Terms : &NoTerms,
          unsigned(Param), Use};
}

/// Whether the caller has given a value that has \p P in it.
bool PartBinder::isInGivenValue(const Path &P) const {
  for (const PathStep &Step : reverse(P.Steps)) {
    std::string Key =
        Path::keyOf(StringRef(P.Name).take_front(Step.PrefixLength));
    if (Assembled.contains(Key))
      return false;
    if (auto Outer = Named.find(Key); Outer != Named.end()) {
      const Part &Around = Parts[Outer->second];
      if (Around.hasValue() || (Around.Terms && Around.Terms->IsOptional))
        return true;
    }
  }
  const kjit_arg *Whole = C.Args[P.Param].Arg;
  return (Whole && Whole->kind != KJIT_ARG_OMITTED) || !hasParts(C, P.Param);
}

ArrayUse *PartBinder::arrayAt(const void *Slot) {
  for (; NumInBySlot != C.Arrays.size(); ++NumInBySlot)
    BySlot[C.Arrays[NumInBySlot].At.Slot] = NumInBySlot;
  auto Found = BySlot.find(Slot);
  return Found == BySlot.end() ? nullptr : &C.Arrays[Found->second];
}

Expected<ArrayUse *> PartBinder::assemble(const Place &Pointer) {
  Operand Plain;
  Plain.Ty = Pointer.Ty;
  std::optional<size_t> Count =
      (Pointer.Terms->Ty ? *Pointer.Terms : Plain).assembledCount();
  if (!Count || Pointer.Terms->Extents.size() > 1)
    return C.refuse(Pointer, "got a part of it, and no array to set that in");
  const Type &T = Pointer.Ty->Element->stripArrays();
  Expected<char *> Block = C.allocateBlock(*Count, T.Size);
  if (!Block)
    return C.refuse(Pointer, Block.takeError());
  Assembled.insert(Path::keyOf(Pointer.Name));
  C.HasCopies = true;
  ArrayUse &A = C.addArray(Pointer, ArrayUse::Assembled, *Block);
  A.Elements = C.flat(*Count, T.Size);

  return &A;
}

/// The memory that \p Pointer leads to. It is null if kjit cannot see it.
Expected<char *> PartBinder::follow(const Place &Pointer, const PathStep &Step,
                                    bool ForWriting) {
  ArrayUse *A = arrayAt(Pointer.Slot);
  char *Bare = pointerAt(Pointer.Slot);
  auto Unseen = [&](const char *What) -> Expected<char *> {
    if (!ForWriting)
      return nullptr;
    return C.refuse(Pointer, "got " + Twine(What) +
                                 ", in which kjit cannot set "
                                 "a field\nnote: pass a contiguous host array");
  };
  if (A ? A->Origin == ArrayUse::Bare : Bare != nullptr) {
    if (ForWriting || C.K.isOnGPU())
      return Unseen(Bare ? "a bare pointer" : "a null pointer");
    return Bare;
  }
  if (!A && !ForWriting)
    return nullptr;
  if (!A)
    if (Error E = assemble(Pointer).moveInto(A))
      return E;
  if (!A->IsOnHost)
    return Unseen("an array on a GPU");
  if (A->RowAxes || (!A->Data && A->Origin != ArrayUse::Given))
    return Unseen("an array of rows, or none");

  uint64_t Size = std::max<uint64_t>(Pointer.Ty->Element->Size, 1);
  uint64_t Index = Step.BitOffset / 8 / Size;
  size_t Bytes = A->Elements.count() * A->Elements.ElementSize;
  if ((Index + 1) * Size > Bytes)
    return C.refuse(Pointer,
                    formatv("a part of element {0} is named, and it has {1}",
                            Index, A->Elements.count()));
  if ((ForWriting || Index) && !A->Elements.isContiguous())
    return C.refuse(Pointer, "a part of it is named, and it is not contiguous");
  if (ForWriting && A->Origin == ArrayUse::Given && !A->Original) {
    Expected<char *> Copy =
        C.allocateBlock(A->Elements.count(), A->Elements.ElementSize);
    if (!Copy)
      return C.refuse(Pointer, Copy.takeError());
    std::memcpy(*Copy, A->Data, Bytes);
    A->Original = std::exchange(A->Data, *Copy);
    C.HasCopies = true;
  }
  // What is set here must reach the kernel, even under a stated `out`.
  A->HasFieldsSet |= ForWriting;
  return A->Data;
}

Expected<char *> PartBinder::locate(const Path &P, bool ForWriting) {
  auto *At = static_cast<char *>(C.Slots[P.Param]);
  const Type *T = C.K.Sig.Params[P.Param].Ty;
  for (const PathStep &Step : P.Steps) {
    if (Step.IsIndirect) {
      StringRef Name = StringRef(P.Name).take_front(Step.PrefixLength);
      if (Error E = follow(placeOf(Name, *T, P.Param, At), Step, ForWriting)
                        .moveInto(At))
        return E;
      if (!At)
        return nullptr;
    }
    At += Step.BitOffset / 8;
    T = Step.Ty;
  }
  return At;
}

Error PartBinder::noteInteger(const Part &P, const void *At) {
  if (!P.Terms || !P.Terms->IsVariable)
    return Error::success();
  unsigned __int128 Wide = 0;
  loadField(*P.Where, At, &Wide);
  return kjit::noteInteger(C, P.Terms - C.K.Operands.data(), dtypeOf(*P.Where),
                           &Wide, P.Given.IsBound);
}

Error PartBinder::bindValue(const Part &P, const Place &At) {
  if (At.Ty->Kind == KJIT_TYPE_POINTER && arrayAt(At.Slot))
    return C.K.refuse("'" + P.Where->Name + "' is given twice");
  if (At.Ty->Kind == KJIT_TYPE_POINTER)
    std::memset(At.Slot, 0, sizeof(void *));
  if (!P.Where->Steps.back().BitWidth)
    return bindArgument(C, At, P.Given);

  Type Narrow;
  Narrow.DType = dtypeOf(*P.Where);
  unsigned __int128 Wide = 0;
  Error E = validate(*P.Given.Arg);
  if (!E)
    E = storeValue(Narrow, *P.Given.Arg, &Wide);
  if (E)
    return C.refuse(At, std::move(E));
  storeField(*P.Where, At.Slot, &Wide);
  return Error::success();
}

/// Takes a part from the value that the caller has given around it.
Error PartBinder::inspect(const Part &P, const Place &At) {
  if (!At.Ty->isDataPointer())
    return noteInteger(P, At.Slot);
  if (arrayAt(At.Slot))
    return Error::success();
  addBare(C, At, pointerAt(At.Slot));
  return Error::success();
}

Error PartBinder::bind(const Part &P) {
  const Path &Where = *P.Where;
  if (C.K.Operands[Where.Param].IsLocal)
    return C.refuse(
        C.placeOfParam(Where.Param),
        "a part of it is named, and local memory has only a length");
  // An element of what `shape_of` fills has no value yet.
  std::optional<unsigned> Around = C.K.find(
      StringRef(Where.Name).take_front(Where.Steps.back().PrefixLength));
  bool IsInFilled = Around && C.K.Operands[*Around].IsFilled;
  if (P.hasValue() && (IsInFilled || (P.Terms && P.Terms->IsFilled &&
                                      !Where.Ty->isDataPointer())))
    return C.K.refuse("'" + Where.Name + "' is given, but kjit fills it");
  if (IsInFilled)
    return Error::success();
  bool IsSet = P.Given.Arg || !isInGivenValue(Where);
  Expected<char *> Slot = locate(Where, IsSet);
  if (!Slot || !*Slot)
    return Slot.takeError();
  // A null pointer in a struct is one that is left out, if kjit can make it.
  if (!IsSet && (P.Terms->IsFilled || P.Terms->IsAllocatable) &&
      (!Where.Ty->isDataPointer() || (!arrayAt(*Slot) && !pointerAt(*Slot)))) {
    IsSet = true;
    if (Error E = locate(Where, IsSet).moveInto(*Slot))
      return E;
  }

  Place At = placeOf(Where.Name, *Where.Ty, Where.Param, *Slot);
  if (P.Terms)
    C.Slots[P.Terms - C.K.Operands.data()] = *Slot;
  if (!IsSet)
    return inspect(P, At);
  if (P.hasValue()) {
    if (Error E = bindValue(P, At))
      return E;
    return noteInteger(P, At.Slot);
  }
  const StringSet<> &Outer = At.Terms->IsOptional ? ParentsOfValues : Parents;
  if (Outer.contains(Path::keyOf(Where.Name)) ||
      (At.Terms->IsFilled && !Where.Ty->isDataPointer()))
    return Error::success();
  if (At.Ty->Kind == KJIT_TYPE_POINTER)
    std::memset(At.Slot, 0, sizeof(void *));
  return leaveOut(C, At, P.Given.Arg);
}

/// Notes the fields of a struct that is put together that nothing has set.
void PartBinder::findMissing(const std::string &Name, const Type &T,
                             size_t Param) {
  auto Visit = [&](const std::string &Inner, const Type &Of) {
    std::string Key = Path::keyOf(Inner);
    if (Named.contains(Key) || Assembled.contains(Key))
      return;
    if (Parents.contains(Key))
      findMissing(Inner, Of, Param);
    else if (Of.Size)
      C.Missing.push_back(placeOf(Inner, Of, Param, nullptr));
  };
  if (T.Kind == KJIT_TYPE_ARRAY)
    for (uint64_t I = 0; I != T.Count && C.Missing.size() < 64; ++I)
      Visit(Name + "[" + utostr(I) + "]", *T.Element);
  if (T.Kind != KJIT_TYPE_STRUCT)
    return;
  for (const Field &F : T.Fields)
    if (F.Name.empty())
      findMissing(Name, *F.Ty, Param);
    else
      Visit(Name + "." + F.Name, *F.Ty);
}

Error PartBinder::run() {
  if (Error E = collect())
    return E;
  for (const Part &P : Parts)
    if (Error E = bind(P))
      return E;

  for (unsigned I = 0; I != C.K.numParams(); ++I) {
    const kjit_arg *Whole = C.Args[I].Arg;
    if ((!Whole || Whole->kind == KJIT_ARG_OMITTED) && hasParts(C, I))
      findMissing(C.K.Operands[I].Name, *C.K.Operands[I].Ty, I);
  }
  for (const ArrayUse &A : C.Arrays)
    if (A.Origin == ArrayUse::Assembled && A.Use.isRead()) {
      Type Row;
      Row.Kind = KJIT_TYPE_ARRAY;
      Row.Element = &A.element();
      Row.Count = A.Elements.count();
      bool IsOneRecord = Row.Count == 1 && !A.element().Fields.empty();
      findMissing(A.At.Name, IsOneRecord ? A.element() : Row, A.At.Param);
    }
  return Error::success();
}

Error kjit::bindParts(Call &C) { return PartBinder(C).run(); }
