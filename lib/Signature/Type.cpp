//===- Type.cpp - A kernel's types, without Clang -------------------------===//

#include "Signature/Type.h"
#include "llvm/ADT/STLExtras.h"

using namespace kjit;

using PartList = std::vector<kjit_dtype>;

/// Enough to tell structs apart, and few enough to compare on every call.
static constexpr size_t MaxScalars = 32;

const Type &Type::stripArrays() const {
  return Kind == KJIT_TYPE_ARRAY ? Element->stripArrays() : *this;
}

static kjit_dtype withoutParts(const Type &T) {
  bool IsEnum = T.Kind == KJIT_TYPE_ENUM;
  kjit_dtype D = kjit_dtype_of(IsEnum ? T.Element->Kind : T.Kind,
                               T.Size <= UINT32_MAX ? T.Size : 0);
  D.bits = T.Bits;
  D.flags = (T.isConst() ? KJIT_DTYPE_CONST : 0) |
            (IsEnum ? KJIT_DTYPE_ANY_SIGN : 0) |
            (T.IsVariadic ? KJIT_DTYPE_VARIADIC : 0);
  // Only OpenCL C has a built-in type of this name.
  if (T.Kind == KJIT_TYPE_FLOAT && (" " + T.Name).ends_with(" half"))
    D.flags |= KJIT_DTYPE_CL_HALF;
  return D;
}

/// Lists the scalars of \p T. Returns false if it stopped early, as it does at
/// a union, a bit-field or the padding of a `float3`, which a caller may mirror
/// in more than one way.
/// \p Budget bounds the walk: nested empty structs have no scalars to end it.
static bool flatten(const Type &T, PartList &Scalars, unsigned &Budget) {
  if (!Budget--)
    return false;
  switch (T.Kind) {
  case KJIT_TYPE_COMPLEX:
  case KJIT_TYPE_VECTOR:
  case KJIT_TYPE_ARRAY:
    for (uint64_t I = 0; I != T.Count && T.Element->Size; ++I)
      if (!flatten(*T.Element, Scalars, Budget))
        return false;
    return !T.Count || T.Count * T.Element->Size == T.Size;
  case KJIT_TYPE_STRUCT:
    return llvm::all_of(T.Fields, [&](const Field &F) {
      return !F.BitWidth && flatten(*F.Ty, Scalars, Budget);
    });
  case KJIT_TYPE_UNION:
  case KJIT_TYPE_OPAQUE:
    return false;
  default:
    Scalars.push_back(withoutParts(T));
    return Scalars.size() < MaxScalars;
  }
}

/// The recursion ends since flatten() does not follow pointers.
static kjit_dtype describe(const Type &T, std::vector<PartList> &Storage) {
  if (T.DType.parts)
    return T.DType;

  PartList Parts;
  if (T.Kind == KJIT_TYPE_POINTER) {
    Parts.push_back(describe(T.Element->stripArrays(), Storage));
  } else if (T.Kind == KJIT_TYPE_FUNCTION) {
    if (T.HasPrototype && T.Fields.size() < UINT8_MAX) {
      Parts.push_back(describe(*T.Element, Storage));
      for (const Field &Param : T.Fields)
        Parts.push_back(describe(*Param.Ty, Storage));
    }
  } else if (llvm::is_contained(
                 {KJIT_TYPE_STRUCT, KJIT_TYPE_ARRAY, KJIT_TYPE_VECTOR},
                 T.Kind)) {
    unsigned Budget = 16 * MaxScalars;
    flatten(T, Parts, Budget);
  }

  kjit_dtype D = withoutParts(T);
  D.num_parts = Parts.size();
  if (!Parts.empty())
    D.parts = Storage.emplace_back(std::move(Parts)).data();
  return D;
}

void TypeTable::merge(TypeTable Other) {
  llvm::move(Other.Types, std::back_inserter(Types));
}

void TypeTable::seal() {
  // A type is created before those it is made of, so this reuses their work.
  for (std::unique_ptr<Type> &T : llvm::reverse(Types))
    T->DType = describe(*T, PartLists);
}
