/*===- argument.h - The arguments of a call -----------------------*- C -*-===*/
#ifndef KJIT_C_ARGUMENT_H
#define KJIT_C_ARGUMENT_H

#include "kjit/c/dtype.h"

typedef enum kjit_arg_kind {
  /** A value of at most 8 bytes, held in `value`. */
  KJIT_ARG_VALUE = 0,
  /** A value of any size, at `value.pointer`. */
  KJIT_ARG_VALUE_AT = 1,
  /** Elements in host memory. A GPU works on a copy. */
  KJIT_ARG_HOST_ARRAY = 2,
  /** Elements in the memory of the kernel's GPU. */
  KJIT_ARG_DEVICE_ARRAY = 3,
  /** An address to pass as it is, if the kernel's device can reach it. */
  KJIT_ARG_POINTER = 4,
  /** The kjit_array at `value.pointer`, kept alive while it is in use. */
  KJIT_ARG_ARRAY = 5,
  /** For `T **`: the `count` kjit_args at `value.pointer`, one for each row. */
  KJIT_ARG_LIST = 6,
  /**
   * Nothing: kjit infers or allocates it, as if it were left out. It may have a
   * `shape`, which an array is then allocated with.
   */
  KJIT_ARG_OMITTED = 7,
  /** OpenCL local memory of `count` elements, or bytes for `local void *`. */
  KJIT_ARG_LOCAL = 8,
  /** The memory that the kjit_loan at `value.pointer` hands out. */
  KJIT_ARG_LOAN = 9
} kjit_arg_kind;

/** The most dimensions that an array may have. */
#define KJIT_MAX_RANK 64

/** One argument. The functions below make each common kind. */
typedef struct kjit_arg {
  /** Of the value, of an array's elements, or of a pointer's pointee. */
  kjit_dtype type;
  uint32_t kind; /**< A kjit_arg_kind. */
  /**
   * The dimensions of a host or device array. With 0 it has no shape, only
   * `count` adjacent elements, and takes any shape of that many.
   */
  uint32_t rank;
  union {
    uint64_t u64;
    int64_t i64;
    double f64;
    float f32;
    void *pointer; /**< For an array, to the element whose indices are 0. */
  } value;
  size_t count; /**< Not used by an array that has a rank. */
  const int64_t *shape;
  const int64_t *strides; /**< In bytes; NULL for C order. */
  /**
   * A parameter, or a part of one: "x", "m.v", "rows[2].v". NULL for the next
   * parameter by position.
   */
  const char *name;
} kjit_arg;

/** An argument of any kind that is given by an address. */
static inline kjit_arg kjit_arg_of(kjit_arg_kind kind, kjit_dtype type,
                                   const void *address, size_t count) {
  kjit_arg arg;
  memset(&arg, 0, sizeof arg);
  arg.type = type;
  arg.kind = kind;
  memcpy(&arg.value, &address, sizeof address);
  arg.count = count;
  return arg;
}

/** A copy of the value at `value`, which takes at most 8 bytes. */
static inline kjit_arg kjit_arg_small(kjit_dtype type, const void *value) {
  kjit_arg arg = kjit_arg_of(KJIT_ARG_VALUE, type, value, 0);
  arg.value.u64 = 0;
  memcpy(&arg.value, value, type.size < 8 ? type.size : 8);
  return arg;
}

/* Numbers. Each converts to the parameter's type, if it fits. */
static inline kjit_arg kjit_arg_int(int64_t value) {
  return kjit_arg_small(kjit_dtype_of(KJIT_TYPE_INT, sizeof value), &value);
}
static inline kjit_arg kjit_arg_uint(uint64_t value) {
  return kjit_arg_small(kjit_dtype_of(KJIT_TYPE_UINT, sizeof value), &value);
}
static inline kjit_arg kjit_arg_double(double value) {
  return kjit_arg_small(kjit_dtype_of(KJIT_TYPE_FLOAT, sizeof value), &value);
}

/** A struct, vector or wide number by value. It is read at the call. */
static inline kjit_arg kjit_arg_value(kjit_dtype type, const void *value) {
  return kjit_arg_of(KJIT_ARG_VALUE_AT, type, value, 0);
}

/** Host memory that the kernel may write. */
static inline kjit_arg kjit_arg_array(kjit_dtype element, void *data,
                                      size_t count) {
  return kjit_arg_of(KJIT_ARG_HOST_ARRAY, element, data, count);
}

/** Host memory that the kernel may only read. */
static inline kjit_arg kjit_arg_const_array(kjit_dtype element,
                                            const void *data, size_t count) {
  element.flags |= KJIT_DTYPE_CONST;
  return kjit_arg_of(KJIT_ARG_HOST_ARRAY, element, data, count);
}

static inline kjit_arg kjit_arg_device_array(kjit_dtype element, void *data,
                                             size_t count) {
  return kjit_arg_of(KJIT_ARG_DEVICE_ARRAY, element, data, count);
}

static inline kjit_arg kjit_arg_string(const char *text) {
  return kjit_arg_const_array(kjit_dtype_of(KJIT_TYPE_CHAR, 1), text,
                              strlen(text) + 1);
}

static inline kjit_arg kjit_arg_null(void) {
  kjit_arg arg;
  memset(&arg, 0, sizeof arg);
  arg.kind = KJIT_ARG_POINTER;
  return arg;
}

/** Gives a host or device array a shape, and strides in bytes or NULL. */
static inline kjit_arg kjit_arg_shaped(kjit_arg array, size_t rank,
                                       const int64_t *shape,
                                       const int64_t *strides) {
  array.rank = rank <= KJIT_MAX_RANK ? (uint32_t)rank : UINT32_MAX;
  array.count = 1;
  array.shape = shape;
  array.strides = strides;
  return array;
}

static inline kjit_arg kjit_arg_handle(const kjit_array *array) {
  return kjit_arg_of(KJIT_ARG_ARRAY, kjit_dtype_of(KJIT_TYPE_VOID, 0), array,
                     0);
}

static inline kjit_arg kjit_arg_list(const kjit_arg *rows, size_t count) {
  return kjit_arg_of(KJIT_ARG_LIST, kjit_dtype_of(KJIT_TYPE_VOID, 0), rows,
                     count);
}

static inline kjit_arg kjit_arg_omitted(void) {
  kjit_arg arg = kjit_arg_null();
  arg.kind = KJIT_ARG_OMITTED;
  return arg;
}

static inline kjit_arg kjit_arg_local(size_t count) {
  kjit_arg arg = kjit_arg_null();
  arg.kind = KJIT_ARG_LOCAL;
  arg.count = count;
  return arg;
}

static inline kjit_arg kjit_arg_named(const char *name, kjit_arg arg) {
  arg.name = name;
  return arg;
}

#endif /* KJIT_C_ARGUMENT_H */
