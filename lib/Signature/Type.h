//===- Type.h - A kernel's types, without Clang -----------------*- C++ -*-===//
#ifndef KJIT_LIB_SIGNATURE_TYPE_H
#define KJIT_LIB_SIGNATURE_TYPE_H

#include "kjit/c/type.h"

#include <memory>
#include <string>
#include <vector>

namespace kjit {

struct Type;

/// A member of a struct or union, or a parameter of a function type.
struct Field {
  std::string Name;
  const Type *Ty = nullptr;
  uint64_t BitOffset = 0;
  /// 0 unless it is a bit-field.
  unsigned BitWidth = 0;
};

struct Enumerator {
  std::string Name;
  int64_t Value = 0;
};

/// A type with its layout. kjit.h documents the members, at their accessors.
struct Type {
  kjit_type_kind Kind = KJIT_TYPE_VOID;
  std::string Name;
  uint64_t Size = 0;
  uint64_t Align = 1;
  uint32_t Qualifiers = 0;
  kjit_address_space Space = KJIT_SPACE_GENERIC;
  const Type *Element = nullptr;
  uint64_t Count = 0;
  /// The width of a `_BitInt`.
  unsigned Bits = 0;
  /// For a function: whether Fields lists its parameters, and if more follow.
  bool HasPrototype = false;
  bool IsVariadic = false;
  std::vector<Field> Fields;
  std::vector<Enumerator> Enumerators;
  /// What the caller's types are checked against. TypeTable::seal() sets it.
  kjit_dtype DType{};

  bool isConst() const { return Qualifiers & KJIT_QUALIFIER_CONST; }
  bool isReference() const { return Qualifiers & KJIT_QUALIFIER_REFERENCE; }
  bool isDataPointer() const {
    return Kind == KJIT_TYPE_POINTER && Element->Kind != KJIT_TYPE_FUNCTION;
  }

  /// A data pointer to OpenCL's local memory.
  bool isLocalPointer() const {
    return isDataPointer() && Element->stripArrays().Space == KJIT_SPACE_SHARED;
  }
  /// Its Name is as "read_only image2d_t" or "sampler_t", and its Size is 8.
  bool isImageOrSampler() const {
    return Kind == KJIT_TYPE_IMAGE || Kind == KJIT_TYPE_SAMPLER;
  }
  /// The innermost element of an array; any other type itself.
  const Type &stripArrays() const;
};

/// Owns a graph of types, which has cycles where a struct points to itself.
class TypeTable {
public:
  Type &create() { return *Types.emplace_back(std::make_unique<Type>()); }

  /// Takes over the types of \p Other, which keep their addresses.
  void merge(TypeTable Other);

  /// Computes each type's DType. Call it once, when all are filled in.
  void seal();

private:
  std::vector<std::unique_ptr<Type>> Types;
  std::vector<std::vector<kjit_dtype>> PartLists;
};

} // namespace kjit

#endif // KJIT_LIB_SIGNATURE_TYPE_H
