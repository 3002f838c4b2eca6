//===- Types.cpp - Parameters and types in the C ABI ----------------------===//

#include "API/Module.h"

using namespace kjit;

/// The object behind a handle. A null handle reads as an empty object, so a
/// chain of queries needs no check at each step.
template <typename Handle> static const auto &view(const Handle *H) {
  static const std::remove_pointer_t<decltype(unwrap(H))> Empty;
  return H ? *unwrap(H) : Empty;
}

const char *kjit_param_name(const kjit_param *P) {
  return view(P).IsUnnamed ? "" : view(P).Name.c_str();
}

const kjit_type *kjit_param_type(const kjit_param *P) {
  return wrap(view(P).Ty);
}

kjit_direction kjit_param_direction(const kjit_param *P) {
  return view(P).Use.Direction;
}

uint32_t kjit_param_flags(const kjit_param *P) {
  const Operand &O = view(P);
  return (O.Use.IsStated ? KJIT_PARAM_STATED : 0) |
         (O.HasShape ? KJIT_PARAM_SHAPED : 0) |
         (O.IsMinimum ? KJIT_PARAM_MINIMUM : 0) |
         (O.IsSolvable || O.IsFilled || O.LocalCount ? KJIT_PARAM_INFERRED
                                                     : 0) |
         (O.IsAllocatable ? KJIT_PARAM_ALLOCATED : 0) |
         (O.IsOptional ? KJIT_PARAM_OPTIONAL : 0) |
         (O.IsFixed ? KJIT_PARAM_FIXED : 0) |
         (O.IsLocal ? KJIT_PARAM_LOCAL : 0) |
         (O.IsInStride && !O.IsInShape ? KJIT_PARAM_STRIDE : 0);
}

size_t kjit_param_rank(const kjit_param *P) { return view(P).Extents.size(); }

static const char *textOf(const Term *T) {
  return T ? T->str().c_str() : nullptr;
}

const char *kjit_param_extent(const kjit_param *P, size_t Axis) {
  return textOf(itemAt(view(P).Extents, Axis));
}

const char *kjit_param_stride(const kjit_param *P, size_t Axis) {
  return textOf(itemAt(view(P).Strides, Axis));
}

kjit_type_kind kjit_type_get_kind(const kjit_type *T) { return view(T).Kind; }

const char *kjit_type_name(const kjit_type *T) { return view(T).Name.c_str(); }

size_t kjit_type_size(const kjit_type *T) { return view(T).Size; }

size_t kjit_type_align(const kjit_type *T) { return view(T).Align; }

uint32_t kjit_type_qualifiers(const kjit_type *T) { return view(T).Qualifiers; }

kjit_address_space kjit_type_address_space(const kjit_type *T) {
  return view(T).Space;
}

const kjit_type *kjit_type_element(const kjit_type *T) {
  return wrap(view(T).Element);
}

size_t kjit_type_count(const kjit_type *T) { return view(T).Count; }

const kjit_dtype *kjit_type_dtype(const kjit_type *T) { return &view(T).DType; }

size_t kjit_type_num_fields(const kjit_type *T) {
  return view(T).Fields.size();
}

const kjit_field *kjit_type_field(const kjit_type *T, size_t Index) {
  return wrap(itemAt(view(T).Fields, Index));
}

const char *kjit_field_name(const kjit_field *F) {
  return view(F).Name.c_str();
}

const kjit_type *kjit_field_type(const kjit_field *F) {
  return wrap(view(F).Ty);
}

size_t kjit_field_bit_offset(const kjit_field *F) { return view(F).BitOffset; }

size_t kjit_field_bit_width(const kjit_field *F) { return view(F).BitWidth; }

size_t kjit_type_num_enumerators(const kjit_type *T) {
  return view(T).Enumerators.size();
}

const char *kjit_type_enumerator_name(const kjit_type *T, size_t Index) {
  const Enumerator *E = itemAt(view(T).Enumerators, Index);
  return E ? E->Name.c_str() : nullptr;
}

int64_t kjit_type_enumerator_value(const kjit_type *T, size_t Index) {
  const Enumerator *E = itemAt(view(T).Enumerators, Index);
  return E ? E->Value : 0;
}
