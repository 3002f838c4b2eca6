/*===- type.h - The kernel's types --------------------------------*- C -*-===*/
#ifndef KJIT_C_TYPE_H
#define KJIT_C_TYPE_H

#include "kjit/c/dtype.h"

KJIT_BEGIN_C

typedef enum kjit_direction {
  KJIT_DIRECTION_NONE = 0, /**< Not a pointer to data. */
  KJIT_DIRECTION_IN = 1,
  KJIT_DIRECTION_OUT = 2,
  KJIT_DIRECTION_INOUT = 3
} kjit_direction;

typedef enum kjit_address_space {
  KJIT_SPACE_GENERIC = 0,
  KJIT_SPACE_GLOBAL = 1,
  KJIT_SPACE_CONSTANT = 2,
  KJIT_SPACE_SHARED = 3 /**< OpenCL's `local`. */
} kjit_address_space;

/** kjit_type_qualifiers() */
#define KJIT_QUALIFIER_CONST 1u
#define KJIT_QUALIFIER_VOLATILE 2u
#define KJIT_QUALIFIER_RESTRICT 4u
#define KJIT_QUALIFIER_REFERENCE 8u /**< The pointer is a C++ reference. */

/**
 * `std::complex` counts as complex, CUDA's `float4` and its kin as vectors, and
 * `__half` and `__nv_bfloat16` as floats.
 */
KJIT_API kjit_type_kind kjit_type_get_kind(const kjit_type *type);
/** With typedefs resolved: "const unsigned long *". */
KJIT_API const char *kjit_type_name(const kjit_type *type);
/** In bytes; 0 if it is not known at compile time. */
KJIT_API size_t kjit_type_size(const kjit_type *type);
KJIT_API size_t kjit_type_align(const kjit_type *type);
KJIT_API uint32_t kjit_type_qualifiers(const kjit_type *type);
/** Where a value of the type is. For a pointer, ask its element. */
KJIT_API kjit_address_space kjit_type_address_space(const kjit_type *type);
/**
 * What a pointer points to; the element of an array, vector or complex number;
 * an enum's integer type; a function's result. Otherwise NULL.
 */
KJIT_API const kjit_type *kjit_type_element(const kjit_type *type);
/** The elements of an array or vector; 0 if not known at compile time. */
KJIT_API size_t kjit_type_count(const kjit_type *type);
/** Describes values of this very type. An enum gives its integer type. */
KJIT_API const kjit_dtype *kjit_type_dtype(const kjit_type *type);

/**
 * Counts the members of a struct or union, with inherited ones first, or the
 * parameters of a function.
 */
KJIT_API size_t kjit_type_num_fields(const kjit_type *type);
/** NULL if `index` is out of range. */
KJIT_API const kjit_field *kjit_type_field(const kjit_type *type, size_t index);

/** "" for an anonymous struct or union. */
KJIT_API const char *kjit_field_name(const kjit_field *field);
KJIT_API const kjit_type *kjit_field_type(const kjit_field *field);
/** From the start of the struct, in bits. */
KJIT_API size_t kjit_field_bit_offset(const kjit_field *field);
/** 0 unless it is a bit-field. */
KJIT_API size_t kjit_field_bit_width(const kjit_field *field);

KJIT_API size_t kjit_type_num_enumerators(const kjit_type *type);
/** NULL if `index` is out of range. */
KJIT_API const char *kjit_type_enumerator_name(const kjit_type *type,
                                               size_t index);
/** To be read as unsigned if the enum's integer type is. */
KJIT_API int64_t kjit_type_enumerator_value(const kjit_type *type,
                                            size_t index);

KJIT_END_C

#endif /* KJIT_C_TYPE_H */
