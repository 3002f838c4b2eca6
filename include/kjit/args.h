/*===- args.h - Arguments for kjit_kernel_call, made in C ---------*- C -*-===*/
/* Part of kjit.h. Nothing here is in the library: it only fills in structs. */
#ifndef KJIT_ARGS_H
#define KJIT_ARGS_H

#include "kjit/kjit.h"

#include <string.h>

/** For example `kjit_dtype_of(KJIT_TYPE_FLOAT, sizeof(double))`. */
static inline kjit_dtype kjit_dtype_of(kjit_type_kind kind, size_t size) {
  kjit_dtype type;
  memset(&type, 0, sizeof type);
  type.kind = (uint8_t)kind;
  type.size = size <= UINT32_MAX ? (uint32_t)size : 0;
  return type;
}

/** An argument of any kind that is given by an address. */
static inline kjit_arg kjit_arg_of(kjit_arg_kind kind, kjit_dtype type,
                                   const void *address, size_t count) {
  kjit_arg arg;
  arg.type = type;
  arg.kind = kind;
  arg.reserved = 0;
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

#endif /* KJIT_ARGS_H */
